"""The folder that training and repair write: a description, a tokenizer and weights."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from hashlib import file_digest
from pathlib import Path
from typing import Any

from unslant import UnslantError
from unslant.plugin import load_versioned, save_versioned
from unslant_torch.pieces import Pieces, Specials

DESCRIPTION = "unslant-model.json"
WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
_VERSION = 2  # adds multi_label. Other models are still saved as version 1


def checksum(path: Path) -> str:
    """Damaged weights still load, and would give other answers in silence."""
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


def describe(folder: Path, adapter: str, pieces: Pieces, description: Mapping[str, Any]) -> None:
    """Complete a folder that holds the weights."""
    (folder / TOKENIZER).write_text(pieces.to_json(), encoding="utf-8")
    content = {"adapter": adapter, "specials": asdict(pieces.specials), **description}
    version = _VERSION if content.get("multi_label") else 1
    save_versioned(folder / DESCRIPTION, "model", version, content | {"sha256": checksums(folder, [WEIGHTS])})


def describes_itself(checkpoint: Path) -> bool:
    return checkpoint.name == WEIGHTS and checkpoint.with_name(DESCRIPTION).exists()


def check_weights(checkpoint: Path) -> None:
    if describes_itself(checkpoint):
        saved = load_versioned(checkpoint.with_name(DESCRIPTION), "model", _VERSION)
        verify_checksums(checkpoint.parent, saved.get("sha256", {}), [WEIGHTS])


def read_description(folder: Path, adapter: str, needs: tuple[str, ...]) -> tuple[Pieces, dict[str, Any]]:
    """The tokenizer and the description, which has the entries in `needs` beside the common ones."""
    saved = load_versioned(folder / DESCRIPTION, "model", _VERSION)
    for key in ("adapter", "specials", "labels", "negative", "mask_entities", "encoder", *needs):
        if key not in saved:
            raise UnslantError(f"{folder / DESCRIPTION} lacks {key!r}. Copy the folder again, whole.")
        if saved["adapter"] != adapter:
            raise UnslantError(f"{folder} is another adapter's model. Load it as {saved['adapter']}:{folder}")
    try:
        pieces = Pieces((folder / TOKENIZER).read_text(encoding="utf-8-sig"), Specials(**saved["specials"]))
    except Exception as error:  # `tokenizers` raises nothing narrower
        raise UnslantError(f"Cannot read {folder / TOKENIZER} ({error}). Copy the folder again.") from error
    return pieces, saved


def write_pretrained(folder: Path, saved: Mapping[str, Any], head: Mapping[str, Any], **files: Any) -> None:
    """The JSON files with which transformers opens the folder. `head` is what `config.json` says of the head."""
    labels = dict(enumerate(saved["labels"]))
    config = {**saved["encoder"], **head, "id2label": labels, "label2id": {v: k for k, v in labels.items()}}
    for name, content in {"config": config, **files}.items():
        (folder / f"{name}.json").write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
