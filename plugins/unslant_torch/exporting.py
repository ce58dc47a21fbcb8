"""A featuriser on disk, for a model's folder and an export. Reopening it needs no torch."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from unslant import Pair
from unslant_torch.batching import featurised
from unslant_torch.features import Features, Featuriser, Nameless
from unslant_torch.pieces import Pieces, Specials

_TOKENIZER, _SETTINGS = "tokenizer.json", "input.json"


def settings_of(featurise: Any) -> dict[str, Any]:
    """As JSON. A featuriser's first field is `pieces`, and the others are its settings."""
    types, names = get_type_hints(type(featurise)), [field.name for field in fields(featurise)[1:]]
    return {n: TypeAdapter(types[n]).dump_python(getattr(featurise, n), mode="json") for n in names}


def with_settings(kind: Any, pieces: Pieces, saved: Mapping[str, Any]) -> Any:
    types, names = get_type_hints(kind), [field.name for field in fields(kind)[1:]]
    return kind(pieces, **{n: TypeAdapter(types[n]).validate_python(saved[n]) for n in names})


def save_input(folder: Path, pieces: Pieces, settings: dict[str, Any]) -> None:
    (folder / _TOKENIZER).write_text(pieces.to_json(), encoding="utf-8")
    content = {"specials": pieces.specials, **settings}
    (folder / _SETTINGS).write_text(json.dumps(content, indent=2, default=asdict) + "\n", encoding="utf-8")


def read_input(folder: Path) -> tuple[Pieces, dict[str, Any]]:
    settings = json.loads((folder / _SETTINGS).read_bytes())
    return Pieces((folder / _TOKENIZER).read_text("utf-8-sig"), Specials(**settings["specials"])), settings


def save_featuriser(folder: Path, featurise: Featuriser) -> None:
    inner: Any = featurise.featurise if isinstance(featurise, Nameless) else featurise
    save_input(folder, inner.pieces, {"nameless": inner is not featurise, **settings_of(inner)})


def reopen(
    kind: Any, folder: Path, run: Callable[[Iterable[Features]], Any]
) -> Callable[[Sequence[Pair]], Any]:
    pieces, saved = read_input(folder)
    featurise = with_settings(kind, pieces, saved)
    featurise = Nameless(featurise) if saved["nameless"] else featurise
    return lambda pairs: run(featurised(featurise, pairs))
