"""Public benchmarks, named in place of a path: fetched once, or taken from `UNSLANT_DATA`."""

import gzip
import hashlib
import io
import json
import os
import sys
import zlib
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import resources
from pathlib import Path
from typing import Any

from unslant import UnslantError
from unslant.support import PathLike, unknown
from unslant_formats import corpus, limits
from unslant_formats.corpus import File

_HOST = "https://raw.githubusercontent.com"
_RETRIES = 3


@cache
def _catalogue() -> dict[str, Any]:
    text = resources.files("unslant_formats").joinpath("benchmarks.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


@dataclass(frozen=True)
class Benchmark:
    """The chosen files of one entry in the catalogue."""

    name: str
    entry: Mapping[str, Any]
    checksums: Mapping[str, str]  # SHA-256 by path in the repository

    def files(self) -> Generator[File, None, None]:
        folder = os.environ.get("UNSLANT_DATA")
        for file in self._local(Path(folder).expanduser()) if folder else self._fetched():
            yield replace(file, stem=corpus.stem(file.path.name) if len(self.checksums) > 1 else "")

    def _fetched(self) -> list[File]:
        import pooch

        folder = Path(os.environ.get("UNSLANT_CACHE") or pooch.os_cache("unslant")).expanduser() / self.name
        address = f"{_HOST}/{self.entry['repository']}/{self.entry['commit']}"
        urls = {Path(path).name: f"{address}/{path}" for path in self.checksums}
        registry = dict(zip(urls, self.checksums.values(), strict=True))
        store = pooch.Pooch(folder, "", registry, urls, retry_if_failed=_RETRIES)
        if not all((folder / name).exists() for name in urls):
            licence = self.entry["licence"]
            print(f"Downloading {self.name} ({licence}) from {address} to {folder}.", file=sys.stderr)
        level = (logger := pooch.get_logger()).level
        logger.setLevel("WARNING")  # it would announce each of a hundred files
        try:
            return [File(Path(store.fetch(name))) for name in urls]
        except (OSError, ValueError) as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP {status}" if status else type(error).__name__
            raise UnslantError(
                f"Cannot download {address} to {folder} ({cause if isinstance(error, OSError) else 'wrong checksum'}). "
                "Try again, or save its files in a folder and name that in the environment variable UNSLANT_DATA."
            ) from error
        finally:
            logger.setLevel(level)

    def _local(self, folder: Path) -> list[File]:
        """Files are known by name and checksum, wherever they lie: loose, gzipped or in a tar archive."""
        wanted = {Path(path).name: checksum for path, checksum in self.checksums.items()}
        found: dict[str, File] = {}
        for file in self._candidates(folder):
            name = file.path.name.removesuffix(".gz")
            if name in wanted and name not in found:
                content = _content(file)
                if hashlib.sha256(content).hexdigest() == wanted[name]:
                    path = file.path.with_name(name)
                    found[name] = File(path, archive={path: partial(io.BytesIO, content)})
            if len(found) == len(wanted):
                return [found[name] for name in wanted]
        missing = next(name for name in wanted if name not in found)
        raise UnslantError(
            f"{self.name} needs {missing}, which is not under {folder} (UNSLANT_DATA), or its checksum differs. "
            "Put the published file there, give a path of your own, or unset UNSLANT_DATA to download it."
        )

    def _candidates(self, folder: Path) -> Iterator[File]:
        paths = [Path(root, name) for root, _, names in os.walk(folder) for name in names]
        # Other archives may be large, and are none of our business.
        for path in sorted(paths):
            if not corpus.is_archive(path):
                yield File(path)
            elif self.name in path.as_posix().lower():
                yield from corpus.files(path)


def _content(file: File) -> bytes:
    try:
        with file.open() as raw:
            return (gzip.GzipFile(fileobj=raw) if file.path.suffix == ".gz" else raw).read(limits.RECORD)
    except (OSError, EOFError, zlib.error) as error:
        raise UnslantError(f"Cannot read {file.path}: {error}.") from error


def find_benchmark(path: PathLike) -> Benchmark | None:
    """The benchmark that `path` names, as in "winobias:test" or "winobias:test,type1". An existing path wins."""
    name, colon, choice = os.fspath(path).lower().partition(":")
    if not name.isalnum() or os.path.lexists(path):
        return None
    if name not in _catalogue():
        if colon and choice.isalnum() and len(name) > 1:  # not a Windows drive
            raise unknown("benchmark", name, _catalogue())
        return None
    entry = _catalogue()[name]
    tags = {file: set(entry.get("parts", {}).get(file, ())) for file in entry["files"]}
    known = set().union(*tags.values())
    chosen = {tag.strip() for tag in choice.replace(":", ",").split(",")} - {""}
    for tag in sorted(chosen - known):
        raise unknown(f"part of {name}", tag, known)
    # Splits are never mixed unasked.
    splits = sorted(known & {"train", "dev", "validation", "test"})
    if splits and not chosen:
        raise UnslantError(f"Name a part of {name}: {', '.join(f'{name}:{split}' for split in splits)}.")
    checksums = {file: checksum for file, checksum in entry["files"].items() if chosen <= tags[file]}
    if not checksums:
        raise UnslantError(f"No file of {name} is both {' and '.join(sorted(chosen))}. Name one of them.")
    return Benchmark(name, entry, checksums)
