"""Checked values from the fields of a record, with messages in the file's own terms."""

import reprlib
from collections.abc import Collection, Mapping
from typing import Any

from unslant.errors import UnslantError
from unslant.records import Span

Fields = Mapping[str, Any]


def wrong(name: str, expected: str, value: Any) -> UnslantError:
    return UnslantError(f"{name} must be {expected}, not {reprlib.repr(value)}")


def required(fields: Any, key: str, owner: str = "it") -> Any:
    if not isinstance(fields, Mapping):
        raise wrong(owner, f'an object with "{key}"', fields)
    if fields.get(key) is None:
        raise UnslantError(f'{owner} lacks "{key}"')
    return fields[key]


def first_key(fields: Fields, *keys: str) -> str:
    """The spelling that this record uses, or else the first."""
    return next((key for key in keys if key in fields), keys[0])


def items(fields: Fields, key: str) -> list[Any]:
    if not isinstance(value := required(fields, key), list):
        raise wrong(f'"{key}"', "a list", value)
    return value


def mapping(fields: Fields, key: str) -> Fields:
    value = {} if fields.get(key) is None else fields[key]
    if not isinstance(value, dict):
        raise wrong(f'"{key}"', "an object", value)
    return value


def strings(fields: Fields, key: str) -> tuple[str, ...]:
    values = items(fields, key)
    for value in values:
        if not isinstance(value, str):
            raise wrong(f'each of "{key}"', "a string", value)
    return tuple(values)


def string(fields: Fields, key: str) -> str:
    if not isinstance(value := required(fields, key), str):
        raise wrong(f'"{key}"', "a string", value)
    return value


def name(value: Any, what: str) -> str | None:
    """A label or a type, without stray spaces. `None` if there is none."""
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise wrong(what, "a string", value)
    return None if value is None else str(value).strip() or None


def identifier(value: Any, number: int) -> str:
    """The record's own id, or else its number in the file."""
    if value is None:
        return str(number)
    if isinstance(value, float) and value.is_integer():  # as pandas saves a column with gaps
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise wrong("the id", "a string or a whole number", value)
    return str(value)


def whole(value: Any, what: str) -> int:
    if isinstance(value, str) and value.strip().removesuffix(".0").isdecimal() and len(value) < 20:
        return int(value.strip().removesuffix(".0"))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or value < 0:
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


def check_version(fields: Fields, newest: int) -> None:
    version = whole(fields.get("version", 1), '"version"')
    if version > newest:
        raise NewerVersion(
            f"it is of format version {version}, and this unslant reads up to {newest}. Upgrade unslant"
        )


class NewerVersion(Exception):
    """Not a fault of one record, so it is never skipped."""
