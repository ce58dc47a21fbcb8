"""The featuriser's part of an export. Reopening it needs no torch."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from unslant import Pair
from unslant_torch.batching import featurised
from unslant_torch.features import Features, Featuriser, Nameless
from unslant_torch.pieces import Pieces, Specials

_TOKENIZER, _SETTINGS = "tokenizer.json", "input.json"


def save_input(folder: Path, pieces: Pieces, settings: dict[str, Any]) -> None:
    (folder / _TOKENIZER).write_text(pieces.to_json(), encoding="utf-8")
    content = {"specials": pieces.specials, **settings}
    (folder / _SETTINGS).write_text(json.dumps(content, indent=2, default=asdict) + "\n", encoding="utf-8")


def read_input(folder: Path) -> tuple[Pieces, dict[str, Any]]:
    settings = json.loads((folder / _SETTINGS).read_bytes())
    return Pieces((folder / _TOKENIZER).read_text("utf-8-sig"), Specials(**settings["specials"])), settings


def save_featuriser(folder: Path, featurise: Featuriser) -> None:
    """It is a dataclass whose first field is `pieces`, perhaps inside `Nameless`."""
    inner: Any = featurise.featurise if isinstance(featurise, Nameless) else featurise
    settings = {field.name: getattr(inner, field.name) for field in fields(inner)[1:]}
    save_input(folder, inner.pieces, {"nameless": inner is not featurise, **settings})


def reopen(
    kind: Any, folder: Path, run: Callable[[Iterable[Features]], Any]
) -> Callable[[Sequence[Pair]], Any]:
    pieces, saved = read_input(folder)
    settings: Any = fields(kind)[1:]
    featurise = kind(pieces, *(TypeAdapter(f.type).validate_python(saved[f.name]) for f in settings))
    featurise = Nameless(featurise) if saved["nameless"] else featurise
    return lambda pairs: run(featurised(featurise, pairs))
