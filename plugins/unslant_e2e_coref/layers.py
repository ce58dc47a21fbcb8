"""The parts that score spans and pairs of spans."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from unslant_e2e_coref.config import FeedForwardSettings

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu_,
    "gelu": nn.functional.gelu,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "linear": torch.positive,
}


class Scorer(nn.Module):
    """A feed-forward network that ends in one number.

    Its input is several blocks side by side, and most blocks recur: a word begins many spans, a span is in many
    pairs. So callers apply the first layer to each block once, add up the results, and call `finish`.
    """

    def __init__(self, blocks: Sequence[int], settings: FeedForwardSettings) -> None:
        super().__init__()
        sizes, self._activations, dropouts = zip(*settings.layers(), strict=True)
        self.layers = nn.ModuleList(map(nn.Linear, (sum(blocks), *sizes), sizes))
        self.dropouts = nn.ModuleList(map(nn.Dropout, dropouts))
        self.out = nn.Linear(sizes[-1], 1)
        self._blocks = list(blocks)

    def first_layer(self) -> tuple[tuple[Tensor, ...], Tensor]:
        """A weight for each block, and the bias."""
        weight, bias = self.layers[0].parameters()
        return torch.split(weight, self._blocks, dim=1), bias

    def finish(self, hidden: Tensor) -> Tensor:
        for depth, (activation, dropout) in enumerate(zip(self._activations, self.dropouts, strict=True)):
            hidden = _ACTIVATIONS[activation](self.layers[depth](hidden) if depth else hidden)
            if hidden.requires_grad:  # pruning learns nothing, so noise would only make it worse
                hidden = dropout(hidden)
        scores: Tensor = self.out(hidden).squeeze(-1).float()
        return scores

    def forward(self, joined: Tensor) -> Tensor:
        return self.finish(self.layers[0](joined))


def pool(values: Tensor, logits: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """Each span's mean of `values`, weighted by a softmax of `logits` over the words `first` to `last`."""
    words = torch.arange(len(values), device=values.device)
    outside = (words < first[:, None]) | (words > last[:, None])
    return logits.masked_fill(outside, -torch.inf).softmax(dim=1) @ values


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
