"""The files behind a path: one file, or those of a folder or an archive, in the order of their names."""

import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

from unslant import UnslantError
from unslant.plugin import warn
from unslant.support import listed
from unslant_formats import limits
from unslant_formats.fields import FileFault
from unslant_formats.text_stream import CHUNK, chunks_of

Members = Mapping[Path, Callable[[], Any]]  # what opens each file of an archive

_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".zip")
_NOT_DATA = re.compile(
    r"""(readme|licen[sc]e|copying|datasheet)([.-].*)? | thumbs\.db | desktop\.ini
    | (annotation|visual|tools|kb_shortcuts)\.conf  # brat's
    | initial_cas\.tsv  # INCEpTION's copy of a text before anyone annotated it
    | _success | _(common_)?metadata  # beside Parquet files""",
    re.IGNORECASE | re.VERBOSE,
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
    """A file to read. `stem` is its name within a corpus."""

    path: Path
    stem: str = ""
    archive: Members | None = None
    rendered: Rendered | None = None

    def open(self) -> io.BufferedReader:
        try:
            return io.BufferedReader(self.archive[self.path]()) if self.archive else self.path.open("rb")
        except OSError as error:
            raise UnslantError(f"Cannot read {self.path}: {error.strerror or error}.") from error

    def near(self, *paths: Path) -> "File | None":
        """The first of these that exists where this file does: on disk, or in its archive."""
        exists = self.archive.__contains__ if self.archive else Path.is_file
        return next((File(path, archive=self.archive) for path in paths if exists(path)), None)

    def text(self, encoding: str) -> str:
        """With line ends and any byte-order mark as they are."""
        try:
            with self.open() as raw:
                chunks = chunks_of(raw, compressed=False, encoding=encoding, exact=True)
                text = "".join(islice(chunks, limits.TEXT // CHUNK + 1))
        except FileFault as error:
            raise FileFault(f"{self.path.name}: {error}") from None
        if len(text) > limits.TEXT:
            raise FileFault(f"{self.path.name} is longer than {limits.TEXT:,} characters")
        return text


def files(path: Path) -> Generator[File, None, None]:
    if path.is_dir():
        for member in _to_read(filter(Path.is_file, path.rglob("*")), path):
            yield from files(member) if is_archive(member) else [File(member, stem(member.name))]
    elif is_archive(path):
        with ExitStack() as stack:
            members = _members(path, stack)
            yield from (File(member, stem(member.name), members) for member in _to_read(members, path))
    else:
        if path.suffix.lower() == ".txt" and (twin := File(path).near(path.with_suffix(".ann"))):
            warn(f"{twin.path} is not read. For the annotation, give that file or its folder.")
        yield File(path)


def _to_read(inside: Iterable[Path], corpus: Path) -> list[Path]:
    """The files of data. Beside `.ann` files, a text is no file of its own."""
    data = (path for path in inside if _is_data(path.relative_to(corpus)))
    paths = _of_project(sorted(data, key=lambda path: path.parts), corpus)
    annotated = {path.with_suffix("") for path in paths if path.suffix.lower() == ".ann"}
    folders = {path.parent for path in annotated}
    texts = {path for path in paths if path.suffix.lower() == ".txt" and path.parent in folders}
    if bare := sorted(path.name for path in texts if path.with_suffix("") not in annotated):
        warn(f"{corpus}: left out texts that have no .ann file: {listed(bare)}.")
    return [path for path in paths if path not in texts]


def _of_project(paths: list[Path], corpus: Path) -> list[Path]:
    """Of INCEpTION's export of a project, each text's curated annotation, or else every annotator's."""
    root = next((path.parent for path in paths if path.match("exportedproject*.json")), None)
    if root is None:
        return paths
    curated = [path for path in paths if path.parent.parent == root / "curation"]
    done = {path.parent.name for path in curated}
    if curated:
        warn(f"{corpus}: {len(done):,} text(s) are read as curated, and their annotators' versions are not.")
    others = [p for p in paths if p.parent.parent == root / "annotation" and p.parent.name not in done]
    return others + curated


def stem(name: str) -> str:
    return PurePath(name[:-3] if name.lower().endswith(".gz") else name).stem


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVES)


def _is_data(name: PurePath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in name.parts)
    return not (hidden or _NOT_DATA.fullmatch(name.name))


def _members(path: Path, stack: ExitStack) -> Members:
    """Members are read where they are, and never unpacked to disk. `stack` closes the archive."""
    kind = "zip" if path.suffix.lower() == ".zip" else "tar"
    try:
        room = max(limits.RECORD, limits.EXPANSION * path.stat().st_size)
        if kind == "zip":
            found = _of_zip(stack.enter_context(zipfile.ZipFile(path)), room)
        else:
            found = _of_tar(stack.enter_context(tarfile.open(path)), room)  # noqa: SIM115
        return {path / name.lstrip("/"): opener for name, opener in found}
    except FileFault as error:
        raise UnslantError(f"{path}: {error}. Unpack it yourself.") from None
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, tarfile.TarError, NotImplementedError, EOFError, zlib.error):
        raise UnslantError(f"{path} is not a {kind} archive, or is damaged or cut short.") from None


def _of_zip(archive: zipfile.ZipFile, room: int) -> Iterator[tuple[str, Callable[[], Any]]]:
    members = [member for member in archive.infolist() if not member.is_dir()]
    if sum(member.file_size for member in members) > room:
        raise FileFault(limits.EXPANDS)
    if any(member.flag_bits & 1 for member in members):
        raise FileFault("it is protected by a password")
    if archive.testzip():
        raise zipfile.BadZipFile
    return ((member.filename, partial(archive.open, member)) for member in members)


def _of_tar(archive: tarfile.TarFile, room: int) -> Iterator[tuple[str, Callable[[], Any]]]:
    for member in archive:
        if (room := room - member.size - tarfile.BLOCKSIZE) < 0:
            raise FileFault(limits.EXPANDS)
        if member.isfile():
            yield member.name, partial(archive.extractfile, member)
        elif not member.isdir() and _is_data(PurePath(member.name)):
            raise FileFault(f"{member.name} is a link or a device")
    archive.fileobj.read(limits.RECORD)  # gzip's checksum, which shows a cut archive, is at the very end
