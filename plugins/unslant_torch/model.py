"""A featuriser and a network, as an unslant model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from unslant import Pair
from unslant_torch.batching import PAIRS_IN_A_CALL, featurised
from unslant_torch.exporting import save_featuriser
from unslant_torch.features import Featuriser, Nameless
from unslant_torch.options import RunOptions, absolute, parse_device

if TYPE_CHECKING:
    from torch import nn

    from unslant_torch.runner import Runner


class RelationModel:
    """`build` reads the network from disk. A pickle holds no weights: it calls `build` on first use."""

    task: Literal["relations"] = "relations"

    def __init__(
        self,
        featurise: Featuriser,
        build: "Callable[[], nn.Module]",
        labels: Sequence[str],
        *,
        device: str,
        negative: str | None = None,
        sees_names: bool = True,
        mask_entities: bool = False,
        **options: Unpack[RunOptions],
    ) -> None:
        self.featurise = Nameless(featurise) if mask_entities else featurise
        self.build = build
        self.labels = tuple(labels)
        self.negative = negative
        self.sees_names = sees_names and not mask_entities
        self.batch_size = PAIRS_IN_A_CALL[
            parse_device(device)[0]
        ]  # the runner makes its own batches of these
        self.entity_types = getattr(featurise, "entity_types", ("PERSON", "ORGANIZATION"))
        if options.get("cache"):
            options["cache"] = absolute(options["cache"])
        self._device = device
        self._options = options
        self._runner: Runner | None = self._start()  # now, so that a faulty checkpoint fails at loading

    def _start(self) -> "Runner":
        from unslant_torch.runner import start

        return start(self.build, self._device, **self._options)

    def __call__(self, pairs: Sequence[Pair], /) -> NDArray[np.float32]:
        if not len(pairs):
            return np.empty((0, len(self.labels)), dtype=np.float32)
        self._runner = self._runner or self._start()
        return self._runner(featurised(self.featurise, list(pairs)))

    def export(self, folder: Path) -> "nn.Module":
        save_featuriser(folder, self.featurise)
        return self.build()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_runner": None}
