"""A training step sees one chunk of one document. That bounds its memory, and gives more steps per epoch."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from random import Random

from unslant import Document, Span
from unslant.support import tiling

# Cuts move by up to this share of a chunk from epoch to epoch, and as far again to meet a sentence's edge.
_LEEWAY = 0.15


def plan(documents: Sequence[Document], size: int, random: Random) -> list[tuple[Document, int, int]]:
    """An epoch: every word once, in chunks of about `size` words or fewer. Every plan has as many chunks."""
    chunks = [
        (document, start, end)
        for document in documents
        for start, end in pairwise(_cuts(document, size, random))
    ]
    random.shuffle(chunks)
    return chunks


def _cuts(document: Document, size: int, random: Random) -> list[int]:
    words = len(document.tokens)
    if not words:
        return []
    count = ceil(words / size)
    leeway = int(_LEEWAY * words / count)
    cuts = []
    for number in range(1, count):
        aim = words * number // count + random.randint(-leeway, leeway)
        _, edge = min((abs(sentence.start - aim), sentence.start) for sentence in document.sentences)
        cuts.append(edge if abs(edge - aim) <= leeway else aim)
    return [0, *cuts, words]


def excerpt(document: Document, start: int, end: int) -> Document:
    """The words `start:end`, with the mentions that lie wholly among them."""
    sentences = tiling(min(max(sentence.end, start), end) - start for sentence in document.sentences)
    clusters = (
        [
            Span(span.start - start, span.end - start)
            for span in cluster
            if start <= span.start < span.end <= end
        ]
        for cluster in document.clusters or ()
    )
    return Document(document.id, document.tokens[start:end], sentences, clusters)
