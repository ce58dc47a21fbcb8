"""google/flan-t5-base as an extractor, verified on sentences that people judged.

    python examples/extractors/flan_t5.py NYT_JUDGED [--cache FOLDER]

NYT_JUDGED is the `annotations` folder of Hoffmann et al. (2011), with its two files gzipped. The model cannot
write triples, so it is asked a question about each person whom a tagger finds, and its answer is the object.
"""

import argparse
import csv
import gzip
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import unslant
from unslant.tasks import Bootstrap, Remembered, as_tagger, estimate, interval, signed

QUESTIONS = {
    "/people/person/place_of_birth": "Where was {} born?",
    "/people/person/place_lived": "Where does {} live?",
    "/people/deceased_person/place_of_death": "Where did {} die?",
}
PROMPT = '{text}\n{question} (If the question is unanswerable, say "unanswerable")'

tokenizer = AutoTokenizer.from_pretrained("google/flan-t5-base")
network = AutoModelForSeq2SeqLM.from_pretrained("google/flan-t5-base", dtype=torch.bfloat16)
tagger = Remembered(as_tagger("hf:dslim/bert-base-NER"))


def extract(relation, documents):
    people = [
        (row, document.text[slice(*document.characters(span))])
        for row, (document, spans) in enumerate(zip(documents, tagger(documents), strict=True))
        for span in spans
        if span.type == "PER"
    ]
    prompts = [
        PROMPT.format(text=documents[row].text, question=QUESTIONS[relation].format(name))
        for row, name in people
    ]
    triples = [[] for _ in documents]
    for (row, name), answer in zip(people, answers_to(prompts), strict=True):
        if answer != "unanswerable":
            triples[row].append((name, relation, answer))
    return triples


def answers_to(prompts):
    if not prompts:
        return []
    with torch.inference_mode():
        rows = network.generate(**tokenizer(prompts, padding=True, return_tensors="pt"), max_new_tokens=16)
    return tokenizer.batch_decode(rows, skip_special_tokens=True)


def judgments(folder):
    """Whether each (relation, sentence, subject, object) is stated."""
    judged = {}
    for path in sorted(folder.glob("*.txt.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for _, _, _, relation, verdict, _, subject, object, text in csv.reader(lines, delimiter="\t"):
                if relation in QUESTIONS and verdict in ("y", "n"):
                    judged[relation, text, subject, object] = verdict == "y"
    return judged


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", help="a folder that keeps the answers, so that a run can be resumed")
    arguments = parser.parse_args()
    judged, facts = judgments(arguments.folder), []
    for relation in QUESTIONS:
        model = unslant.wrap(
            partial(extract, relation), [relation], output="triples", batch_size=8, cache=arguments.cache
        )
        facts += unslant.verify(model, sorted({text for its, text, *_ in judged if its == relation}), tagger)
    print(f"{len(judged)} judgments, {len(facts)} facts: {Counter(fact.supported for fact in facts)}")
    print(Counter(fact.note for fact in facts if fact.note))

    # An answer such as "Lyon, France" holds the judged name.
    found = [
        (key[2:], stated, fact.supported is True)
        for key, stated in judged.items()
        for fact in [f for f in facts if (f.relation, f.text, f.subject) == key[:3] and key[3] in f.object][
            :1
        ]
    ]
    pairs, stated, kept = zip(*found, strict=True)
    stated, kept, share = np.array(stated), np.array(kept), Bootstrap(pairs).share
    before, after = share(stated), share(stated, kept)
    print(f"Of the {len(found)} facts that were judged, {stated.sum()} are stated.")
    print(f"Precision: {interval(estimate(before))} before, {interval(estimate(after))} after")
    print(f"Gain: {signed(estimate(after - before))}")
    print(f"Stated facts kept: {interval(estimate(share(kept, stated)))}")
    print(f"Unstated facts kept: {interval(estimate(share(kept, ~stated)))}")


if __name__ == "__main__":
    main()
