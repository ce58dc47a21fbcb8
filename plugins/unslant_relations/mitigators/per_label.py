"""A scale for each label and term, and an offset for each label, held close to the unchanged model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat

from unslant import Evidence, Pair
from unslant_relations.logits import Floats, Ints, log_softmax
from unslant_relations.mitigators.dev_folds import ALL_FOLDS, DevFolds, State

# Precisions of Gaussian priors: on a change that all labels share, and on each label's own on top of it.
_SHARED_PENALTY = 1.0
_OWN_PENALTY = 30.0
_LEAST_LOG = -50  # smaller shares count for nothing, and subnormal numbers are slow
_SCORES_IN_CACHE = 2**16
_FEWEST_ROWS = 128
_MOST_STEPS = 40
_LEAST_PROGRESS = 3e-5  # of the loss, in a step
# A macro average counts rare labels more than likelihood does.
_RARITY_POWER = 0.25


class _Saved(BaseModel):
    scales: dict[str, list[FiniteFloat]]
    offsets: list[FiniteFloat]


class PerLabel:
    """A candidate that rescales the real scores and some terms, label by label."""

    def __init__(self, *terms: str) -> None:
        self.name = "per-label" + "".join(f"+{term}" for term in terms if term != "entity")
        self._terms = terms

    def terms(self, state: State | None = None) -> set[str]:
        return set(self._terms)

    def checked(self, state: Mapping[str, Any]) -> State:
        return _Saved.model_validate(state).model_dump()

    def describe(self, state: State) -> str:
        return ", ".join(
            f"mean {name} scale {np.mean(scales):.2f}" for name, scales in state["scales"].items()
        )

    def scores(self, evidence: Evidence[Pair], state: State) -> Floats:
        scales = np.array([state["scales"][name] for name in ("real", *self._terms)])
        inputs = log_softmax(np.array([evidence.outputs, *(evidence.terms[name] for name in self._terms)]))
        scores: Floats = (inputs * scales[:, None]).sum(axis=0) + state["offsets"]
        return scores

    def tuner(self, dev: DevFolds) -> "LikelihoodTuner":
        return LikelihoodTuner(self._terms, dev)


class _Block(NamedTuple):
    """Some rows of one fold, few enough for the processor's cache, with log-probabilities by input, label and row."""

    fold: int
    rows: Ints
    inputs: NDArray[np.float32]


class LikelihoodTuner:
    """The tuner of `PerLabel`. Its factors are a row of scales for each input, and last the offsets."""

    def __init__(self, terms: Sequence[str], dev: DevFolds) -> None:
        self._names, self._dev = ("real", *terms), dev
        inputs = (dev.evidence.outputs, *(dev.evidence.terms[name] for name in terms))
        self._labels = dev.evidence.outputs.shape[1]
        self._blocks = []
        for fold in ALL_FOLDS:
            own, step = np.flatnonzero(dev.fold == fold), max(_SCORES_IN_CACHE // self._labels, _FEWEST_ROWS)
            for rows in (own[start : start + step] for start in range(0, len(own), step)):
                by_label = np.array(
                    [log_softmax(each[rows]).T for each in inputs], dtype=np.float32, order="C"
                )
                self._blocks.append(_Block(fold, rows, by_label))

    def __call__(self, folds: Sequence[int]) -> State:
        blocks = [block for block in self._blocks if block.fold in folds]
        gold = np.minimum(self._dev.gold, self._labels - 1)  # a label that the model lacks has no weight
        factors = _most_likely(blocks, gold, self.row_weights(folds), (len(self._names) + 1, self._labels))
        *scales, offsets = factors.tolist()
        return {"scales": dict(zip(self._names, scales, strict=True)), "offsets": offsets}

    def row_weights(self, folds: Sequence[int]) -> Floats:
        """How much each row of dev counts: by the balance and, for a macro average, by its label's rarity."""
        dev = self._dev
        rows = np.isin(dev.fold, folds) & (dev.gold < self._labels)
        copies = dev.swapped.sum() / (~dev.swapped).sum() or 1
        weights: Floats = np.where(rows, np.where(dev.swapped, dev.balance / copies, 1.0 - dev.balance), 0.0)
        if dev.goal.metric in ("macro_f1", "semeval_f1") and rows.any():
            rarity = np.bincount(dev.gold[rows])[dev.gold[rows]] ** -_RARITY_POWER
            weights[rows] *= rarity / rarity.mean()
        return weights


def _most_likely(blocks: Sequence[_Block], gold: Ints, weights: Floats, shape: tuple[int, int]) -> Floats:
    """The factors that make the gold labels likeliest."""
    from scipy.optimize import minimize

    unchanged, at_gold, spread = np.zeros((3, *shape))
    unchanged[0], labels = 1, shape[1]
    for _, rows, inputs in blocks:
        of_gold = inputs[:, gold[rows], np.arange(len(rows))]
        at_gold += [np.bincount(gold[rows], weights[rows] * own, labels) for own in (*of_gold, 1)]
        mass = np.exp(np.maximum(inputs[0], _LEAST_LOG)) * weights[rows].astype(np.float32)
        spread += np.vstack([np.einsum("flr,flr,lr->fl", inputs, inputs, mass), mass.sum(axis=1)])
    # Searching in units of each label's spread evens out the curvature, so that few steps are needed.
    units = 1 / np.sqrt(_OWN_PENALTY + spread / 4)

    def loss(flat: Floats) -> tuple[float, Floats]:
        change = flat.reshape(shape) * units
        shared, factors = change.mean(axis=1, keepdims=True), unchanged + change
        pull = _OWN_PENALTY * (change - shared) + _SHARED_PENALTY * shared / labels
        value, gradient = (pull * change).sum() / 2 - (factors * at_gold).sum(), pull - at_gold
        for block in blocks:
            normaliser, expected = _expectations(block, factors.astype(np.float32), weights[block.rows])
            value, gradient = value + normaliser, gradient + expected
        return value, (gradient * units).ravel()

    options = {"maxiter": _MOST_STEPS, "ftol": _LEAST_PROGRESS}
    found = minimize(loss, np.zeros(unchanged.size), jac=True, method="L-BFGS-B", options=options)
    fitted: Floats = unchanged + found.x.reshape(shape) * units
    return fitted


def _expectations(block: _Block, factors: NDArray[np.float32], weights: Floats) -> tuple[float, Floats]:
    """The weighted sum of the rows' log-sum-exp, and its gradient with respect to the factors."""
    scores = np.einsum("flr,fl->lr", block.inputs, factors[:-1]) + factors[-1, :, None]
    top = scores.max(axis=0)
    scores -= top
    shares = np.exp(np.maximum(scores, _LEAST_LOG, out=scores), out=scores)
    totals = shares.sum(axis=0)
    shares *= (weights / totals).astype(np.float32)
    gradient = np.vstack([np.einsum("flr,lr->fl", block.inputs, shares), np.einsum("lr->l", shares)])
    return float(weights @ (top + np.log(totals, dtype=np.float64))), gradient
