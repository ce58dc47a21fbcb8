"""From a resolver's character offsets to word offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from unslant import Document, Span, UnslantError
from unslant.support import Clusters, character_bounds


def clusters_in_words(document: Document, clusters: Iterable[Iterable[Span]]) -> Clusters:
    """A mention takes every word that it touches. Where two then have the same words, the first is kept."""
    words = character_bounds(document.tokens, document.gaps)
    starts, ends = [start for start, _ in words], [end for _, end in words]
    found: list[list[Span]] = []
    taken: set[tuple[int, int]] = set()
    for cluster in clusters:
        found.append([])
        for mention in cluster:
            bounds = bisect_right(ends, mention.start), bisect_left(starts, mention.end)
            if bounds[0] >= bounds[1]:
                raise UnslantError(
                    f"The resolver's mention {mention.bounds} covers no word of the document {document.id!r}. "
                    "Offsets count from 0 in document.text, with the end excluded."
                )
            if bounds not in taken:
                taken.add(bounds)
                found[-1].append(Span(*bounds, mention.type))
    return tuple(tuple(cluster) for cluster in found if cluster)
