"""Adam, with a rate each for the encoder, the head and the coarse scorer."""

from typing import Any

from torch import nn
from torch.optim import AdamW, Optimizer, SparseAdam

from unslant_e2e_coref.embedders import TransformerEmbedder, WordEmbedder
from unslant_e2e_coref.network import Network
from unslant_e2e_coref.options import Schedule

_WARM_UP = 0.05
# Adam moves every weight about equally far, and the coarse score sums over a span's size squared of them.
_COARSE_SLOWDOWN = 10


class Optimiser:
    """Warms up, decays linearly to nothing, and clips. Of a table of words, only a step's rows move."""

    def __init__(self, network: Network, schedule: Schedule, steps: int) -> None:
        rates = dict.fromkeys(network.parameters(), schedule.head_learning_rate)
        if network.coarse is not None:
            rates |= dict.fromkeys(
                network.coarse.parameters(), schedule.head_learning_rate / _COARSE_SLOWDOWN
            )
        tables = []
        for embedder in network.embedders:
            if isinstance(embedder, TransformerEmbedder):
                # 8e-5 for MiniLM, and the usual 2e-5 and 1e-5 for base and large encoders.
                usual = min(schedule.head_learning_rate, 2e-5 * (768 / embedder.width) ** 2)
                rates |= dict.fromkeys(embedder.parameters(), schedule.learning_rate or usual)
                tables.append(embedder.encoder.get_input_embeddings())
            elif isinstance(embedder, WordEmbedder):
                tables.append(embedder)
        for table in tables:
            table.sparse = True
        sparse = {table.weight for table in tables}
        groups: dict[tuple[bool, float], list[nn.Parameter]] = {}
        for weight, rate in rates.items():
            if weight.requires_grad:
                groups.setdefault((weight in sparse, rate), []).append(weight)
        self._parts: list[tuple[float, Optimizer]] = [
            (rate, SparseAdam(weights, eps=1e-6) if is_sparse else AdamW(weights, eps=1e-6, fused=True))
            for (is_sparse, rate), weights in groups.items()
        ]
        self._weights, self._steps = list(rates), steps

    def step(self, number: int) -> bool:
        """Apply the gradients as step `number`, from 0. False if they are not finite."""
        gradients = []
        for weight in self._weights:
            if weight.grad is not None and weight.grad.is_sparse:
                weight.grad = weight.grad.coalesce()
                gradients.append(weight.grad.values())
            elif weight.grad is not None:
                gradients.append(weight.grad)
        norm = nn.utils.get_total_norm(gradients)
        if not norm.isfinite():
            return False
        for gradient in gradients:
            gradient.div_(norm.clamp(min=1.0))

        warm_up = max(1, round(_WARM_UP * self._steps))
        share = min((number + 1) / warm_up, (self._steps - number) / max(1, self._steps - warm_up))
        for peak, part in self._parts:
            part.param_groups[0]["lr"] = peak * share
            part.step()
            part.zero_grad()
        return True

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for _, part in self._parts]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for (_, part), state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
