"""The sheets of a workbook (.xlsx, .xlsm, .xlsb, .xls, .ods), each as the CSV that would hold its rows."""

import csv
import io
import json
import re
import subprocess
import sys
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from importlib.util import find_spec
from typing import IO, Any

from unslant import UnslantError
from unslant_formats import limits, workbook_worker
from unslant_formats.corpus import Rendered
from unslant_formats.fields import FileFault

_TOO_LARGE = (
    f"a workbook may hold {limits.WORKBOOK_CELLS:,} cells, counted to each sheet's farthest one, and unpack to "
    f"{limits.UNPACKED // 10**6} MB. Save the table as CSV"
)
_DAMAGED = "it is not a workbook, or is damaged or cut short"


def sheets(raw: IO[bytes]) -> list[Rendered]:
    """The sheets that are not empty."""
    content = raw.read(limits.UNPACKED + 1)
    if len(content) > limits.UNPACKED:
        raise FileFault(_TOO_LARGE)
    if content.startswith(b"PK"):
        _check_archive(content)
    if find_spec("python_calamine") is None:
        raise UnslantError("Workbooks need python-calamine: pip install 'unslant[tables]'.")
    caps = limits.WORKBOOK_CELLS, limits.UNPACKED, limits.WORKBOOK_MEMORY
    command = [sys.executable, "-P", workbook_worker.__file__, *map(str, caps)]
    done = subprocess.run(command, input=content, capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.strip().lower()
        if b"password" in said.rpartition(b"\n")[2]:
            raise FileFault("it is protected by a password. Save a copy without one")
        raise FileFault(_TOO_LARGE if re.search(rb"memory ?(error|alloc)|limit exceeded", said) else _DAMAGED)
    if not (found := json.loads(done.stdout)):
        raise FileFault("all of its sheets are empty")
    return [_rendered(sheet) for sheet in found]


def _check_archive(content: bytes) -> None:
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise FileFault(_DAMAGED) from None
    if not any(member.filename.startswith(("xl/", "content.xml")) for member in members):
        raise FileFault("it is a zip archive, and no workbook. Unpack it, or save its text as plain text")
    if sum(member.file_size for member in members) > limits.UNPACKED:
        raise FileFault(_TOO_LARGE)


def _rendered(sheet: dict[str, Any]) -> Rendered:
    first_lines: list[int] = []

    def lines() -> Iterator[str]:
        number = 1
        for row in sheet["rows"]:
            text = io.StringIO(newline=None)  # a line break in a cell becomes "\n"
            # Quoting every cell leaves no doubt about the delimiter.
            csv.writer(text, quoting=csv.QUOTE_ALL if any(row) else csv.QUOTE_MINIMAL).writerow(row)
            first_lines.append(number)
            number += text.getvalue().count("\n")
            yield text.getvalue()

    def row_of(line: int) -> int:
        return int(sheet["top"]) + bisect_right(first_lines, line) - 1

    return Rendered(lines(), row_of, sheet=sheet["name"], hidden=not sheet["shown"])
