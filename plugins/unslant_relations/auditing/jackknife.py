"""Leaves out one block at a time."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant.tasks import Estimate


class Resamples:
    """Reweightings of units of items. `units` has each item's unit, and `weights` a row for each reweighting.

    Results have a leading axis: row 0 is the data as it is, and the other rows are the resamples.
    """

    def __init__(self, units: NDArray[np.int64], weights: NDArray[np.float64]) -> None:
        self._units, self._weights = units, weights

    def count(
        self, cells: NDArray[Any], size: int, amounts: NDArray[Any] | None = None
    ) -> NDArray[np.float64]:
        """Like `np.bincount(cells, amounts, size)`, in each resample. `cells` has an entry per item."""
        by_unit = np.bincount(self._units * size + cells, amounts, self._weights.shape[1] * size)
        return self._weights @ by_unit.reshape(-1, size)

    def total(self, amounts: NDArray[Any]) -> NDArray[np.float64]:
        return self.count(np.zeros(len(amounts), dtype=np.int64), 1, amounts)[:, 0]

    def share(self, hits: NDArray[Any], among: NDArray[Any] | None = None) -> NDArray[np.float64]:
        """The mean of `hits` over the items marked in `among`; NaN where there are none."""
        among = np.ones(len(hits)) if among is None else among
        with np.errstate(invalid="ignore"):
            return self.total(hits * among) / self.total(among)


class Jackknife(Resamples):
    """Resamples that each leave out one block of items. With few blocks it keeps its error rate, unlike a bootstrap."""

    def __init__(self, blocks: NDArray[np.int64]) -> None:
        distinct, units = np.unique(blocks, return_inverse=True)
        super().__init__(units, 1 - np.eye(len(distinct) + 1, len(distinct), k=-1))

    @staticmethod
    def estimate(values: NDArray[np.float64], comparisons: int = 1, least_spread: float = 0) -> Estimate:
        """Student's interval, widened so that those of `comparisons` figures all hold with a chance of 95%.

        `least_spread` is a floor on the variance of the resamples.
        """
        from scipy.special import stdtrit

        value, freedom = float(values[0]), len(values) - 2
        if freedom < 1 or np.isnan(values).any():
            return {"value": None if np.isnan(value) else value, "low": None, "high": None}
        margin = float(
            stdtrit(freedom, 1 - 0.025 / comparisons) * np.sqrt(freedom * max(values[1:].var(), least_spread))
        )
        return {"value": value, "low": max(value - margin, -1), "high": min(value + margin, 1)}


class Bootstrap(Resamples):
    """Resamples of groups of items (the pairs of a sentence, the mentions of a document), with replacement."""

    def __init__(self, groups: Iterable[Hashable], seed: int = 0) -> None:
        """An array of group numbers gives resamples that do not depend on the order of the items."""
        known = np.unique(groups).tolist() if isinstance(groups, np.ndarray) else []
        numbers: dict[Hashable, int] = {group: number for number, group in enumerate(known)}
        self.groups = np.array([numbers.setdefault(group, len(numbers)) for group in groups], dtype=np.int64)
        count, units = len(numbers), self.groups
        random = np.random.default_rng(seed)
        if count > 4096:
            # Random bundles of independent groups are independent too, so a total varies just as much.
            count, units = 4096, random.permutation(count)[units] % 4096
        # One group resampled is always itself, which would give an interval of no width.
        weights = np.ones((1 + (1000 if count > 1 else 0), count))
        for row in weights[1:]:
            row[:] = np.bincount(random.integers(count, size=count), minlength=count)
        super().__init__(units, weights)
