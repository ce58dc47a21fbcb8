"""F1 from label counts. Leading axes are kept, so one call scores a whole grid or every resample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from unslant import UnslantError
from unslant.tasks import Bootstrap
from unslant_relations.labels import DIRECTION
from unslant_relations.logits import Floats, Ints

Metric = Literal["macro_f1", "micro_f1", "semeval_f1", "accuracy"]

TITLES = {"micro_f1": "micro-F1", "macro_f1": "macro-F1", "semeval_f1": "SemEval F1", "accuracy": "accuracy"}


def _ratio(top: Any, bottom: Any) -> Floats:
    top, bottom = np.broadcast_arrays(top, bottom)
    result: Floats = np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0)
    return result


@dataclass(frozen=True)
class Counts:
    """Per label, on the last axis: how many were right, how many predicted, and how many gold."""

    right: Floats
    predicted: Floats
    gold: Floats

    @classmethod
    def of(cls, gold: Ints, predicted: NDArray[Any], size: int) -> Self:
        """`predicted` has a row for each of several systems, or is one row."""
        rows = predicted.reshape(-1, len(gold))
        tallies = np.array(
            [np.bincount(row * 2 + (row == gold), minlength=2 * size) for row in rows], dtype=float
        )
        tallies = tallies.reshape(*predicted.shape[:-1], size, 2)
        return cls(tallies[..., 1], tallies.sum(axis=-1), np.bincount(gold, minlength=size).astype(float))

    @classmethod
    def resampled(
        cls, bootstrap: Bootstrap, gold: Ints, predicted: Ints, size: int, among: NDArray[Any]
    ) -> Self:
        tallies = bootstrap.count(predicted * 2 + (predicted == gold), 2 * size, among).reshape(-1, size, 2)
        return cls(tallies[..., 1], tallies.sum(axis=-1), bootstrap.count(gold, size, among))

    def mapped(self, function: Callable[[Floats], Floats]) -> "Counts":
        return Counts(function(self.right), function(self.predicted), function(self.gold))

    def mean_f1(self) -> Floats:
        """Over gold's labels. Counting a label that gold lacks would let one stray answer outweigh all others."""
        f1, present = _ratio(2 * self.right, self.predicted + self.gold), self.gold > 0
        return _ratio((f1 * present).sum(axis=-1), present.sum(axis=-1))


def relations_of(labels: Sequence[str]) -> Ints:
    """For SemEval's F1, each label's class: both directions are one, and a wrong one is an error within it."""
    classes: Ints = np.unique([DIRECTION.sub("", label) for label in labels], return_inverse=True)[1]
    return classes


class Objective:
    """What a mitigator maximises: a metric against dev's gold columns, of which -1 is a label the model lacks."""

    def __init__(self, metric: Metric, labels: Sequence[str], negative: int | None, gold: Ints) -> None:
        if metric == "semeval_f1" and not any(map(DIRECTION.search, labels)):
            raise UnslantError("semeval_f1 is for labels with a direction, such as Cause-Effect(e1,e2).")
        self.metric, self.size = metric, len(labels) + 1
        self.gold = np.where(gold < 0, len(labels), gold)
        self._positive = np.array([column for column in range(self.size) if column != negative])
        self._classes = np.eye(self.size)[relations_of([*labels, ""])[self._positive]]

    def __call__(self, predicted: NDArray[Any]) -> Floats:
        return self.of_counts(Counts.of(self.gold, predicted, self.size))

    def of_counts(self, counts: Counts) -> Floats:
        if self.metric == "accuracy":
            return _ratio(counts.right.sum(axis=-1), counts.gold.sum(axis=-1))
        counts = counts.mapped(lambda part: part.take(self._positive, axis=-1))
        if self.metric == "micro_f1":
            counts = counts.mapped(lambda part: part.sum(axis=-1, keepdims=True))
        elif self.metric == "semeval_f1":
            counts = counts.mapped(lambda part: part @ self._classes)
        return counts.mean_f1()


def ranks(scores: Floats, columns: Ints) -> Ints:
    """Where each row's column comes in its scores, from 1. Ties go to the earlier label, as in `argmax`."""
    own = np.take_along_axis(scores, columns[:, None], axis=1)
    earlier = np.arange(scores.shape[1]) < columns[:, None]
    result: Ints = 1 + ((scores > own) | ((scores == own) & earlier)).sum(axis=1)
    return result


def imbalance(names: Ints, predicted: Ints, size: int) -> Floats:
    """Per name, the Jensen-Shannon divergence (in nats) of its predicted labels from uniform.

    `names` numbers the name of each mention from 0, and `predicted` is the label of that mention's pair.
    """
    cells, counts = np.unique(names * size + predicted, return_counts=True)
    owners = cells // size
    shares = counts / np.bincount(names)[owners]
    middle = (shares + 1 / size) / 2
    seen = np.bincount(owners, shares * np.log(shares / middle) + np.log(1 / size / middle) / size)
    unseen = (size - np.bincount(owners)) * np.log(2) / size
    result: Floats = (seen + unseen) / 2
    return result
