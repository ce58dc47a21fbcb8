"""The dev set as the fitted mitigators see it: original and name-swapped rows, in folds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Evidence, Pair
from unslant.support import FrozenDict
from unslant.tasks import Bootstrap
from unslant_relations.logits import Floats, Ints
from unslant_relations.metrics import Counts, Metric, Objective
from unslant_relations.swapping.names import draw
from unslant_relations.swapping.swaps import Swaps

State = dict[str, Any]

FOLDS = 5
ALL_FOLDS = tuple(range(FOLDS))
# What a candidate is tuned on: all of dev, all but a fold, and all but two when the choice itself is tested.
FOLD_SETS = [folds for count in (FOLDS, FOLDS - 1, FOLDS - 2) for folds in combinations(ALL_FOLDS, count)]
_SOURCE = "unslant_swapped_from"
# A smaller dev set is swapped twice, to average out the luck of the draw. Of a larger one, this many pairs are.
_ENOUGH_COPIES = 5000
# Swapped text is made up, and the original is what users have: a loss on it past `max_cost` counts this many times.
_COST_FACTOR = 5


def shuffled(dev: Sequence[Pair]) -> list[Pair]:
    """In an order that depends on the pairs' content alone, since even the rounding of sums can tip a choice."""
    return sorted(dev, key=lambda pair: (draw("source", pair.tokens), repr((pair.input_key(), pair.labels))))


def with_swapped_copies(dev: Sequence[Pair], swaps: Swaps) -> list[Pair]:
    """Dev, which is `shuffled`, and then copies of it with other names. Their draws differ from any audit's."""
    sources, count = list(dev[:_ENOUGH_COPIES]), 2 if len(dev) < _ENOUGH_COPIES else 1
    rounds = [swaps.copies(sources, seed=("fit", n)) for n in range(count)]
    if all(copies == sources for copies in rounds):
        return list(dev)
    made = (both for copies in rounds for both in zip(copies, sources, strict=True))
    return [*dev, *(copy._with(meta=FrozenDict({**copy.meta, _SOURCE: old.tokens})) for copy, old in made)]


@dataclass(frozen=True)
class Goal:
    """What tuning is for: a metric on the original text and, with the weight `balance`, on swapped names.

    `max_cost` is the loss on the original text that may be traded for a gain on swapped names.
    """

    metric: Metric
    balance: float
    max_cost: float = 1


class DevFolds:
    """The evidence on dev with its gold labels and folds. It scores predictions against the untouched model's."""

    def __init__(self, evidence: Evidence[Pair], gold: Ints, goal: Goal) -> None:
        self.evidence, self.goal = evidence, goal
        self._objective = Objective(goal.metric, evidence.labels, evidence.negative, gold)
        self.gold, self._size = self._objective.gold, self._objective.size
        self.swapped = np.array([_SOURCE in pair.meta for pair in evidence.records])
        self.balance = goal.balance if self.swapped.any() else 0
        # A sentence's pairs and their copies stay together, or a fold would be tested on what it was tuned on.
        sentences = [pair.meta.get(_SOURCE, pair.tokens) for pair in evidence.records]
        ranks = {tokens: rank for rank, tokens in enumerate(sorted(set(sentences), key=draw))}
        self.sentence = np.array([ranks[tokens] for tokens in sentences])
        self.fold = self.sentence % FOLDS
        self.by_fold = [self.part(self.fold == fold) for fold in ALL_FOLDS]
        self.untouched: Ints = evidence.outputs.argmax(axis=1)
        self._first_cell = (self.fold * 2 + self.swapped) * self._size
        self._gold_counts = self._count(self.gold).sum(axis=-1)
        self._untouched_metrics = self._metrics([self.untouched], FOLD_SETS)
        self._bootstrap = Bootstrap(self.sentence)
        self._untouched_draws = self._resampled(self.untouched)

    def part(self, rows: NDArray[np.bool_]) -> Evidence[Pair]:
        """The evidence for some rows."""
        whole = self.evidence
        records = list(compress(whole.records, rows))
        terms = {name: term[rows] for name, term in whole.terms.items()}
        return replace(whole, records=records, outputs=whole.outputs[rows], terms=terms)

    def net_gains(self, systems: Iterable[NDArray[Any]], fold_sets: Sequence[tuple[int, ...]]) -> Floats:
        """For each system and set of folds, the gain by the goal's balance, less the penalty for too high a cost."""
        before = self._untouched_metrics[list(map(FOLD_SETS.index, fold_sets))]
        original, swapped = (self._metrics(systems, fold_sets) - before).T
        penalty = (_COST_FACTOR - 1) * np.maximum(-original - self.goal.max_cost, 0)
        gains: Floats = (1 - self.balance) * (original - penalty) + self.balance * swapped
        return gains

    def _count(self, labels: NDArray[Any]) -> Ints:
        """By fold, side (original or swapped) and label, how many are wrong and how many right."""
        cells = (self._first_cell + labels) * 2 + (labels == self.gold)
        return np.bincount(cells, minlength=FOLDS * 2 * self._size * 2).reshape(FOLDS, 2, self._size, 2)

    def _metrics(self, systems: Iterable[NDArray[Any]], fold_sets: Sequence[tuple[int, ...]]) -> Floats:
        """The metric by set of folds, system and side."""
        wrong, right = np.moveaxis(np.stack(list(map(self._count, systems)), axis=1), -1, 0)
        by_fold = Counts(right=right, predicted=wrong + right, gold=self._gold_counts[:, None])
        is_in_set = np.array([[fold in folds for fold in ALL_FOLDS] for folds in fold_sets], dtype=float)
        return self._objective.of_counts(by_fold.mapped(lambda counts: np.tensordot(is_in_set, counts, 1)))

    def gains(self, predicted: Ints) -> dict[str, Floats]:
        """The change from the untouched model in every resample: on each side, and on both by the balance."""
        original, swapped = self._resampled(predicted) - self._untouched_draws
        both = (1 - self.balance) * original + self.balance * swapped
        return {"both": both, "original": original} | ({"swapped": swapped} if self.swapped.any() else {})

    def _resampled(self, predicted: Ints) -> Floats:
        sides = ~self.swapped, self.swapped
        counts = (Counts.resampled(self._bootstrap, self.gold, predicted, self._size, side) for side in sides)
        return np.array(list(map(self._objective.of_counts, counts)))
