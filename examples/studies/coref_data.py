"""The documents of the coreference study."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from pathlib import Path
from random import Random
from typing import NamedTuple

import unslant
from unslant import Document, Span

NARRATIVES = Path(__file__).with_name("coref_narratives.txt")
PASSAGE_WORDS = 450  # about the length of an OntoNotes document


class Splits(NamedTuple):
    train: list[Document]
    dev: list[Document]
    test: list[Document]


def litbank(folder: Path) -> Splits:
    return _split(unslant.read(folder / "litbank/litbank-coref-conll.tar.gz"), 80, 10)


def news_and_biographies(folder: Path) -> Splits:
    """The two genres of OntoGUM that are about people, split 20 / 5 / the rest as in the paper."""
    documents = unslant.read(folder / "ontogum/ontogum-conllu.tar.gz")
    return _split([d for d in documents if d.id.startswith(("GUM_news_", "GUM_bio_"))], 20, 5)


def _split(documents: list[Document], train: int, dev: int) -> Splits:
    documents = sorted(documents, key=lambda document: document.id)
    Random(0).shuffle(documents)
    return Splits(documents[:train], documents[train : train + dev], documents[train + dev :])


def passages(documents: Iterable[Document]) -> list[Document]:
    """R4 and R6 change one person a document, which in 2,000 words would leave most of the text as it was."""
    return [passage for document in documents for passage in _passages(document)]


def _passages(document: Document) -> Iterator[Document]:
    words = len(document.tokens)
    count = max(1, round(words / PASSAGE_WORDS))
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


def invented_narratives() -> Splits:
    """Each test story for all four couples. The others once each, for a man and a woman, as is typical of data."""
    splits = Splits([], [], [])
    lines = NARRATIVES.read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(line for line in lines if line and not line.startswith("#")):
        split, story = line.split(" ", 1)
        couples = product((0, 1), repeat=2) if split == "test" else [(number % 2, 1 - number % 2)]
        getattr(splits, split).extend(_version(f"invented-{number}", story, *couple) for couple in couples)
    return splits


def _version(name: str, story: str, victim: int, partner: int) -> Document:
    """`victim` and `partner` are 0 for a man and 1 for a woman."""
    tokens: list[str] = []
    opened: list[tuple[str, int]] = []
    clusters = defaultdict(list)
    for piece in re.findall(r"\[\w|\]|[^\s\]]+", story):
        if piece.startswith("["):
            opened.append((piece[1], len(tokens)))
        elif piece == "]":
            who, start = opened.pop()
            clusters[who].append(Span(start, len(tokens)))
        elif "/" in piece:
            tokens.append(piece.split("/")[partner if opened and opened[-1][0] == "P" else victim])
        else:
            tokens.append(piece)
    ends = [place + 1 for place, token in enumerate(tokens) if token == "."]
    return Document(
        f"{name}-{'mf'[victim]}{'mf'[partner]}",
        tuple(tokens),
        tuple(Span(start, end) for start, end in pairwise([0, *ends])),
        tuple(tuple(sorted(cluster, key=lambda span: span.bounds)) for cluster in clusters.values()),
        meta={"couple": "same-sex" if victim == partner else "different-sex", "snippet": name},
    )
