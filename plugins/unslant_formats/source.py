"""A file being read: its text, its lines, its JSON objects, and the faults in them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

from unslant import UnslantError
from unslant.support import ReadOptions, option
from unslant_formats import json_text, layers, layouts, limits
from unslant_formats.corpus import File
from unslant_formats.fields import Fields, FileFault, sole_key
from unslant_formats.text_stream import CHUNK

T = TypeVar("T")


class Refusal(UnslantError):
    """Already names the file, and cannot be skipped."""


class Source:
    """The `unslant.plugin.Source` of a file, with the further members that the built-in formats use."""

    def __init__(self, file: File, chunks: Iterator[str], options: ReadOptions) -> None:
        self.file, self.path, self.stem = file, file.path, file.stem
        self.options, self.task, self.predicted = options, options.task, options.predicted
        self.guessed = not options.format
        self.negative = options.negative or "no_relation"
        self.place: tuple[int, int | None] = 1, None
        self.omitted: Counter[str] = Counter()
        self.warnings: dict[str, tuple[int, str]] = {}  # for each cause, how often and where first
        self.countings: Counter[str] = Counter()  # the evidence for each way to count characters
        self._faults, self._first_fault = 0, ""
        # A pipe can be read only once, so what was looked at is kept until the first record is out.
        self._text = chunks
        self._kept: list[str] = []
        self._started = False
        self._unreadable = ""

    @property
    def ends(self) -> str | None:
        self.options.used.add("ends")
        return self.options.ends

    @property
    def columns(self) -> Mapping[str, str]:
        self.options.used.update(self.options.columns)
        return self.options.columns

    @property
    def extension(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def key(self, fields: Fields, role: str, *keys: str) -> str:
        """The key that the user named for this role, or else the one of `keys` that the record has."""
        if (named := self.options.columns.get(role)) is None:
            return sole_key(fields, *keys, role=role)
        if named not in self.keys:
            raise self.error(f"it has no field {named!r}")
        self.options.used.add(role)
        return named

    def inclusive(self, by_default: bool) -> bool:
        return by_default if self.ends is None else self.ends == "inclusive"

    @cached_property
    def head(self) -> tuple[str, ...]:
        text = "".join(islice((chunk for chunk in self.chunks() if not chunk.isspace()), 2))
        return tuple(islice(filter(None, map(str.strip, text.split("\n"))), 50))

    @cached_property
    def is_json(self) -> bool:
        return json_text.looks_like("".join(line[:100] for line in self.head[:3]))

    @cached_property
    def first(self) -> tuple[dict[str, Any], ...]:
        found = []
        with suppress(Refusal):  # reading meets it again
            for _, _, value in islice(self.values(literals=True), 20) if self.is_json else ():
                if isinstance(value, dict):
                    found.append(value)
        return tuple(found)

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(self.names)

    @cached_property
    def names(self) -> tuple[str, ...]:
        known = self.file.rendered.columns if self.file.rendered else ()
        return tuple(dict.fromkeys([*known, *(key for each in self.first for key in each)]))

    def beside(self) -> str | None:
        text = self.file.near(self.path.with_suffix(".txt"), self.path.with_suffix(".TXT"))
        return text.text(self.options.encoding) if text and self.extension == ".ann" else None

    def lines(self) -> Iterator[tuple[int, str]]:
        number, unfinished = 1, [""]
        for chunk in self.chunks():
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

    def values(self, literals: bool) -> Iterator[tuple[int, int | None, Any]]:
        """Each JSON value with its line and, outside JSON Lines, its number. A fault is given as a value."""
        if self.head and json_text.spans_lines(self.head):
            return json_text.Stream(self.chunks(), self.error).values()
        return ((n, None, json_text.of_line(line, literals)) for n, line in self.lines() if line.strip())

    def objects(
        self, parse: Callable[[dict[str, Any], int], Iterable[T]], *, literals: bool = False
    ) -> Iterator[T]:
        answers = self.answer_keys
        for number, (line, position, value) in enumerate(self.values(literals), 1):
            with self.at(line, record=position):
                fields = json_text.as_object(value)
                yield from parse(layers.with_answers(fields, answers) if answers else fields, number)

    @cached_property
    def answer_keys(self) -> dict[str, str]:
        named = self.options.columns.get("prediction")
        keys = layers.answer_keys(self.first, named) if self.predicted else {}
        if named in keys.values():
            self.options.used.add("prediction")
        return keys

    def members(self, parse: Callable[[str, dict[str, Any], int], Iterable[T]]) -> Iterator[T]:
        for key, (line, number, value) in json_text.Stream(self.chunks(), self.error).members():
            with self.at(line, record=number):
                yield from parse(key, json_text.as_object(value), number)

    @contextmanager
    def at(self, line: int, *, record: int | None = None) -> Iterator[None]:
        self.place = line, record
        try:
            yield
        except Refusal:
            raise
        except FileFault as error:
            raise self.error(str(error), line, record=record) from None
        except UnslantError as error:
            cause = str(error).rstrip(".")
            if not self.options.skip_invalid:
                raise self.error(cause + self._way_out(cause), line, record=record) from None
            self._faults += 1
            self._first_fault = self._first_fault or f"{self._where(line, record)}: {cause}"

    def _way_out(self, cause: str) -> str:
        skip = f". To leave faulty records out, use {option('skip_invalid', True)}"
        if self._started or self.stem:
            return skip
        is_misshapen = " lacks " in cause or " must be " in cause
        if is_misshapen and self.guessed and self.keys and not layouts.is_known(self.keys):
            return f". If that is no slip, the layout is unknown. {layouts.nearest(self.keys)}"
        return "" if len(self.first) == 1 else skip

    def unnamed(self, number: int) -> str:
        if not self.stem:
            return str(number)
        return self.stem if number == 1 else f"{self.stem}-{number}"

    def warn(self, cause: str) -> None:
        times, first = self.warnings.get(cause) or (0, self._where(*self.place))
        self.warnings[cause] = times + 1, first

    def left_out(self, what: str, count: int = 1) -> None:
        if count:
            self.omitted[what] += count

    def error(self, cause: str, line: int | None = None, *, record: int | None = None) -> UnslantError:
        rendered = self.file.rendered
        sheet = f", sheet {rendered.sheet!r}" if rendered and rendered.sheet else ""
        place = "" if line is None else f", {self._where(line, record)}"
        return Refusal(f"{self.path}{sheet}{place}: {cause}.")

    def _where(self, line: int, record: int | None) -> str:
        if self.file.rendered:
            return f"row {self.file.rendered.row_of(line)}"
        return f"line {line}" if record is None else f"line {line}, record {record}"

    def read_with(self, read: Callable[["Source"], Iterable[T]]) -> Iterator[T]:
        _ = self.keys  # found now, while the top of the file can still be read again
        try:
            for record in read(self):
                self._started = True
                yield record
        except FileFault as error:
            raise self.error(str(error)) from None

    def skipped(self) -> str:
        count = f"{self._faults} faulty record{'s' * (self._faults > 1)}"
        return f"Skipped {count}. The first is at {self._first_fault}." if self._faults else ""

    def chunks(self) -> Iterator[str]:
        if self._started:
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
            except FileFault as error:
                self._unreadable = str(error)
                raise self.error(str(error)) from None
            if not self._started:
                self._kept.append(chunk)
                if len(self._kept) * CHUNK > 4 * limits.RECORD:
                    self._unreadable = f"there is no record in the first {4 * limits.RECORD:,} characters"
            yield chunk
