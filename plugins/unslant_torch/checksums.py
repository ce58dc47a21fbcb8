"""Checksums of saved weights. Damaged weights still load, and would give other answers in silence."""

from collections.abc import Iterable, Mapping
from hashlib import file_digest
from pathlib import Path

from unslant import UnslantError


def checksum(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror}. Copy the folder again, whole.") from error


def checksums(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: checksum(folder / name) for name in names}


def verify_checksums(folder: Path, saved: object, names: Iterable[str]) -> None:
    """Check those of the files `names` that have a checksum in `saved`. The first release saved none."""
    if not isinstance(saved, Mapping):
        raise UnslantError(f"The checksums of {folder} are damaged. Copy the folder again, whole.")
    for name in names:
        if name in saved and checksum(folder / name) != saved[name]:
            raise UnslantError(
                f"{folder / name} has changed since it was saved: its checksum differs. Copy the folder again, "
                'whole. If you changed it on purpose, remove "sha256" from the folder\'s unslant-*.json.'
            )
