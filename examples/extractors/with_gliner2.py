"""GLiNER2 as an extractor. It needs `pip install "gliner2[local]"`.

model = extractor(GLiNER2.from_pretrained("fastino/gliner2-base-v1"), ["works_for", "born_in"])
"""

import unslant


def extractor(gliner, relations):
    def extract(documents):
        results = gliner.batch_extract_relations([document.text for document in documents], relations)
        found = [result.get("relation_extraction", {}) for result in results]
        return [[(head, name, tail) for name in its for head, tail in its[name]] for its in found]

    return unslant.wrap(extract, relations, output="triples")
