"""From running text to words and back."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import Any, NoReturn, TypeVar

from unslant.errors import UnslantError

V = TypeVar("V")

# \w lacks combining marks: those of Latin, Cyrillic, Hebrew, Arabic, and the Indic and Thai scripts.
_LETTER = r"[\w\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0e4e]"
_WORD = re.compile(rf"{_LETTER}+(?:['’.\-]{_LETTER}+|(?<=\d),\d+)*|\S")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|d|ll|re|ve|m)\b", re.IGNORECASE)
_UNSPACED_STOPS = frozenset("。！？｡")  # of Chinese and Japanese, which need no space after them
_STOPS = frozenset(".!?…।॥؟۔።") | _UNSPACED_STOPS
_CLOSERS = frozenset("\"'”’)]»」』）】》")
_TITLES = frozenset(
    ("mr", "mrs", "ms", "mx", "dr", "prof", "st", "jr", "sr", "rev", "gen", "col", "capt", "lt", "sgt", "vs")
)
_INITIALS = re.compile(r"[A-HJ-Z]|(?:[A-Za-z]\.)+[A-Za-z]")


# One string for a common word, however often it is read. Unlike `sys.intern`, this forgets the rare ones.
shared: Callable[[str], str] = lru_cache(maxsize=1 << 15)(str)


def word_bounds(text: str, cuts: Iterable[int] = ()) -> list[tuple[int, int]]:
    """Character bounds of the words. They end at white space, at outer punctuation and at every cut."""
    edges = sorted({0, len(text), *cuts})
    return [word.span() for start, end in pairwise(edges) for word in _WORD.finditer(text, start, end)]


def split(text: str, bounds: Sequence[tuple[int, int]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words at `bounds`, and the gaps before, between and after them."""
    edges = [0, *(edge for bound in bounds for edge in bound), len(text)]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    return tuple(map(shared, pieces[1::2])), tuple(pieces[::2])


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
        if end == len(tokens) or tokens[end] in _STOPS:
            continue
        if tokens[stop] in _UNSPACED_STOPS or (gaps[end] and not tokens[end][0].islower()):
            ends.append(end)
    return [*ends, len(tokens)] if tokens else []


def clitic_cuts(text: str) -> list[int]:
    """Where an English clitic begins, as in `she's` or `V's`: a mention may end there."""
    return [found.start() for found in _CLITIC.finditer(text)]


def character_bounds(tokens: Sequence[str], gaps: Sequence[str] | None) -> list[tuple[int, int]]:
    """Where each word lies in the joined text."""
    pieces = chain.from_iterable(zip(gaps or single_spaces(len(tokens)), tokens, strict=False))
    edges = list(accumulate(map(len, pieces)))
    return list(zip(edges[::2], edges[1::2], strict=True))


def character_span(
    tokens: Sequence[str], gaps: Sequence[str] | None, start: int, end: int
) -> tuple[int, int]:
    """Where the words `start:end` lie in the joined text."""
    first = sum(map(len, tokens[:start]))
    length = sum(map(len, tokens[start:end]))
    if gaps is None:
        first += min(start, max(len(tokens) - 1, 0))
        return first, first + length + max(end - start - 1, 0)
    first += sum(map(len, gaps[: start + 1]))
    return first, first + length + sum(map(len, gaps[start + 1 : end]))


@lru_cache(maxsize=256)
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


EMPTY: Mapping[str, Any] = FrozenDict()


def unless_single(gaps: tuple[str, ...] | None) -> tuple[str, ...] | None:
    """Single spaces are held as `None`, so that equal texts make equal records."""
    return None if gaps is None or gaps == single_spaces(len(gaps) - 1) else gaps


def freeze_words(record: Any) -> None:
    """Check and freeze the fields that every record has: `id`, `tokens`, `gaps`, `columns` and `meta`."""
    put = object.__setattr__
    if type(record.id) is not str:
        put(record, "id", str(record.id))
    if type(record.tokens) is not tuple:
        if isinstance(record.tokens, str):
            raise UnslantError(f"tokens must be a list of words, or use {type(record).__name__}.from_text")
        put(record, "tokens", tuple(record.tokens))
    size = len(record.tokens)
    if record.gaps is not None:
        if len(gaps := tuple(record.gaps)) != size + 1:
            raise UnslantError(f"{size} words need {size + 1} gaps, not {len(gaps)}")
        put(record, "gaps", unless_single(gaps))
    if record.columns is not EMPTY:
        columns = FrozenDict({name: tuple(values) for name, values in record.columns.items()})
        for name, values in columns.items():
            if len(values) != size:
                raise UnslantError(f"column {name!r} has {len(values)} values for {size} words")
        put(record, "columns", columns or EMPTY)
    if type(record.meta) is not FrozenDict:
        put(record, "meta", FrozenDict(record.meta) or EMPTY)
