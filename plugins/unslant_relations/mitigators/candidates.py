"""Cross-validation of candidate mitigators, and of the choice among them."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from unslant import Evidence, Pair
from unslant.tasks import estimate
from unslant_relations.logits import Floats, Ints
from unslant_relations.mitigators.dev_folds import ALL_FOLDS, FOLD_SETS, FOLDS, Dev, State


class Tuner(Protocol):
    """A candidate that is bound to one dev set."""

    def tune(self, folds: Sequence[int]) -> State:
        """The state that does best on these folds of dev."""

    def predict(self, state: State, rows: NDArray[np.bool_]) -> Ints:
        """The labels that a state gives to some rows of dev."""

    def findings(self) -> dict[str, Any]: ...


class Candidate(Protocol):
    """A family of mitigators. It keeps no state of its own, so that one object serves every fold."""

    name: str

    def terms(self, state: State | None = None) -> set[str]:
        """The bias terms that tuning needs or, given a state, those that it uses."""

    def tuner(self, dev: Dev) -> Tuner: ...

    def scores(self, evidence: Evidence[Pair], state: State) -> Floats: ...

    def settled(self, evidence: Evidence[Pair], state: State) -> NDArray[np.bool_]:
        """The rows that need no substitutes, judged from evidence without them."""

    def checked(self, state: Mapping[str, Any]) -> State:
        """A state that was read from a file."""

    def describe(self, state: State) -> str: ...


class Trial:
    """One candidate on one dev set. `gains` are out of fold: no sentence is judged by a state tuned on it."""

    def __init__(self, candidate: Candidate, dev: Dev, *, nested: bool = True) -> None:
        """`nested` readies it for `nested_gains` among several trials."""
        self.candidate, self._dev = candidate, dev
        tuner = candidate.tuner(dev)
        self.state, self.findings = tuner.tune(ALL_FOLDS), tuner.findings()
        self._held_out: dict[tuple[int, ...], Ints] = {}
        for folds in FOLD_SETS:
            if len(folds) == FOLDS - 1 or (nested and len(folds) == FOLDS - 2):
                rows = ~np.isin(dev.fold, folds)
                self._held_out[folds] = dev.untouched.copy()
                self._held_out[folds][rows] = tuner.predict(tuner.tune(folds), rows)
        self.gains = dev.gains(self.out_of_fold())
        self.passes = passes_gate(self.gains, dev)

    def out_of_fold(self, folds: Sequence[int] = ALL_FOLDS) -> Ints:
        """Each of these folds' labels when tuned on the rest of them. The other folds play no part."""
        predicted = self._dev.untouched.copy()
        for fold in folds:
            rows = self._dev.fold == fold
            predicted[rows] = self._held_out[tuple(other for other in folds if other != fold)][rows]
        return predicted

    def net_gain(self, folds: Sequence[int] = ALL_FOLDS) -> float:
        return round(float(self._dev.net_gains([self.out_of_fold(folds)], [tuple(folds)])[0, 0]), 12)


def passes_gate(gains: Mapping[str, Floats], dev: Dev) -> bool:
    """Whether the gain's 95% interval lies above zero, at a cost on the original text that the goal allows."""
    affordable = dev.balance == 1 or gains["original"][0] >= -dev.goal.max_cost
    return bool(affordable and (estimate(gains["both"])["low"] or 0) > 0)


def best(trials: Sequence[Trial]) -> Trial:
    """Of those that pass the gate, if any do, the highest net gain. Among equals, the first."""
    return max(trials, key=lambda trial: (trial.passes, trial.net_gain()))


def nested_gains(trials: Sequence[Trial], dev: Dev) -> dict[str, Floats]:
    """The gains when, for each fold, the other folds both pick the candidate and tune it.

    The winner's own gains would flatter it, since the best of several is partly the luckiest.
    """
    if len(trials) == 1:
        return trials[0].gains
    predicted = dev.untouched.copy()
    for fold in ALL_FOLDS:
        others, rows = [other for other in ALL_FOLDS if other != fold], dev.fold == fold
        net_gains = [trial.net_gain(others) for trial in trials]
        predicted[rows] = trials[net_gains.index(max(net_gains))].out_of_fold()[rows]
    return dev.gains(predicted)
