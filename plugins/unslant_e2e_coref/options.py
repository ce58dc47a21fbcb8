"""The options of training."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import isfinite
from typing import Any, Literal, Self, TypedDict

from unslant import UnslantError
from unslant_torch.inputs import check_positive


class TrainOptions(TypedDict, total=False):
    epochs: int
    steps: int
    check_every: int
    patience: int
    chunk_words: int
    learning_rate: float
    head_learning_rate: float
    mention_loss: float
    seed: int
    precision: Literal["fp32", "bf16"]
    spans_per_word: float
    max_antecedents: int
    max_length: int
    max_span_width: int
    hidden_size: int
    inference_order: int


class RepairOptions(TypedDict, total=False):
    steps: int
    share: float
    chunk_words: int
    learning_rate: float
    head_learning_rate: float
    mention_loss: float
    seed: int
    precision: Literal["fp32", "bf16"]


# These have no weights of their own, so an archive can be given other values.
PRUNING = ("spans_per_word", "max_antecedents")
SHAPE = ("max_length", "max_span_width", "hidden_size", "inference_order")


@dataclass(frozen=True)
class Schedule:
    """How to train. What is `None` depends on the data or the model."""

    epochs: int = 20
    steps: int | None = None
    check_every: int | None = None
    patience: int = 5
    chunk_words: int = 1000
    learning_rate: float | None = None
    head_learning_rate: float = 3e-4
    mention_loss: float | None = None
    seed: int = 0
    precision: Literal["fp32", "bf16"] = "fp32"

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        if "epochs" in options and "steps" in options:
            raise UnslantError("The options epochs and steps both say how long to train. Give one of them.")
        for name, value in options.items():
            if name in ("seed", "mention_loss"):
                if not (isfinite(value) and 0 <= value < 2**32):
                    raise UnslantError(f"The option {name} must be from 0 to 2^32, not {value}.")
            elif name not in ("precision", "share"):
                check_positive(name, value)
        return cls(**{field.name: options[field.name] for field in fields(cls) if field.name in options})
