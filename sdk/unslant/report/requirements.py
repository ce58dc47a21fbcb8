"""Conditions on a report's figures, such as `swap_drop.high<=0.03`. One is met only if the evidence shows it."""

import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self
from unicodedata import normalize

from unslant.errors import UnslantError, option, unknown

Data = Mapping[str, Any]

_HOLDS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "==": operator.eq}
_FORM = re.compile(
    r"(?P<figure>[^<>=\[\]]+?)(?:\[(?P<slice>[^=]+?)(?:=(?P<value>.+))?\])?(?:\.(?P<end>low|high))?\s*"
    r"(?P<comparison><=|>=|==|<|>)\s*(?P<number>[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(?P<percent>%?)"
)
_DIGITS = 12  # 0.8 - 0.77 must meet "<=0.03", which in binary it misses
# By the first character of a comparison: the end of an interval, and the kind of bound, that can show it.
_SHOWN_BY = {"<": ("high", "upper"), ">": ("low", "lower"), "=": (None, None)}


@dataclass(frozen=True)
class Requirement:
    """A limit on a figure, or on an `end` of its interval. With a `slice`, on one `value` of it or on each."""

    text: str
    figure: str
    end: str | None
    comparison: str
    limit: float
    slice: str | None
    value: str | None

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (found := _FORM.fullmatch(str(text).strip())):
            raise UnslantError(
                f"Cannot read the requirement {text!r}. Write a figure, one of <= >= < > ==, and a number, such as "
                '"swap_drop<=0.03" or "macro_f1[region=north].low>=0.6". A shell needs the quotes.'
            )
        limit = float(found["number"]) / (100 if found["percent"] else 1)
        if abs(limit) > 1:
            hint = "" if found["percent"] else f' For percent, write "{found[0]}%".'
            raise UnslantError(f"{found[0]!r} is out of range: figures are fractions, from -1 to 1.{hint}")
        name = found["slice"] and found["slice"].strip()
        return cls(found[0], found["figure"], found["end"], found["comparison"], limit, name, found["value"])

    def failure(self, data: Data) -> str | None:
        """Why the report's data does not meet this, or `None` if it does."""
        reasons = [
            where + why for where, found in self._estimates(data).items() if (why := self._why_not(found))
        ]
        more = f" It also fails on {len(reasons) - 1} more value(s)." if len(reasons) > 1 else ""
        return f"{self.text} is not met: {reasons[0]}{more}" if reasons else None

    def _estimates(self, data: Data) -> dict[str, Data]:
        whole = {name: {"value": value} for name, value in _leaves(data["metrics"])}
        whole |= _leaves(data.get("intervals", {}))
        if self.figure not in whole:
            raise unknown("figure", self.figure, whole)
        if self.slice is None:
            return {"": whole[self.figure]}
        if (values := data.get("by_slice", {}).get(self.slice)) is None:
            raise UnslantError(f"The report has no slice {self.slice!r}. Add {option('slices', self.slice)}.")
        chosen = [value for value in values if self.value is None or folded(value) == folded(self.value)]
        if not chosen:
            raise unknown(f"value of {self.slice}", str(self.value), values)
        return {
            f"where {self.slice} is {value}, ": dict(_leaves(values[value])).get(self.figure, {})
            for value in chosen
        }

    def _why_not(self, found: Data) -> str | None:
        telling_end, telling_bound = _SHOWN_BY[self.comparison[0]]
        if (reason := found.get("reason")) and found.get("bound", "neither") != telling_bound:
            what = f"is only a bound ({found['bound']})" if "bound" in found else "shows nothing here"
            return f"{self.figure} {what}. {reason}"
        # The other end moves away as the data shrink, so the value has to meet the limit too.
        for key in [self.end or "value", *(["value"] if telling_end and self.end != telling_end else [])]:
            name = self.figure if key == "value" else f"{self.figure}.{key}"
            if found.get(key) is None:
                return f"these data give no {name}."
            if not self._holds(found[key]):
                unsure = key != "value" and "n" in found and self._holds(found["value"])
                more = f" The value is {found['value']:.6g}, but {found.get('n', 0):,} text(s) are too few to be sure."
                return f"{name} is {found[key]:.6g}.{more if unsure else ''}"
        return None

    def _holds(self, value: float) -> bool:
        return bool(_HOLDS[self.comparison](round(value, _DIGITS), round(self.limit, _DIGITS)))


def folded(value: str) -> str:
    """The same for spellings of one value of a slice."""
    return " ".join(normalize("NFKC", value).casefold().split())


def _leaves(tree: Data, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The numbers or estimates of a nested dictionary, under names that are joined by dots."""
    for key, value in tree.items():
        if isinstance(value, Mapping) and "value" not in value:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
