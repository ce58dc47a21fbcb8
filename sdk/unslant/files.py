"""Outputs that are written whole or not at all, and the versioned JSON that unslant saves."""

import gzip
import io
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from unslant.errors import UnslantError

PathLike = str | os.PathLike[str]


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    """A path on the target's file system, so that moving it into place is one atomic step."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".unslant-") as scratch:
        yield Path(scratch, "new")


@contextmanager
def writing(path: PathLike) -> Iterator[TextIO]:
    """Open a UTF-8 text file that appears only if the block succeeds. A `.gz` name is compressed."""
    target = Path(path)
    if target.is_dir():
        raise UnslantError(f"Cannot write {path}: it is a folder. Give a file name.")
    if target.exists() and not target.is_file():  # a pipe or /dev/stdout must not be replaced
        with target.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    compress = target.suffix.lower() == ".gz"
    target = target.resolve()
    with _staged(target) as staged:
        with staged.open("wb") as raw:
            # No name and no time in the header: equal content gives equal bytes.
            sink: Any = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if compress else raw
            with io.TextIOWrapper(sink, encoding="utf-8", newline="") as stream:
                yield stream
        if target.exists():
            shutil.copymode(target, staged)
        staged.replace(target)


@contextmanager
def writing_folder(path: PathLike, marker: str) -> Iterator[Path]:
    """Yield an empty folder that becomes `path` only if the block succeeds.

    An existing folder is replaced only if it is empty or holds `marker`, the file that marks an earlier
    output of the same kind. Files in it that the new output does not have are kept.
    """
    target = Path(path).resolve()
    if target.exists() and not (
        target.is_dir() and ((target / marker).exists() or not any(target.iterdir()))
    ):
        raise UnslantError(
            f"{path} exists and holds something else (no {marker}). Name a new or empty folder."
        )
    with _staged(target) as staged:
        staged.mkdir()
        yield staged
        if not target.exists():
            staged.rename(target)
            return
        for entry in sorted(staged.iterdir(), key=lambda entry: entry.name == marker):
            if entry.is_dir() and (target / entry.name).exists():
                (target / entry.name).rename(staged.with_name(f"old-{entry.name}"))
            entry.replace(target / entry.name)


def save_versioned(path: PathLike, kind: str, version: int, content: Mapping[str, Any]) -> None:
    with writing(path) as stream:
        saved = {"format": f"unslant-{kind}", "version": version, **content}
        json.dump(saved, stream, indent=2, ensure_ascii=False, allow_nan=False)
        stream.write("\n")


def load_versioned(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """Read what `save_versioned` wrote, in `version` or an earlier one."""
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as stream:
            saved = json.load(stream)
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, RecursionError, EOFError) as error:
        raise UnslantError(f"{path} is not a saved {kind}: it is not valid JSON ({error}).") from error
    if not isinstance(saved, dict) or saved.get("format") != f"unslant-{kind}":
        raise UnslantError(f'{path} is not a saved {kind}: it lacks "format": "unslant-{kind}".')
    if saved.get("version") not in range(1, version + 1):
        raise UnslantError(
            f"{path} is a {kind} of format version {saved.get('version')!r}, and this unslant reads up to "
            f"version {version}. Upgrade unslant."
        )
    return saved
