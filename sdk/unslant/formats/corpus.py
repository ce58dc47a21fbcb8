"""The files behind a path: one file, or those of a folder or a tar archive, in the order of their names."""

import tarfile
import zlib
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from unslant.errors import UnslantError
from unslant.formats import limits

_ARCHIVES = (".tar", ".tar.gz", ".tgz")
_ABOUT_THE_DATA = ("readme", "license", "licence", "copying", "datasheet")


@dataclass(frozen=True)
class File:
    """`stem` is its name within a corpus. `content` is given for a member of an archive."""

    path: Path
    stem: str = ""
    content: IO[bytes] | None = None


def files(path: Path) -> Generator[File, None, None]:
    if path.is_dir():
        for member in sorted(path.rglob("*"), key=lambda each: each.parts):
            if member.is_file() and _is_data(PurePosixPath(member.relative_to(path).as_posix())):
                yield from _members(member) if is_archive(member) else [File(member, stem(member.name))]
    elif is_archive(path):
        yield from _members(path)
    else:
        yield File(path)


def stem(name: str) -> str:
    return PurePosixPath(name[:-3] if name.lower().endswith(".gz") else name).stem


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVES)


def _is_data(name: PurePosixPath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in name.parts)
    return not hidden and name.name.lower().split(".")[0].split("-")[0] not in _ABOUT_THE_DATA


def _members(path: Path) -> Iterator[File]:
    """Members are read where they are, and never unpacked to disk."""
    try:
        with tarfile.open(path) as archive:
            members, size = [], 0
            for member in archive:
                size += member.size + tarfile.BLOCKSIZE
                if size > max(limits.RECORD, limits.EXPANSION * path.stat().st_size):
                    cause = f"it unpacks to over {limits.EXPANSION} times its size"
                    raise UnslantError(f"{path}: {cause}. Unpack it yourself.")
                if not member.isdir() and _is_data(PurePosixPath(member.name)):
                    members.append(member)
            while archive.fileobj.read(1 << 16) and (size := size - (1 << 16)) > -limits.RECORD:
                pass  # gzip's checksum, which shows a cut or damaged archive, is at the very end
            for member in sorted(members, key=lambda each: PurePosixPath(each.name).parts):
                if not member.isfile():
                    raise UnslantError(
                        f"{path}: {member.name} is a link or a device. Unpack the archive yourself."
                    )
                name = PurePosixPath(member.name)
                yield File(path / member.name.lstrip("/"), stem(name.name), archive.extractfile(member))
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (tarfile.TarError, EOFError, zlib.error):
        raise UnslantError(
            f"Cannot read {path}: it is not a tar archive, or is damaged or cut short."
        ) from None
