"""From running text to words and back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NoReturn, TypeVar

from unslant.errors import UnslantError

V = TypeVar("V")

# \w lacks combining marks: those of Latin, Cyrillic, Hebrew, Arabic, and the Indic and Thai scripts.
_LETTER = r"[\w\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0e4e]"
_WORD = re.compile(rf"{_LETTER}+(?:['’.\-]{_LETTER}+|(?<=\d),\d+)*|\S")
_STOPS = frozenset(".!?…")
_CLOSERS = frozenset("\"'”’)]»")
_TITLES = frozenset(
    ("mr", "mrs", "ms", "mx", "dr", "prof", "st", "jr", "sr", "rev", "gen", "col", "capt", "lt", "sgt", "vs")
)
_INITIALS = re.compile(r"[A-HJ-Z]|(?:[A-Za-z]\.)+[A-Za-z]")


def word_bounds(text: str, cuts: Iterable[int] = ()) -> list[tuple[int, int]]:
    """Character bounds of the words. They end at white space, at outer punctuation and at every cut."""
    edges = sorted({0, len(text), *cuts})
    return [word.span() for start, end in pairwise(edges) for word in _WORD.finditer(text, start, end)]


def split(text: str, bounds: Sequence[tuple[int, int]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words at `bounds`, and the gaps before, between and after them."""
    edges = [0, *(edge for bound in bounds for edge in bound), len(text)]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    return tuple(pieces[1::2]), tuple(pieces[::2])


def sentence_ends(tokens: Sequence[str], gaps: Sequence[str]) -> list[int]:
    """Where sentences end: at a stop, with its closing quotes, before a space and no lower-case word."""
    ends = []
    for stop in (index for index, token in enumerate(tokens) if token in _STOPS):
        before = tokens[stop - 1] if stop and tokens[stop] == "." and not gaps[stop] else ""
        if before.lower() in _TITLES or _INITIALS.fullmatch(before):
            continue
        end = stop + 1
        while end < len(tokens) and not gaps[end] and tokens[end] in _CLOSERS:
            end += 1
        if end < len(tokens) and gaps[end] and not tokens[end][0].islower() and tokens[end] not in _STOPS:
            ends.append(end)
    return [*ends, len(tokens)] if tokens else []


def single_spaces(count: int) -> tuple[str, ...]:
    return ("", *[" "] * (count - 1), "") if count else ("",)


def join(tokens: Sequence[str], gaps: Sequence[str] | None) -> str:
    if gaps is None:
        return " ".join(tokens)
    return "".join(gap + token for gap, token in zip(gaps, tokens, strict=False)) + gaps[-1]


class FrozenDict(dict[str, V]):
    """A mapping for frozen records. Unlike `MappingProxyType`, it pickles and is written as JSON."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("records are frozen: make a changed copy with dataclasses.replace")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


def freeze_words(record: Any) -> None:
    """Check and freeze the fields that every record has: `tokens`, `gaps`, `columns` and `meta`."""
    if isinstance(record.tokens, str):
        raise UnslantError(
            f"tokens must be a list of words; for running text use {type(record).__name__}.from_text"
        )
    tokens = tuple(record.tokens)
    gaps = None if record.gaps is None else tuple(record.gaps)
    if gaps is not None and len(gaps) != len(tokens) + 1:
        raise UnslantError(f"{len(tokens)} words need {len(tokens) + 1} gaps, not {len(gaps)}")
    columns: Mapping[str, tuple[Any, ...]] = FrozenDict({k: tuple(v) for k, v in record.columns.items()})
    for name, values in columns.items():
        if len(values) != len(tokens):
            raise UnslantError(f"column {name!r} has {len(values)} values for {len(tokens)} words")
    object.__setattr__(record, "tokens", tokens)
    object.__setattr__(record, "gaps", None if gaps and gaps == single_spaces(len(tokens)) else gaps)
    object.__setattr__(record, "columns", columns)
    object.__setattr__(record, "meta", FrozenDict(record.meta))
