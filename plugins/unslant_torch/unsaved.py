"""What a foreign checkpoint does not say of itself, and the user must."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import unslant
from unslant import Pair, UnslantError
from unslant_torch.options import Files


def incomplete(checkpoint: Path, meanings: Mapping[str, str]) -> UnslantError:
    """Asks at once for all the options in `meanings`."""
    missing = "".join(f"\n  {name}: {text}".rstrip(": ") for name, text in meanings.items())
    return UnslantError(f"{checkpoint} holds only weights. Give these options (-o NAME=VALUE):{missing}")


def listed_files(files: Files | None) -> list[Path]:
    if isinstance(files, str | Path):
        files = [files] if Path(files).exists() else [name.strip() for name in str(files).split(",")]
    return [Path(file).expanduser() for file in files or ()]


def pairs_in(*files: Path) -> Iterator[Pair]:
    return (record for file in files for record in unslant.read(file) if isinstance(record, Pair))
