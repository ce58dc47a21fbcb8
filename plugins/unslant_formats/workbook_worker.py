"""Prints the sheets of the workbook on standard input as JSON. Run as a program, it imports none of unslant.

A few bytes can ask for any amount of memory, as one cell in a sheet's far corner does, and calamine aborts
where it gets none. In a process of its own with a cap on memory, that is only a refusal.
"""

import datetime
import json
import sys
from contextlib import suppress
from typing import Any


def _text(cell: Any) -> str:
    """A cell as a spreadsheet would save it in CSV."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)


def _sheets(most_cells: int, most_characters: int) -> list[dict[str, Any]] | None:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(sys.stdin.buffer)
    sheets = []
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        if sheet.start is None:
            continue
        if (most_cells := most_cells - sheet.height * sheet.width) < 0:
            return None
        rows = [list(map(_text, row)) for row in sheet.to_python()]
        if (most_characters := most_characters - sum(len(cell) for row in rows for cell in row)) < 0:
            return None
        top, left = sheet.start
        # Cells merged down a column hold their value only in the first row.
        for (first, column), (last, _) in sheet.merged_cell_ranges or ():
            if first >= top and 0 <= column - left < sheet.width:
                for row in rows[first - top + 1 : last - top + 1]:
                    row[column - left] = rows[first - top][column - left]
        shown = about.visible == SheetVisibleEnum.Visible
        sheets.append({"name": about.name, "shown": shown, "top": top + 1, "rows": rows})
    return sheets


def main(most_cells: int, most_characters: int, most_memory: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has such a cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    try:
        answer: dict[str, Any] = {"sheets": _sheets(most_cells, most_characters)}
    except MemoryError:
        answer = {"sheets": None}
    except Exception as error:
        answer = {"sheets": None} if "limit exceeded" in str(error) else {"error": type(error).__name__}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
