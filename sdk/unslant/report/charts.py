"""Where a chart's marks go. The page's template turns them into SVG, and escapes every label."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Self

from unslant.report.blocks import Surface


@dataclass(frozen=True)
class Scale:
    """Maps values from `low` to `high` onto the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float
    step: float

    @classmethod
    def round(cls, values: Iterable[float | None], start: float, end: float) -> Self:
        """A scale that holds the values, and begins and ends on a round tick."""
        known = [value for value in values if value is not None] or [0]
        low, high = min(known), max(known)
        width = max(high - low, 0.01)
        unit = 10 ** floor(log10(width / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if width / (unit * factor) <= 6)
        low, high = floor(low / step + 1e-9) * step, ceil(high / step - 1e-9) * step
        return (
            cls(low, high, start, end, step) if high > low else cls(low - step, high + step, start, end, step)
        )

    def __call__(self, value: float) -> float:
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[float]:
        first, last = ceil(self.low / self.step - 1e-9), floor(self.high / self.step + 1e-9)
        return [round(number * self.step, 9) for number in range(first, last + 1)]


def shades(surface: Surface) -> tuple[list[tuple[float, float, float]], float, float]:
    """Each known cell as (x, y, depth from 0 to 1), and the values of the palest and the deepest shade."""
    cells = [
        (x, y, value)
        for y, row in zip(surface.ys, surface.values, strict=True)
        for x, value in zip(surface.xs, row, strict=True)
        if value is not None
    ]
    ordered = sorted(value for _, _, value in cells)
    # Far corners wreck the model. Leaving them out of the range keeps the contrast where the choice is made.
    palest, deepest = max(ordered[len(ordered) * 2 // 5], ordered[-1] - 0.1), ordered[-1]
    depth = [(x, y, round(max(value - palest, 0) / (deepest - palest or 1), 2)) for x, y, value in cells]
    return depth, palest, deepest
