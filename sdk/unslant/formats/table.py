"""Delimited tables as people save them: any usual delimiter, a title above the header, names in any case."""

import csv
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from unslant.errors import UnslantError
from unslant.formats import limits
from unslant.formats.source import Source

_DELIMITERS = "\t,;|"
_LINES_TO_HEADER = 20


class Row(NamedTuple):
    cells: dict[str, str]  # by role
    others: dict[str, str]  # by the file's own column names


@dataclass(frozen=True)
class Table:
    source: Source
    delimiter: str
    header_line: int
    header: tuple[str, ...]  # as typed
    roles: tuple[str | None, ...]

    def rows(self) -> Iterator[tuple[int, list[str] | UnslantError]]:
        """Each row that is not empty with its first line. Hand it to `row` inside `source.at(line)`."""
        for role in filter(None, self.roles):
            rivals = [name.strip() for name, its in zip(self.header, self.roles, strict=True) if its == role]
            if len(rivals) > 1:
                cause = f"the columns {rivals[0]!r} and {rivals[1]!r} could both be the {role}. Rename one"
                raise self.source.error(cause, self.header_line)
        lines = islice(self.source.lines(), self.header_line, None)
        returned: deque[tuple[int, str]] = deque()
        while first := (returned.popleft() if returned else next(lines, None)):
            cells = self._split(first, returned, lines)
            if isinstance(cells, UnslantError) or ("".join(cells).strip() and tuple(cells) != self.header):
                yield first[0], cells

    def row(self, cells: list[str] | UnslantError) -> Row:
        if isinstance(cells, UnslantError):
            raise cells
        if any(self.roles[len(cells) :]) or "".join(cells[len(self.header) :]).strip():
            named = len(self.header)
            hint = f". A cell that holds {self.delimiter!r} needs quotation marks" * (len(cells) > named)
            raise UnslantError(f"the row has {len(cells)} cells and the header has {named}{hint}")
        row = Row({}, {})
        for index, (name, role, cell) in enumerate(zip(self.header, self.roles, cells, strict=False), 1):
            if role:
                row.cells[role] = cell
            elif cell.strip():
                name = name.strip()
                row.others[name if name and name not in row.others else f"column {index}"] = cell
        return row

    def _split(
        self, first: tuple[int, str], returned: deque[tuple[int, str]], lines: Iterator[tuple[int, str]]
    ) -> list[str] | UnslantError:
        """One row. If its quoting is faulty, the lines that it would have swallowed go to `returned`."""
        plain = first[1].split(self.delimiter)
        # Many TSV files use no quoting, so a quotation mark in them is only text.
        unquoted = self.delimiter == "\t" and len(plain) >= len(self.header)
        taken: list[tuple[int, str]] = []

        def feed() -> Iterator[str]:
            yield f"{first[1]}\n"
            while not unquoted and len(taken) < limits.ROW_LINES:
                if not (line := returned.popleft() if returned else next(lines, None)):
                    return
                taken.append(line)
                yield f"{line[1]}\n"

        padded = all(name.startswith(" ") for name in self.header[1:])
        try:
            cells = next(csv.reader(feed(), delimiter=self.delimiter, strict=True, skipinitialspace=padded))
        except csv.Error as error:
            returned.extendleft(reversed(taken))
            if unquoted:
                return plain
            if "limit" in str(error):
                return UnslantError(f"a cell is longer than {csv.field_size_limit():,} characters")
            return UnslantError('a quoted cell is not closed properly (inside one, write " as "")')
        return plain if unquoted and len(cells) < len(self.header) else cells


def find_table(
    source: Source, synonyms: Mapping[str, Collection[str]], enough: Callable[[set[str]], bool]
) -> Table | None:
    """The table under the first line that names `enough` roles.

    `synonyms` gives the column names of each role, in lower case and with letters and digits only.
    """
    role_of = {name: role for role, names in synonyms.items() for name in names}
    if source.is_json:
        return None
    for number, line in islice(source.lines(), _LINES_TO_HEADER):
        if len(line) > limits.SENTENCE:
            return None
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            try:
                header = tuple(next(csv.reader([line], delimiter=delimiter)))
            except csv.Error:
                continue
            roles = tuple(role_of.get(re.sub(r"[\W_]", "", name.lower())) for name in header)
            if len(header) <= limits.FIELDS and enough(set(filter(None, roles))):
                return Table(source, delimiter, number, header, roles)
    return None
