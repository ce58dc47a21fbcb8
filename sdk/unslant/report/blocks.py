"""The pieces that a report is laid out in. Their strings are plain text, whoever wrote them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: bool = True


@dataclass(frozen=True)
class Verdict:
    """A plain statement that a report opens with."""

    text: str


@dataclass(frozen=True)
class Example:
    """Words with highlighted spans, each `(start, end, colour number)`. A terminal brackets them."""

    tokens: Sequence[str]
    spans: Sequence[tuple[int, int, int]]
    caption: str = ""
    gaps: Sequence[str] | None = None  # the spacing before, between and after the words, if not single spaces

    def runs(self) -> list[tuple[str, int | None]]:
        """The text in stretches, each with the colour of the shortest span that holds it."""
        colours: list[int | None] = [None] * len(self.tokens)
        for start, end, own in sorted(self.spans, key=lambda span: span[0] - span[1]):
            colours[start:end] = [own] * (end - start)
        pieces: list[tuple[str, int | None]] = []
        for place, (word, colour) in enumerate(zip(self.tokens, colours, strict=True)):
            if place:
                pieces.append(
                    (self.gaps[place] if self.gaps else " ", colour if colours[place - 1] == colour else None)
                )
            pieces.append((word, colour))
        return [
            ("".join(text for text, _ in run), colour)
            for colour, run in groupby(pieces, key=lambda piece: piece[1])
        ]


@dataclass(frozen=True)
class Command:
    """Lines to type."""

    text: str


@dataclass(frozen=True)
class Section:
    """Detail that the page has and the short text leaves out. With `folded`, the page hides it until asked."""

    title: str
    blocks: Sequence["Block"]
    folded: bool = False


# Charts are drawn only on a page, so their figures should stand in a table too. Values are fractions.


@dataclass(frozen=True)
class Paired:
    """A dot and whiskers for each `rows[row][system]`, which is an estimate. `zero` draws a line at 0."""

    title: str
    rows: Mapping[str, Mapping[str, Mapping[str, Any]]]
    axis: str = ""
    zero: bool = False


@dataclass(frozen=True)
class Points:
    """Named series of `(x, y)`. With `joined`, x counts from 1 and each series is a line."""

    title: str
    series: Mapping[str, Sequence[tuple[float, float]]]
    x_axis: str
    y_axis: str
    joined: bool = False


@dataclass(frozen=True)
class Surface:
    """A value for each `ys` (rows) and `xs` (columns), with one point marked."""

    title: str
    xs: Sequence[float]
    ys: Sequence[float]
    values: Sequence[Sequence[float | None]]
    marked: tuple[float, float]
    x_axis: str
    y_axis: str


Chart = Paired | Points | Surface
Block = Heading | Paragraph | Table | Verdict | Example | Command | Section | Chart


def percent(fraction: float | None, digits: int = 1, sign: str = "") -> str:
    return "-" if fraction is None else f"{100 * fraction:{sign}z.{digits}f}"


def interval(estimate: Mapping[str, Any], digits: int = 1, sign: str = "") -> str:
    value, low, high = (percent(estimate[key], digits, sign) for key in ("value", "low", "high"))
    return value if estimate["low"] is None else f"{value} [{low}, {high}]"


def direction(change: Mapping[str, Any]) -> int:
    """1 or -1 if the estimate shows that what it stands for is on that side of zero, and otherwise 0."""
    if change["low"] is None:
        return 0
    bound = change.get("bound", "neither" if "reason" in change else None)
    above, below = change["low"] > 1e-9, change["high"] < -1e-9
    return int(above and bound in (None, "lower")) - int(below and bound in (None, "upper"))


def signed(estimate: Mapping[str, Any]) -> str:
    return interval(estimate, sign="+")
