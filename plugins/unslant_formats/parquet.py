"""Parquet files, through pyarrow."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from unslant import UnslantError
from unslant_formats import limits
from unslant_formats.corpus import Rendered
from unslant_formats.frames import as_json_lines, with_label_names
from unslant_formats.text_stream import Unreadable

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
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
        raise Unreadable(
            f"it is a damaged Parquet file, or was cut short ({str(error).rstrip('. ')})"
        ) from None


def rendered(raw: IO[bytes], size: int, partition: Mapping[str, str]) -> Rendered:
    """`partition` has the columns that are the same in each row, and are not in the file."""
    shared = {name: None if value == _NO_VALUE else value for name, value in partition.items()}
    with _damage_named():
        file = load_pyarrow().parquet.ParquetFile(raw)
        at_once = _checked_batch_size(file, size)
        schema = file.schema_arrow
    # pandas saves an index without a name as a column.
    columns = [name for name in schema.names if not name.startswith("__index_level_")]
    if len(set(columns)) < len(columns):
        raise Unreadable("two of its columns have the same name")

    def rows() -> Iterator[dict[str, Any]]:
        with _damage_named():
            for batch in file.iter_batches(at_once, columns=columns, use_threads=False):
                yield from (shared | row for row in batch.to_pylist())

    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
    except (TypeError, KeyError, ValueError, RecursionError):
        features = None
    return as_json_lines(with_label_names(rows(), features), [*columns, *shared])


def _checked_batch_size(file: Any, size: int) -> int:
    """How many rows are safe to unpack together. A small file can stand for any amount of data."""
    metadata = file.metadata
    if metadata.num_rows > limits.PARQUET_ROWS:
        raise Unreadable(f"it has more than {limits.PARQUET_ROWS:,} rows. Split it into several files")
    if len(file.schema_arrow) > limits.FIELDS:
        raise Unreadable(f"it has more than {limits.FIELDS} columns")
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    allowed = max(limits.UNPACKED, limits.EXPANSION * size)
    too_large = Unreadable(f"it unpacks to over {limits.EXPANSION} times its size")
    if sum(max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks) > allowed:
        raise too_large
    # One long cell may be stored once and stand in every row, which only unpacking shows.
    largest = max((chunk.total_uncompressed_size for chunk in chunks), default=0)
    at_once = max(1, min(_ROWS_AT_ONCE, limits.UNPACKED // max(largest, 1)))
    for batch in file.iter_batches(at_once, use_threads=False):
        if (allowed := allowed - batch.nbytes) < 0:
            raise too_large
    return at_once


def write(rows: Iterable[Mapping[str, Any]], kinds: Mapping[str, type], stream: IO[bytes]) -> None:
    """`kinds` gives each column's type: `list` stands for lists of strings."""
    pyarrow = load_pyarrow()
    types = {bool: pyarrow.bool_(), int: pyarrow.int64(), float: pyarrow.float64(), str: pyarrow.string()}
    schema = pyarrow.schema(
        {name: types.get(kind) or pyarrow.list_(types[str]) for name, kind in kinds.items()}
    )
    remaining = iter(rows)
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        while group := list(islice(remaining, _ROWS_IN_A_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
