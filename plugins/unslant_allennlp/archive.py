"""Copies what prediction needs out of an archive, so that AllenNLP never opens the user's own file."""

import json
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from unslant import UnslantError

_MOST_BYTES = 32 << 30
_MOST_CONFIG_BYTES = 4 << 20
_MOST_MEMBERS = 10_000
_MOST_BASES = 16
_READERS = ("coref", "preco", "winobias")  # They differ only in the files that they read.
_EMBEDDERS = ("pretrained_transformer", "pretrained_transformer_mismatched")

_SUBFOLDERS = ("vocabulary", "encoder")  # The second is in archives that e2e wrote.

# From a `model_name` and its revision to the folder with that encoder's configuration and tokenizer.
Locate = Callable[[str, str | None], str]


def unpack(source: Path, scratch: Path, locate: Locate) -> Path:
    """A new folder under `scratch` that AllenNLP's `load_archive` takes."""
    if len(list(scratch.iterdir())) > _MOST_BASES:
        raise UnslantError(f"{source} is built on more than {_MOST_BASES} other archives, or on itself.")
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        if (source / "model.tar.gz").is_file():
            source /= "model.tar.gz"
        _copy(source, folder)
        config = _for_prediction(source, json.loads((folder / "config.json").read_bytes()))
        for section in list(_sections(config)):
            _confine(section, source, folder, locate)
        # AllenNLP evaluates this file as Jsonnet, in which plain JSON does nothing.
        text = json.dumps(config, allow_nan=False)
    except UnslantError:
        raise
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise UnslantError(f"{source} is not a model.tar.gz, or is damaged or cut short.") from error
    except OSError as error:
        raise UnslantError(f"Cannot unpack {source}: {error.strerror or error}.") from error
    except (ValueError, RecursionError) as error:
        raise UnslantError(f"The config.json in {source} is not plain JSON: {error}.") from error
    (folder / "config.json").write_text(text, encoding="utf-8")
    return folder


def _copy(source: Path, folder: Path) -> None:
    for name in _SUBFOLDERS:
        (folder / name).mkdir()
    total = 0
    for name, size, stream in _folder_files(source) if source.is_dir() else _tar_files(source):
        total += size
        if total > _MOST_BYTES or (name == "config.json" and size > _MOST_CONFIG_BYTES):
            raise UnslantError(f"{name} in {source} is too large for a model: {size:,} bytes.")
        with (folder / name).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
    for needed in ("config.json", "weights.th", "vocabulary/non_padded_namespaces.txt"):
        if not (folder / needed).exists():
            raise UnslantError(f"{source} is not an AllenNLP archive: it has no {needed} at its top level.")


def _folder_files(source: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    files = {f"{name}/{path.name}": path for name in _SUBFOLDERS for path in source.glob(f"{name}/*")}
    weights = source / "weights.th"
    files["weights.th"] = weights if weights.exists() else source / "best.th"  # as training leaves it
    files["config.json"] = source / "config.json"
    for name, path in files.items():
        if path.is_file():
            with path.open("rb") as stream:
                yield name, path.stat().st_size, stream


def _tar_files(source: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    top = None  # People repack a model with `tar czf model.tar.gz FOLDER`.
    with tarfile.open(source) as tar:
        for count, member in enumerate(tar):
            path = PurePosixPath(member.name.replace("\\", "/"))
            if path.is_absolute() or ".." in path.parts or not (member.isfile() or member.isdir()):
                raise UnslantError(f"{source} is unsafe: {member.name!r} is not a plain file inside it.")
            if count >= _MOST_MEMBERS or member.offset_data + member.size > _MOST_BYTES:
                raise UnslantError(
                    f"{source} is too large for a model: over {_MOST_MEMBERS:,} files or 32 GB."
                )
            if top is None and member.isdir() and path.name not in _SUBFOLDERS:
                top = path
            if top and path.is_relative_to(top):
                path = path.relative_to(top)
            wanted = str(path.parent) in _SUBFOLDERS or str(path) in ("config.json", "weights.th")
            if wanted and (stream := tar.extractfile(member)):
                yield str(path), member.size, stream
        tar.fileobj.read(1 << 20)  # past the padding, to where gzip tests its checksum


def _for_prediction(source: Path, config: Any) -> dict[str, Any]:
    config = config if isinstance(config, dict) else {}
    model = config.get("model")
    reader = config.get("validation_dataset_reader") or config.get("dataset_reader")
    if not (isinstance(model, dict) and isinstance(reader, dict)):
        raise UnslantError(f"The config.json in {source} lacks the section model or dataset_reader.")
    if model.get("type") not in ("coref", "from_archive"):
        raise UnslantError(f"{source} holds a model of type {model.get('type')!r}, not AllenNLP's 'coref'.")
    if reader.get("type") not in _READERS:
        raise UnslantError(
            f"{source} has a dataset reader of type {reader.get('type')!r}, which is not AllenNLP's own. If it "
            "passes words on unchanged, unpack the archive, set the type to 'coref', and load that folder."
        )
    reader["type"] = "coref"
    reader.pop("max_sentences", None)  # AllenNLP would drop the rest of a document in silence
    for section in _sections(model):  # not the reader's, whose indexers have the same types
        if section.get("type") in _EMBEDDERS:
            section["load_weights"] = False  # the archive has them
            for key in ("override_weights_file", "override_weights_strip_prefix", "reinit_modules"):
                section.pop(key, None)
    return {"dataset_reader": reader, "model": model, "vocabulary": config.get("vocabulary") or {}}


def _sections(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        value.pop("initializer", None)  # it may name files that only training read
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _sections(item)


def _confine(section: dict[str, Any], source: Path, folder: Path, locate: Locate) -> None:
    """Make one section of the configuration refer only to files that were checked, or hold no code."""
    if section.get("trust_remote_code"):
        raise UnslantError(
            f"{source} sets trust_remote_code, and unslant runs no code that comes with a model."
        )
    if "model_name" in section:
        keywords = section.get("tokenizer_kwargs")
        revision = keywords.get("revision") if isinstance(keywords, dict) else None
        bundled = folder / "encoder"
        name = bundled if (bundled / "config.json").exists() else section["model_name"]
        section["model_name"] = locate(str(name), revision)
    if "archive_file" in section:  # AllenNLP's way to fine-tune: the architecture is in the earlier archive
        base = Path(str(section["archive_file"])).expanduser()
        if not base.exists():
            raise UnslantError(
                f"{source} was fine-tuned from {section['archive_file']}, which AllenNLP needs too. Put that "
                "archive there, or unpack this one, set archive_file to a local path, and load that folder."
            )
        section["archive_file"] = str(unpack(base, folder.parent, locate))
