"""Forbids labels that were never seen with a pair's entity types."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from unslant import Pair, UnslantError
from unslant.tasks import as_records
from unslant_relations.labels import Labels
from unslant_relations.logits import Floats


@dataclass(frozen=True)
class TypeConstraint:
    """The negative label is always allowed, and so is every label for types that were never seen together."""

    labels: Labels
    allowed: Mapping[tuple[str | None, str | None], frozenset[str]]

    @classmethod
    def learn(cls, labels: Labels, records: Iterable[Pair]) -> Self:
        pairs = as_records(records, Pair, "The type constraint")
        typed = [pair for pair in pairs if pair.label is not None and pair.subject.type and pair.object.type]
        if not typed:
            raise UnslantError(
                "The type constraint is learnt from labelled pairs with entity types; these have none."
            )
        columns, names = labels.columns([pair.label for pair in typed])
        seen = defaultdict(set)
        for pair, column in zip(typed, columns, strict=True):
            if column < len(labels.names):
                seen[pair.subject.type, pair.object.type].add(names[column])
        return cls(labels, {types: frozenset(found) for types, found in seen.items()})

    def apply(self, pairs: Sequence[Pair], scores: Floats) -> Floats:
        masks = {
            types: [name in allowed or name == self.labels.negative for name in self.labels.names]
            for types, allowed in self.allowed.items()
        }
        anything = [True] * len(self.labels.names)
        return np.where(
            [masks.get((p.subject.type, p.object.type), anything) for p in pairs], scores, -np.inf
        )

    def get_state(self) -> list[dict[str, Any]]:
        return [
            {"subject": subject, "object": object, "labels": sorted(self.allowed[subject, object])}
            for subject, object in sorted(self.allowed, key=str)
        ]

    @classmethod
    def from_state(cls, labels: Labels, state: Iterable[Mapping[str, Any]]) -> Self:
        return cls(
            labels,
            {(row["subject"], row["object"]): frozenset(row["labels"]) for row in state},
        )
