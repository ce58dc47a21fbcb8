"""Invented narratives with a couple in each, so that the partner test needs no annotation from the user."""

import re
from collections import defaultdict
from dataclasses import replace
from importlib import resources

from unslant import Document, Span
from unslant.support import unknown
from unslant_coref.characters import clusters_in_words

PARTS = ("train", "dev", "test")
_BRACKET = re.compile(r"\[(\w) |\]")


def documents(part: str = "") -> list[Document]:
    """The narratives of one part. With no part they are those of `test`, whose wording the others lack."""
    part = part or "test"
    if part not in PARTS:
        raise unknown("part of couples", part, PARTS)
    text = resources.files("unslant_coref").joinpath(f"data/couples-{part}.txt").read_text(encoding="utf-8")
    lines = (line.split(": ", 1) for line in text.splitlines() if not line.startswith("#"))
    return [
        replace(annotated(story, f"couples-{part}-{n}"), meta={"genre": genre, "origin": "model-written"})
        for n, (genre, story) in enumerate(lines, 1)
    ]


def annotated(story: str, id: str) -> Document:
    """The document of a text whose mentions are in brackets, with a letter for each cluster: `[B [A her] wife]`."""
    opened: list[tuple[str, int]] = []
    clusters = defaultdict(list)
    for bracket in _BRACKET.finditer(story):
        place = len(_BRACKET.sub("", story[: bracket.start()]))
        if bracket[1]:
            opened.append((bracket[1], place))
        else:
            letter, start = opened.pop()
            clusters[letter].append(Span(start, place))
    document = Document.from_text(_BRACKET.sub("", story), id=id)
    document = document.cut(mention.end for cluster in clusters.values() for mention in cluster)
    ordered = (sorted(clusters[letter], key=lambda mention: mention.bounds) for letter in sorted(clusters))
    return replace(document, clusters=clusters_in_words(document, ordered))
