"""Cross-validation of candidate mitigators, and of the choice among them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from unslant import Evidence, Pair
from unslant.tasks import estimate
from unslant_relations.logits import Floats, Ints
from unslant_relations.mitigators.dev_folds import ALL_FOLDS, FOLD_SETS, FOLDS, DevFolds, State

# Gives the state that does best on some folds of dev.
Tuner = Callable[[Sequence[int]], State]


class Candidate(Protocol):
    """A family of mitigators. It keeps no state of its own, so that one object serves every fold."""

    name: str

    def terms(self, state: State | None = None) -> set[str]:
        """The bias terms that tuning needs or, given a state, those that it uses."""

    def tuner(self, dev: DevFolds) -> Tuner: ...

    def scores(self, evidence: Evidence[Pair], state: State) -> Floats: ...

    def checked(self, state: Mapping[str, Any]) -> State:
        """A state that was read from a file."""

    def describe(self, state: State) -> str: ...


class CrossValidation:
    """One candidate on one dev set. `gains` are out of fold: no sentence is judged by a state tuned on it."""

    def __init__(self, candidate: Candidate, dev: DevFolds, *, nested: bool = True) -> None:
        """`nested` readies it for `nested_gains` among several candidates."""
        self.candidate, self._dev = candidate, dev
        self.tuner = candidate.tuner(dev)
        self.state = self.tuner(ALL_FOLDS)
        sizes = (FOLDS - 1, FOLDS - 2) if nested else (FOLDS - 1,)
        states = {folds: self.tuner(folds) for folds in FOLD_SETS if len(folds) in sizes}
        self._held_out = {
            (folds, fold): candidate.scores(dev.by_fold[fold], state).argmax(axis=1)
            for folds, state in states.items()
            for fold in ALL_FOLDS
            if fold not in folds and fold in dev.fold
        }
        self.gains = dev.gains(self.out_of_fold())
        self.passes = passes_gate(self.gains, dev)

    def out_of_fold(self, folds: Sequence[int] = ALL_FOLDS) -> Ints:
        """Each of these folds' labels when tuned on the rest of them. The other folds play no part."""
        predicted = self._dev.untouched.copy()
        for fold in folds:
            others = tuple(other for other in folds if other != fold)
            predicted[self._dev.fold == fold] = self._held_out.get((others, fold), [])
        return predicted

    def net_gain(self, folds: Sequence[int] = ALL_FOLDS) -> float:
        return round(float(self._dev.net_gains([self.out_of_fold(folds)], [tuple(folds)])[0, 0]), 12)


def passes_gate(gains: Mapping[str, Floats], dev: DevFolds) -> bool:
    """Whether the gain's 95% interval lies above zero, at a cost on the original text that the goal allows."""
    affordable = dev.balance == 1 or gains["original"][0] >= -dev.goal.max_cost
    return bool(affordable and (estimate(gains["both"])["low"] or 0) > 0)


def best(results: Sequence[CrossValidation]) -> CrossValidation:
    """Of those that pass the gate, if any do, the highest net gain. Among equals, the first."""
    return max(results, key=lambda result: (result.passes, result.net_gain()))


def nested_gains(results: Sequence[CrossValidation], dev: DevFolds) -> dict[str, Floats]:
    """The gains when, for each fold, the other folds both pick the candidate and tune it.

    The winner's own gains would flatter it, since the best of several is partly the luckiest.
    """
    if len(results) == 1:
        return results[0].gains
    predicted = dev.untouched.copy()
    for fold in ALL_FOLDS:
        others, rows = [other for other in ALL_FOLDS if other != fold], dev.fold == fold
        net_gains = [result.net_gain(others) for result in results]
        predicted[rows] = results[net_gains.index(max(net_gains))].out_of_fold()[rows]
    return dev.gains(predicted)
