"""A featuriser and a network, as an unslant model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from unslant import Pair
from unslant_torch.batching import PAIRS_IN_A_CALL, RunRows, featurised
from unslant_torch.cache import each_once
from unslant_torch.exporting import save_featuriser
from unslant_torch.features import Featuriser, Nameless
from unslant_torch.options import RunSettings, absolute, parse_device

if TYPE_CHECKING:
    from torch import nn

    from unslant_torch.loading import ModelFiles


class RelationModel:
    """A model of any adapter on the kit. A pickle holds no weights: it reads them again on first use."""

    task: Literal["relations"] = "relations"

    def __init__(self, files: "ModelFiles", device: str, settings: RunSettings) -> None:
        checkpoint = files.checkpoint
        featurise = checkpoint.featurise
        self.featurise: Featuriser = Nameless(featurise) if files.mask_entities else featurise
        self.labels = tuple(checkpoint.labels)
        self.negative = checkpoint.negative
        self.multi_label = checkpoint.multi_label
        self.sees_names = getattr(featurise, "sees_names", True) and not files.mask_entities
        self.entity_types = getattr(featurise, "entity_types", ("PERSON", "ORGANIZATION"))
        self.device = device
        self.batch_size = PAIRS_IN_A_CALL[parse_device(device)[0]]  # the runner makes its own batches
        self._files = files
        self._settings = replace(settings, cache=settings.cache and absolute(settings.cache))
        self._run: RunRows | None = self._start()  # now, so that a faulty checkpoint fails at loading

    def _start(self) -> RunRows:
        from unslant_torch.runner import start

        return start(self.build, self.device, self._settings)

    def __call__(self, pairs: Sequence[Pair], /) -> NDArray[np.float32]:
        if not len(pairs):
            return np.empty((0, len(self.labels)), dtype=np.float32)
        self._run = self._run or self._start()
        return each_once(self._run, featurised(self.featurise, list(pairs)))

    def build(self) -> "nn.Module":
        """A fresh network with the trained weights, in fp32 on the CPU."""
        return self._files.build()

    def save(self, network: "nn.Module", folder: Path, **more: Any) -> None:
        """Write a network from `build` so that the same adapter loads it with no options.

        `more` goes into the folder's description.
        """
        self._files.save(network, Path(folder), more)

    def export(self, folder: Path) -> "nn.Module":
        save_featuriser(folder, self.featurise)
        return self.build()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_run": None}
