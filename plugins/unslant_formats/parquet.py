"""Parquet files, through pyarrow."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate, islice, takewhile
from typing import IO, Any
from urllib.parse import unquote

from unslant import UnslantError
from unslant_formats import limits
from unslant_formats.corpus import Rendered
from unslant_formats.fields import FileFault
from unslant_formats.frames import as_json_lines, with_label_names

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_NO_METADATA = (TypeError, KeyError, ValueError, OverflowError, RecursionError)
_ROWS_AT_ONCE = 1024
_ROWS_IN_A_GROUP = 20_000


def load_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise UnslantError("Parquet needs pyarrow: pip install 'unslant[tables]'.") from None
    return pyarrow


@contextmanager
def _damage_named() -> Iterator[None]:
    pyarrow = load_pyarrow()
    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).rstrip(". ")
        raise FileFault(f"it is a damaged Parquet file, or was cut short ({cause})") from None


def rendered(raw: IO[bytes], folders: Sequence[str]) -> Rendered:
    """A partitioned table keeps a column's value in the name of one of its `folders`, as in label=works_for/."""
    parts = (name.split("=", 1) for name in takewhile(lambda name: "=" in name, reversed(folders)))
    shared = {name: None if value == _NO_VALUE else unquote(value) for name, value in parts}
    if not raw.seekable():  # a pipe, and the index is at the end
        raw = io.BytesIO(raw.read(limits.UNPACKED))
    room = max(limits.UNPACKED, limits.EXPANSION * raw.seek(0, io.SEEK_END))
    with _damage_named():
        file = load_pyarrow().parquet.ParquetFile(raw)
        at_once, schema = _checked_batch_size(file, room), file.schema_arrow
    # pandas saves an index without a name as a column, and a named range of numbers only as its ends.
    columns = [name for name in schema.names if not name.startswith("__index_level_")]
    if len(set(columns)) < len(columns):
        raise FileFault("two of its columns have the same name")
    features, ranges = None, {}
    with suppress(*_NO_METADATA):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
    with suppress(*_NO_METADATA):
        [index] = json.loads(schema.metadata[b"pandas"])["index_columns"]
        numbers = range(index["start"], index["stop"], index["step"])
        if isinstance(index["name"], str) and len(numbers) == file.metadata.num_rows:
            ranges = {index["name"]: iter(numbers)}

    def rows() -> Iterator[dict[str, Any]]:
        with _damage_named():
            for batch in file.iter_batches(at_once, columns=columns, use_threads=False):
                for row in batch.to_pylist():
                    index = {name: next(its, None) for name, its in ranges.items()}
                    yield index | shared | with_label_names(features, row)

    return as_json_lines(rows(), [*ranges, *columns, *shared])


def _checked_batch_size(file: Any, room: int) -> int:
    """How many rows are safe to unpack together. A small file can stand for any amount of data."""
    metadata = file.metadata
    if metadata.num_rows > limits.PARQUET_ROWS:
        raise FileFault(f"it has more than {limits.PARQUET_ROWS:,} rows. Split it into several files")
    if len(file.schema_arrow) > limits.FIELDS:
        raise FileFault(f"it has more than {limits.FIELDS} columns")
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    if sum(max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks) > room:
        raise FileFault(limits.EXPANDS)
    largest = max((chunk.total_uncompressed_size for chunk in chunks), default=0)
    at_once = max(1, min(_ROWS_AT_ONCE, limits.UNPACKED // max(largest, 1)))
    # One long cell may be stored once and stand in every row, which only unpacking shows.
    sizes = (batch.nbytes for batch in file.iter_batches(at_once, use_threads=False))
    if any(size > room for size in accumulate(sizes)):
        raise FileFault(limits.EXPANDS)
    return at_once


def write(rows: Iterable[Mapping[str, Any]], kinds: Mapping[str, type], stream: IO[bytes]) -> None:
    """`kinds` gives each column's type: `list` stands for lists of strings."""
    pyarrow = load_pyarrow()
    types = {bool: pyarrow.bool_(), int: pyarrow.int64(), float: pyarrow.float64(), str: pyarrow.string()}
    types[list] = pyarrow.list_(types[str])
    schema = pyarrow.schema({name: types[kind] for name, kind in kinds.items()})
    remaining = iter(rows)
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        while group := list(islice(remaining, _ROWS_IN_A_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
