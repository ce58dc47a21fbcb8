"""Files that are not text, known by their first bytes: Parquet and workbooks are opened, and others named."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from unslant import UnslantError
from unslant.support import unknown
from unslant_formats import limits
from unslant_formats.corpus import File
from unslant_formats.text_stream import Unreadable

_PARQUET = b"PAR1\x15"
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_READ = {
    rb"version https://git-lfs\.github\.com/spec/": "a Git LFS pointer, not the data. Fetch that with `git lfs pull`",
    rb"(\.\./)*(\.git)?/annex/objects/": "a git-annex pointer, not the data. Fetch that with `git annex get`",
    rb"(?i)\s*<!doctype html|\s*<html[\s>]": "a web page. If it was downloaded, fetch the raw file in its place",
    rb"BZh\d1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "compressed, and not with gzip. Unpack it",
    rb"ARROW1\0|\xff\xff\xff\xff...\0": "an Arrow file. Load it in Python, and give unslant.read the table",
    rb"\x80[\x02-\x05]": "a pickle, which unslant never loads. Save the data as Parquet or JSON Lines",
    rb"%PDF-|\{\\rtf": "a formatted document. Save it as plain text",
    rb"SQLite format 3\0": "a database. Export its table as CSV",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
}


@contextmanager
def opened(file: File, sheet: str | None) -> Iterator[list[File]]:
    """The file, ready to be read as text. A workbook gives one for each of its sheets, or for `sheet`."""
    if file.rendered:
        yield [file]
        return
    try:
        raw = file.content or file.path.open("rb")
        start = raw.peek(64) if isinstance(raw, io.BufferedReader) else b""
    except OSError as error:
        raise UnslantError(f"Cannot read {file.path}: {error.strerror or error}.") from error
    with raw:
        try:
            parts = list(_parts(replace(file, content=raw), raw, start, sheet))
        except Unreadable as error:
            raise UnslantError(f"{file.path}: {error}.") from None
        yield parts


def _parts(file: File, raw: IO[bytes], start: bytes, sheet: str | None) -> Iterator[File]:
    if start.startswith(_WORKBOOK):
        from unslant_formats import workbook

        sheets = {str(each.sheet): each for each in workbook.sheets(raw)}
        if not sheets:
            raise Unreadable("all of its sheets are empty")
        if sheet is not None and sheet not in sheets:
            raise unknown(f"sheet of {file.path}", sheet, sheets)
        yield from (replace(file, rendered=each) for name, each in sheets.items() if sheet in (None, name))
    elif sheet is not None:
        raise Unreadable(f"it is no workbook, so it has no sheet {sheet!r}")
    elif start.startswith(_PARQUET):
        from unslant_formats import parquet

        if not raw.seekable():  # a pipe, and the index is at the end
            raw = io.BytesIO(raw.read(limits.UNPACKED))
        # A partitioned table keeps a column's value in the name of a folder, as in label=works_for/.
        folders = takewhile(lambda name: "=" in name, reversed(file.path.parent.parts)) if file.stem else ()
        shared = {key: unquote(value) for key, _, value in (name.partition("=") for name in folders)}
        yield replace(file, rendered=parquet.rendered(raw, raw.seek(0, io.SEEK_END), shared))
    elif start.startswith(b"\x1f\x8b") and file.path.suffix.lower() != ".gz":
        raise Unreadable("it is compressed with gzip. Unpack it, or give it a name that ends in .gz")
    else:
        for pattern, what in _NOT_READ.items():
            if re.match(pattern, start, re.DOTALL):
                raise Unreadable(f"this is {what}")
        yield file


def without_sheet(path: Path) -> tuple[Path, str | None]:
    """`book.xlsx#dev` names a sheet, unless a file has that very name."""
    name, mark, sheet = path.name.partition("#")
    if name and mark and not path.exists() and path.with_name(name).is_file():
        return path.with_name(name), sheet
    return path, None
