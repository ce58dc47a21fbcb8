"""The files behind a path: one file, or those of a folder or an archive, in the order of their names."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, TypeVar, cast

from unslant import UnslantError
from unslant.plugin import warn
from unslant.support import listed
from unslant_formats import limits

M = TypeVar("M")
P = TypeVar("P", bound=PurePath)

_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".zip")
_ABOUT_THE_DATA = ("readme", "license", "licence", "copying", "datasheet")
_NOT_DATA = (
    *("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf"),  # brat's
    "initial_cas.tsv",  # INCEpTION's copy of a text before anyone annotated it
    *("_success", "_metadata", "_common_metadata"),  # beside Parquet files
    *("thumbs.db", "desktop.ini"),
)


@dataclass(frozen=True, eq=False)
class Rendered:
    """Rows that were not stored as text, as lines of JSON or CSV. `row_of` gives the row of a line."""

    lines: Iterator[str]
    row_of: Callable[[int], int] = int
    columns: tuple[str, ...] = ()
    sheet: str | None = None
    hidden: bool = False
    of_pandas: bool = False


@dataclass(frozen=True)
class File:
    """A file to read. `stem` is its name within a corpus, and `content` is given for a member of an archive.

    `beside` is the text that a stand-off annotation file points into.
    """

    path: Path
    stem: str = ""
    content: IO[bytes] | None = None
    beside: "File | None" = None
    rendered: Rendered | None = None


def files(path: Path) -> Generator[File, None, None]:
    if path.is_dir():
        inside = sorted(path.rglob("*"), key=lambda each: each.parts)
        data = [each for each in inside if each.is_file() and _is_data(PurePosixPath(each.relative_to(path)))]
        for member, text in _to_read(data, path):
            if is_archive(member):
                yield from _members(member)
            else:
                yield File(member, stem(member.name), beside=File(text) if text else None)
    elif is_archive(path):
        yield from _members(path)
    elif text := _twin(path, ".ann", ".txt", Path.is_file):
        yield File(path, beside=File(text))
    else:
        if annotation := _twin(path, ".txt", ".ann", Path.is_file):
            warn(f"{annotation} is not read. For the annotation, give that file or its folder.")
        yield File(path)


def _twin(path: P, its: str, other: str, exists: Callable[[P], bool]) -> P | None:
    """If the file has the extension `its`, the one of the same name that has `other`."""
    twins = map(path.with_suffix, (other, other.upper())) if path.suffix.lower() == its else ()
    return next(filter(exists, twins), None)


def _to_read(paths: Sequence[P], corpus: Path) -> Iterator[tuple[P, P | None]]:
    """Each file, with the `.txt` that belongs to it if it is an `.ann`. Such a text is no file of its own."""
    paths = _of_project(paths, corpus)
    exists = set(paths).__contains__
    texts = {path: text for path in paths if (text := _twin(path, ".ann", ".txt", exists))}
    annotated, paired = {path.parent for path in texts}, set(texts.values())
    bare = [p for p in paths if p.suffix.lower() == ".txt" and p.parent in annotated and p not in paired]
    if bare:
        warn(f"{corpus}: left out texts that have no .ann file: {listed(path.name for path in bare)}.")
    passed = paired.union(bare)
    return ((path, texts.get(path)) for path in paths if path not in passed)


def _of_project(paths: Sequence[P], corpus: Path) -> Sequence[P]:
    """Of INCEpTION's export of a project, each text's curated annotation, or else every annotator's."""
    root = next((path.parent for path in paths if path.match("exportedproject*.json")), None)
    if root is None:
        return paths
    curated = [path for path in paths if path.parent.parent == root / "curation"]
    done = {path.parent.name for path in curated}
    if curated:
        warn(f"{corpus}: {len(done):,} text(s) are read as curated, and their annotators' versions are not.")
    return [
        *(p for p in paths if p.parent.parent == root / "annotation" and p.parent.name not in done),
        *curated,
    ]


def stem(name: str) -> str:
    return PurePosixPath(name[:-3] if name.lower().endswith(".gz") else name).stem


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVES)


def _is_data(name: PurePosixPath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in name.parts)
    if hidden or name.name.lower() in _NOT_DATA:
        return False
    return name.name.lower().split(".")[0].split("-")[0] not in _ABOUT_THE_DATA


def _members(path: Path) -> Iterator[File]:
    """Members are read where they are, and never unpacked to disk."""
    return _of_zip(path) if path.suffix.lower() == ".zip" else _of_tar(path)


def _in_order(path: Path, by_name: Mapping[PurePosixPath, M], opened: Callable[[M], Any]) -> Iterator[File]:
    for name, text in _to_read(sorted(by_name, key=lambda each: each.parts), path):
        beside = File(path / text, content=opened(by_name[text])) if text else None
        yield File(path / name, stem(name.name), opened(by_name[name]), beside)


def _check_size(path: Path, size: int) -> None:
    if size > max(limits.RECORD, limits.EXPANSION * path.stat().st_size):
        raise UnslantError(
            f"{path}: it unpacks to over {limits.EXPANSION} times its size. Unpack it yourself."
        )


def _of_zip(path: Path) -> Iterator[File]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _check_size(path, sum(member.file_size for member in members))
            if any(member.flag_bits & 1 for member in members):
                raise UnslantError(f"{path}: it is protected by a password. Unpack it yourself.")
            if archive.testzip():
                raise zipfile.BadZipFile
            named = {PurePosixPath(member.filename.lstrip("/")): member for member in members}
            data = {name: member for name, member in named.items() if _is_data(name)}
            yield from _in_order(
                path, data, lambda member: io.BufferedReader(cast(Any, archive.open(member)))
            )
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, NotImplementedError, EOFError, zlib.error):
        raise UnslantError(
            f"Cannot read {path}: it is not a zip archive, or is damaged or cut short."
        ) from None


def _of_tar(path: Path) -> Iterator[File]:
    try:
        with tarfile.open(path) as archive:
            members, size = [], 0
            for member in archive:
                size += member.size + tarfile.BLOCKSIZE
                _check_size(path, size)
                if not member.isdir() and _is_data(PurePosixPath(member.name)):
                    members.append(member)
            while archive.fileobj.read(1 << 16) and (size := size - (1 << 16)) > -limits.RECORD:
                pass  # gzip's checksum, which shows a cut or damaged archive, is at the very end
            for member in members:
                if not member.isfile():
                    raise UnslantError(
                        f"{path}: {member.name} is a link or a device. Unpack the archive yourself."
                    )
            by_name = {PurePosixPath(member.name.lstrip("/")): member for member in members}
            yield from _in_order(path, by_name, archive.extractfile)
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (tarfile.TarError, EOFError, zlib.error):
        raise UnslantError(
            f"Cannot read {path}: it is not a tar archive, or is damaged or cut short."
        ) from None
