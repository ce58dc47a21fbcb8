"""What an adapter hands to the kit."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from torch import nn

    from unslant_torch.weights import State


@dataclass(frozen=True)
class Checkpoint:
    """What `Adapter.read` has found out about a trained model.

    Attributes:
        featurise: An instance of the adapter's `featuriser`.
        config: The encoder's configuration, as `load_config` gives it.
        labels: The names of the network's outputs, in order.
        negative: The label for "no relation", where it is not `no_relation`, `Other` or `NA`.
        multi_label: Whether each output stands alone, so that a pair can have several labels.
        convert: Checks or renames the file's weights before `Adapter.network` gets them. It must pickle.
    """

    featurise: Any
    config: Mapping[str, Any]
    labels: Sequence[str]
    _: KW_ONLY
    negative: str | None = None
    multi_label: bool = False
    convert: "Callable[[State], State] | None" = None


@dataclass(frozen=True)
class Untrained:
    """What `Adapter.start` makes of a pretrained encoder.

    Attributes:
        featurise: An instance of the adapter's `featuriser`.
        config: The encoder's configuration, as `load_config` gives it.
        build: Takes the number of labels, and returns the network with a new head.
    """

    featurise: Any
    config: Mapping[str, Any]
    build: "Callable[[int], nn.Module]"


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


def options_of(method: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = inspect.signature(method, eval_str=True).parameters.values()
    return [parameter for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]
