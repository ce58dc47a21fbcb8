"""The dev set as the fitted mitigators see it: original and name-swapped rows, in folds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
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
# Sentences are resampled in this many random bundles, which vary as much in total and cost far less.
_MOST_BUNDLES = 500
_SOURCE = "unslant_swapped_from"
# A smaller dev set is swapped twice, to average out the luck of the draw. Of a larger one, this many pairs are.
_ENOUGH_COPIES = 5000
# Swapped text is made up, and the original is what users have: a loss on it past `max_cost` counts this many times.
_COST_FACTOR = 5


def with_swapped_copies(dev: Sequence[Pair], swaps: Swaps) -> list[Pair]:
    """Dev, then copies of it with other names. Their draws differ from any audit's."""
    sources, count = list(dev), 2
    if len(dev) >= _ENOUGH_COPIES:
        sources.sort(key=lambda pair: draw("source", pair.tokens, pair.subject.bounds, pair.object.bounds))
        sources, count = sources[:_ENOUGH_COPIES], 1
    rounds = [swaps.copies(sources, seed=("fit", n)) for n in range(count)]
    if all(copies == sources for copies in rounds):
        return list(dev)
    return [*dev, *(_marked(*both) for copies in rounds for both in zip(copies, sources, strict=True))]


def _marked(copy: Pair, source: Pair) -> Pair:
    return copy._with(meta=FrozenDict({**copy.meta, _SOURCE: source.tokens}))


@dataclass(frozen=True)
class Goal:
    """What tuning is for: a metric on the original text and, with the weight `balance`, on swapped names.

    `max_cost` is the loss on the original text that may be traded for a gain on swapped names.
    """

    metric: Metric
    balance: float
    max_cost: float = 1


class Dev:
    """The evidence on dev with its gold labels and folds. It scores predictions against the untouched model's."""

    def __init__(self, evidence: Evidence[Pair], gold: Ints, goal: Goal) -> None:
        self.evidence, self.goal = evidence, goal
        self._objective = Objective(goal.metric, evidence.labels, evidence.negative, gold)
        self.gold, self._size = self._objective.gold, self._objective.size
        records = evidence.records
        self.swapped = np.array([_SOURCE in pair.meta for pair in records])
        self.balance = goal.balance if self.swapped.any() else 0
        # A sentence's pairs and their copies stay together, or a fold would be tested on what it was tuned on.
        sentences = [pair.meta.get(_SOURCE, pair.tokens) for pair in records]
        ranks = {tokens: rank for rank, tokens in enumerate(sorted(set(sentences), key=draw))}
        self.sentence = np.array([ranks[tokens] for tokens in sentences])
        self.fold = self.sentence % FOLDS
        self._cell = (self.fold * 2 + self.swapped) * self._size
        self.untouched: Ints = evidence.outputs.argmax(axis=1)
        self._gold_tally = np.bincount(self._cell + self.gold, minlength=FOLDS * 2 * self._size).reshape(
            FOLDS, 2, -1
        )
        untouched = self._tally([self.untouched])
        self._untouched_metrics = {folds: self._metrics(untouched, folds) for folds in FOLD_SETS}

    def part(self, rows: NDArray[np.bool_]) -> Evidence[Pair]:
        """The evidence for some rows."""
        whole = self.evidence
        records = [whole.records[row] for row in np.flatnonzero(rows).tolist()]
        terms = {name: term[rows] for name, term in whole.terms.items()}
        return replace(whole, records=records, outputs=whole.outputs[rows], terms=terms)

    def net_gains(self, systems: Iterable[NDArray[Any]], fold_sets: Sequence[tuple[int, ...]]) -> Floats:
        """For each system and set of folds, the gain by the goal's balance, less the penalty for too high a cost."""
        tally = self._tally(systems)
        original, swapped = np.stack(
            [self._metrics(tally, folds) - self._untouched_metrics[folds] for folds in fold_sets], axis=-1
        )
        penalty = (_COST_FACTOR - 1) * np.maximum(-original - self.goal.max_cost, 0)
        gains: Floats = (1 - self.balance) * (original - penalty) + self.balance * swapped
        return gains

    def _tally(self, systems: Iterable[NDArray[Any]]) -> Ints:
        """Counts by fold, side (original or swapped), wrong or right, system and predicted label."""
        size = FOLDS * 4 * self._size
        counts = [
            np.bincount((self._cell + each) * 2 + (each == self.gold), minlength=size) for each in systems
        ]
        return np.array(counts).reshape(-1, FOLDS, 2, self._size, 2).transpose(1, 2, 4, 0, 3).copy()

    def _metrics(self, tally: Ints, folds: Sequence[int]) -> Floats:
        """The metric by side and system."""
        total: Any = sum(tally[fold] for fold in folds)  # indexing by a list would copy them all
        sides = zip(total, self._gold_tally[list(folds)].sum(axis=0), strict=True)
        return np.array(
            [self._objective.of_counts(Counts(right, wrong + right, gold)) for (wrong, right), gold in sides]
        )

    def gains(self, predicted: Ints) -> dict[str, Floats]:
        """The change from the untouched model in every resample: on each side, and on both by the balance."""
        original, swapped = (
            new - old for new, old in zip(self._resampled(predicted), self._before, strict=True)
        )
        both = (1 - self.balance) * original + self.balance * swapped
        return {"both": both, "original": original} | ({"swapped": swapped} if self.swapped.any() else {})

    def _resampled(self, predicted: Ints) -> list[Floats]:
        return [
            self._objective.of_counts(
                Counts.resampled(self._bootstrap, self.gold, predicted, self._size, side)
            )
            for side in (~self.swapped, self.swapped)
        ]

    @cached_property
    def _before(self) -> list[Floats]:
        return self._resampled(self.untouched)

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(self.sentence % _MOST_BUNDLES)
