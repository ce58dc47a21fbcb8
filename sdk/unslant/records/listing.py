"""Checking what a caller gave as records."""

from collections.abc import Iterator, Mapping
from typing import Any

from unslant.errors import UnslantError


def as_records(records: Any, record_type: type, needed_by: str = "This model") -> list[Any]:
    """The records as a list, having checked that they are of the right kind."""
    return list(each_record(records, record_type, needed_by))


def each_record(records: Any, record_type: type, needed_by: str = "This model") -> Iterator[Any]:
    if isinstance(records, str | bytes | Mapping) or not hasattr(records, "__iter__"):
        raise UnslantError(
            f"Give a list of records, such as unslant.read(path), not a {type(records).__name__}."
        )
    for record in records:
        if not isinstance(record, record_type):
            raise UnslantError(
                f"{needed_by} takes {record_type.__name__} records, and was given a {type(record).__name__}. "
                "Relation models take pairs, and coreference resolvers documents; "
                "a function wrapped without labels= is taken for a resolver."
            )
        yield record
