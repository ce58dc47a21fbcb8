"""Data frames, Hugging Face datasets and lists of dicts, as the JSON Lines that would hold the same rows.

So every format that reads JSON reads them too, with the same checks and limits.
"""

import datetime
import json
import math
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from unslant import UnslantError
from unslant.support import listed
from unslant_formats.corpus import File, Rendered
from unslant_formats.fields import FileFault


def file_of(data: Any) -> File:
    name = type(data).__name__
    rows: Iterable[Any]
    if isinstance(data, Mapping):
        raise UnslantError(
            f"Cannot read a {name} of {listed(map(str, data))}. Give one split of a dataset, a data frame, "
            "or a list with a dict for each row."
        )
    if hasattr(data, "features") and hasattr(data, "with_format"):  # a Dataset, or an IterableDataset
        features = data.features.to_dict() if data.features else {}
        rows, columns = map(partial(with_label_names, features), data.with_format(None)), list(features)
    elif (frame := None if isinstance(data, list | tuple) else _as_frame(data)) is not None:
        rows, columns = frame.iter_rows(named=True), frame.columns
    elif isinstance(data, Iterable) and not isinstance(data, bytes) and not hasattr(data, "read"):
        rows, columns = data, []
    else:
        raise UnslantError(f"Cannot read a {name}. Give a path, a data frame, a Dataset or a list of dicts.")
    rendered = replace(as_json_lines(rows, columns), of_pandas=type(data).__module__.startswith("pandas"))
    return File(Path(f"the {name}"), rendered=rendered)


def _as_frame(data: Any) -> Any:
    import narwhals

    if narwhals.dependencies.is_pandas_like_dataframe(data):
        if twice := data.columns[data.columns.duplicated()].tolist():
            raise UnslantError(f"The {type(data).__name__} has two columns named {twice[0]!r}. Rename one.")
        if named := [name for name in data.index.names if name is not None and name not in data.columns]:
            data = data.reset_index(named)  # such as the ids
    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, narwhals.DataFrame) else None


def as_json_lines(rows: Iterable[Any], columns: Iterable[Any]) -> Rendered:
    def lines() -> Iterator[str]:
        for number, row in enumerate(rows, 1):
            if not isinstance(row, Mapping):
                raise FileFault(f"row {number} must be a dict of its cells, not {reprlib.repr(row)}")
            try:
                cells = {str(name): cell for name, cell in row.items() if not _is_missing(cell)}
                yield f"{_ENCODER.encode(cells)}\n"
            except (TypeError, ValueError, RecursionError) as error:
                raise FileFault(f"row {number} holds what no table can: {error}") from None

    return Rendered(lines(), columns=tuple(map(str, columns)))


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, float):
        return math.isnan(cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def _plain(value: Any) -> Any:
    if _is_missing(value):
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    return value.to_list() if hasattr(value, "to_list") else str(value)


_ENCODER = json.JSONEncoder(default=_plain)


def with_label_names(feature: Any, value: Any) -> Any:
    """A row or a cell with names for the numbers of each `ClassLabel`. `feature` is as `datasets` saves it."""
    if isinstance(feature, list) and feature:
        return with_label_names(feature[0], value)
    if not isinstance(feature, dict):
        return value
    if isinstance(feature.get("_type"), str) and feature["_type"] != "ClassLabel":  # a kind of list
        return with_label_names(feature.get("feature"), value)
    if isinstance(value, list):
        return [with_label_names(feature, each) for each in value]
    if isinstance(value, dict):
        return {key: with_label_names(feature.get(key), each) for key, each in value.items()}
    if not (isinstance(value, int) and isinstance(names := feature.get("names"), list)):
        return value
    if value >= len(names):
        raise FileFault(f"it has the class {value}, and names for {len(names)} classes")
    return None if value < 0 else names[value]  # -1 marks a test set's hidden labels
