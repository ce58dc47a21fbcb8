"""Sets predicted labels against gold, pair by pair."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from unslant import Pair
from unslant.support import option
from unslant_relations.logits import Ints

Mask = NDArray[np.bool_]
# A row of label columns for each record, filled up with -1. Nearly always it is one wide.
LabelSets = Ints


def label_sets(rows: Iterable[Iterable[int]]) -> LabelSets:
    distinct = [list(dict.fromkeys(row)) or [-1] for row in rows]
    return np.array(list(zip_longest(*distinct, fillvalue=-1)), dtype=np.int64).T


def _among(some: LabelSets, others: LabelSets) -> Mask:
    """Which entries of each row of `some` are labels that the same row of `others` has."""
    found: Mask = (some[:, :, None] == others[:, None, :]).any(axis=2) & (some >= 0)
    return found


def differ(one: LabelSets, other: LabelSets) -> Mask:
    sizes = (one >= 0).sum(axis=1), (other >= 0).sum(axis=1)
    result: Mask = _among(one, other).sum(axis=1) < np.maximum(*sizes)
    return result


@dataclass(frozen=True)
class Outcomes:
    """For each pair, the labels that were given rightly, given wrongly and missed. A pair with no gold has none."""

    found: LabelSets
    false: LabelSets
    missed: LabelSets
    right: Mask
    labelled: Mask

    def among(self, rows: NDArray[Any]) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))


@dataclass(frozen=True)
class Undirected:
    """Relations with no direction. Each entry of `first` and `second` is the row of one order of two mentions."""

    columns: Sequence[int]
    first: Ints
    second: Ints

    @classmethod
    def of(cls, records: Sequence[Any], labels: Mapping[str, int], negative: int | None) -> Self | None:
        """`labels` has the column of each label, in every spelling."""
        orders: dict[Any, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        declaring = {}
        for row, pair in enumerate(records):
            if isinstance(pair, Pair) and pair.undirected_labels:
                declaring[pair.undirected_labels], ends = pair, (pair.subject.bounds, pair.object.bounds)
                orders[pair.tokens, *sorted(ends)][ends[0] > ends[1]].append(row)
        found = {n for label, n in labels.items() for pair in declaring.values() if pair.is_undirected(label)}
        columns = [column for column in found if column != negative]
        twins = [twin for both in orders.values() for twin in zip(*both, strict=False)]
        return cls(columns, *np.array(twins).T) if twins else None

    def mirrored(self, sets: LabelSets, negative: Sequence[int]) -> LabelSets:
        """Both orders have such a label if either has."""
        other = np.full_like(sets, -1)
        other[self.first], other[self.second] = sets[self.second], sets[self.first]
        gained = np.where(np.isin(other, self.columns) & ~_among(other, sets), other, -1)
        kept = np.where(np.isin(sets, negative) & (gained >= 0).any(axis=1, keepdims=True), -1, sets)
        return np.hstack([kept, gained])

    def once(self, sets: LabelSets) -> LabelSets:
        """Only the first order keeps it."""
        sets = sets.copy()
        sets[self.second] = np.where(np.isin(sets[self.second], self.columns), -1, sets[self.second])
        return sets


@dataclass(frozen=True)
class Evaluation:
    """The gold labels of some records. The `negative` columns, "no relation" and "no answer", count in no F1.

    With `any_label`, a system gives one label a record, and any of the record's gold labels is right.
    Without it, each gold label that is not given counts as missed.
    """

    gold: LabelSets
    labels: Sequence[str]
    negative: Collection[int | None]
    any_label: bool = True
    undirected: Undirected | None = None

    @cached_property
    def labelled(self) -> Mask:
        result: Mask = self.gold[:, 0] >= 0
        return result

    @cached_property
    def is_relation(self) -> Mask:
        """For each column, and last for the -1 that fills up a row."""
        return np.array([*(column not in self.negative for column in range(len(self.labels))), False])

    def relations(self, sets: LabelSets) -> Ints:
        """How many relations each row has."""
        counts: Ints = self.is_relation[sets].sum(axis=1)
        return counts

    def outcomes(self, predicted: LabelSets) -> Outcomes:
        gold = self.gold
        if self.any_label and gold.shape[1] > 1:
            gold = np.where(_among(predicted, gold), predicted, gold[:, :1])
        if self.undirected:
            negative = [column for column in self.negative if column is not None]
            gold, predicted = (self.undirected.mirrored(sets, negative) for sets in (gold, predicted))
        given, hit = np.where(self.labelled[:, None], predicted, -1), _among(predicted, gold)
        gold = np.where(self.labelled[:, None], gold, -1)
        parts = [np.where(hit, given, -1), np.where(hit, -1, given), np.where(_among(gold, given), -1, gold)]
        found, false, missed = map(self.undirected.once, parts) if self.undirected else parts
        return Outcomes(found, false, missed, ~differ(given, gold) & self.labelled, self.labelled)

    def micro(self, outcomes: Outcomes) -> tuple[Ints, Ints]:
        """For each pair, its part in the top and in the bottom of micro-F1."""
        top = 2 * self.relations(outcomes.found)
        return top, top + self.relations(outcomes.false) + self.relations(outcomes.missed)

    def strays(self, outcomes: Outcomes) -> int:
        """How many answers are a relation that no gold pair has."""
        return int((self.is_relation[outcomes.false] & ~np.isin(outcomes.false, self.gold)).sum())

    def per_label(self, outcomes: Outcomes) -> dict[str, dict[str, Any]]:
        parts = outcomes.found, outcomes.false, outcomes.missed
        counts = (np.bincount(part[part >= 0], minlength=len(self.labels)).tolist() for part in parts)
        return {
            label: {
                "gold": found + missed,
                "predicted": found + false,
                "precision": found / max(found + false, 1),
                "recall": found / max(found + missed, 1),
                "f1": 2 * found / (2 * found + false + missed),
            }
            for label, found, false, missed in zip(self.labels, *counts, strict=True)
            if found + false + missed
        }

    def notes(self, predicted: LabelSets, strays: int) -> Iterator[str]:
        """What a reader should know of how these answers were scored."""
        if None in self.negative:
            flag = option("negative")
            yield f"No negative label was found, so every label counts in F1. If there is one, name it with {flag}."
        if strays:
            yield f"{strays:,} answer(s) are a relation that no gold pair has. Only micro-F1 counts that label."
        if not (several := int(((self.gold >= 0).sum(axis=1) > 1).sum())):
            return
        opening = f"{several:,} pair(s) have several gold labels."
        if self.any_label:
            top, bottom = self.micro(replace(self, any_label=False).outcomes(predicted))
            yield (
                f"{opening} The predictions have one label a pair, so any of the gold ones counts as right. "
                f"With the others counted as missed, micro-F1 would be {100 * top.sum() / bottom.sum():.1f}."
            )
        else:
            yield f"{opening} Each label counts on its own in F1, and accuracy asks for all of them."
