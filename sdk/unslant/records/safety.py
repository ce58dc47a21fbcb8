"""Which edits would lose or misplace a mention or a sentence."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from unslant.records.span import Edit, Span
from unslant.records.splice import Splice


def refusals(
    tokens: Sequence[str], edits: Sequence[Edit], sentences: Sequence[Span], mentions: Iterable[Span]
) -> dict[int, str]:
    """The positions in `edits` of those to leave out so that the rest are safe, each with its cause."""
    risky = {n: edit for n, edit in enumerate(edits) if edit.resizes and edit.start < edit.end}
    if all(edit.tokens and edit.end - edit.start == 1 for edit in risky.values()):
        return {}
    bounds = {(span.start, span.end) for span in mentions if span.start < span.end}
    edges = {*(edge for pair in bounds for edge in pair), *(sentence.end for sentence in sentences)}
    refused = {
        n: "changes the number of words across the edge of a mention or sentence"
        for n, edit in risky.items()
        if not edges.isdisjoint(range(edit.start + 1, edit.end))
    }
    deletions = sorted((edit.start, n) for n, edit in risky.items() if not edit.tokens and n not in refused)
    if deletions:
        # Insertions are left out: new words beside the deleted ones do not make a mention what it was.
        splice = Splice(tokens, (edits[n] for _, n in deletions))
        for start, cause in _collapsed(splice, sorted(bounds), sentences):
            refused.setdefault(deletions[bisect_left(deletions, (start,))][1], cause)
        if any(n in refused for _, n in deletions):
            rest = [n for n in range(len(edits)) if n not in refused]
            spans = [Span(*pair) for pair in bounds]
            more = refusals(tokens, [edits[n] for n in rest], sentences, spans)
            refused.update((rest[n], cause) for n, cause in more.items())
    return refused


def _collapsed(
    splice: Splice, mentions: Iterable[tuple[int, int]], sentences: Iterable[Span]
) -> Iterator[tuple[int, str]]:
    """The first word of each deleted stretch that has to stay."""
    seen: dict[tuple[int, int], tuple[int, int]] = {}
    for start, end in mentions:
        moved = splice.start(start), splice.end(end)
        if moved[0] >= moved[1]:
            yield start, "would delete a whole mention"
        elif moved in seen:
            other = seen[moved]
            yield other[0] if other[0] != start else other[1], "would make two mentions the same"
        seen[moved] = start, end
    for sentence in sentences:
        if splice.start(sentence.start) >= splice.end(sentence.end):
            yield sentence.start, "would delete a whole sentence"
