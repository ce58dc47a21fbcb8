"""A featuriser and a network as an unslant model, and how the kit loads, starts and saves one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from torch import nn

from unslant import Pair, UnslantError
from unslant_torch import folder, runner, weights
from unslant_torch.batching import PAIRS_IN_A_CALL, RunRows, featurised
from unslant_torch.cache import each_once
from unslant_torch.checkpoint import Checkpoint, Untrained, options_of
from unslant_torch.exporting import save_featuriser, settings_of, with_settings
from unslant_torch.features import Featuriser, Nameless
from unslant_torch.options import RunSettings, absolute, incomplete, parse_device, read_names
from unslant_torch.pretrained import config_of, encoder_of, input_length, locate

if TYPE_CHECKING:
    from unslant_torch.adapter import Adapter

Found = TypeVar("Found", Checkpoint, Untrained)


class RelationModel:
    """A model of any adapter on the kit. A pickle holds no weights: it reads them again on first use."""

    task: Literal["relations"] = "relations"

    def __init__(
        self, adapter: "Adapter", location: str, options: Mapping[str, Any], run: RunSettings
    ) -> None:
        home, self._path = locate(location if adapter.on_hub else str(absolute(location)))
        if folder.describes_itself(self._path):
            if options:
                raise UnslantError(f"{self._path.parent} describes itself. Leave out: {', '.join(options)}.")
            checkpoint, self._nameless = _saved(adapter, self._path)
        elif missing := _missing(adapter.read, options):
            raise incomplete(self._path, {name: adapter.meanings.get(name, "") for name in missing})
        else:
            checkpoint, self._nameless = adapter.read(home, self._path, **options), False
        self._adapter, self._checkpoint = adapter, _limited(checkpoint, run.max_length)
        featurise = self._checkpoint.featurise
        self.featurise: Featuriser = Nameless(featurise) if self._nameless else featurise
        self.labels, self.negative = tuple(checkpoint.labels), checkpoint.negative
        self.multi_label, self.device = checkpoint.multi_label, run.device
        self.sees_names = getattr(featurise, "sees_names", True) and not self._nameless
        self.entity_types = getattr(featurise, "entity_types", ("PERSON", "ORGANIZATION"))
        self.batch_size = PAIRS_IN_A_CALL[parse_device(run.device)[0]]  # the runner makes its own batches
        self._settings = replace(run, cache=run.cache and absolute(run.cache))
        # Now, so that a faulty checkpoint fails at loading.
        self._run: RunRows | None = runner.start(self.build, self._settings)

    def __call__(self, pairs: Sequence[Pair], /) -> NDArray[np.float32]:
        if not len(pairs):
            return np.empty((0, len(self.labels)), dtype=np.float32)
        self._run = self._run or runner.start(self.build, self._settings)
        return each_once(self._run, featurised(self.featurise, list(pairs)))

    def build(self) -> nn.Module:
        """A fresh network with the trained weights, in fp32 on the CPU."""
        state = (self._checkpoint.convert or dict)(weights.read_weights(self._path))
        return self._adapter.network(self._checkpoint.config, len(self.labels), state)

    def save(self, network: nn.Module, folder: Path, **more: Any) -> None:
        """Write a network from `build` so that the same adapter loads it with no options."""
        save(self._adapter, self._checkpoint, network, Path(folder), mask_entities=self._nameless, **more)

    def export(self, folder: Path) -> nn.Module:
        save_featuriser(folder, self.featurise)
        return self.build()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_run": None}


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


def start(
    adapter: "Adapter", data: Sequence[Any], options: Mapping[str, Any], length: int | None
) -> Untrained:
    """`data` is the base, the training pairs and the dev pairs."""
    if missing := _missing(adapter.start, options):
        raise UnslantError(f"Training with {adapter.name!r} needs these options: {', '.join(missing)}.")
    return _limited(adapter.start(*data, **options), length)


def _limited(found: Found, max_length: int | None) -> Found:
    length = input_length(found.config, max_length, found.featurise.max_length)
    return replace(found, featurise=replace(found.featurise, max_length=length))


def _missing(method: Callable[..., Any], options: Mapping[str, Any]) -> list[str]:
    return [o.name for o in options_of(method) if o.default is o.empty and o.name not in options]


def _saved_names(kind: Any) -> dict[str, str]:
    """Each setting's name in a description. One has had another name there since the first release."""
    return {field.name: field.metadata.get("saved_as", field.name) for field in fields(kind)[1:]}


def _saved(adapter: "Adapter", path: Path) -> tuple[Checkpoint, bool]:
    """With whether it was trained with `mask_entities`."""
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
    return checkpoint, saved["mask_entities"]
