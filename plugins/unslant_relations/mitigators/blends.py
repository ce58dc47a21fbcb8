"""Mitigators that add weighted corrections to the model's log-probabilities, with the weights tuned on a grid."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat

from unslant import Evidence, Pair
from unslant_relations.logits import Floats, lifted_log, log_softmax, softmax
from unslant_relations.mitigators.dev_folds import FOLD_SETS, DevFolds, State
from unslant_relations.mitigators.weight_search import WEIGHTS, best_points, grid_search
from unslant_relations.substitutes import FLOOR, votes

Space = Literal["log-probabilities", "logits", "probabilities", "votes"]


def _itself(real: Floats, term: Floats) -> Floats:
    return term


class Correction(NamedTuple):
    """One correction: `direction(real, term)` is subtracted from the real log-probabilities, times a weight."""

    term: str | None
    weights: Floats
    direction: Callable[[Floats, Floats], Floats] = _itself


def _tenths(low: float, high: float) -> Floats:
    return np.arange(round(10 * low), round(10 * high) + 1) / 10


def _if_context_is_sure(real: Floats, averaged: Floats) -> Floats:
    """Toward the average, as far as the context alone is sure of its answer."""
    direction: Floats = np.exp(averaged.max(axis=1, keepdims=True)) ** 2 * (real - averaged)
    return direction


PARTS = {
    "names": Correction("names", _tenths(0, 1), np.subtract),
    "sure-names": Correction("names", _tenths(0, 1), _if_context_is_sure),
    "entity": Correction("entity", WEIGHTS),
    "label": Correction("label", WEIGHTS),
    # z - z* + alpha·z* for alpha from 2.4 to 0; the weight is 1 - alpha.
    "cfie": Correction("masked", _tenths(-1.4, 1)),
    "prior": Correction(None, _tenths(-1, 1.5)),
}
# The weights lie between those at which the real answer and some count of substitutes would tie.
_VOTE = {"votes": Correction("votes", np.array([0, 0.53, 0.58, 0.63, 0.7, 0.78, 0.9, 0.98]), np.subtract)}

_SPACES: dict[Space, Callable[[Floats], Floats]] = {
    "log-probabilities": log_softmax,
    "logits": np.asarray,
    "probabilities": softmax,
    "votes": votes,
}


class _Saved(BaseModel):
    weights: dict[str, FiniteFloat]
    log_prior: list[FiniteFloat]


class Blend:
    """A candidate that subtracts weighted corrections from the model's scores, taken in some `space`."""

    def __init__(self, *parts: str, name: str = "", space: Space = "log-probabilities") -> None:
        self.name = name or "+".join(parts)
        self.parts = {part: (PARTS | _VOTE)[part] for part in parts}
        self._space = space

    def terms(self, state: State | None = None) -> set[str]:
        used = (part for name, part in self.parts.items() if state is None or state["weights"][name])
        return {part.term for part in used if part.term}

    def checked(self, state: Mapping[str, Any]) -> State:
        saved = _Saved.model_validate(state)
        if saved.weights.keys() != self.parts.keys():
            raise ValueError(f"the weights are not those of {self.name}")
        return saved.model_dump()

    def describe(self, state: State) -> str:
        return ", ".join(f"{name} weight {weight:g}" for name, weight in state["weights"].items())

    def scores(self, evidence: Evidence[Pair], state: State) -> Floats:
        scores = real = self.in_space(evidence.outputs)
        for name, weight in state["weights"].items():
            if weight:
                scores = scores - weight * self.direction(name, real, evidence, state["log_prior"])
        return lifted_log(scores) if self._space in ("probabilities", "votes") else scores

    def settled(self, evidence: Evidence[Pair], state: State) -> NDArray[np.bool_]:
        """The rows whose label is the same whatever their substitutes would say."""
        others = dict(state["weights"])
        always, if_sure = others.pop("names", 0), others.pop("sure-names", 0)
        rest, real = self.scores(evidence, state | {"weights": others}), log_softmax(evidence.outputs)
        # Scores are linear in the substitutes' weight, so its two extremes are all that need trying.
        extremes = [(rest - weight * real, weight * -FLOOR) for weight in (always, always + if_sure)]
        first, second = (scores.argmax(axis=1) for scores, _ in extremes)
        wide = [np.ptp(np.sort(scores)[:, -2:], axis=1) > reach for scores, reach in extremes]
        settled: NDArray[np.bool_] = (first == second) & wide[0] & wide[1]
        return settled

    def in_space(self, logits: Floats) -> Floats:
        return _SPACES[self._space](logits)

    def direction(
        self, name: str, real: Floats, evidence: Evidence[Pair], log_prior: Sequence[float]
    ) -> Floats:
        part = self.parts[name]
        if part.term is None:
            return np.broadcast_to(log_prior, real.shape)
        term = evidence.terms[part.term]
        return part.direction(real, term if part.term in ("names", "votes") else self.in_space(term))

    def tuner(self, dev: DevFolds) -> "GridTuner":
        return GridTuner(self, dev)


class GridTuner:
    """The tuner of a blend. One walk over the grid scores every point on every set of folds."""

    def __init__(self, blend: Blend, dev: DevFolds) -> None:
        self._axes = {name: part.weights for name, part in blend.parts.items()}
        # The model's own mean belief needs no gold, and is not zero for a label that dev lacks.
        self._log_prior = np.log(softmax(dev.evidence.outputs[~dev.swapped]).mean(axis=0) + 1e-6).tolist()
        real = blend.in_space(dev.evidence.outputs)
        directions = [blend.direction(name, real, dev.evidence, self._log_prior) for name in blend.parts]
        axes = list(self._axes.values())
        gains = grid_search(real, directions, axes, lambda winners: dev.net_gains(winners, FOLD_SETS))
        self.gains = dict(zip(FOLD_SETS, np.moveaxis(gains, -1, 0), strict=True))

    def __call__(self, folds: Sequence[int]) -> State:
        gain = self.gains[tuple(folds)]
        # The best neighbourhood among the points that gain at all; failing those, no change.
        [best] = best_points(np.where(gain > 1e-12, _smoothed(gain), -np.inf), list(self._axes.values()))
        weights = {name: float(axis[n]) for (name, axis), n in zip(self._axes.items(), best, strict=True)}
        return {"weights": weights, "log_prior": self._log_prior}


def _smoothed(surface: Floats) -> Floats:
    """A lone spike on the grid is luck. Averaging with the neighbours prefers the middle of a plateau."""
    for axis, size in enumerate(surface.shape):
        before, after = (surface.take(np.arange(size) + step, axis, mode="clip") for step in (-1, 1))
        surface = (before + 2 * surface + after) / 4
    return surface
