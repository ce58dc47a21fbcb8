"""Outputs that are written whole or not at all, and the versioned JSON that unslant saves."""

import errno
import gzip
import io
import json
import os
import re
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from unslant.errors import UnslantError

PathLike = str | os.PathLike[str]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def descriptor(path: PathLike) -> int | None:
    """The number of the open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    found = re.fullmatch(r"/dev/std(out|err)|/dev/fd/(\d+)", Path(path).as_posix())
    return found and int(found[2] or {"out": 1, "err": 2}[found[1]])


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UnslantError(f"Cannot write {path}: {error.strerror or error}.") from error


class _Output(io.FileIO):
    """A file whose own failures name it, so that they are told from those of the work that feeds it."""

    shown: PathLike

    def write(self, data: Any, /) -> int:
        with _naming(self.shown):
            return super().write(data)


@contextmanager
def _staged(target: Path, shown: PathLike) -> Iterator[Path]:
    """A path on the target's file system, so that moving it into place is one atomic step."""
    missing = [folder for folder in target.parents if not folder.exists()]
    # Not `mkdtemp`: on Windows, what is made in its folder stays private to the user after it is moved.
    scratch = target.parent / f".unslant-{secrets.token_hex(6)}"
    try:
        with _naming(shown):
            scratch.mkdir(parents=True)
        yield scratch / "new"
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):  # they are not empty if all went well
            for folder in missing:
                folder.rmdir()


def _is_stream(target: Path) -> bool:
    return descriptor(target) is not None or (target.exists() and not target.is_file())


def check_writable(path: PathLike, *, folder: bool = False) -> None:
    """Raise now what writing this file or folder would raise after the work. Nothing is left behind."""
    target = Path(path)
    with _naming(path):
        if target.exists() and target.is_dir() != folder:
            fix = "it is a file. Name a folder" if folder else "it is a folder. Give a file name"
            raise UnslantError(f"Cannot write {path}: {fix}.")
        if folder or not _is_stream(target):
            with _staged(target.resolve(), path) as staged:
                staged.with_name(target.name or "new").touch()
        if target.exists() and descriptor(target) is None and not os.access(target, os.W_OK):
            raise UnslantError(f"Cannot write {path}: it is read-only.")


def check_new_folder(path: PathLike) -> None:
    """Refuse, before the work, a folder for a model that holds anything: a saved model is never replaced."""
    check_writable(path, folder=True)
    if Path(path).exists() and any(Path(path).iterdir()):
        raise UnslantError(
            f"{path} is not empty, and would be overwritten. Name a new folder, or remove this one."
        )


@contextmanager
def writing_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that appears only if the block succeeds. A pipe or a device is written as it goes."""
    target = Path(path)

    def opened(place: Path | int) -> BinaryIO:
        with _naming(path):
            raw = _Output(place, "w")
        raw.shown = path
        return io.BufferedWriter(raw)

    check_writable(path)
    if _is_stream(target):
        number = descriptor(target)
        if number == 1 and sys.__stdout__:
            sys.__stdout__.flush()
        # Opening /dev/stdout by name would empty the file that the shell has opened for appending.
        with opened(target if number is None else os.dup(number)) as stream:
            yield stream
        return
    target = target.resolve()
    with _staged(target, path) as staged:
        with opened(staged) as stream:
            if target.exists():
                shutil.copymode(target, staged)
            yield stream
        with _naming(path):
            staged.replace(target)


@contextmanager
def writing(path: PathLike) -> Iterator[TextIO]:
    """As `writing_bytes`, for UTF-8 text. A `.gz` name is compressed."""
    with writing_bytes(path) as raw:
        # No name and no time in the header: equal content gives equal bytes.
        compress = Path(path).suffix.lower() == ".gz"
        sink: Any = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if compress else raw
        with io.TextIOWrapper(sink, encoding="utf-8", newline="") as stream:
            yield stream


@contextmanager
def scratch_file(output: PathLike) -> Iterator[BinaryIO]:
    """A private file without a name, to write and read back on the way to `output`, and on its disk."""
    with ExitStack() as stack:
        target = Path(output)
        folder = None if _is_stream(target) else stack.enter_context(_staged(target.resolve(), output)).parent
        with _naming(output):
            file = stack.enter_context(tempfile.TemporaryFile(dir=folder))
        raw = _Output(file.fileno(), "r+", closefd=False)
        raw.shown = output
        yield stack.enter_context(io.BufferedRandom(raw))


@contextmanager
def naming_full_disk(path: PathLike) -> Iterator[None]:
    """Say which output found no room. Libraries that write weights report it in errors of their own."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause is not None:
            for reason in map(os.strerror, _NO_ROOM):
                if reason in str(cause):
                    raise UnslantError(f"Cannot write {path}: {reason}.") from error
            cause = cause.__cause__ or cause.__context__
        raise


@contextmanager
def writing_folder(path: PathLike, marker: str) -> Iterator[Path]:
    """Give an empty folder, which becomes `path` if the block succeeds.

    A folder that exists is replaced only if it is empty or holds the file `marker`, as an earlier output of the
    same kind does. Files in it that the new output does not have are kept.
    """
    target = Path(path).resolve()
    if target.exists() and not (
        target.is_dir() and ((target / marker).exists() or not any(target.iterdir()))
    ):
        raise UnslantError(
            f"{path} exists and holds something else (no {marker}). Name a new or empty folder."
        )
    with naming_full_disk(path), _staged(target, path) as staged:
        staged.mkdir()
        yield staged
        _give_ordinary_permissions(staged)
        if not target.exists():
            staged.rename(target)
            return
        for entry in sorted(staged.iterdir(), key=lambda entry: entry.name == marker):
            if entry.is_dir() and (target / entry.name).exists():
                (target / entry.name).rename(staged.with_name(f"old-{entry.name}"))
            entry.replace(target / entry.name)


def _give_ordinary_permissions(folder: Path) -> None:
    """Libraries that write through a temporary file leave it readable by its owner alone."""
    mode = stat.S_IMODE(folder.stat().st_mode) & 0o666
    for file in folder.rglob("*"):
        if not file.is_symlink() and file.is_file() and file.stat().st_nlink == 1:
            with suppress(OSError):  # some file systems have no permissions
                file.chmod(mode)


def save_versioned(path: PathLike, kind: str, version: int, content: Mapping[str, Any]) -> None:
    """Save JSON that says its `kind`, such as "lexicon", and the `version` of its layout, whole or not at all."""
    with writing(path) as stream:
        saved = {"format": f"unslant-{kind}", "version": version, **content}
        json.dump(saved, stream, indent=2, ensure_ascii=False, allow_nan=False)
        stream.write("\n")


def load_versioned(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """Read what `save_versioned` wrote. Another `kind`, or a later `version`, is an `UnslantError`."""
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
