"""Tables as people save them: any usual delimiter, a title above the header, names in any case; or JSON."""

import csv
import json
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from unslant import UnslantError
from unslant_formats import fields as f
from unslant_formats import json_text, limits
from unslant_formats.roles import simplified
from unslant_formats.source import Refusal, Source

T = TypeVar("T")
Line = tuple[int, str]

_DELIMITERS = "\t,;|"
_LINES_TO_HEADER = 20
# What a spreadsheet would run. An apostrophe in front keeps it text, and a plain number needs none.
FORMULA = re.compile(r"'*(?![+-]?\d*\.?\d+\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_ERROR = re.compile(r"(#N/A|#NAME\?|#(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|UNCOMPUTED)!)( in cell \w+)?")
_OUR_HEADERS = (("id", "text"), ("id", "prediction"))
# In JSON these names are our own, and outrank a synonym beside them.
_OUR_KEYS = ("id", "text", "tokens", "subject", "object", "label")
_LABELS = {"relation", "labels"}


class Row(NamedTuple):
    cells: dict[str, Any]  # by role
    others: dict[str, Any]  # by the file's own column names


@dataclass(frozen=True)
class Table:
    """Rows under a header. Without a `delimiter` they are JSON objects, whose values stay as they are if `nested`."""

    source: Source
    delimiter: str | None
    header_line: int
    header: tuple[str, ...]  # as typed
    role_of: Callable[[str], str | None]
    nested: bool = False

    @property
    def roles(self) -> set[str]:
        return set(filter(None, map(self.role_of, self.header)))

    def name_of(self, role: str) -> str:
        return next(name.strip() for name in self.header if self.role_of(name) == role)

    def parse(self, parse: Callable[[Row, int], Iterable[T]]) -> Iterator[T]:
        """The records that `parse(row, number)` makes of each row. It raises `UnslantError` for a fault."""
        if self.delimiter is None:
            yield from self.source.objects(lambda fields, number: parse(self.row(fields), number))
            return
        for number, (line, cells) in enumerate(self.rows(), 1):
            with self.source.at(line):
                yield from parse(self.row(cells), number)

    def id_of(self, row: Row) -> str | None:
        if _is_blank(id := row.cells.get("id")):
            return None
        return str(id).strip() if self.delimiter else f.identifier(id, 0)

    def sample(self, size: int) -> list[Row]:
        """The sound rows among the first. The others are reported when they are read."""
        rows = []
        with suppress(Refusal):
            for _, cells in islice(self.rows(), size):
                with suppress(UnslantError, f.FileFault):
                    rows.append(self.row(cells, quietly=True))
        return rows

    def rows(self) -> Iterator[tuple[int, Any]]:
        """Each row that is not empty with its first line. Hand it to `row` inside `source.at(line)`."""
        if self.delimiter is None:
            yield from ((line, value) for line, _, value in self.source.values(literals=False))
            return
        lines = islice(self.source.lines(), self.header_line, None)
        returned: deque[Line] = deque()
        while first := (returned.popleft() if returned else next(lines, None)):
            cells = self._split(first[1], returned, lines)
            if isinstance(cells, UnslantError) or ("".join(cells).strip() and tuple(cells) != self.header):
                yield first[0], cells

    def row(self, cells: Any, *, quietly: bool = False) -> Row:
        row = Row({}, {})
        names: dict[str, str] = {}
        for name, cell in self._of_object(cells) if self.delimiter is None else self._of_line(cells):
            error = _ERROR.fullmatch(cell) if isinstance(cell, str) else None
            if (role := self.role_of(name)) is None:
                if self.delimiter is None or (cell.strip() and not (error and error[2])):
                    row.others[name] = cell
            elif error:
                cause = "a formula with no saved value" if "UNCOMP" in error[1] else f"the error {error[1]}"
                raise UnslantError(f"{name!r} has {cause}{error[2] or ''}. Mend that in a spreadsheet")
            elif role not in names or _is_blank(row.cells[role]):
                names[role], row.cells[role] = name, cell
            elif not (_is_blank(cell) or f.agree(cell, row.cells[role])):
                rivals = {names[role]: row.cells[role], name: cell}
                if self.delimiter or role not in _OUR_KEYS or role not in rivals or rivals.keys() & _LABELS:
                    raise f.conflict(names[role], name, role)
                names[role], row.cells[role] = role, rivals.pop(role)
                row.others.update(rivals)
                if not quietly:
                    [rival] = rivals
                    self.source.warn(f"{role!r} is read as the {role}, and {rival!r} as metadata")
        return row

    def _of_object(self, value: Any) -> Iterable[tuple[str, Any]]:
        fields = json_text.as_object(value)
        if self.nested:
            return fields.items()
        return ((name, cell if isinstance(cell, str) else json.dumps(cell)) for name, cell in fields.items())

    def _of_line(self, cells: list[str] | UnslantError) -> Iterator[tuple[str, str]]:
        if isinstance(cells, UnslantError):
            raise cells
        named = len(self.header)
        if any(map(self.role_of, self.header[len(cells) :])) or "".join(cells[named:]).strip():
            hint = f". A cell that holds {self.delimiter!r} needs quotation marks" * (len(cells) > named)
            raise UnslantError(f"the row has {len(cells)} cells and the header has {named}{hint}")
        ours = self.header[:2] in _OUR_HEADERS or any(name.startswith("unslant_") for name in self.header)
        seen = set()
        for index, (name, cell) in enumerate(zip(map(str.strip, self.header), cells, strict=False), 1):
            if ours:
                name, cell = _unescaped(name), _unescaped(cell)
            yield name if name and (name not in seen or self.role_of(name)) else f"column {index}", cell
            seen.add(name)

    def _split(self, first: str, returned: deque[Line], lines: Iterator[Line]) -> list[str] | UnslantError:
        """One row. If its quoting is faulty, the lines that it would have swallowed go to `returned`."""
        plain = first.split(delimiter := self.delimiter or ",")
        # Many TSV files use no quoting, so a quotation mark in them is only text.
        unquoted = delimiter == "\t" and len(plain) >= len(self.header)
        taken: list[Line] = []

        def feed() -> Iterator[str]:
            yield f"{first}\n"
            while not unquoted and len(taken) < limits.ROW_LINES:
                if not (line := returned.popleft() if returned else next(lines, None)):
                    return
                taken.append(line)
                yield f"{line[1]}\n"

        padded = all(name.startswith(" ") for name in self.header[1:])
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=padded))
        except csv.Error as error:
            returned.extendleft(reversed(taken))
            if unquoted:
                return plain
            if "limit" in str(error):
                return UnslantError(f"a cell is longer than {csv.field_size_limit():,} characters")
            return UnslantError('a quoted cell is not closed properly (inside one, write " as "")')
        return plain if unquoted and len(cells) < len(self.header) else cells


def _unescaped(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def _is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def find_table(
    source: Source,
    synonyms: Mapping[str, Collection[str]],
    enough: Callable[[set[str]], bool],
    *,
    named: Mapping[str, str] | None = None,
    nested: bool = False,
) -> Table | None:
    """The table under the first line that names `enough` roles.

    `synonyms` gives the column names of each role, in lower case and with letters and digits only. `named`
    gives the one column of some roles in their place.
    """
    named = named or {}
    known = {name: role for role, names in synonyms.items() if role not in named for name in names}
    exact = {column.strip(): role for role, column in named.items()}

    def reader_of(header: Iterable[str]) -> Callable[[str], str | None]:
        absent = exact.keys() - {name.strip() for name in header}
        roles = known | {simplified(column): exact[column] for column in absent if simplified(column)}
        return lambda name: exact.get(name.strip()) or roles.get(simplified(name))

    for delimiter, number, header in headers(source):
        table = Table(source, delimiter, number, header, reader_of(header), nested)
        if enough(table.roles):
            return table
    return None


def headers(
    source: Source, widest: float = limits.FIELDS
) -> Iterator[tuple[str | None, int, tuple[str, ...]]]:
    """The delimiter, line number and names of whatever could be a header, the likeliest first."""
    if source.is_json:
        yield None, 0, source.names
        return
    is_sheet = source.file.rendered is not None
    for number, line in islice(source.lines(), _LINES_TO_HEADER):
        if len(line) > limits.SENTENCE:
            return
        for delimiter in "," if is_sheet else sorted(_DELIMITERS, key=line.count, reverse=True):
            try:
                header = tuple(next(csv.reader([line], delimiter=delimiter)))
            except csv.Error:
                continue
            if 0 < len(header) <= widest:
                yield delimiter, number, header
