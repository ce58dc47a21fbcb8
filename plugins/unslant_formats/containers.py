"""Files that are not text, known by their first bytes: Parquet and workbooks are opened, and others named."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from unslant import UnslantError
from unslant.support import ReadOptions, unknown
from unslant_formats import parquet, workbook
from unslant_formats.corpus import File, Rendered
from unslant_formats.fields import FileFault
from unslant_formats.known import KNOWN
from unslant_formats.source import Source
from unslant_formats.text_stream import chunks_of, in_chunks

_PARQUET = b"PAR1\x15"
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def sources(file: File, options: ReadOptions, sheet: str | None = None) -> Iterator[list[Source]]:
    """The file as text, or a source for each sheet of a workbook."""
    with nullcontext() if file.rendered else file.open() as raw:
        try:
            tables = [file.rendered] if raw is None else _tables(file, raw, sheet)
        except (FileFault, OSError) as error:
            raise UnslantError(f"{file.path}: {error}.") from None
        if tables or raw is None:
            yield [Source(replace(file, rendered=it), in_chunks(it.lines), options) for it in tables if it]
        else:
            options.used.add("encoding")
            chunks = chunks_of(raw, compressed=file.path.suffix.lower() == ".gz", encoding=options.encoding)
            yield [Source(file, chunks, options)]


def _tables(file: File, raw: io.BufferedReader, sheet: str | None) -> Sequence[Rendered]:
    start = raw.peek(64)
    if start.startswith(_WORKBOOK):
        sheets = {str(each.sheet): each for each in workbook.sheets(raw)}
        if sheet is not None and sheet not in sheets:
            raise unknown(f"sheet of {file.path}", sheet, sheets)
        return [each for name, each in sheets.items() if sheet in (None, name)]
    if sheet is not None:
        raise FileFault(f"it is no workbook, so it has no sheet {sheet!r}")
    if start.startswith(_PARQUET):
        return [parquet.rendered(raw, file.path.parent.parts if file.stem else ())]
    if start.startswith(b"\x1f\x8b") and file.path.suffix.lower() != ".gz":
        raise FileFault("it is compressed with gzip. Unpack it, or give it a name that ends in .gz")
    for pattern, what in KNOWN["not_text"].items():
        if re.match(pattern.encode(), start, re.DOTALL):
            raise FileFault(f"this is {what}")
    return []


def without_sheet(path: Path) -> tuple[Path, str | None]:
    """`book.xlsx#dev` names a sheet, unless a file has that very name."""
    name, mark, sheet = path.name.partition("#")
    if name and mark and not path.exists() and path.with_name(name).is_file():
        return path.with_name(name), sheet
    return path, None
