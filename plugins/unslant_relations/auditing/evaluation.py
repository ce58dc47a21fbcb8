"""Predicted labels against gold, in every resample, so that differences between systems are paired."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant.support import option
from unslant.tasks import Estimate, estimate
from unslant_relations.auditing.jackknife import Resamples
from unslant_relations.logits import Floats, Ints
from unslant_relations.metrics import Counts, Scorer

Mask = NDArray[np.bool_]
# A row of label columns for each record, filled up with -1. Nearly always it is one wide.
LabelSets = Ints


def no_negative() -> str:
    flag = option("negative")
    return f"No negative label was found, so every label counts in F1. If there is one, name it with {flag}."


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
class Evaluation:
    """The gold labels of some records, and the resamples on which predictions for them are scored.

    With `any_label`, a system gives one label a record, and any of the record's gold labels is right.
    Without it, each gold label that is not given counts as missed.
    """

    resamples: Resamples
    gold: LabelSets
    labels: Sequence[str]
    negative: Collection[int | None]
    any_label: bool

    @cached_property
    def labelled(self) -> Mask:
        result: Mask = self.gold[:, 0] >= 0
        return result

    @cached_property
    def related(self) -> Mask:
        """The records that have a gold label other than the negative one."""
        result: Mask = np.isin(self.gold, self._scorer.positive).sum(axis=1) > 0
        return result

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.labels, self.negative)

    def right(self, predicted: LabelSets) -> Mask:
        return ~differ(predicted, self._expected(predicted))

    def metrics(self, predicted: LabelSets, among: Mask | None = None) -> dict[str, Floats]:
        among = self.labelled if among is None else among & self.labelled
        if not among.any():
            return {}
        accuracy = self.resamples.share(self.right(predicted), among)
        return self._scorer.metrics(self.counts(predicted, among)) | {"accuracy": accuracy}

    def micro(self, predicted: LabelSets) -> dict[str, Floats]:
        """Recall and F1 over all relations together. NaN in a resample that has none."""
        counts = self.counts(predicted, self.labelled)
        right, made, gold = (
            part[:, self._scorer.positive].sum(axis=1)
            for part in (counts.right, counts.predicted, counts.gold)
        )
        with np.errstate(invalid="ignore"):
            return {"recall": right / gold, "f1": 2 * right / (made + gold)}

    def counts(self, predicted: LabelSets, among: Mask) -> Counts:
        def tally(sets: LabelSets, marked: Mask) -> Floats:
            parts = [
                self.resamples.count(np.maximum(columns, 0), len(self.labels), marks & among)
                for columns, marks in zip(sets.T, marked.T, strict=True)
            ]
            total: Floats = np.sum(parts, axis=0)
            return total

        gold = self._expected(predicted)
        return Counts(
            tally(predicted, _among(predicted, gold)),
            tally(predicted, predicted >= 0),
            tally(gold, gold >= 0),
        )

    def _expected(self, predicted: LabelSets) -> LabelSets:
        if not self.any_label or self.gold.shape[1] == 1:
            return self.gold
        return np.where(_among(predicted, self.gold), predicted, self.gold[:, :1])

    def label_changes(self, after: LabelSets, before: LabelSets) -> dict[str, Estimate]:
        """The paired change in each gold label's F1."""
        new, old = (self.counts(predicted, self.labelled) for predicted in (after, before))
        change = np.where(new.gold + old.gold > 0, new.f1 - old.f1, np.nan)
        return {
            label: estimate(change[:, column])
            for column, label in enumerate(self.labels)
            if not np.isnan(change[0, column])
        }

    def per_label(self, predicted: LabelSets) -> dict[str, dict[str, Any]]:
        counts = self.counts(predicted, self.labelled)
        parts = counts.gold, counts.predicted, counts.precision, counts.recall, counts.f1
        rows = zip(self.labels, *(part[0].tolist() for part in parts), strict=True)
        return {
            label: {"gold": int(gold), "predicted": int(made), "precision": p, "recall": r, "f1": f}
            for label, gold, made, p, r, f in rows
            if gold or made
        }

    def notes(self, predicted: LabelSets) -> list[str]:
        """How records with several labels were scored."""
        if not (several := int(((self.gold >= 0).sum(axis=1) > 1).sum())):
            return []
        opening = f"{several:,} pair(s) have several gold labels."
        if not self.any_label:
            return [f"{opening} Each label counts on its own in F1, and accuracy asks for all of them."]
        strict = replace(self, any_label=False).metrics(predicted)["micro_f1"][0]
        return [
            f"{opening} The predictions have one label a pair, so any of the gold ones counts as right. "
            f"With the others counted as missed, micro-F1 would be {100 * strict:.1f}."
        ]


def plain(figures: Mapping[str, Floats]) -> dict[str, float]:
    return {name: float(values[0]) for name, values in figures.items()}


def minus(after: Mapping[str, Floats], before: Mapping[str, Floats]) -> dict[str, Floats]:
    return {name: after[name] - before[name] for name in after if name in before}
