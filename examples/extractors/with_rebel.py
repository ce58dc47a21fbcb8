"""REBEL as an extractor. It needs `pip install "unslant[torch]"`. Its weights are not for commercial use.

name = "Babelscape/rebel-large"
model = extractor(AutoModelForSeq2SeqLM.from_pretrained(name), AutoTokenizer.from_pretrained(name))
"""

import re

import unslant


def parse(reply):
    """The object follows <subj>, the relation follows <obj>, and one subject serves several objects."""
    triples = []
    for group in re.sub("</?s>|<pad>", "", reply).split("<triplet>")[1:]:
        subject, *tails = group.split("<subj>")
        triples += [(subject, *tail.partition("<obj>")[::-2]) for tail in tails or [""]]
    return triples


def extractor(network, tokenizer, most_tokens=256):
    def extract(documents):
        inputs = tokenizer([document.text for document in documents], padding=True, return_tensors="pt")
        # With no forced end, a reply that was cut off lacks </s>, and is no answer.
        rows = network.generate(**inputs.to(network.device), max_length=most_tokens, forced_eos_token_id=None)
        replies = tokenizer.batch_decode(rows[:, 1:])
        return [parse(reply) if "</s>" in reply else None for reply in replies]

    return unslant.wrap(extract, output="triples", batch_size=8)
