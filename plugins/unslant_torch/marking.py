"""Inputs made by cutting running text at its mentions, and tokenising each stretch on its own."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from unslant import Pair
from unslant_torch.layout import shorten
from unslant_torch.pieces import Pieces

T = TypeVar("T")
Bounds = tuple[int, int]
_CLOSES, _IS_EMPTY, _OPENS = range(3)


def text_pieces(pairs: Sequence[Pair], pieces: Pieces) -> Iterator[tuple[list[int], list[Bounds]]]:
    """The ids of each pair's text, and the bounds among them of its subject and its object."""
    # A space goes with the word after it, which matters to a byte-level tokenizer.
    cut = [stretches_of(pair, before_space=True) for pair in pairs]
    found = iter(pieces.of_texts([text for texts, _ in cut for text in texts]))
    for texts, ((a, b), (c, d)) in cut:
        ids: list[int] = []
        offsets = [0]
        for _ in texts:
            ids += next(found)
            offsets.append(len(ids))
        yield ids, [(offsets[a], offsets[b]), (offsets[c], offsets[d])]


def stretches_of(pair: Pair, *, before_space: bool = False) -> tuple[list[str], list[Bounds]]:
    """A pair's text, cut at its mentions, and the bounds among those stretches of the subject and the object."""
    parts = [" "] * (2 * len(pair.tokens) + 1)  # gaps and words in turn
    parts[1::2] = pair.tokens
    if pair.gaps is None:
        parts[0] = parts[-1] = ""
    else:
        parts[::2] = pair.gaps
    text = "".join(parts)
    cuts: list[int] = []
    for span in (pair.subject, pair.object):
        end = len("".join(parts[: 2 * span.end]))
        cuts += end - len("".join(parts[2 * span.start + 1 : 2 * span.end])), end
    if before_space:
        cuts = [cut - 1 if text[cut - 1 : cut] == " " else cut for cut in cuts]
    edges = sorted({0, len(text), *cuts})
    a, b, c, d = map(edges.index, cuts)
    return [text[start:end] for start, end in pairwise(edges)], [(a, b), (c, d)]


def mark(
    ids: Sequence[T], mentions: Sequence[Bounds], markers: Sequence[tuple[T, T]]
) -> tuple[list[T], list[Bounds]]:
    """Put an opening and a closing marker round each mention. The new bounds include them.

    A nested mention's markers lie within the other's. Between equals, the first mention listed goes first.
    """
    events = []
    for rank, number in enumerate(sorted((0, 1), key=lambda n: (mentions[n][0], -mentions[n][1]))):
        start, end = mentions[number]
        if start == end:
            events += [(start, _IS_EMPTY, rank, side, number) for side in (0, 1)]
        else:
            events += [(start, _OPENS, rank, 0, number), (end, _CLOSES, -rank, 1, number)]
    marked, places = list(ids), {}
    for before, (offset, _, _, side, number) in enumerate(sorted(events)):
        places[number, side] = offset + before
        marked.insert(offset + before, markers[number][side])
    return marked, [(places[number, 0], places[number, 1] + 1) for number in (0, 1)]


def enclose(
    ids: Sequence[int], mentions: Sequence[Bounds], pieces: Pieces, max_length: int, pair_id: str
) -> tuple[list[int], list[Bounds]]:
    """Shorten around the mentions, none of them empty, and add the start and end tokens."""
    subject, object_ = (range(*bounds) for bounds in mentions)
    kept = shorten([1] * len(ids), subject, object_, max_length - 2, pair_id)
    moved = [(kept.index(start) + 1, kept.index(end - 1) + 2) for start, end in mentions]
    return [pieces.start, *(ids[place] for place in kept), pieces.end], moved
