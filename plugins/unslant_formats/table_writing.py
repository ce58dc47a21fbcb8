"""Rows to CSV, TSV, Parquet or JSON Lines."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from unslant import UnslantError
from unslant.plugin import Sink
from unslant.support import PathLike, dumps, scratch_file, writing, writing_bytes
from unslant_formats import parquet
from unslant_formats.table import FORMULA

NAMES = ("csv", "tsv", "parquet")
_WHEN_EMPTY: dict[str, type] = {"score": float, "support": float, "supported": bool}
_WHEN_EMPTY |= {f"{of}{edge}": int for of in ("", "subject_", "object_") for edge in ("start", "end")}

Row = dict[str, Any]


class Columns:
    """The columns of rows that need not all have the same, and one type for each."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._types: dict[str, set[type]] = {}

    def note(self, row: Row) -> Row:
        before = None
        for name, value in row.items():
            if name not in self._types:  # an empty cell may have hidden it so far
                place = len(self._names) if before is None else self._names.index(before) + 1
                self._names.insert(place, name)
                self._types[name] = set()
            if value is not None:
                self._types[name].add(_type_of(value))
            before = name
        return row

    def kinds(self) -> dict[str, type]:
        def kind(types: set[type]) -> type:
            if types == {int, float}:
                return float
            if types == {str, list}:
                return list
            return next(iter(types)) if len(types) == 1 and types != {object} else str

        return {name: kind(self._types[name] or {_WHEN_EMPTY.get(name, str)}) for name in self._names}

    def uniform(self, rows: Iterable[Row]) -> Iterator[Row]:
        kinds = self.kinds()
        return ({name: _as(kind, row.get(name)) for name, kind in kinds.items()} for row in rows)


def _type_of(value: Any) -> type:
    """`list` is a list of strings, and `object` whatever is written as JSON."""
    if isinstance(value, list | tuple):
        return list if all(isinstance(each, str) for each in value) else object
    if isinstance(value, int) and abs(value) >= 2**63:
        return object
    return next((kind for kind in (str, bool, int, float) if isinstance(value, kind)), object)


def _as(kind: type, value: Any) -> Any:
    if value is None or isinstance(value, kind):
        return value
    if kind is list:
        return [value] if isinstance(value, str) else list(value)
    return float(value) if kind is float else dumps(value)


def check(path: PathLike, name: str) -> None:
    if name == "parquet":
        parquet.load_pyarrow()
        if Path(path).suffix.lower() == ".gz":
            raise UnslantError(f"Parquet is compressed already. Leave .gz off {path}.")


@contextmanager
def whole_characters(path: PathLike) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        broken = error.object[error.start : error.end]
        raise UnslantError(f"Cannot write {path}: the text holds {broken!a}, half a character.") from None


def write(rows: Iterable[Row], path: PathLike, name: str, header: Iterable[str] = ()) -> None:
    """`header` has the columns that are written even if there is no row."""
    if name == "jsonl":
        with whole_characters(path), writing(path) as text:
            Sink(text, None).json_lines(rows)
        return
    # The header is known only after the last row, and the rows may be too many to hold.
    columns = Columns()
    columns.note(dict.fromkeys(header))
    with whole_characters(path), scratch_file(path) as kept:
        for row in rows:
            kept.write(f"{dumps(columns.note(row))}\n".encode())
        kept.seek(0)
        again = map(json.loads, kept)
        if name == "parquet":
            with writing_bytes(path) as raw:
                parquet.write(columns.uniform(again), columns.kinds(), raw)
            return
        with writing(path) as text:
            writer = csv.writer(Sink(text, None), delimiter="\t" if name == "tsv" else ",")
            header = list(columns.kinds())
            writer.writerow(map(_cell, header))
            writer.writerows([_cell(row.get(column)) for column in header] for row in again)


def _cell(value: Any) -> Any:
    if isinstance(value, list | Mapping):
        return dumps(value)
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
