"""A file's text in chunks, within the limits, with a message for whatever is not text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO, Any

from unslant import UnslantError
from unslant.support import option
from unslant_formats import limits
from unslant_formats.fields import FileFault

CHUNK = 1 << 16

_BINARY = "its layout is unknown: it is not text, Parquet or a workbook"


def chunks_of(raw: IO[bytes], *, compressed: bool, encoding: str, exact: bool = False) -> Iterator[str]:
    """With `exact`, line ends and a byte-order mark stay as they are, as offsets may count them."""
    fix = f"Name its encoding with {option('encoding')} (such as cp1252 or utf-16), or save it as UTF-8 text"
    try:
        "".encode(encoding)
    except LookupError:
        raise UnslantError(f"Unknown {option('encoding', encoding)}. Try utf-8, cp1252 or utf-16.") from None
    binary: Any = gzip.GzipFile(fileobj=raw) if compressed else raw
    size = 0
    with io.TextIOWrapper(binary, encoding=encoding, newline="" if exact else None) as text:
        while True:
            try:
                chunk = text.read(CHUNK)
            except UnicodeError as error:
                undecoded = error.object[error.start :] if isinstance(error, UnicodeDecodeError) else b""
                if _is_binary(getattr(error, "object", b"")):
                    raise FileFault(_BINARY) from None
                culprit = f" (byte 0x{undecoded[0]:02x})" if undecoded else ""
                raise FileFault(f"it is not {encoding} text{culprit}. {fix}") from None
            except (OSError, EOFError, zlib.error) as error:
                raise FileFault(f"it cannot be read: {error}") from None
            if not chunk:
                return
            if "\0" in chunk:
                if _is_binary(chunk.encode(errors="replace")):
                    raise FileFault(_BINARY)
                raise FileFault(f"it is not {encoding} text (it holds NUL bytes). {fix}")
            if compressed and size + len(chunk) > max(limits.RECORD, limits.EXPANSION * raw.tell()):
                raise FileFault(f"{limits.EXPANDS}. Unpack it yourself")
            yield chunk if size or exact else chunk.removeprefix("\ufeff")
            size += len(chunk)


def in_chunks(lines: Iterator[str]) -> Iterator[str]:
    """Lines that end in a line break, gathered as a file would give them."""
    gathered, size = [], 0
    for line in lines:
        if len(line) > limits.RECORD:
            raise FileFault(f"a row is longer than {limits.RECORD:,} characters")
        gathered.append(line)
        if (size := size + len(line)) >= CHUNK:
            yield "".join(gathered)
            gathered, size = [], 0
    if gathered:
        yield "".join(gathered)


def _is_binary(data: bytes) -> bool:
    """Whether no encoding would help. Text in UTF-16 has NUL bytes too, but hardly more kinds of control."""
    has_mark = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not has_mark and len(set(data) & {*range(9), *range(14, 32)}) > 8
