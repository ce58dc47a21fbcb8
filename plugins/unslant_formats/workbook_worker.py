"""Prints the sheets of the workbook on standard input as JSON. Run as a program, it imports none of unslant.

A few bytes can ask for any amount of memory, as one cell in a sheet's far corner does, and calamine aborts
where it gets none. In a process of its own with a cap on memory, that is only a refusal.
"""

import datetime
import io
import json
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree


def _text(cell: Any) -> str:
    """A cell as a spreadsheet would save it in CSV."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)


def _errors(content: io.BytesIO, sheet: str) -> Iterator[tuple[int, int, str]]:
    """Row, column and text of each error and uncomputed formula of an .xlsx, which calamine gives as empty."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(content) as book:
        sheets = ElementTree.parse(book.open("xl/workbook.xml")).iterfind(".//{*}sheet")
        ids = {id for each in sheets if each.get("name") == sheet for id in each.attrib.values()}
        links = ElementTree.parse(book.open("xl/_rels/workbook.xml.rels")).getroot()
        target = {link.get("Id") in ids: link.attrib["Target"] for link in links}[True]
        for _, cell in ElementTree.iterparse(book.open(target[1:] if target[0] == "/" else f"xl/{target}")):
            if not cell.tag.endswith("}c"):
                continue
            name, value = cell.get("r"), cell.findtext("{*}v")
            is_uncomputed = cell.find("{*}f") is not None and not value and cell.get("t") != "str"
            if name and (is_uncomputed or cell.get("t") == "e"):
                letters = name.rstrip("0123456789")
                column = sum(26**n * (ord(letter) - 64) for n, letter in enumerate(reversed(letters)))
                yield int(name[len(letters) :]) - 1, column - 1, f"{value or '#UNCOMPUTED!'} in cell {name}"
            cell.clear()


def _sheets(most_cells: int, most_characters: int) -> Iterator[dict[str, Any]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(content := io.BytesIO(sys.stdin.buffer.read()))
    for about in workbook.sheets_metadata:
        sheet = workbook.get_sheet_by_name(about.name) if about.typ == SheetTypeEnum.WorkSheet else None
        if sheet is None or sheet.start is None:
            continue
        if (most_cells := most_cells - sheet.height * sheet.width) < 0:
            raise MemoryError
        rows = [list(map(_text, row)) for row in sheet.to_python()]
        if (most_characters := most_characters - sum(len(cell) for row in rows for cell in row)) < 0:
            raise MemoryError
        top, left = sheet.start
        for line, column, error in _errors(content, about.name):
            if 0 <= line - top < sheet.height and 0 <= column - left < sheet.width:
                rows[line - top][column - left] = error
        # Cells merged down a column hold their value only in the first row.
        for (first, column), (last, _) in sheet.merged_cell_ranges or ():
            if first >= top and 0 <= column - left < sheet.width:
                for row in rows[first - top + 1 : last - top + 1]:
                    row[column - left] = rows[first - top][column - left]
        shown = about.visible == SheetVisibleEnum.Visible
        yield {"name": about.name, "shown": shown, "top": top + 1, "rows": rows}


if __name__ == "__main__":
    cells, characters, memory = map(int, sys.argv[1:])
    with suppress(ImportError, ValueError, OSError):  # not every system has such a cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    json.dump(list(_sheets(cells, characters)), sys.stdout)
