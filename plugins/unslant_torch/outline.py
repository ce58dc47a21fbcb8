"""How a network describes itself, so that its export can be written with fused operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Outline:
    """A network's description of itself, as its attribute `outline`, from which a fused export is written.

    An outline with another encoder or other layers than these is ignored, and the network is traced.

    Attributes:
        encoder: Its BERT, RoBERTa, XLM-R or LUKE model of transformers.
        reads: Which states of the last layer it reads: those at the featuriser's `positions`, the first
            token's, LUKE's two entities, or all.
        head: The layers that those states, joined end to end, go through: `Linear`, `LayerNorm`, `ReLU`,
            `Tanh`, `GELU` and `Dropout`. Without any, the states are the output.
    """

    encoder: Any
    reads: Literal["positions", "first", "entities", "all"]
    head: Sequence[Any] = ()
