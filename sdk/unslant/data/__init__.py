"""`read`, `write` and `rows`, and the records that a verb is given. A plugin does the reading and writing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from unslant.data.formats import Storage
from unslant.data.options import ReadOptions
from unslant.errors import UnslantError
from unslant.files import PathLike
from unslant.interfaces import Model, Tagger
from unslant.records import Document, Pair
from unslant.records.listing import each_record
from unslant.registry import build
from unslant.registry.tasks import task_named, task_of


def read(
    path: object,
    task: str | None = None,
    columns: Mapping[str, str] | None = None,
    *,
    format: str | None = None,
    negative: str | None = None,
    skip_invalid: bool = False,
    encoding: str = "utf-8",
    ends: str | None = None,
    undirected: Sequence[str] = (),
) -> list[Any]:
    """Read pairs, documents or predictions, in a format that is recognised by the content.

    Args:
        path: A file, a folder, a tar or zip archive, or a benchmark's name such as "gap:test". In its place, a data
            frame, a Hugging Face `Dataset` or a list of dicts.
        task: Such as "relations" for pairs or "coref" for documents. It chooses where the data could give either, and
            anything else is then refused.
        columns: The column of each role that has an unusual name, such as `{"text": "narrative"}`.
        format: The name of the format, in place of recognising it.
        negative: The label of the pairs that a file leaves unlisted; `no_relation` by default.
        skip_invalid: Leave faulty records out, and warn of their number.
        encoding: The encoding of a text file.
        ends: Whether end offsets are "inclusive" or "exclusive", where the format or content leaves it open.
        undirected: The labels that have no direction, or "all". Both orders of a pair then have such a label.

    Returns:
        The records, all of one type and in the order of the data. There is at least one.

    Raises:
        UnslantError: If the data cannot be read, a record is faulty, two fields disagree, or an argument does
            not apply to this data. The message names the place.

    Example:
        >>> table = [{"note": "Ann joined Acme.", "head": "Ann", "tail": "Acme", "relation": "works_for"}]
        >>> [pair] = read(table, "relations", columns={"text": "note"})
        >>> pair.words(pair.object), pair.label
        (('Acme',), 'works_for')
    """
    options = ReadOptions(
        format, negative, skip_invalid, encoding, ends, task, columns or {}, undirected=undirected
    )
    records = storage().read(path, options)
    return list(records if task is None else task_named(task).convert(records, None))


def write(
    records: Iterable[Any],
    path: PathLike,
    *,
    format: str | None = None,
    negative: str | None = None,
    pairs: Iterable[Pair] | None = None,
) -> None:
    """Write records to a file, whole or not at all.

    Args:
        records: Facts, predictions, pairs, documents or a plugin's records, all of one type.
        path: The file. A name that ends in `.gz` is compressed.
        format: The name of the format, in place of the one that the extension stands for. "csv", "tsv" and
            "parquet" write the table that `rows` gives.
        negative: The label to leave out, in a format that lists only related pairs.
        pairs: With predictions, the pairs that they are for, in the same order. A table or JSON Lines then
            has their text, mentions and other columns too.

    Raises:
        UnslantError: If there are no records, the format cannot hold them, or the file cannot be written.
    """
    storage().write(records, path, format, negative, pairs)


def rows(records: Iterable[Any], pairs: Iterable[Pair] | None = None) -> list[dict[str, Any]]:
    """Turn predictions, or other records, into rows for a data frame.

    Offsets count characters from 0, and ends are exclusive. A record's metadata gives further columns.

    Args:
        records: Facts, predictions or pairs, which give a row each; or documents, which give one for each mention.
        pairs: With predictions, the pairs that they are for, in the same order. They add their text and mentions.

    Returns:
        Dicts with the same keys, and values of one type in each column. Where any pair has several labels,
        that column holds lists.

    Raises:
        UnslantError: If the predictions are not those of `pairs`.
    """
    return storage().rows(records, pairs)


def storage() -> Storage:
    built: Storage = build("storage", "files")
    return built


def records_given(data: Any, **options: Any) -> Iterator[Any]:
    """Records as they are, or those of a table in memory: a frame, a `Dataset` or dicts."""
    if hasattr(data, "column_names") or (hasattr(data, "columns") and not isinstance(data, Pair | Document)):
        return storage().read(data, ReadOptions(**options))
    records = each_record(data, object)
    for first in records:
        if isinstance(first, Mapping):
            return storage().read([first, *records], ReadOptions(**options))
        return chain([first], records)
    return records


def records_for(
    model: Model[Any], data: Any, tagger: Tagger | None = None, *, empty: str = ""
) -> Iterator[Any]:
    """What a user gave as records, as the model takes them. `empty` is the error if there are none."""
    task = task_of(model)
    negative = task.bind(model).negative
    records = records_given(data, task=task.name, negative=negative, tagged=tagger is not None, gold=True)
    for first in records:
        return each_record(task.convert(chain([first], records), tagger), task.record_types[0])
    if empty:
        raise UnslantError(empty)
    return records
