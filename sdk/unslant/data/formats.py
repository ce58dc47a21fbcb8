"""What a file format implements, what it reads from, and where it writes."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol, TextIO, TypeVar

from unslant.data.options import ReadOptions
from unslant.errors import UnslantError
from unslant.files import PathLike

# The confidences of the built-in formats. They stay below 1, so that a plugin that is sure wins.
SURE = 0.9
LIKELY = 0.6
DAMAGED = 0.3  # a faulty file of this format, whose reader can name the fault; above any last resort


T = TypeVar("T")


class Source(Protocol):
    """The data that a `Format` looks at and reads. unslant makes it.

    Each call of `lines` or `objects` starts at the top, until the format has given its first record. A data
    frame or a Parquet file appears as JSON Lines.

    Attributes:
        path: The name of the file.
        task: The task that was asked for, if any.
        negative: The label for pairs that the file leaves unlisted.
        guessed: False if the user named the format.
        predicted: Whether a model's answers are asked for, where a file has the gold too.
    """

    path: Path
    task: str | None
    negative: str
    guessed: bool
    predicted: bool

    @property
    def head(self) -> tuple[str, ...]:
        """The first lines that are not blank, stripped: at most 50, and cut off if they are very long."""

    @property
    def is_json(self) -> bool:
        """Whether the file begins as JSON objects do, even if they turn out to be faulty."""

    @property
    def first(self) -> tuple[dict[str, Any], ...]:
        """The first JSON objects, at most 20. Empty if the file is not JSON."""

    @property
    def keys(self) -> frozenset[str]:
        """The keys of the first JSON objects."""

    @property
    def ends(self) -> str | None:
        """How the user said that end offsets count. If `read` never looks here, that option is refused."""

    @property
    def columns(self) -> Mapping[str, str]:
        """The column that the user named for each role. If `read` never looks here, that option is refused."""

    def inclusive(self, by_default: bool) -> bool:
        """Whether end offsets are inclusive: as the user said, or else `by_default`."""

    def beside(self) -> str | None:
        """For a stand-off `.ann` file, its `.txt`, with line ends and any byte-order mark as they are."""

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, without its line end. Blank lines are included."""

    def objects(
        self, parse: Callable[[dict[str, Any], int], Iterable[T]], *, literals: bool = False
    ) -> Iterator[T]:
        """The records that `parse(fields, number)` makes of each object in a JSON array or JSON Lines.

        `parse` raises `UnslantError` for a fault. With `literals`, a line may be a Python literal.
        """

    def members(self, parse: Callable[[str, dict[str, Any], int], Iterable[T]]) -> Iterator[T]:
        """As `objects`, for a file that is one object of lists: `parse(key, fields, number)` gets each item."""

    def at(self, line: int, *, record: int | None = None) -> AbstractContextManager[None]:
        """Makes an `UnslantError` in the block a fault of the record at `line`: located, or skipped.

        `record` is its number, where a line holds several.
        """

    def unnamed(self, number: int) -> str:
        """The id of a record that has none: its `number`, or in a folder or archive the name of its file."""

    def warn(self, cause: str) -> None:
        """Inside `at`: the record is read, but may be wrong for this `cause`. One warning counts all such."""

    def left_out(self, what: str, count: int = 1) -> None:
        """Add `count` to `what` is not read, such as "relations across sentences". One warning sums it up."""

    def error(self, cause: str, line: int | None = None, *, record: int | None = None) -> UnslantError:
        """An error to raise for a `cause` that skipping records cannot get round, at a `line` and `record`."""


class Format(Protocol):
    """A file format, which turns a `Source` into records.

    One that can be written also has:

    - `writes`, a mapping from each record type that it takes to the extensions that choose it, such as
      `{Pair: (".jsonl",)}`;
    - `write(records, sink)`, which goes through the records once and writes to a `Sink`.

    A record whose `rows()` gives dicts needs no format to be written as CSV, TSV, Parquet or JSON Lines.
    """

    def recognises(self, source: Source, /) -> float:
        """How sure it is that a file is its own, from 0 (or `False`) to 1 (`True`). The surest reads it.

        It is shown any file that a user reads. Built-in formats answer 0.95 at most, and 0.3 if damaged.
        """

    def read(self, source: Source, /) -> Iterable[Any]:
        """The file's records, one at a time and all of one type.

        For a fault, raise `UnslantError` inside `source.at` or `source.objects`, which add the place.
        """


class Storage(Protocol):
    """Opens files and tables, finds their formats, and writes records. `read`, `write` and `rows` call it."""

    def read(self, data: object, options: ReadOptions) -> Iterator[Any]:
        """As `read`, a record at a time."""

    def write(
        self, records: Iterable[Any], path: PathLike, format: str | None, negative: str | None, pairs: Any
    ) -> None:
        """As `write`."""

    def write_predictions(
        self,
        predictions: Iterable[Any],
        records: Iterable[Any],
        path: Path,
        format: str | None,
        *,
        tagged: bool,
    ) -> None:
        """Write predictions, with what the format repeats of their `records`, which a tagger may have made."""

    def write_facts(self, facts: Iterable[Any], path: PathLike, format: str | None) -> None:
        """As `write`, but the path is checked before the first fact is taken, and there may be none."""

    def rows(self, records: Iterable[Any], pairs: Any) -> list[dict[str, Any]]:
        """As `rows`."""

    def recognised_by(self, format: Format, path: Path) -> float:
        """How sure one format is of a file."""

    def read_with(self, format: Format, path: Path) -> list[Any]:
        """Read a file with one format, which need not be registered."""


class Sink:
    """The file that a `Format` writes to. `negative` is the "no relation" label, if the user named one."""

    def __init__(self, text: TextIO, negative: str | None) -> None:
        self.negative = negative
        self._text = text
        self.lost: dict[str, None] = {}

    def write(self, text: str) -> None:
        """Add `text`, whose line ends are written as they are."""
        if "\0" in text:  # no reader would take the file
            raise UnslantError("A record holds a NUL character. Remove it, or write JSON Lines.")
        self._text.write(text)

    def loses(self, what: str) -> None:
        """Note `what` the format cannot hold, such as "entity types". The user is warned once."""
        self.lost[what] = None

    def json_lines(self, objects: Iterable[Any]) -> None:
        """Write each of `objects` as JSON on a line."""
        for each in objects:
            self.write(f"{dumps(each)}\n")

    def json_array(self, objects: Iterable[Any]) -> None:
        """Write `objects` as one JSON array."""
        self.write("[")
        for index, each in enumerate(objects):
            self.write(f"{',' if index else ''}\n{dumps(each)}")
        self.write("\n]\n")


def dumps(value: Any) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise UnslantError(f"A record cannot be written as JSON: {error}.") from None
    # Other programs take these for line ends.
    return text.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's numbers, as offsets from a data frame are
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")
