"""Adam, with a rate each for the encoder, the head and the coarse scorer."""

from typing import Any

import torch
from torch import nn

from unslant_e2e_coref.embedders import TransformerEmbedder
from unslant_e2e_coref.network import Network
from unslant_e2e_coref.options import Schedule

_WARM_UP = 0.05
# Adam moves every weight about equally far, and the coarse score sums over a span's size squared of them.
_COARSE_SLOWDOWN = 10


class Optimiser:
    """Warms up, decays linearly to nothing, and clips."""

    def __init__(self, network: Network, schedule: Schedule, steps: int) -> None:
        rates = dict.fromkeys(network.parameters(), schedule.head_learning_rate)
        if network.coarse is not None:
            rates |= dict.fromkeys(
                network.coarse.parameters(), schedule.head_learning_rate / _COARSE_SLOWDOWN
            )
        for embedder in network.embedders:
            if isinstance(embedder, TransformerEmbedder):
                # 8e-5 for MiniLM, and the usual 2e-5 and 1e-5 for base and large encoders.
                usual = min(schedule.head_learning_rate, 2e-5 * (768 / embedder.width) ** 2)
                rates |= dict.fromkeys(embedder.parameters(), schedule.learning_rate or usual)
        self._weights = [weight for weight in rates if weight.requires_grad]
        self._peaks, self._steps = sorted({rates[weight] for weight in self._weights}), steps
        groups = [{"params": [w for w in self._weights if rates[w] == peak]} for peak in self._peaks]
        self._adam = torch.optim.AdamW(groups, eps=1e-6, weight_decay=0.01, fused=True)

    def step(self, number: int) -> bool:
        """Apply the gradients as step `number`, from 0. False if they are not finite."""
        warm_up = max(1, round(_WARM_UP * self._steps))
        share = min((number + 1) / warm_up, (self._steps - number) / max(1, self._steps - warm_up))
        for group, peak in zip(self._adam.param_groups, self._peaks, strict=True):
            group["lr"] = peak * share
        if not nn.utils.clip_grad_norm_(self._weights, 1.0).isfinite():
            return False
        self._adam.step()
        self._adam.zero_grad()
        return True

    def state_dict(self) -> dict[str, Any]:
        return self._adam.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state)
