"""What the kit does with an adapter: load its models, start new ones, and save them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from torch import nn

from unslant import Pair, UnslantError
from unslant_torch import folder, weights
from unslant_torch.checkpoint import Checkpoint, Untrained, options_of
from unslant_torch.exporting import settings_of, with_settings
from unslant_torch.model import RelationModel
from unslant_torch.options import RunSettings, absolute, read_names
from unslant_torch.pretrained import config_of, encoder_of, input_length, locate
from unslant_torch.unsaved import incomplete

if TYPE_CHECKING:
    from unslant_torch.adapter import Adapter


@dataclass(frozen=True)
class ModelFiles:
    """Where a loaded model came from: enough to build its network again, and to save another like it."""

    adapter: "Adapter"
    checkpoint: Checkpoint
    path: Path
    mask_entities: bool = False

    def build(self) -> nn.Module:
        state = weights.read_weights(self.path)
        if self.checkpoint.convert:
            state = self.checkpoint.convert(state)
        return self.adapter.network(self.checkpoint.config, len(self.checkpoint.labels), state)

    def save(self, network: nn.Module, out: Path, more: Mapping[str, Any]) -> None:
        save(self.adapter, self.checkpoint, network, out, mask_entities=self.mask_entities, **more)


def save(adapter: "Adapter", checkpoint: Checkpoint, network: nn.Module, out: Path, **more: Any) -> None:
    """Write a folder that describes itself. `more` goes into the description."""
    names = _saved_names(checkpoint.featurise)
    description = {
        **{names[name]: value for name, value in settings_of(checkpoint.featurise).items()},
        "labels": list(checkpoint.labels),
        "negative": checkpoint.negative,
        "multi_label": checkpoint.multi_label,
        "encoder": config_of(encoder_of(network)),
        **more,
    }
    out.mkdir(parents=True, exist_ok=True)
    weights.save_weights(network, out / folder.WEIGHTS)
    folder.describe(out, adapter.name, checkpoint.featurise.pieces, description)
    adapter.write_more(checkpoint.featurise, out, description)


def load(
    adapter: "Adapter",
    location: str,
    options: Mapping[str, Any],
    max_length: int | None,
    device: str,
    running: RunSettings,
) -> RelationModel:
    home, path = locate(location if adapter.on_hub else str(absolute(location)))
    if folder.describes_itself(path):
        if options:
            raise UnslantError(f"{path.parent} describes itself. Leave out: {', '.join(options)}.")
        files = _saved(adapter, path)
    else:
        if missing := _missing(adapter.read, options):
            raise incomplete(path, {name: adapter.meanings.get(name, "") for name in missing})
        files = ModelFiles(adapter, adapter.read(home, path, **options), path)
    checkpoint = files.checkpoint
    length = input_length(checkpoint.config, max_length, checkpoint.featurise.max_length)
    checkpoint = replace(checkpoint, featurise=replace(checkpoint.featurise, max_length=length))
    return RelationModel(replace(files, checkpoint=checkpoint), device, running)


def start(
    adapter: "Adapter",
    base: str,
    train: Sequence[Pair],
    dev: Sequence[Pair],
    options: Mapping[str, Any],
    max_length: int | None,
) -> Untrained:
    if missing := _missing(adapter.start, options):
        raise UnslantError(f"Training with {adapter.name!r} needs these options: {', '.join(missing)}.")
    untrained = adapter.start(base, train, dev, **options)
    length = input_length(untrained.config, max_length, untrained.featurise.max_length)
    return replace(untrained, featurise=replace(untrained.featurise, max_length=length))


def _missing(method: Callable[..., Any], options: Mapping[str, Any]) -> list[str]:
    return [o.name for o in options_of(method) if o.default is o.empty and o.name not in options]


def _saved_names(kind: Any) -> dict[str, str]:
    """Each setting's name in a description. One has had another name there since the first release."""
    return {field.name: field.metadata.get("saved_as", field.name) for field in fields(kind)[1:]}


def _saved(adapter: "Adapter", path: Path) -> ModelFiles:
    names = _saved_names(adapter.featuriser)
    pieces, saved = folder.read_description(path.parent, adapter.name, tuple(names.values()))
    try:
        featurise = with_settings(adapter.featuriser, pieces, {name: saved[names[name]] for name in names})
    except ValidationError as error:
        raise UnslantError(
            f"{path.with_name(folder.DESCRIPTION)} is damaged: {error.errors()[0]['msg']}. Copy the folder again."
        ) from None
    checkpoint = Checkpoint(
        featurise,
        saved["encoder"],
        read_names(saved["labels"], "labels"),
        negative=saved["negative"],
        multi_label=saved.get("multi_label", False),
    )
    return ModelFiles(adapter, checkpoint, path, saved["mask_entities"])
