"""The bias term of name averaging: what the model says when other names stand in the same sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, PositiveInt, TypeAdapter

from unslant import Pair
from unslant_relations.logits import Floats, log_softmax
from unslant_relations.swapping.given_names import Gender
from unslant_relations.swapping.kinds import Kinds, swappable
from unslant_relations.swapping.names import Name, NamePool, Words, draw, pick
from unslant_relations.swapping.occurrences import (
    Slot,
    exact_slots,
    find_slots,
    renaming,
    sentence_genders,
    title_gender,
)
from unslant_relations.swapping.swaps import Swaps, TaggerOption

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
    names: dict[str, list[Name]]
    people: list[str]


class Substitutes:
    """The mean log-probabilities of the sentence with other names of the same types, taken from dev."""

    def __init__(self, count: PositiveInt = 3, similar: bool = False, tagger: TaggerOption = None) -> None:
        """With `similar`, substitutes have the real name's shape: its length, capitals and digits.

        A mention's kind is its type, or else the `tagger`'s, or else its role. It is never taken from a label.
        """
        self._count, self._similar = count, similar
        self._kinds = Kinds.of_option(tagger)
        self._pool = NamePool({})
        self._people: frozenset[str] = frozenset()
        self._version = 2

    def fit(self, pairs: Sequence[Pair]) -> None:
        swaps = Swaps([pair.without_gold() for pair in pairs], self._kinds)
        self._pool, self._people, self._version = swaps.pool.for_mitigator(_MOST_NAMES), swaps.person_kinds, 2

    def substitute_names(self) -> set[Words]:
        """The stress test keeps away from these."""
        return self._pool.words

    @property
    def holds_names(self) -> bool:
        return bool(self.substitute_names())

    def counterfactuals(self, pair: Pair) -> Sequence[Pair]:
        slots = self._slots(pair)
        # Draws depend on the context alone, so that the term is the same whatever names the sentence came with.
        context = _context(pair.tokens, slots)
        choices = [self._choices(pair, slot) for slot in slots]
        first = [draw("substitute", context, place) for place in range(len(slots))]
        bare, copies = pair.unlabelled(), []  # the rest is not for a model, and need not be moved
        for number in range(self._count):
            names: list[Name | None] = []
            for own, at in zip(choices, first, strict=True):
                names.append(pick(own, (at + number / self._count) % 1, [n.words for n in names if n]))
            edits = renaming(slots, names)
            copies.append(bare.edit(edits if self._version > 1 else [replace(e, gaps=None) for e in edits]))
        return copies

    def _slots(self, pair: Pair) -> list[Slot]:
        kinds = [(self._kinds.of(pair, role, span), span) for role, span in swappable(pair)]
        # What a tagger does not take for a name stays.
        mentions = [(k.name, span) for k, span in kinds if k.basis != "role" or not self._kinds.has_tagger]
        if self._version == 1:
            return exact_slots(pair, mentions)
        return find_slots(pair, mentions, self._people, self._kinds.entities(pair))

    def _choices(self, pair: Pair, slot: Slot) -> Sequence[Name]:
        names = self._pool.fitting(
            slot.kind, _gender(pair, slot) if slot.person else None, long=slot.shortened
        )
        alike = [name for name in names if _shape(name.words) == _shape(slot.words)] if self._similar else []
        return alike if len(alike) >= self._count else names

    def estimate(self, pair: Pair, counterfactuals: Sequence[Pair], outputs: Sequence[Any]) -> Floats:
        mean: Floats = floored(np.array(outputs)).mean(axis=0)
        return mean

    def get_state(self) -> dict[str, Any]:
        by_kind = self._pool.by_kind
        if self._version == 1:
            return {"names": {kind: [list(name.words) for name in own] for kind, own in by_kind.items()}}
        names = {kind: list(own) for kind, own in by_kind.items()}
        return _Saved(version=2, names=names, people=sorted(self._people)).model_dump(mode="json")

    def set_state(self, state: Mapping[str, Any]) -> None:
        if "version" in state:
            saved = _Saved.model_validate(state)
            self._pool, self._people, self._version = NamePool(saved.names), frozenset(saved.people), 2
            return
        # The first version knew no short forms, spacing or gender, and goes on predicting without them.
        words = TypeAdapter(dict[str, list[Words]]).validate_python(state["names"])
        self._pool = NamePool({kind: list(map(Name.spaced, own)) for kind, own in words.items()})
        self._people, self._version = frozenset(), 1


class Votes(Substitutes):
    """The share of the substitutes that give each label."""

    def estimate(self, pair: Pair, counterfactuals: Sequence[Pair], outputs: Sequence[Any]) -> Floats:
        shares: Floats = votes(np.array(outputs)).mean(axis=0)
        return shares


def _context(tokens: Words, slots: Sequence[Slot]) -> Words:
    """The sentence with an empty word for each name."""
    context = list(tokens)
    for place in sorted((place for slot in slots for place in slot.places), reverse=True):
        context[place.start : place.end] = [""]
    return tuple(context)


def _gender(pair: Pair, slot: Slot) -> Gender | None:
    """The gender that the context asks for. The real name has no say."""
    pronouns = sentence_genders(pair.tokens)
    return title_gender(pair.tokens, slot) or (pronouns.pop() if len(pronouns) == 1 else None)


def _shape(name: Words) -> tuple[int, bool, bool, bool]:
    text = "".join(name)
    return min(len(name), 3), text[:1].isupper(), text.isupper(), any(letter.isdigit() for letter in text)
