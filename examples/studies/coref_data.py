"""The documents of the coreference study."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import unslant
from unslant import Document, Span

PASSAGE_WORDS = 450  # about the length of an OntoNotes document
COUPLE_WORDS = 150  # the rule declines a whole text for one sentence that it is unsure of


class Splits(NamedTuple):
    train: list[Document]
    dev: list[Document]
    test: list[Document]


def litbank(folder: Path) -> Splits:
    documents = sorted(
        unslant.read(folder / "litbank/litbank-coref-conll.tar.gz", "coref"), key=lambda d: d.id
    )
    Random(0).shuffle(documents)
    return Splits(documents[:80], documents[80:90], documents[90:])


def passages(documents: Iterable[Document], size: int = PASSAGE_WORDS) -> list[Document]:
    """R4 and R6 change one person a document, which in 2,000 words would leave most of the text as it was."""
    return [passage for document in documents for passage in _passages(document, size)]


def _passages(document: Document, size: int) -> Iterator[Document]:
    words = len(document.tokens)
    count = max(1, round(words / size))
    edges = [0, *(sentence.end for sentence in document.sentences)]
    cuts = {min(edges, key=lambda edge: abs(edge - words * n / count)) for n in range(count + 1)}
    for start, end in pairwise(sorted(cuts)):
        yield Document(
            f"{document.id}/{start}",
            document.tokens[start:end],
            _within(document.sentences, start, end),
            tuple(_within(cluster, start, end) for cluster in document.clusters or ()),
            meta={"snippet": document.id},  # resampled together
        )


def _within(spans: Iterable[Span], start: int, end: int) -> tuple[Span, ...]:
    return tuple(Span(s.start - start, s.end - start) for s in spans if start <= s.start and s.end <= end)


def with_couples(documents: Iterable[Document]) -> list[Document]:
    """The short passages in which the rule finds a couple."""
    short = passages(documents, COUPLE_WORDS)
    copies = unslant.augment(short, "partner:relation=control")
    return [passage for passage, copy in zip(short, copies, strict=True) if copy.tokens != passage.tokens]
