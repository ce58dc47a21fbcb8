"""The options that every adapter takes, and those that say what a checkpoint does not."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any, Literal

from unslant import Pair, UnslantError, read

Precision = Literal["fp32", "fp16", "bf16"]
Names = str | Path | list[str] | dict[str, int]
Files = str | Path | list[str | Path]


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    device: str = "cpu"
    max_length: int | None = None
    precision: Precision = "fp32"
    batch_tokens: int | None = None
    cache: str | Path | None = None


@dataclass(frozen=True, kw_only=True)
class TrainSettings:
    """The encoder's width sets the default `learning_rate`."""

    epochs: int = 3
    batch_size: int = 32
    learning_rate: float | None = None
    head_learning_rate: float = 1e-3
    seed: int = 0
    precision: Literal["fp32", "bf16"] = "fp32"
    keep_negatives: float = 1.0
    resample: bool = False
    focal: float = 0.0
    mask_entities: bool = False
    multi_label: bool = False

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate", "head_learning_rate"):
            check_positive(name, getattr(self, name))
        if not 0 < self.keep_negatives <= 1:
            raise UnslantError(f"keep_negatives is a share, above 0 and up to 1, not {self.keep_negatives}.")
        for name in ("seed", "focal"):
            if not 0 <= getattr(self, name) < 2**32:
                raise UnslantError(f"The option {name} must be from 0 to 2^32, not {getattr(self, name)}.")
        if self.multi_label and (self.resample or self.keep_negatives < 1):
            raise UnslantError(
                "resample and keep_negatives need one label a pair. Leave them out with multi_label."
            )


@dataclass(frozen=True, kw_only=True)
class RepairSettings:
    """By default the encoder learns at the rate of training, and in bf16 on a processor that has it."""

    steps: int | None = None
    share: float = 1.0
    batch_size: int = 16
    learning_rate: float | None = None
    head_learning_rate: float = 5e-4
    seed: int = 0
    precision: Literal["fp32", "bf16"] | None = None

    def __post_init__(self) -> None:
        for name in ("steps", "batch_size", "learning_rate", "head_learning_rate"):
            check_positive(name, getattr(self, name))
        check_share(self.share)


def check_share(share: float) -> None:
    if not 0 <= share <= 1:
        raise UnslantError(f"The option share, of records to rewrite, is from 0 to 1, not {share}.")


def check_positive(option: str, value: float | None) -> None:
    if value is not None and not (isfinite(value) and value > 0):
        raise UnslantError(f"The option {option} must be above 0, not {value}.")


def parse_device(name: str) -> tuple[str, int]:
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise UnslantError(f"Unknown device {name!r}. Choose cpu, cuda or cuda:N.")
    kind, _, index = name.partition(":")
    return kind, int(index or 0)


def absolute(path: str | Path) -> Path:
    """A path that still holds in a process that was started elsewhere."""
    return Path(path).expanduser().absolute()


def read_table(source: Names | dict[str, str], option: str) -> tuple[Any, str]:
    """The list or dict that an option gives, itself or in a file, and how a message refers to it."""
    if not isinstance(source, str | Path):
        return source, f"The option {option}"
    where = f"{option}={source}"
    return _parse(Path(source).expanduser(), where), where


def read_names(source: Names, option: str) -> tuple[str, ...]:
    """Names in order, from a list, a table of indices, names with commas between, or a file.

    The file holds such a list or table as JSON, or one name a line. `option` is what a message calls it.
    """
    if isinstance(source, str) and "," in source and not os.path.exists(Path(source).expanduser()):  # noqa: PTH110
        source = re.split(
            r",(?![^()]*\))", source.rstrip(", ")
        )  # not within a name such as Cause-Effect(e1,e2)
    found, where = read_table(source, option)
    if isinstance(found, dict):
        by_index = {str(index).removesuffix(".0"): name for name, index in found.items()}
        by_index = by_index if "0" in by_index else found  # the other way round, as in id2label
        if by_index.keys() != set(map(str, range(len(found)))):
            raise UnslantError(f"{where} must map each name to an index, from 0 to {len(found) - 1}.")
        found = [by_index[str(index)] for index in range(len(found))]
    if not (found and all(isinstance(name, str) and name.strip() for name in found)):
        raise UnslantError(f"{where} must hold one or more names, none of them empty.")
    names = tuple(name.strip() for name in found)
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise UnslantError(f"{where} lists {name!r} {count} times. List each name once.")
    return names


def _parse(path: Path, where: str) -> Any:
    try:
        text = path.read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise UnslantError(f"Cannot read {where}: {error.strerror}. It names a file.") from error
    if "\0" in text or "\ufffd" in text:
        raise UnslantError(f"{where} is not UTF-8 text. Save it as UTF-8.")
    # A bracket alone does not make it JSON: a list of tokens may begin with the line [E1].
    if path.suffix.lower() != ".json" and not text.startswith("{") and text[1:].lstrip()[:1] != '"':
        return [line for line in text.splitlines() if line.strip()]
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnslantError(f"{where} is not valid JSON: {error}.") from error
    return found if isinstance(found, list | dict) else []


def incomplete(checkpoint: Path, meanings: Mapping[str, str]) -> UnslantError:
    """Asks at once for all the options in `meanings`."""
    missing = "".join(f"\n  {name}: {text}".rstrip(": ") for name, text in meanings.items())
    return UnslantError(f"{checkpoint} holds only weights. Give these options (-o NAME=VALUE):{missing}")


def listed_files(files: Files | None) -> list[Path]:
    if isinstance(files, str | Path):
        files = [files] if Path(files).exists() else [name.strip() for name in str(files).split(",")]
    return [Path(file).expanduser() for file in files or ()]


def pairs_in(*files: Path) -> Iterator[Pair]:
    return (record for file in files for record in read(file) if isinstance(record, Pair))
