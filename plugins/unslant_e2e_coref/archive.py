"""AllenNLP's `model.tar.gz`, and the folder that training writes round one.

Members are read as bytes by name. No name in an archive ever becomes a path on disk, and no link is followed.
"""

import gzip
import io
import json
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import torch

from unslant import UnslantError
from unslant.plugin import load_versioned
from unslant_torch.inputs import verify_checksums
from unslant_torch.networks import State, read_weights

ARCHIVE = "model.tar.gz"
DESCRIPTION = "unslant-e2e.json"
KIND, VERSION = "e2e", 1
# AllenNLP leaves these out of an archive, and ignores them in one.
ENCODER_FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
)
_CONFIG, _WEIGHTS = "config.json", "weights.th"
# AllenNLP renamed these on 25 February 2020.
_RENAMED = {
    "_mention_pruner._scorer.0.": "_mention_feedforward.",
    "_mention_pruner._scorer.1.": "_mention_scorer.",
}
# SpanBERT-large has 1.5 GB of weights, and a GloVe vocabulary 20 MB of words.
_MOST_BYTES, _MOST_TEXT_BYTES, _MOST_MEMBERS = 16 * 2**30, 256 * 2**20, 10_000


@dataclass(frozen=True)
class Archive:
    """`files` holds the members under `vocabulary/` and `encoder/`."""

    config: dict[str, Any]
    files: dict[str, bytes]
    weights: State


def is_archive(location: Path) -> bool:
    """Whether this is meant as a coreference model, and not as an encoder."""
    inside = any((location / name).exists() for name in (DESCRIPTION, ARCHIVE, _WEIGHTS))
    return inside or location.is_file() or location.name.lower().endswith((".gz", ".tgz", ".tar"))


def read_archive(location: Path) -> Archive:
    """From an archive, a folder that holds one, or a folder into which one was unpacked."""
    if (location / DESCRIPTION).exists():
        verify_checksums(
            location, load_versioned(location / DESCRIPTION, KIND, VERSION).get("sha256", {}), [ARCHIVE]
        )
    path = location / ARCHIVE if (location / ARCHIVE).exists() else location
    if not path.exists():
        raise UnslantError(
            f"There is no archive at {location}. Name a {ARCHIVE}, or the folder that holds one."
        )
    try:
        files, weights = _read_folder(path) if path.is_dir() else _read_tar(path)
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UnslantError(f"{path} is cut short or damaged, or is no {ARCHIVE}. Fetch it again.") from error
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror or error}.") from error
    if weights is None or _CONFIG not in files:
        lacking = _WEIGHTS if weights is None else _CONFIG
        raise UnslantError(
            f"{path} holds no {lacking}, so it is no trained model. Name an AllenNLP {ARCHIVE}."
        )
    try:
        config = dict(json.loads(files.pop(_CONFIG)))
    except (ValueError, TypeError, RecursionError) as error:
        raise UnslantError(f"The {_CONFIG} of {path} is not a JSON object ({error}).") from error
    return Archive(config, files, {_current_name(name): weight for name, weight in weights.items()})


def _current_name(name: str) -> str:
    old = next((old for old in _RENAMED if name.startswith(old)), None)
    return name if old is None else _RENAMED[old] + name.removeprefix(old)


def _is_wanted(name: str) -> bool:
    folder, _, base = name.rpartition("/")
    in_vocabulary = folder == "vocabulary" and base.endswith(".txt") and not base.startswith(".")
    return name == _CONFIG or in_vocabulary or (folder == "encoder" and base in ENCODER_FILES)


def _read_folder(folder: Path) -> tuple[dict[str, bytes], State | None]:
    names = (path.relative_to(folder).as_posix() for depth in ("*", "*/*") for path in folder.glob(depth))
    files = {name: (folder / name).read_bytes() for name in names if _is_wanted(name)}
    return files, read_weights(folder / _WEIGHTS) if (folder / _WEIGHTS).exists() else None


def _read_tar(path: Path) -> tuple[dict[str, bytes], State | None]:
    """The model is at the top or, if someone has packed its folder, one level down."""
    files: dict[str, bytes] = {}
    top, weights = "", None
    for name, size, stream in _members(path):
        below = name.partition("/")[2]
        if _WEIGHTS in (name, below):
            if weights is not None:
                raise UnslantError(f"{path} holds several models. Unpack it, and name the folder of one.")
            top, weights = name.removesuffix(_WEIGHTS), _read_weights(stream, path)
        elif _is_wanted(name) or _is_wanted(below):
            if size + sum(map(len, files.values())) > _MOST_TEXT_BYTES:
                raise UnslantError(f"{path} has over {_MOST_TEXT_BYTES >> 20} MB of settings and vocabulary.")
            files[name] = stream.read()
    inside = {name.removeprefix(top): content for name, content in files.items() if name.startswith(top)}
    return {name: content for name, content in inside.items() if _is_wanted(name)}, weights


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    total = 0
    with tarfile.open(path) as tar:
        for count, member in enumerate(tar, 1):
            total += member.size
            if total > _MOST_BYTES or count > _MOST_MEMBERS:
                raise UnslantError(
                    f"{path} unpacks to more than {_MOST_BYTES >> 30} GB or {_MOST_MEMBERS} files, "
                    "which no coreference model does."
                )
            if member.isfile() and (stream := tar.extractfile(member)):
                yield member.name.removeprefix("./"), member.size, stream
        while tar.fileobj.read(2**20):  # gzip's checksum is tested only at its end
            pass


def _read_weights(stream: IO[bytes], archive: Path) -> State:
    # torch seeks to and fro, which in gzip means starting again each time.
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, _WEIGHTS)
        with copy.open("wb") as sink:
            shutil.copyfileobj(stream, sink)
        try:
            return read_weights(copy)
        except UnslantError as error:
            raise UnslantError(str(error).replace(str(copy), f"the {_WEIGHTS} of {archive}")) from error


@contextmanager
def encoder_folder(files: dict[str, bytes]) -> Iterator[Path]:
    """The encoder's configuration and tokenizer on disk, where transformers can read them."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in ENCODER_FILES:
            if f"encoder/{name}" in files:
                Path(scratch, name).write_bytes(files[f"encoder/{name}"])
        yield Path(scratch)


def write_archive(archive: Archive, path: Path) -> None:
    weights = io.BytesIO()
    torch.save({name: weight.cpu() for name, weight in archive.weights.items()}, weights)
    members = {
        _CONFIG: json.dumps(archive.config, indent=2).encode(),
        "vocabulary/non_padded_namespaces.txt": b"*labels\n*tags\n",
        **archive.files,
        _WEIGHTS: weights.getvalue(),
    }
    # Weights hardly compress, so the quickest level does. No name or time: equal models give equal bytes.
    with (
        path.open("wb") as raw,
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=raw, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as tar,
    ):
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
