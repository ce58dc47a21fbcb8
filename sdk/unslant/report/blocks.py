"""The pieces that a report is laid out in. Their strings are plain text, whoever wrote them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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


Block = Heading | Paragraph | Table


def percent(fraction: float | None, digits: int = 1, sign: str = "") -> str:
    return "-" if fraction is None else f"{100 * fraction:{sign}z.{digits}f}"


def interval(estimate: Mapping[str, Any], digits: int = 1, sign: str = "") -> str:
    value, low, high = (percent(estimate[key], digits, sign) for key in ("value", "low", "high"))
    return value if estimate["low"] is None else f"{value} [{low}, {high}]"


def signed(estimate: Mapping[str, Any]) -> str:
    return interval(estimate, sign="+")
