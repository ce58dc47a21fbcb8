"""Finds an extractor's names in its text, and decides which of them a rewrite changes."""

import calendar
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from unslant import Document, Span, Tagger
from unslant.support import character_bounds, clitic_cuts
from unslant.tasks import tag
from unslant_triples.matching import folded_words, words_of
from unslant_triples.records import Triple

Offsets = tuple[int, int]

_CALENDAR = frozenset(name.lower() for name in (*calendar.month_name, *calendar.day_name))
_NAME_OR_NUMBER = re.compile(r"[A-ZÀ-Þ]\w+(?:[ -][A-ZÀ-Þ]\w+)*|\d+")


class Located(NamedTuple):
    """A text, ready to be rewritten.

    Its marks, which move with edits, give the whole entity of each name that is in it. `offsets` has each
    name's own characters, and `entities` what is to be renamed.
    """

    document: Document
    offsets: dict[str, Offsets]
    entities: list[Span]


def locate(
    documents: Sequence[Document], triples: Sequence[Sequence[Triple]], tagger: Tagger | None
) -> list[Located]:
    rows = [row for row, own in enumerate(triples) if own]
    places = [_occurrences(documents[row].text, triples[row]) for row in rows]
    cut = [
        documents[row].without_gold().cut(chain(clitic_cuts(documents[row].text), *chain(*own.values())))
        for row, own in zip(rows, places, strict=True)
    ]
    tags = tag(tagger, cut) if tagger and cut else [()] * len(cut)
    located = [Located(document, {}, []) for document in documents]
    for row, document, own, tagged in zip(rows, cut, places, tags, strict=True):
        offsets, bounds = _chosen(document, own, tagged), character_bounds(document.tokens, document.gaps)
        spans = {name: _words_at(at, bounds) for name, at in offsets.items()}
        entities = _entities(document, triples[row], spans, tagged)
        marks = {name: _merged([span, *filter(span.overlaps, entities)])[0] for name, span in spans.items()}
        located[row] = Located(replace(document, marks=marks), offsets, entities)
    return located


def _occurrences(text: str, triples: Iterable[Triple]) -> dict[str, list[Offsets]]:
    words = folded_words(text)
    plain = tuple(word for word, _, _ in words)

    def find(name: tuple[str, ...]) -> list[Offsets]:
        starts = (n for n, word in enumerate(plain) if word == name[0] and plain[n : n + len(name)] == name)
        return [(words[start][1], words[start + len(name) - 1][2]) for start in starts]

    return {name: find(words_of(name)) for triple in triples for name in triple[::2]}


def _chosen(
    document: Document, places: dict[str, list[Offsets]], tagged: Sequence[Span]
) -> dict[str, Offsets]:
    """For each name the first place where it stands alone and in its own case, if there is one."""
    text, known = document.text, [document.characters(entity) for entity in tagged]
    longer, offsets = [*known, *chain(*places.values())], {}
    for name, own in places.items():
        # An extractor may complete a name that the text has in short, or write a date in another form.
        shorter = chain(known, (found.span() for found in _NAME_OR_NUMBER.finditer(text)))
        own = own or [at for at in shorter if set(words_of(text[slice(*at)])) <= {*words_of(name)} - {"the"}]
        if own:
            offsets[name] = min(own, key=lambda at: (_is_inside(at, longer), text[slice(*at)] != name, at))
    return offsets


def _entities(
    document: Document, triples: Sequence[Triple], spans: dict[str, Span], tagged: Sequence[Span]
) -> list[Span]:
    def words(span: Span) -> set[str]:
        return set(words_of(" ".join(document.words(span))))

    names = {span for span in spans.values() if any(map(span.overlaps, tagged)) or not _is_value(words(span))}
    # A common noun is renamed only for want of a name: in (Ada, occupation, engineer) it states the fact.
    common = {span for span in names if " ".join(document.words(span)).islower()}
    ends = [names & {spans.get(name) for name in triple[::2]} for triple in triples]
    names -= common.intersection(chain(*(its for its in ends if its - common)))
    # Other entities stay, unless they share a word with a name and so could give it away.
    shared = {word for span in names for word in words(span) if len(word) > 2}
    entities = [each for each in tagged if words(each) & shared or any(map(each.overlaps, spans.values()))]
    for span in names:
        inside = [each for each in tagged if each.overlaps(span)]
        if not inside or (len(inside) == 1 and all(word[:1].isupper() for word in document.words(span))):
            full = inside or [each for each in tagged if words(span) <= words(each)]  # of a short form
            entities.append(replace(span, type=full[0].type if full else "MISC"))
    return _merged(entities)


def _is_value(words: set[str]) -> bool:
    """Dates and amounts, which few taggers mark, are no names."""
    return any(word[:1].isdigit() for word in words) or words <= _CALENDAR


def _is_inside(at: Offsets, others: Iterable[Offsets]) -> bool:
    return any(start <= at[0] and at[1] <= end and (start, end) != at for start, end in others)


def _words_at(at: Offsets, bounds: Sequence[Offsets]) -> Span:
    return Span(sum(end <= at[0] for _, end in bounds), sum(start < at[1] for start, _ in bounds))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.type or "")):
        first = merged.pop() if merged and merged[-1].overlaps(span) else span
        merged.append(replace(first, end=max(first.end, span.end)))
    return merged
