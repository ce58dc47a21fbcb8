"""From character offsets to words, however the tool counted its characters."""

import re
import reprlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from unslant import Document, Span, UnslantError
from unslant.support import sentence_ends, split, tiling, word_bounds
from unslant_formats import fields as f
from unslant_formats import limits
from unslant_formats.relations.mentions import inside_word
from unslant_formats.source import Source

Bounds = tuple[int, int]

# Characters that a tool may count otherwise than Python does, with the units that it adds for each.
_UTF16 = "UTF-16 units", "[\U00010000-\U0010ffff]", 1
_CRLF_AS_ONE = "one for each CRLF", "\r(?=\n)", -1
LF_AS_TWO = "two for each line end", "(?<!\r)\n", 1
_NO_MARK = "nothing for the byte-order mark", "\\A\ufeff", -1
_Rule = tuple[str, str, int]


class Marked(NamedTuple):
    """A span as the file has it: one stretch of characters or more, and the text it says they hold."""

    pieces: Sequence[Bounds]
    type: str | None = None
    quote: str | None = None


def marked(start: Any, end: Any, type: Any = None, quote: Any = None, *, inclusive: bool = False) -> Marked:
    """A span from the values in a file."""
    if start == end and not inclusive:  # a slip of the mouse, which is left out as a blank span is
        return Marked([(f.whole(start, "the start of a span"),) * 2], None, "")
    span = f.span("a span", start, end, type, size=limits.RECORD, inclusive=inclusive, within="text")
    return Marked([span.bounds], span.type, quote if isinstance(quote, str) else None)


def in_text(
    source: Source,
    id: str,
    text: str,
    marks: Sequence[Marked],
    meta: f.Fields,
    *,
    utf16: bool = False,
    sentences: Sequence[Sequence[Bounds]] | None = None,
) -> tuple[Document, list[Span]]:
    """The text in words, cut wherever a span begins or ends, and the spans in those words.

    `utf16` is the tool's usual way to count. `sentences` are its own, each a list of words.
    """
    spans = _located(source, limits.checked(text, limits.TEXT), marks, utf16)
    cuts = sorted({edge for span in spans if span.start < span.end for edge in span.bounds})
    if any(inside_word(text, cut) for cut in cuts):
        source.warn("a span begins or ends inside a word, which is cut there. Check that the offsets fit")
    if sentences is None:
        words = word_bounds(text.replace("\ufeff", " "), cuts)
    else:
        words = [piece for sentence in sentences for word in sentence for piece in _cut(word, cuts)]
    tokens, gaps = split(text, words)
    starts = [start for start, _ in words]
    mentions = [Span(bisect_left(starts, s.start), bisect_left(starts, s.end), s.type) for s in spans]
    source.left_out("spans with no word", sum(mention.start == mention.end for mention in mentions))
    if sentences is None:
        lines = (n for n, word in enumerate(tokens) if "\n" in gaps[n] and not word[0].islower())
        ends = _outside(mentions, sorted({*sentence_ends(tokens, gaps), *lines}))
    else:
        ends = [bisect_left(starts, sentence[-1][1]) for sentence in sentences]
    gaps = (gaps[0].removeprefix("\ufeff"), *gaps[1:])
    return Document(id, tokens, tiling(ends), gaps=gaps, meta=meta), mentions


def _cut(word: Bounds, cuts: Sequence[int]) -> Iterator[Bounds]:
    return pairwise([word[0], *cuts[bisect_right(cuts, word[0]) : bisect_left(cuts, word[1])], word[1]])


def _outside(mentions: Sequence[Span], ends: Sequence[int]) -> list[int]:
    """The ends of sentences that fall inside no mention."""
    ahead, reach, kept = sorted((mention.bounds for mention in mentions), reverse=True), 0, []
    for end in ends:
        while ahead and ahead[-1][0] < end:
            reach = max(reach, ahead.pop()[1])
        if reach <= end:
            kept.append(end)
    return kept


def _located(source: Source, text: str, marks: Sequence[Marked], utf16: bool) -> list[Span]:
    """The spans in Python's offsets. Quotes settle how they count, and else the file's spans so far do."""
    quoted = any(mark.quote for mark in marks)
    readings = {}
    for rules in _countings(text, utf16, quoted):
        index = counting(text, rules)
        readings[rules] = [[(index(start), index(end)) for start, end in mark.pieces] for mark in marks]
    costs = {rules: sum(map(partial(_misfit, text), its, marks)) for rules, its in readings.items()}
    usual, chosen = next(iter(readings)), min(costs, key=costs.__getitem__)
    if not quoted:
        possible, evidence = max(readings, key=len), source.countings
        for rule in possible:
            without = min(cost for rules, cost in costs.items() if rule not in rules)
            evidence[rule[0]] += without - min(cost for rules, cost in costs.items() if rule in rules)
        chosen = tuple(rule for rule in possible if evidence[rule[0]] + (rule in usual) / 2 > 0)
        counted = " and ".join(rule[0] for rule in chosen) or "characters"
        if readings[chosen] != readings[usual]:
            source.warn(f"the offsets fit only if they count {counted}")
        elif readings[possible] != readings[()] and not all(evidence[rule[0]] for rule in possible):
            source.warn(f"after an emoji or a CRLF the offsets fit in two ways. They are read as {counted}")
    spans = []
    for mark, pieces in zip(marks, readings[chosen], strict=True):
        _check(text, pieces, mark)
        if any(text[end:start].strip() for (_, end), (start, _) in pairwise(sorted(pieces))):
            source.warn("a discontinuous span is read from its first word to its last")
        start, end = min(pieces)[0], max(end for _, end in pieces)
        covered = text[start:end]
        start = end - len(covered.lstrip())
        spans.append(Span(start, start + len(covered.strip()), mark.type))
    return spans


def _countings(text: str, utf16: bool, quoted: bool) -> list[tuple[_Rule, ...]]:
    """The ways to count that differ for this text, the likeliest first. Only a quote can prove the rare ones."""
    ways: list[tuple[_Rule, ...]] = [()]
    for rule in (_UTF16, _CRLF_AS_ONE, *((LF_AS_TWO, _NO_MARK) if quoted else ())):
        if re.search(rule[1], text):
            with_it = [(*way, rule) for way in ways]
            ways = with_it + ways if utf16 and rule is _UTF16 else ways + with_it
    return ways


def counting(text: str, rules: Sequence[_Rule] = (_UTF16,)) -> Callable[[int], int]:
    """From an offset as these rules count to Python's."""
    places = sorted((found.end(), added) for _, kind, added in rules for found in re.finditer(kind, text))
    offsets, shifts = [], [0]
    for end, added in places:
        shifts.append(shifts[-1] + added)
        offsets.append(end + shifts[-1])
    return lambda offset: offset - shifts[bisect_right(offsets, offset)]


def _bare(text: str) -> str:
    return "".join(text.replace("\\n", "").split())  # Label Studio quotes a line break as a backslash and n


def _misfit(text: str, pieces: Sequence[Bounds], mark: Marked) -> int:
    """0 if the span fits. People often mark a space beside a name, and seldom half a word."""
    if any(end > len(text) for _, end in pieces):
        return 3
    if mark.quote is not None:
        return 3 * (_bare("".join(text[start:end] for start, end in pieces)) != _bare(mark.quote))
    if any(inside_word(text, edge) for piece in pieces for edge in piece):
        return 3
    return any(text[start:end] != text[start:end].strip() for start, end in pieces)


def _check(text: str, pieces: Sequence[Bounds], mark: Marked) -> None:
    where = f"the span from {mark.pieces[0][0]} to {mark.pieces[-1][1]}"
    if any(end > len(text) for _, end in pieces):
        raise UnslantError(f"{where} lies beyond the text, whose length is {len(text)}")
    if mark.quote is not None and _misfit(text, pieces, mark):
        found = " ".join(text[start:end] for start, end in pieces)
        raise UnslantError(f"{where} holds {reprlib.repr(found)}, not {reprlib.repr(mark.quote)} as it says")
