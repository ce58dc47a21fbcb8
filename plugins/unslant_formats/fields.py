"""Checked values from the fields of a record, with messages in the file's own terms."""

import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from unslant import Span, UnslantError
from unslant.support import option, shared

Fields = Mapping[str, Any]

_ESCAPE = re.compile(r"-[LR][RSC]B-", re.IGNORECASE)  # the Penn Treebank's brackets
_WHOLE = re.compile(r"\s*\d+(\.0*|\.\d+[eE]\+?\d\d?)?\s*")  # also as a spreadsheet may show it
_KINDS: dict[type, str] = {str: "a string", dict: "an object"}


def wrong(name: str, expected: str, value: Any) -> UnslantError:
    return UnslantError(f"{name} must be {expected}, not {reprlib.repr(value)}")


def required(fields: Any, key: str, owner: str = "it") -> Any:
    if not isinstance(fields, Mapping):
        raise wrong(owner, f'an object with "{key}"', fields)
    if fields.get(key) is None:
        raise UnslantError(f'{owner} lacks "{key}"')
    return fields[key]


def first_key(fields: Fields, *keys: str) -> str:
    """The first of the keys that this record has, or else the first. For synonyms, see `sole_key`."""
    return next((key for key in keys if key in fields), keys[0])


def sole_key(fields: Fields, *keys: str, role: str = "") -> str:
    """The spelling that this record uses, or else the first. If it uses two, they must say the same."""
    given = [key for key in keys if fields.get(key) is not None]
    for other in given[1:]:
        if not agree(fields[given[0]], fields[other]):
            raise conflict(given[0], other, role)
    return given[0] if given else first_key(fields, *keys)


def agree(one: Any, other: Any) -> bool:
    """Whether two fields say the same, though one may be a number or a list of one."""
    one, other = (each[0] if isinstance(each, list) and len(each) == 1 else each for each in (one, other))
    return bool(one == other) or str(one).strip() == str(other).strip()


def squeezed(text: str) -> str:
    """What stays the same however a name was split, cased or accented."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", _ESCAPE.sub("", text)).casefold()))


def spells(words: Iterable[str], name: str) -> bool:
    return squeezed("".join(words)) == squeezed(name)


def conflict(one: str, other: str, role: str) -> "FileFault":
    if not role:
        return FileFault(f"{one!r} and {other!r} should say the same, and differ. Keep one")
    choice = option("columns", {role.replace(" ", "_"): one})
    return FileFault(f"{one!r} and {other!r} could both be the {role}, and differ. Say which, as in {choice}")


def items(fields: Fields, key: str, kind: type = object) -> list[Any]:
    if not isinstance(values := required(fields, key), list):
        raise wrong(f'"{key}"', "a list", values)
    for value in values:
        if not isinstance(value, kind):
            raise wrong(f'each of "{key}"', _KINDS[kind], value)
    return values


def optional(fields: Fields, key: str, kind: type = object) -> list[Any]:
    return [] if fields.get(key) is None else items(fields, key, kind)


def lists(values: Any, what: str, shape: str = "a list", least: int = 0) -> list[list[Any]]:
    """A list of lists, each with `least` items or more."""
    for value in values if isinstance(values, list) else [None]:
        if not isinstance(value, list) or len(value) < least:
            raise wrong(f"each of {what}", shape, values if value is None else value)
    return list(values)


def ends(value: Any, what: str, shape: str = "[start, end]") -> tuple[Any, Any]:
    if not isinstance(value, list) or len(value) != 2:
        raise wrong(what, shape, value)
    return value[0], value[1]


def mapping(fields: Fields, key: str) -> Fields:
    value = {} if fields.get(key) is None else fields[key]
    if not isinstance(value, dict):
        raise wrong(f'"{key}"', "an object", value)
    return value


def strings(fields: Fields, key: str) -> tuple[str, ...]:
    return tuple(map(shared, items(fields, key, str)))


def string(fields: Fields, key: str) -> str:
    if not isinstance(value := required(fields, key), str):
        raise wrong(f'"{key}"', "a string", value)
    return value


def _as_int(value: Any) -> Any:
    """pandas holds the whole numbers of a column with gaps as floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def name(value: Any, what: str) -> str | None:
    """A label or a type, without stray spaces. `None` if there is none."""
    if isinstance(value := _as_int(value), bool) or not isinstance(value, str | int | None):
        raise wrong(what, "a string", value)
    return None if value is None else str(value).strip() or None


def labels(value: Any, what: str, negative: str) -> tuple[str | None, tuple[str, ...]]:
    """A pair's first label and its others. An empty list says that no relation holds."""
    if isinstance(value, bool):  # of a binary task, and spelt as in a table
        return str(value), ()
    if not isinstance(value, list):
        return name(value, what), ()
    if len(value) > 2 and all(each in (0, 1) for each in value):
        raise wrong(what, "a list of names, in place of a 0 or 1 for each label", value)
    first, *more = dict.fromkeys(filter(None, (name(each, what) for each in value))) or [negative]
    return first, tuple(more)


def identifier(value: Any, default: int | str) -> str:
    if isinstance(value := _as_int(value), bool) or not isinstance(value, str | int | None):
        raise wrong("the id", "a string or a whole number", value)
    return str(default if value is None else value)


class UniqueIds:
    """Gives each id once: one that comes again gets `#2`, `#3` and so on."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def __call__(self, wanted: str) -> str:
        id = wanted
        while self._seen[id]:
            self._seen[wanted] += 1
            id = f"{wanted}#{self._seen[wanted]}"
        self._seen[id] = 1
        return id


def whole(value: Any, what: str) -> int:
    if isinstance(value, str) and len(value) < 20 and _WHOLE.fullmatch(value):
        value = int(value) if value.isdecimal() else float(value)
    if isinstance(value := _as_int(value), bool) or not isinstance(value, int) or value < 0:
        raise wrong(what, "a whole number from 0", value)
    return value


def span(
    what: str,
    start: Any,
    end: Any,
    type: Any = None,
    *,
    size: int,
    inclusive: bool = False,
    within: str = "sentence",
) -> Span:
    """A stretch that is not empty, of `size` words or characters."""
    start, end = whole(start, f"the start of {what}"), whole(end, f"the end of {what}")
    where = f"{what} ({start} to {end}, end {'inclusive' if inclusive else 'exclusive'})"
    if end + inclusive <= start:
        raise UnslantError(f"{where} {'is empty' if end + inclusive == start else 'ends before it starts'}")
    if end + inclusive > size:
        raise UnslantError(f"{where} lies beyond the {within}, whose length is {size}")
    return Span(start, end + inclusive, name(type, f"the type of {what}"))


def others(fields: Fields, known: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in known}


def check_version(version: Any, newest: int) -> None:
    if whole(version, '"version"') > newest:
        raise FileFault(f"it is of format version {version}, later than {newest}. Upgrade unslant")


class FileFault(Exception):
    """A fault of the whole file, such as two columns that disagree, so skipping a record cannot get round it."""
