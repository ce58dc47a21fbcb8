"""Bias terms that come from one masked copy of a pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from unslant import BiasEstimator, Masker, Pair
from unslant.plugin import build
from unslant.support import registry
from unslant_relations import maskers

Removal = Literal["delete", "mask"]


@dataclass(frozen=True)
class Masked:
    """The term is the model's output on the masked pair."""

    masker: Masker[Pair]

    def counterfactuals(self, pair: Pair) -> Sequence[Pair]:
        return [self.masker(pair)]

    def estimate(self, pair: Pair, counterfactuals: Sequence[Pair], outputs: Sequence[Any]) -> Any:
        return outputs[0]


def entity_bias(removal: Removal = "delete") -> Masked:
    """What the model says from the mentions alone, with the context removed."""
    return Masked(maskers.delete_context if removal == "delete" else maskers.mask_context)


def label_bias(removal: Removal = "delete") -> Masked:
    """What the model says with context and mentions both removed."""
    return Masked(maskers.delete_all if removal == "delete" else maskers.mask_all)


def named_term(name: str) -> BiasEstimator[Pair]:
    """A registered estimator, or a registered masker used as one."""
    if registry().has("masker", name.partition(":")[0]):
        return Masked(build("masker", name))
    estimator: BiasEstimator[Pair] = build("estimator", name)
    return estimator
