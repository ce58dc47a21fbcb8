"""From a resolver's character offsets to word offsets."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from unslant import Document, Span, UnslantError
from unslant.support import single_spaces


def clusters_in_words(
    document: Document, clusters: Iterable[Iterable[Span | Sequence[int]]]
) -> list[list[Span]]:
    """Turn mentions that count characters into mentions that count words.

    A mention takes every word that it touches, so one that starts or ends inside a word is widened. Where two
    mentions then have the same words, the first is kept.

    Args:
        document: The document that the offsets point into.
        clusters: Each cluster's mentions, as `(start, end)` in `document.text`, with the end excluded.

    Returns:
        The same clusters, as spans of `document.tokens`.

    Raises:
        UnslantError: A mention is not two whole numbers, lies outside the text or covers no word.

    Example:
        >>> from unslant import Document
        >>> [[first, second]] = clusters_in_words(Document.from_text("Ada Obi said she left."), [[(0, 7), (13, 16)]])
        >>> first.bounds, second.bounds
        ((0, 2), (3, 4))
    """
    gaps = document.gaps or single_spaces(len(document.tokens))
    ends = list(accumulate(len(gap) + len(word) for gap, word in zip(gaps, document.tokens, strict=False)))
    starts = [end - len(word) for end, word in zip(ends, document.tokens, strict=True)]
    size = len(document.text)
    found: list[list[Span]] = []
    taken: set[tuple[int, int]] = set()
    for cluster in clusters:
        found.append([])
        for mention in cluster:
            start, end = _offsets(document, mention)
            bounds = bisect_right(ends, start), bisect_left(starts, end)
            if not 0 <= start < end <= size or bounds[0] >= bounds[1]:
                raise UnslantError(
                    f"The resolver's mention ({start}, {end}) covers no word of the document {document.id!r}, or "
                    f"lies beyond its {size} characters. Offsets count from 0 in document.text, with the end excluded."
                )
            if bounds not in taken:
                taken.add(bounds)
                found[-1].append(Span(*bounds, mention.type if isinstance(mention, Span) else None))
    return [cluster for cluster in found if cluster]


def _offsets(document: Document, mention: Span | Sequence[int]) -> tuple[int, int]:
    try:
        start, end = map(operator.index, mention.bounds if isinstance(mention, Span) else mention)
    except (TypeError, ValueError):
        raise UnslantError(
            f"The resolver's answer for the document {document.id!r} has a {type(mention).__name__} where a mention, "
            "two whole numbers, belongs. Return each document's clusters, as in [[[(0, 7), (13, 16)]]]."
        ) from None
    return start, end
