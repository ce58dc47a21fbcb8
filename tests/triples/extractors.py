"""Toy extractors whose right answers are known."""

import re

import unslant

NAME = r"[A-Z][\w'’-]*(?: [A-Z][\w'’-]*)*"
VERBS = {"joined": "works_for", "was born in": "born_in", "married": "spouse", "visited": "visited"}
LABELS = list(VERBS.values())
PEOPLE = [
    f"{given} {family}" for given in ("Ilse", "Mira", "Odo", "Pell") for family in ("Varga", "Voss", "Dunvey")
]
TYPES = dict.fromkeys(PEOPLE, "PER") | {"Brell Mills": "ORG", "Tarnow": "LOC", "Osk": "LOC"}


def reads(text):
    """Goes by the verb alone."""
    found = re.findall(rf"({NAME}) ({'|'.join(VERBS)}) (?=({NAME}))", text)
    return [(subject, VERBS[verb], object) for subject, verb, object in found]


def remembers(text):
    """Also knows where the Vosses were born."""
    known = [(s, "born_in", o) for s, _, o in reads(text) if s.endswith("Voss") and o == "Tarnow"]
    return known or reads(text)


def tagger(documents):
    return [
        [
            (start, start + len(words), kind)
            for name, kind in TYPES.items()
            for start in range(len(document.tokens))
            if document.tokens[start : start + len(words := tuple(name.split()))] == words
        ]
        for document in documents
    ]


def model_of(extract, labels=LABELS, asked=None, **how):
    """`asked` collects every text that it is given."""

    def function(documents):
        if asked is not None:
            asked.extend(document.text for document in documents)
        return [extract(document.text) for document in documents]

    return unslant.wrap(function, labels, output="triples", **how)
