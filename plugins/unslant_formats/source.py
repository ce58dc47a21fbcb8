"""A file being read: its text, its lines, its JSON objects, and the faults in them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from unslant import UnslantError
from unslant.support import ReadOptions, option
from unslant_formats import json_text, layers, layouts, limits
from unslant_formats.corpus import File
from unslant_formats.fields import Conflict, Fields, NewerVersion, sole_key
from unslant_formats.text_stream import CHUNK, Unreadable, chunks_of, in_chunks

T = TypeVar("T")

_TRIED = 20  # faulty records at the top, after which the layout is to blame


class _Fatal(UnslantError):
    """Already names the file, and cannot be skipped."""


class Source:
    """The `unslant.plugin.Source` of a file, with the further members that the built-in formats use.

    A data frame or a Parquet file appears as JSON Lines, and a workbook's sheet as CSV.
    """

    def __init__(self, file: File, options: ReadOptions, *, guessed: bool) -> None:
        encoding = options.encoding
        self.path = file.path
        self.guessed = guessed
        self.file = file
        self.negative = options.negative or "no_relation"
        self.task = options.task
        self.options = options
        self.stem = file.stem
        self._faults = 0
        self._held: tuple[str, int, int | None] | None = None
        self._proved = False
        self.place: tuple[int, int | None] = 1, None
        self._warnings: dict[str, tuple[int, tuple[int, int | None]]] = {}
        self.omitted: Counter[str] = Counter()
        # A pipe can be read only once, so what was looked at is kept until the first record is out.
        self._kept: list[str] = []
        self._keeping = True
        self._size = 0
        self._unreadable = ""
        self._raw: IO[bytes] | None = None
        if file.rendered:
            self._text = in_chunks(file.rendered.lines)
        else:
            options.used.add("encoding")
            try:
                "".encode(encoding)
            except LookupError:
                raise UnslantError(
                    f"Unknown {option('encoding', encoding)}. Try utf-8, cp1252 or utf-16."
                ) from None
            self._raw = _raw(file)
            self._text = chunks_of(self._raw, compressed=file.path.suffix.lower() == ".gz", encoding=encoding)

    def close(self) -> None:
        """Close the file. unslant does this."""
        if self._raw:
            self._raw.close()

    @property
    def ends(self) -> str | None:
        """How the user said that end offsets count. If `read` never looks here, that option is refused."""
        self.options.used.add("ends")
        return self.options.ends

    @property
    def columns(self) -> Mapping[str, str]:
        """The column that the user named for each role. If `read` never looks here, that option is refused."""
        self.options.used.update(self.options.columns)
        return self.options.columns

    def key(self, fields: Fields, role: str, *keys: str) -> str:
        """The key that the user named for this role, or else the one of `keys` that the record has."""
        if (named := self.options.columns.get(role)) is None:
            return sole_key(fields, *keys, role=role)
        if named not in self.keys:
            raise self.error(f"it has no field {named!r}")
        self.options.used.add(role)
        return named

    def inclusive(self, by_default: bool) -> bool:
        """Whether end offsets are inclusive: as the user said, or else `by_default`."""
        return by_default if self.ends is None else self.ends == "inclusive"

    @cached_property
    def head(self) -> tuple[str, ...]:
        """The first lines that are not blank, stripped: at most 50, and cut off if they are very long."""
        text = "".join(islice((chunk for chunk in self._chunks() if not chunk.isspace()), 2))
        return tuple(islice(filter(None, map(str.strip, text.split("\n"))), 50))

    @cached_property
    def first(self) -> tuple[dict[str, Any], ...]:
        """The first JSON objects, at most 20. Empty if the file is not JSON."""
        found = []
        if self.is_json:
            with suppress(json_text.Broken, _Fatal):  # reading meets it again
                for _, _, value in islice(self.values(literals=True), 20):
                    if isinstance(value, dict):
                        found.append(value)
        return tuple(found)

    @cached_property
    def keys(self) -> frozenset[str]:
        """The keys of the first JSON objects."""
        return frozenset(self.names)

    @cached_property
    def names(self) -> tuple[str, ...]:
        known = self.file.rendered.columns if self.file.rendered else ()
        return tuple(dict.fromkeys([*known, *(key for each in self.first for key in each)]))

    def beside(self) -> str | None:
        """For a stand-off `.ann` file, its `.txt`, with line ends and any byte-order mark as they are."""
        if (file := self.file.beside) is None:
            return None
        try:
            with _raw(file) as raw:
                chunks = chunks_of(raw, compressed=False, encoding=self.options.encoding, exact=True)
                text = "".join(islice(chunks, limits.TEXT // CHUNK + 1))
        except Unreadable as error:
            raise _Fatal(f"{file.path}: {error}.") from None
        if len(text) > limits.TEXT:
            raise _Fatal(f"{file.path}: the text is longer than {limits.TEXT:,} characters.")
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, without its line end. Blank lines are included."""
        number, unfinished = 1, [""]
        for chunk in self._chunks():
            *ended, rest = chunk.split("\n")
            if ended:
                ended[0] = "".join([*unfinished, ended[0]])
                unfinished = []
            for line in ended:
                yield number, line.removeprefix("\ufeff")  # files joined with `cat` have several marks
                number += 1
            unfinished.append(rest)
            if len(unfinished) > limits.RECORD // CHUNK + 2:
                raise self.error(f"the line is longer than {limits.RECORD:,} characters", number)
        if last := "".join(unfinished):
            yield number, last.removeprefix("\ufeff")

    def objects(
        self, parse: Callable[[dict[str, Any], int], Iterable[T]], *, literals: bool = False
    ) -> Iterator[T]:
        """The records that `parse(fields, number)` makes of each object in a JSON array or JSON Lines.

        `parse` raises `UnslantError` for a fault. With `literals`, a line may be a Python literal.
        """
        answers = self.answer_keys
        try:
            for number, (line, position, value) in enumerate(self.values(literals), 1):
                with self.at(line, record=position):
                    fields = json_text.as_object(value)
                    yield from parse(layers.with_answers(fields, answers) if answers else fields, number)
        except json_text.Broken as error:
            raise self.error(error.cause, error.line, record=error.record) from None

    @cached_property
    def answer_keys(self) -> dict[str, str]:
        named = self.options.columns.get("prediction")
        try:
            keys = layers.answer_keys(self.first, named) if self.options.predicted else {}
        except Conflict as error:
            raise self.error(str(error)) from None
        if named in keys.values():
            self.options.used.add("prediction")
        return keys

    def members(self, parse: Callable[[str, dict[str, Any], int], Iterable[T]]) -> Iterator[T]:
        """As `objects`, for a file that is one object of lists: `parse(key, fields, number)` gets each item."""
        try:
            for line, number, key, value in json_text.in_lists(self._chunks()):
                with self.at(line, record=number):
                    yield from parse(key, json_text.as_object(value), number)
        except json_text.Broken as error:
            raise self.error(error.cause, error.line, record=error.record) from None

    @contextmanager
    def at(self, line: int, *, record: int | None = None) -> Iterator[None]:
        """Makes an `UnslantError` in the block a fault of the record at `line`: located, or skipped.

        `record` is its number, where a line holds several.
        """
        self.place = line, record
        try:
            yield
        except _Fatal:
            raise
        except (NewerVersion, Conflict) as error:
            raise self.error(str(error), line, record=record) from None
        except UnslantError as error:
            self._faults += 1
            self._held = self._held or (str(error).rstrip("."), line, record)
            # Skipping is worth suggesting only if some record is sound, so a fault at the top waits for one.
            if self._proved or self._faults >= _TRIED:
                self._raise_held()
        else:
            self._proved = True
            self._raise_held()

    def _raise_held(self) -> None:
        if not self._held or self.options.skip_invalid:
            return
        cause, line, record = self._held
        if self._proved:
            cause += f". To leave faulty records out, use {option('skip_invalid', True)}"
        elif self.guessed and self.keys and not layouts.is_known(self.keys):
            cause += f". If that is no slip, the layout is unknown. {layouts.nearest(self.keys)}"
        raise self.error(cause, line, record=record) from None

    def unnamed(self, number: int) -> str:
        """The id of a record that has none: its `number`, or in a folder or archive the name of its file."""
        if not self.stem:
            return str(number)
        return self.stem if number == 1 else f"{self.stem}-{number}"

    def warn(self, cause: str) -> None:
        """Inside `at`: the record is read, but may be wrong for this `cause`. One warning counts all such."""
        times, first = self._warnings.get(cause, (0, self.place))
        self._warnings[cause] = times + 1, first

    def left_out(self, what: str, count: int = 1) -> None:
        """Add `count` to `what` is not read, such as "relations across sentences". One warning sums it up."""
        if count:
            self.omitted[what] += count

    def error(self, cause: str, line: int | None = None, *, record: int | None = None) -> UnslantError:
        """An error to raise for a `cause` that skipping records cannot get round, at a `line` and `record`."""
        rendered = self.file.rendered
        sheet = f", sheet {rendered.sheet!r}" if rendered and rendered.sheet else ""
        place = "" if line is None else f", {self._where(line, record)}"
        return _Fatal(f"{self.path}{sheet}{place}: {cause}.")

    def _where(self, line: int, record: int | None) -> str:
        if self.file.rendered:
            return f"row {self.file.rendered.row_of(line)}"
        return f"line {line}" if record is None else f"line {line}, record {record}"

    @property
    def is_json(self) -> bool:
        """Whether the file begins as JSON objects do, even if they turn out to be faulty."""
        return json_text.looks_like("".join(line[:100] for line in self.head[:3]))

    def values(self, literals: bool) -> Iterator[tuple[int, int | None, Any]]:
        if self.head and json_text.spans_lines(self.head):
            return json_text.in_stream(self._chunks())
        return ((n, None, json_text.of_line(line, literals)) for n, line in self.lines() if line.strip())

    def read_with(self, read: Callable[["Source"], Iterable[T]]) -> Iterator[T]:
        _ = self.keys  # found now, while the top of the file can still be read again
        try:
            for record in read(self):
                self._keeping, self._proved = False, True
                if self._held:
                    self._raise_held()
                yield record
        except UnslantError:
            self._raise_held()  # it came first
            raise
        self._raise_held()

    def skipped(self) -> str:
        if not self._held:
            return ""
        cause, line, record = self._held
        records = "record" if self._faults == 1 else "records"
        return (
            f"Skipped {self._faults} faulty {records}. The first is at {self._where(line, record)}: {cause}."
        )

    def warned(self) -> Iterator[str]:
        for cause, (times, place) in self._warnings.items():
            more = f" and {times - 1} more" if times > 1 else ""
            yield f"{self.path}, {self._where(*place)}{more}: {cause}."

    def _chunks(self) -> Iterator[str]:
        if not self._keeping:
            raise RuntimeError("a format cannot start a file again once it has given a record")
        for index in count():
            if index < len(self._kept):
                yield self._kept[index]
                continue
            if self._unreadable:
                raise self.error(self._unreadable)
            try:
                if (chunk := next(self._text, None)) is None:
                    return
            except Unreadable as error:
                self._unreadable = str(error)
                raise self.error(str(error)) from None
            self._size += len(chunk)
            if self._keeping:
                self._kept.append(chunk)
                if self._size > 4 * limits.RECORD:
                    self._unreadable = f"there is no record in the first {4 * limits.RECORD:,} characters"
            yield chunk


def _raw(file: File) -> IO[bytes]:
    try:
        return file.content or file.path.open("rb")
    except OSError as error:
        raise UnslantError(f"Cannot read {file.path}: {error.strerror or error}.") from error


def extension_of(source: Source) -> str:
    return Path(source.path.name.lower().removesuffix(".gz")).suffix
