"""Puts invented names, or the user's, in the place of a text's own."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from unslant import Document, Edit, Pair, Span
from unslant.support import NameLists, Record
from unslant_relations.swapping.invented import invent
from unslant_relations.swapping.kinds import category_of, is_name, swappable
from unslant_relations.swapping.names import Name, NamePool, draw
from unslant_relations.swapping.occurrences import Slot, find_slots, reads_well, renaming, title_gender

_TRIES = 20


class Renaming(NamedTuple):
    """A document with other names, and each old form of a name with the form that took its place."""

    document: Document
    names: Mapping[str, str]


class Renamer:
    """Gives a text other names, as a function of the seed, the text and the attempt alone.

    Args:
        names: Substitutes by entity type, or a JSON file of them. Other types get invented names.
        seed: Another seed gives other names.
    """

    def __init__(self, names: NameLists | None = None, seed: int = 0) -> None:
        self._lists = NamePool({}) if names is None else NamePool.from_lists(names)
        self._seed = seed

    def pair(self, pair: Pair, attempt: int = 0) -> Pair | None:
        """A copy in which the typed mentions have other names, or `None` if neither is a name."""
        mentions = [span for _, span in swappable(pair)]
        edits = self._edits(pair, mentions, pair.entities, attempt)
        return pair.edit(edits) if edits else None

    def document(self, document: Document, entities: Sequence[Span], attempt: int = 0) -> Renaming | None:
        """A copy in which the typed entities have other names, or `None` if none is a name."""
        apart: list[Span] = []
        for entity in sorted(entities, key=lambda span: (span.start, -span.end)):
            if not (apart and apart[-1].overlaps(entity)):
                apart.append(entity)
        edits, _ = document.safe_edits(self._edits(document, apart, apart, attempt))
        if not edits:
            return None
        names = {
            Name.at(document, Span(edit.start, edit.end)).text: Name(edit.tokens, edit.gaps or ()).text
            for edit in edits
        }
        return Renaming(document.edit(edits), names)

    def _edits(
        self, record: Record, mentions: Sequence[Span], entities: Sequence[Span], attempt: int
    ) -> list[Edit]:
        typed = [(s.type, s) for s in mentions if s.type and is_name(s.type, record.words(s))]
        people = {kind for kind, _ in typed if category_of(kind) == "person"}
        slots = find_slots(record, typed, people, entities)
        random = Random(draw("rename", self._seed, attempt, record.tokens))
        used = {word.casefold() for word in record.tokens}
        return renaming(slots, [self._name(record, slot, used, random) for slot in slots])

    def _name(self, record: Record, slot: Slot, used: set[str], random: Random) -> Name | None:
        gender = title_gender(record.tokens, slot)
        listed = self._lists.fitting(slot.kind, gender)
        for _ in range(_TRIES):
            name = (
                random.choice(listed)
                if listed
                else invent(Name.spaced(slot.words), category_of(slot.kind), gender, random)
            )
            words = {word.casefold() for word in name.words if len(word) > 3 or word[:1].isupper()}
            if name.words != slot.words and used.isdisjoint(words) and reads_well(record.tokens, slot, name):
                used.add(name.words[0].casefold())
                return name
        return None
