"""A featuriser and a network, as an unslant model."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from unslant import Pair
from unslant_torch.features import Featuriser, Nameless
from unslant_torch.options import RunOptions

if TYPE_CHECKING:
    from torch import nn

    from unslant_torch.runner import Runner


class RelationModel:
    """`build` reads the network from disk. A pickle holds no weights: it calls `build` on first use."""

    task: Literal["relations"] = "relations"
    batch_size = 1024  # the runner makes its own batches out of these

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
        self._device = device
        self._options = options
        self._runner: Runner | None = self._start()  # now, so that a faulty checkpoint fails at loading

    def _start(self) -> "Runner":
        from unslant_torch.runner import Runner

        return Runner.start(self.build, self._device, **self._options)

    def __call__(self, pairs: Sequence[Pair], /) -> NDArray[np.float32]:
        if not len(pairs):
            return np.empty((0, len(self.labels)), dtype=np.float32)
        self._runner = self._runner or self._start()
        return self._runner([self.featurise(pair) for pair in pairs])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_runner": None}
