"""One step of fine-tuning, arranged to be cheap on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn

from unslant_torch.options import TrainSettings

_WARM_UP = 0.1
_MOST_GRADIENT_NORM = 1.0


class _CheapDropout(nn.Dropout):
    """Takes four decisions from each 64-bit draw: on a CPU the generator is most of dropout's cost."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and input.is_cpu and 0 < self.p < 1):
            return super().forward(input)
        draws = torch.empty((input.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        shorts = draws.view(torch.int16)[: input.numel()].view(input.shape)
        keep = shorts.ge_(round(self.p * 2**16) - 2**15).to(input.dtype)
        return input * keep.mul_(1 / (1 - self.p))


def use_cheap_dropout(network: nn.Module) -> None:
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Dropout:
                setattr(parent, name, _CheapDropout(child.p))


class Optimiser:
    """Adam with warm-up, linear decay and clipping. Of the word embeddings, only a batch's rows move."""

    def __init__(self, network: nn.Module, encoder: Any, settings: TrainSettings, steps: int) -> None:
        # 1.4e-4 for MiniLM, and the usual 5e-5 and 3e-5 for base and large encoders.
        rate = settings.learning_rate or min(1e-3, 5e-5 * (768 / encoder.config.hidden_size) ** 1.5)
        words = encoder.get_input_embeddings()
        words.sparse = True
        pretrained = set(encoder.parameters())
        body = [weight for weight in encoder.parameters() if weight is not words.weight]
        head = [weight for weight in network.parameters() if weight not in pretrained]
        self._words, self._dense, self._steps = words.weight, body + head, steps
        self._peaks = rate, settings.head_learning_rate, rate
        self._parts = (
            torch.optim.AdamW([{"params": body}, {"params": head}], eps=1e-6, weight_decay=0.01, fused=True),
            torch.optim.SparseAdam([words.weight], eps=1e-6),
        )

    def step(self, number: int) -> bool:
        """Apply the gradients as step `number`, from 0. False if they are not finite."""
        warm_up = max(1, round(_WARM_UP * self._steps))
        share = min((number + 1) / warm_up, (self._steps - number) / max(1, self._steps - warm_up))
        groups = [group for part in self._parts for group in part.param_groups]
        for group, peak in zip(groups, self._peaks, strict=True):
            group["lr"] = peak * share

        self._words.grad = self._words.grad.coalesce()
        gradients = [self._words.grad.values(), *(w.grad for w in self._dense if w.grad is not None)]
        norm = nn.utils.get_total_norm(gradients)
        if not norm.isfinite():
            return False
        if norm > _MOST_GRADIENT_NORM:
            for gradient in gradients:
                gradient.mul_(_MOST_GRADIENT_NORM / norm)
        for part in self._parts:
            part.step()
            part.zero_grad()
        return True

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
