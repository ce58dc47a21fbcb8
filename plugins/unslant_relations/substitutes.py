"""The bias term of name averaging: what the model says when other names stand in the same sentence."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, PositiveInt, TypeAdapter

from unslant import Pair, Span
from unslant_relations.logits import Floats, log_softmax
from unslant_relations.swapping.kinds import Kinds, swappable
from unslant_relations.swapping.names import Name, Words, draw
from unslant_relations.swapping.occurrences import find_slots
from unslant_relations.swapping.pools import NamePool
from unslant_relations.swapping.spellings import stems
from unslant_relations.swapping.substitution import renaming, starting_at
from unslant_relations.swapping.swaps import Swaps, TaggerOption
from unslant_relations.swapping.text import Slot, Text

_MOST_NAMES = 64  # of each kind; a saved debiaser holds them
# No log-probability counts as lower than this (5%). One odd substitute then cannot veto a label, and a pair
# whose margin is wide enough needs none.
FLOOR = -3.0


def floored(logits: Floats) -> Floats:
    return np.maximum(log_softmax(logits), FLOOR)


def votes(logits: Floats) -> Floats:
    """1 for each row's label. A level row is a model that gave no answer, and casts no vote."""
    best = logits == logits.max(axis=-1, keepdims=True)
    cast: Floats = (best & ~best.all(axis=-1, keepdims=True)).astype(np.float64)
    return cast


class _Saved(BaseModel):
    version: Literal[2]
    names: Mapping[str, Sequence[Name]]
    people: list[str]


class Substitutes:
    """The mean log-probabilities of the sentence with other names of the same types, taken from dev."""

    def __init__(self, count: PositiveInt = 3, similar: bool = False, tagger: TaggerOption = None) -> None:
        """With `similar`, substitutes have the real name's shape: its length, capitals and digits.

        A mention's kind is its type, or else the `tagger`'s, or else its role. It is never taken from a label.
        """
        self._count, self._similar = count, similar
        self._kinds = Kinds.of_option(tagger)
        self.set_state({"names": {}})

    def fit(self, pairs: Sequence[Pair]) -> None:
        swaps = Swaps([pair.without_gold() for pair in pairs], self._kinds)
        names = swaps.pool.for_mitigator(_MOST_NAMES).by_kind
        saved = _Saved(version=2, names=names, people=sorted(swaps.person_kinds))
        self.set_state(saved.model_dump(mode="json"))

    def substitute_names(self) -> set[Words]:
        """The stress test keeps away from these."""
        return {name.words for _, name in self._pool.named()}

    @property
    def holds_names(self) -> bool:
        return bool(self.substitute_names())

    def counterfactuals(self, pair: Pair) -> Sequence[Pair]:
        slots = self._slots(pair)
        # Draws depend on the context alone, so that the term is the same whatever names the sentence came with.
        context = _context(pair.tokens, slots)
        choices = [self._choices(pair, slot) for slot in slots]
        first = [draw("substitute", context, place) for place in range(len(slots))]
        around = Text(context)
        bare, copies = pair.unlabelled(), []  # the rest is not for a model, and need not be moved
        for number in range(self._count):
            names: list[Name | None] = []
            for own, at in zip(choices, first, strict=True):
                ordered = starting_at(own, (at + number / self._count) % 1)
                new = (n for n in ordered if n not in names and not around.starts_of(stems(n.words)))
                names.append(next(new, None))
            copies.append(bare.edit(renaming(slots, names)))
        return copies

    def _slots(self, pair: Pair) -> list[Slot]:
        kinds = [(self._kinds.of(pair, role, span), span) for role, span in swappable(pair)]
        # What a tagger does not take for a name stays.
        mentions = [
            Span(*s.bounds, k.name) for k, s in kinds if k.basis != "role" or not self._kinds.has_tagger
        ]
        return find_slots(pair, mentions, self._people, self._kinds.entities(pair))

    def _choices(self, pair: Pair, slot: Slot) -> Sequence[Name]:
        # The real name has no say in the gender.
        names = self._pool.fitting(slot.kind, slot.context_gender, long=slot.shortened)
        alike = [name for name in names if _shape(name.words) == _shape(slot.words)] if self._similar else []
        return alike if len(alike) >= self._count else names

    def estimate(self, pair: Pair, counterfactuals: Sequence[Pair], outputs: Sequence[Any]) -> Floats:
        mean: Floats = floored(np.array(outputs)).mean(axis=0)
        return mean

    def get_state(self) -> dict[str, Any]:
        return self._state

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._state = dict(state)
        if "version" not in state:  # the first version knew no spacing or gender
            words = TypeAdapter(dict[str, list[Words]]).validate_python(state["names"])
            names = {kind: list(map(Name.spaced, own)) for kind, own in words.items()}
            state = {"version": 2, "people": [], "names": names}
        saved = _Saved.model_validate(state)
        self._pool, self._people = NamePool(saved.names), saved.people


class Votes(Substitutes):
    """The share of the substitutes that give each label."""

    def estimate(self, pair: Pair, counterfactuals: Sequence[Pair], outputs: Sequence[Any]) -> Floats:
        shares: Floats = votes(np.array(outputs)).mean(axis=0)
        return shares


def _context(tokens: Words, slots: Sequence[Slot]) -> Words:
    """The sentence with an empty word for each name."""
    context = list(tokens)
    for place in sorted((place for slot in slots for place in slot.occurrences), reverse=True):
        context[place.start : place.end] = [""]
    return tuple(context)


def _shape(name: Words) -> tuple[int, bool, bool, bool]:
    text = "".join(name)
    return min(len(name), 3), text[:1].isupper(), text.isupper(), any(letter.isdigit() for letter in text)
