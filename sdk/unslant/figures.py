"""A figure with its uncertainty, and the form that it takes in a report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import isnan
from statistics import NormalDist
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Of the draws on each side. It is under 2.5% to allow for the luck of the draws themselves.
_TAIL = 0.02
_ENOUGH_DRAWS = 5  # beyond the end of an interval, for them to place it


class Estimate(TypedDict):
    """A figure and its 95% interval, with `None` where the data cannot give one.

    `n` counts the independent texts behind it. With a `reason` it meets no requirement or, if it is a `bound`
    on what it stands for, only those that such a bound can show.
    """

    value: float | None
    low: float | None
    high: float | None
    n: NotRequired[int]
    bound: NotRequired[Literal["lower", "upper"]]
    reason: NotRequired[str]


@dataclass(frozen=True, eq=False)
class Figure:
    """A value, with a pessimistic and an optimistic version of it in each draw of one `Bootstrap`.

    Sums, differences and ratios of figures are figures, and are paired. The value is NaN if there is none.
    """

    value: float
    lows: Floats
    highs: Floats
    n: int
    may_be_higher: str | None = None
    may_be_lower: str | None = None

    @classmethod
    def missing(cls, reason: str | None = None) -> "Figure":
        """A figure that the data do not give."""
        return cls(np.nan, np.full(1, np.nan), np.full(1, np.nan), 0, reason, reason)

    @classmethod
    def combined(cls, rising: Callable[..., Any], *parts: "Figure") -> "Figure":
        """A NumPy function of figures that never falls when one of them rises, as F1 of precision and recall."""
        return cls(
            float(rising(*(np.float64(part.value) for part in parts))),
            rising(*(part.lows for part in parts)),
            rising(*(part.highs for part in parts)),
            min(part.n for part in parts),
            next(filter(None, (part.may_be_higher for part in parts)), None),
            next(filter(None, (part.may_be_lower for part in parts)), None),
        )

    @classmethod
    def mean(cls, *parts: "Figure") -> "Figure":
        """The mean of some figures."""
        return cls.combined(lambda *values: reduce(np.add, values) / len(values), *parts)

    def lower_bound(self, reason: str | None) -> "Figure":
        """What it stands for may be higher, so it meets no upper limit. `reason` is a sentence, or `None` if not."""
        return replace(self, may_be_higher=self.may_be_higher or reason)

    def upper_bound(self, reason: str | None) -> "Figure":
        """What it stands for may be lower, so it meets no lower limit."""
        return replace(self, may_be_lower=self.may_be_lower or reason)

    def withheld(self, reason: str | None) -> "Figure":
        """It is shown, but meets no requirement and has no `direction`."""
        return replace(self, may_be_higher=reason, may_be_lower=reason) if reason else self

    @cached_property
    def ends(self) -> tuple[float, float]:
        """Its 95% interval."""
        return _ends(self, 1)

    def __neg__(self) -> "Figure":
        return Figure(-self.value, -self.highs, -self.lows, self.n, self.may_be_lower, self.may_be_higher)

    def __add__(self, other: "Figure") -> "Figure":
        return Figure.combined(np.add, self, other)

    def __sub__(self, other: "Figure") -> "Figure":
        return self + -other

    def __truediv__(self, other: "Figure") -> "Figure":
        """It has no value if the divisor is 0 or less, and no interval if it may be."""
        above, below = (np.maximum(draws, 1e-12) for draws in (other.highs, other.lows))
        sure = 1 if other.ends[0] > 0 else np.nan
        return replace(
            self - other,
            value=self.value / other.value if other.value > 0 else np.nan,
            lows=sure * np.minimum(self.lows / above, self.lows / below),
            highs=sure * np.maximum(self.highs / above, self.highs / below),
        )


def estimate(figure: Figure | Floats, comparisons: int = 1) -> Estimate:
    """The figure for a report. With `comparisons`, the intervals of that many differences all hold together.

    An array, as from `Bootstrap.count`, gets the plain percentile interval, which is too narrow on few records.
    """
    if not isinstance(figure, Figure):
        draws = figure[1:][~np.isnan(figure[1:])]
        ends = np.percentile(draws, [2.5, 97.5]).tolist() if len(draws) else [np.nan, np.nan]
        return _estimate(float(figure[0]), *ends)
    found = _estimate(figure.value, *(figure.ends if comparisons == 1 else _ends(figure, comparisons)))
    found["n"] = figure.n
    if reason := figure.may_be_higher or figure.may_be_lower:
        if not (figure.may_be_higher and figure.may_be_lower):
            found["bound"] = "lower" if figure.may_be_higher else "upper"
        found["reason"] = reason
    return found


def estimates(figures: Mapping[str, Any]) -> dict[str, Any]:
    """The `estimate` of each figure of a dictionary, which may be nested."""
    return {name: estimates(f) if isinstance(f, Mapping) else estimate(f) for name, f in figures.items()}


def headline(figures: Mapping[str, Any]) -> dict[str, Any]:
    """A report's `metrics` and `intervals`. A missing figure stands only among the latter, with its reason."""
    return {"metrics": _values(figures), "intervals": estimates(figures)}


def _values(figures: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _values(figure) if isinstance(figure, Mapping) else figure.value
        for name, figure in figures.items()
        if isinstance(figure, Mapping) or not isnan(figure.value)
    }


def _estimate(value: float, low: float, high: float) -> Estimate:
    if isnan(value + low + high):
        return {"value": None if isnan(value) else value, "low": None, "high": None}
    return {"value": value, "low": low, "high": high}


def _ends(figure: Figure, comparisons: int) -> tuple[float, float]:
    low, high = _low_end(figure.lows, comparisons), -_low_end(-figure.highs, comparisons)
    return min(low, figure.value), max(high, figure.value)


def _low_end(draws: Floats, comparisons: int) -> float:
    if np.isnan(draws).any():
        return np.nan
    rank = max(int(_TAIL / comparisons * len(draws)) - 1, 0)
    end = float(np.partition(draws, rank)[rank])
    if rank >= _ENOUGH_DRAWS or not (spread := float(draws.std())):
        return end
    # So far out there are too few draws, so a gamma curve with their skew carries on (Wilson and Hilferty).
    z = NormalDist().inv_cdf(_TAIL / comparisons)
    skew = min(float(np.mean((draws - draws.mean()) ** 3)) / spread**3, -1e-3)
    fitted = float(draws.mean()) + spread * 2 / skew * ((1 + skew * z / 6 - skew**2 / 36) ** 3 - 1)
    return max(min(end, fitted), -1.0)
