"""How a built-in network describes itself, so that its export can be written with fused operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Outline:
    """An encoder of transformers, the states that are read from its last layer, and the layers they go through.

    Without a `head`, the states themselves are the output.
    """

    encoder: Any
    reads: Literal["positions", "first", "entities", "all"]
    head: Sequence[Any] = ()
