"""A scale for each label and term, and an offset for each label, held close to the unchanged model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat

from unslant import Evidence, Pair
from unslant_relations.logits import Floats, Ints, log_softmax
from unslant_relations.mitigators.candidates import Tuner
from unslant_relations.mitigators.dev_folds import DevFolds, State

# Precisions of Gaussian priors: on a change that all labels share, and on each label's own on top of it.
_SHARED_PENALTY = 1.0
_OWN_PENALTY = 30.0
_LEAST_LOG = -50  # smaller shares count for nothing, and subnormal numbers are slow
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
        return ", ".join(f"mean {name} scale {np.mean(own):.2f}" for name, own in state["scales"].items())

    def _inputs(self, evidence: Evidence[Pair]) -> Floats:
        return log_softmax(np.array([evidence.outputs, *(evidence.terms[name] for name in self._terms)]))

    def scores(self, evidence: Evidence[Pair], state: State) -> Floats:
        scales = np.array([state["scales"][name] for name in ("real", *self._terms)])
        scores: Floats = (self._inputs(evidence) * scales[:, None]).sum(axis=0) + state["offsets"]
        return scores

    def tuner(self, dev: DevFolds) -> Tuner:
        inputs = self._inputs(dev.evidence).transpose(2, 0, 1).astype(np.float32)

        def fit(folds: Sequence[int]) -> State:
            rows = np.flatnonzero(weights := row_weights(dev, folds))
            *scales, offsets = _most_likely(inputs.take(rows, axis=2), dev.gold[rows], weights[rows]).tolist()
            return {"scales": dict(zip(("real", *self._terms), scales, strict=True)), "offsets": offsets}

        return fit


def row_weights(dev: DevFolds, folds: Sequence[int]) -> Floats:
    """How much each row of dev counts: by the balance and, for a macro average, by its label's rarity."""
    rows = np.isin(dev.fold, folds) & (dev.gold < dev.evidence.outputs.shape[1])
    copies = dev.swapped.sum() / (~dev.swapped).sum() or 1
    weights: Floats = np.where(rows, np.where(dev.swapped, dev.balance / copies, 1.0 - dev.balance), 0.0)
    if dev.goal.metric in ("macro_f1", "semeval_f1") and rows.any():
        rarity = np.bincount(dev.gold[rows])[dev.gold[rows]] ** -_RARITY_POWER
        weights[rows] *= rarity / rarity.mean()
    return weights


def _most_likely(inputs: NDArray[np.float32], gold: Ints, weights: Floats) -> Floats:
    """The likeliest scales for each input, and last the offsets. `inputs` are by label, input and row."""
    from scipy.optimize import minimize

    inputs = np.concatenate([inputs, np.ones_like(inputs[:, :1])], axis=1)  # for the offsets
    labels, rows = len(inputs), np.arange(len(gold))
    unchanged = np.eye(inputs.shape[1], 1) * np.ones(labels)
    # Searching in units of each label's spread evens out the curvature, so that few steps are needed.
    mass = np.exp(np.maximum(inputs[:, 0], _LEAST_LOG)) * weights
    units = 1 / np.sqrt(_OWN_PENALTY + np.einsum("lfr,lr->fl", inputs**2, mass) / 4)

    def loss(flat: Floats) -> tuple[float, Floats]:
        change = flat.reshape(units.shape) * units
        shared = change.mean(axis=1, keepdims=True)
        pull = _OWN_PENALTY * (change - shared) + _SHARED_PENALTY * shared / labels
        scores = np.einsum("lfr,fl->lr", inputs, (unchanged + change).astype(np.float32))
        scores -= scores.max(axis=0)
        errors = np.exp(np.maximum(scores, _LEAST_LOG))
        totals = errors.sum(axis=0)
        errors[gold, rows] -= totals
        errors *= (weights / totals).astype(np.float32)
        value = weights @ (np.log(totals) - scores[gold, rows]) + (pull * change).sum() / 2
        return value, ((pull + np.einsum("lfr,lr->fl", inputs, errors)) * units).ravel()

    options = {"maxiter": _MOST_STEPS, "ftol": _LEAST_PROGRESS}
    found = minimize(loss, np.zeros(units.size), jac=True, method="L-BFGS-B", options=options)
    fitted: Floats = unchanged + found.x.reshape(units.shape) * units
    return fitted
