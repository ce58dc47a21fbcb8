"""What a relation classifier learns at each step: its batch, its targets and its loss."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unslant import Pair
from unslant_torch.features import Features
from unslant_torch.loop import autocast
from unslant_torch.optimiser import Optimiser
from unslant_torch.options import TrainSettings
from unslant_torch.pretrained import Encoder, encoder_of
from unslant_torch.runner import tensors
from unslant_torch.sampling import Sampler

Targets = NDArray[np.float32]


def gold_targets(pairs: Sequence[Pair], labels: Sequence[str], multi_label: bool) -> Targets:
    """A row for each pair. Where the labels compete, a pair with several gives each an equal share."""
    columns = {label: column for column, label in enumerate(labels)}
    targets = np.zeros((len(pairs), len(labels)), dtype=np.float32)
    for row, pair in zip(targets, pairs, strict=True):
        own = [columns[label] for label in pair.labels if label in columns]
        row[own] = 1 if multi_label else 1 / max(len(own), 1)
    return targets


def focal_loss(logits: Tensor, targets: Tensor, gamma: float, multi_label: bool = False) -> Tensor:
    """Cross-entropy, scaled down by (1 - p)^gamma where the target already has probability p."""
    if multi_label:
        losses = nn.functional.binary_cross_entropy_with_logits(logits.float(), targets, reduction="none")
    else:
        losses = nn.functional.cross_entropy(logits.float(), targets, reduction="none")
    # The floor keeps the gradient finite at p = 1 when gamma is below 1.
    return (losses * (-torch.expm1(-losses)).clamp(min=1e-12) ** gamma).sum() / len(logits)


def usual_learning_rate(encoder: Encoder) -> float:
    """1.4e-4 for MiniLM, and the usual 5e-5 and 3e-5 for base and large encoders."""
    return float(min(1e-3, 5e-5 * (768 / encoder.config.hidden_size) ** 1.5))


def optimiser_for(network: nn.Module, settings: TrainSettings, steps: int) -> Optimiser:
    encoder = encoder_of(network)
    rates = dict.fromkeys(network.parameters(), settings.head_learning_rate)
    rates |= dict.fromkeys(encoder.parameters(), settings.learning_rate or usual_learning_rate(encoder))
    return Optimiser(rates, [encoder.get_input_embeddings()], steps)


class Losses:
    """The loss at each step. `rows(epoch, numbers)` gives the inputs of those pairs for that epoch."""

    def __init__(
        self,
        network: nn.Module,
        rows: Callable[[int, list[int]], Sequence[Features]],
        targets: Targets,
        sampler: Sampler,
        device: torch.device,
        settings: TrainSettings,
    ) -> None:
        self._network, self._rows, self._targets, self._sampler = network, rows, targets, sampler
        self._device, self._settings = device, settings
        self._offsets = torch.from_numpy(sampler.offsets(targets.shape[1])).to(device)
        self._epoch = -1
        self._batches: list[list[tuple[int, Features]]] = []

    def __call__(self, step: int) -> tuple[Tensor, int]:
        epoch, number = divmod(step, self._sampler.steps_per_epoch)
        if epoch != self._epoch:
            numbers = self._sampler.numbers(epoch)
            self._epoch, self._batches = (
                epoch,
                self._sampler.batches(epoch, numbers, self._rows(epoch, numbers)),
            )
        pairs, rows = zip(*self._batches[number], strict=True)
        targets = torch.from_numpy(self._targets[list(pairs)]).to(self._device)
        with autocast(self._device, self._settings.precision):
            logits = self._network(**tensors(rows, self._device))
        return focal_loss(
            logits + self._offsets, targets, self._settings.focal, self._settings.multi_label
        ), 1
