"""The demo's model, and what an adapter would give `repair` for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from unslant.records import Pair

Floats = NDArray[np.float64]

_REPAIR_ROUNDS = 4
_STEPS_A_ROUND = 15


@dataclass(frozen=True, eq=False, repr=False)
class BagOfWords:
    """Logistic regression on the words of a sentence. The last row of `weights` is the intercept."""

    labels: tuple[str, ...]
    vocabulary: Mapping[str, int]
    weights: Floats

    task: ClassVar[Literal["relations"]] = "relations"

    @classmethod
    def untrained(cls, pairs: Sequence[Pair]) -> Self:
        labels = tuple(sorted({str(pair.label).strip() for pair in pairs}))
        words = sorted({word for pair in pairs for word in pair.tokens})
        weights = np.zeros((len(words) + 1, len(labels)))
        return cls(labels, {word: row for row, word in enumerate(words)}, weights)

    def __call__(self, pairs: Sequence[Pair], /) -> Floats:
        return self._features(pairs) @ self.weights

    def trained(self, pairs: Sequence[Pair], steps: int) -> Self:
        inputs, weights = self._features(pairs), self.weights.copy()
        targets = np.eye(len(self.labels))[[self.labels.index(str(pair.label).strip()) for pair in pairs]]
        for _ in range(steps):
            odds = np.exp(inputs @ weights)
            weights -= inputs.T @ (odds / odds.sum(axis=1, keepdims=True) - targets) / len(pairs)
        return replace(self, weights=weights)

    def _features(self, pairs: Sequence[Pair]) -> Floats:
        rows = np.zeros((len(pairs), len(self.weights)))
        for row, pair in zip(rows, pairs, strict=True):
            row[[-1, *(self.vocabulary[word] for word in pair.tokens if word in self.vocabulary)]] = 1
        return rows


class FineTune:
    """A repair hook that keeps its result in memory, as `kept`."""

    kept: BagOfWords

    def __call__(
        self, model: BagOfWords, records: Sequence[Pair], rewrite: Callable[[Pair, Random], Pair], out: Path
    ) -> Self:
        self._old = self._new = model
        random = Random(0)
        for _ in range(_REPAIR_ROUNDS):
            self._new = self._new.trained([rewrite(pair, random) for pair in records], _STEPS_A_ROUND)
        return self

    def model(self, strength: float) -> BagOfWords:
        return replace(self._old, weights=(1 - strength) * self._old.weights + strength * self._new.weights)

    def save(self, strength: float, findings: Mapping[str, Any]) -> None:
        self.kept = self.model(strength)
