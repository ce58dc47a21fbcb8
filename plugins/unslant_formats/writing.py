"""From records to a file."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from unslant import Document, Pair, Prediction, UnslantError
from unslant.plugin import Sink, warn
from unslant.support import PathLike, check_writable, descriptor, option, registry
from unslant_formats import result_rows, table_writing
from unslant_formats.reading import available_formats


def write_records(
    records: Iterable[Any],
    path: PathLike,
    format: str | None,
    negative: str | None = None,
    pairs: Iterable[Pair] | None = None,
) -> None:
    check_writable(path)
    remaining = iter(records)
    if (first := next(remaining, None)) is None:
        raise UnslantError(f"There are no records to write to {path}.")
    name, writer = writer_of(type(first), path, format)
    if writer and pairs is not None and name != "predictions":
        raise UnslantError(f"pairs= does not apply to the {name} format. Write a table or JSON Lines.")
    records = _of_type(type(first), chain([first], remaining))
    if writer is None or pairs is not None:
        table_writing.write(result_rows.each_row(records, pairs), path, "jsonl" if writer else name)
        return
    with table_writing.text_file(path) as text:
        writer.write(records, sink := Sink(text, negative))
    if sink.lost:
        warn(f"{path}: the {name} format does not keep {'; '.join(sink.lost)}. The jsonl format does.")


def writer_of(kind: type, path: PathLike, name: str | None) -> tuple[str, Any]:
    """The format's name, and the format itself unless the records are written as rows."""
    formats = dict(available_formats())
    # A format of a base class would drop what a subclass adds, so it serves only one that has none of its own.
    has_rows = hasattr(kind, "rows")
    able: dict[str, Any] = {}
    for written in (kind,) if has_rows else kind.__mro__:
        if able := {known: each for known, each in formats.items() if written in getattr(each, "writes", ())}:
            break
    tables = table_writing.NAMES if has_rows or written in (Pair, Document, Prediction) else ()
    tables += ("jsonl",) if has_rows else ()
    if not (able or tables):
        raise UnslantError(f"No format writes a {kind.__name__}: give records, such as a list of Pair.")
    if name is None:
        extension = Path(Path(path).name.lower().removesuffix(".gz")).suffix
        if not extension and descriptor(path) is not None:
            extension = ".jsonl"
        cause = f"Cannot tell which format {path} should have."
    else:
        name = name.strip().lower()
        if registry().has("format", name) and (known := registry().get("format", name).name) in able:
            return known, able[known]
        # An extension serves as a name too, so that "jsonl" suits every type of record.
        extension = ".csv" if name == "table" else f".{name}"
        cause = f"There is no format {name!r} that writes {kind.__name__} records."
    for known, candidate in able.items():
        if extension in candidate.writes[written]:
            return known, candidate
    if extension[1:] in tables:
        table_writing.check(path, extension[1:])
        return extension[1:], None
    choices = [" ".join([known, *(f"({e})" for e in each.writes[written])]) for known, each in able.items()]
    choices += (f"{each} (.{each})" for each in tables)
    flag = option("to") if option("to").startswith("-") else option("format")
    raise UnslantError(f"{cause} Choose one with {flag}: {', '.join(choices)}.")


def _of_type(kind: type, records: Iterable[Any]) -> Iterator[Any]:
    for record in records:
        if not isinstance(record, kind):
            raise UnslantError(f"A file cannot hold both a {kind.__name__} and a {type(record).__name__}.")
        yield record
