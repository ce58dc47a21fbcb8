"""LangChain's graph transformer as an extractor. It needs `pip install langchain-experimental langchain-openai`.

model = extractor(ChatOpenAI(model="gpt-4o-mini", temperature=0), ["WORKS_FOR", "BORN_IN"])
"""

from langchain_core.documents import Document
from langchain_experimental.graph_transformers import LLMGraphTransformer

import unslant


def refuse_faults(reply):
    """Left alone, the transformer takes a reply that does not parse for "no relations", and mends a cut-off one."""
    if reply["parsed"] is None or reply["raw"].response_metadata.get("finish_reason") == "length":
        raise ValueError("the reply was cut off, or does not parse")
    return reply


def extractor(llm, relations):
    """`llm` must support structured output."""
    transformer = LLMGraphTransformer(llm, allowed_relationships=relations)
    transformer.chain |= refuse_faults

    def extract(documents):
        graphs = transformer.convert_to_graph_documents([Document(document.text) for document in documents])
        return [[(r.source.id, r.type, r.target.id) for r in graph.relationships] for graph in graphs]

    return unslant.wrap(extract, relations, output="triples", batch_size=1)
