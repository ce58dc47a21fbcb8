"""Puts invented names, or the user's, in the place of a text's own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

from unslant import Document, Edit, Pair, Span
from unslant.support import NameLists, Record, Splice, join
from unslant_relations.swapping.invented import invent
from unslant_relations.swapping.kinds import is_name, looks_like_a_person, swappable
from unslant_relations.swapping.names import Name, draw
from unslant_relations.swapping.occurrences import find_slots
from unslant_relations.swapping.pools import NamePool
from unslant_relations.swapping.substitution import choose, fitting_gender, renaming, written
from unslant_relations.swapping.text import Slot

_INVENTIONS = 30  # to choose from


class Renaming(NamedTuple):
    """A document with other names, and each old form of a name with the form that took its place."""

    document: Document
    names: Mapping[str, str]


class Renamer:
    """Gives a text other names, as a function of the seed, the text and the attempt alone.

    Dates, numbers and pronouns stay, and so does a name that cannot be swapped with certainty.

    Args:
        names: Substitutes by entity type, or a JSON file of them. Other types get invented names.
        seed: Another seed gives other names.
        real_regions: A country or a state takes another real one, since labels such as `nationality` hold only of
            those. Otherwise it takes an invented town.
    """

    def __init__(self, names: NameLists | None = None, seed: int = 0, *, real_regions: bool = True) -> None:
        self._lists = NamePool({}) if names is None else NamePool.from_lists(names)
        self._seed, self._real_regions = seed, real_regions

    def pair(self, pair: Pair, attempt: int = 0) -> Pair | None:
        """A copy in which the typed mentions have other names, or `None` if neither does.

        Both orders of a pair get the same names.
        """
        slots = self._slots(pair, [span for _, span in swappable(pair) if span.type], pair.entities)
        edits = renaming(slots, self._names(pair, slots, attempt))
        return pair.edit(edits) if edits else None

    def document(self, document: Document, entities: Sequence[Span], attempt: int = 0) -> Renaming | None:
        """A copy in which the entities have other names, or `None` if none does. They need no types."""
        edits: list[Edit] = []
        names: dict[str, str] = {}
        for slot, name, own in self._changes(document, entities, attempt):
            edits += own
            for place in slot.occurrences:
                names[place.bare(_text(document, Span(place.start, place.end)))] = written(
                    slot, place, name
                ).text
        if not edits:
            return None
        renamed, splice = document.edit(edits), Splice(document.tokens, edits)
        for entity in entities:  # as it is marked, with a title or a possessive
            old, new = _text(document, entity), _text(renamed, splice.span(entity))
            if old != new:
                names.setdefault(old, new)
        return Renaming(renamed, names)

    def edits(self, document: Document, entities: Sequence[Span], attempt: int = 0) -> list[Edit]:
        """The edits that `document` makes."""
        return [edit for _, _, own in self._changes(document, entities, attempt) for edit in own]

    def _changes(
        self, document: Document, entities: Sequence[Span], attempt: int
    ) -> Iterator[tuple[Slot, Name, list[Edit]]]:
        outermost: list[Span] = []
        for entity in sorted(entities, key=lambda span: (span.start, -span.end)):
            if not (outermost and outermost[-1].overlaps(entity)):
                outermost.append(entity)
        slots = self._slots(document, outermost, outermost)
        names = self._names(document, slots, attempt)
        refused = {edit.start for edit in document.safe_edits(renaming(slots, names))[1]}
        for slot, name in zip(slots, names, strict=True):
            if name and refused.isdisjoint(place.start for place in slot.occurrences):  # all of it, or none
                yield slot, name, renaming([slot], [name])

    def _slots(self, record: Record, mentions: Sequence[Span], entities: Sequence[Span]) -> list[Slot]:
        def typed(span: Span) -> Span:
            is_person = not self._lists.of_kind(span.type or "") and looks_like_a_person(record, span)
            return replace(span, type="person") if is_person else span

        names = [typed(span) for span in mentions if is_name(span.type or "", record.words(span))]
        return find_slots(record, sorted(names, key=lambda span: span.start), (), entities)

    def _names(self, record: Record, slots: Sequence[Slot], attempt: int) -> list[Name | None]:
        random = Random(draw("rename", self._seed, attempt, record.tokens))

        def candidates(slot: Slot) -> Iterator[Name]:
            if self._lists.of_kind(slot.kind):
                return self._lists.candidates(slot, random.random())
            gaps = Name.at(record, Span(*slot.occurrences[0][:2])).gaps
            old = Name(slot.words, gaps) if len(gaps) + 1 == len(slot.words) else Name.spaced(slot.words)
            new = partial(invent, old, slot.category, fitting_gender(slot), real_regions=self._real_regions)
            return (new(random) for _ in range(_INVENTIONS))

        return choose(slots, map(candidates, slots))


def _text(document: Document, span: Span) -> str:
    gaps = document.gaps and ("", *document.gaps[span.start + 1 : span.end], "")
    return join(document.words(span), gaps)
