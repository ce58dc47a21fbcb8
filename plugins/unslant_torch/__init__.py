"""The kit: from a featuriser and a PyTorch network, an adapter that can do all that the built-in ones do.

Only the names in `__all__` are public. Importing the kit is cheap: torch is loaded on first use of a name
that needs it, so a plugin's `__init__` reaches those as attributes, such as `unslant_torch.load_config`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from unslant_torch.adapter import Adapter
from unslant_torch.checkpoint import Checkpoint, Outline, Untrained
from unslant_torch.features import Features, as_features
from unslant_torch.layout import join_words
from unslant_torch.options import Names, read_names
from unslant_torch.pieces import Pieces

if TYPE_CHECKING:
    from unslant_torch.encoder import states_at
    from unslant_torch.pretrained import empty_encoder, load_config, load_encoder, load_pieces
    from unslant_torch.weights import fill

__all__ = [
    "Adapter",
    "Checkpoint",
    "Features",
    "Names",
    "Outline",
    "Pieces",
    "Untrained",
    "as_features",
    "empty_encoder",
    "fill",
    "join_words",
    "load_config",
    "load_encoder",
    "load_pieces",
    "read_names",
    "states_at",
]

_NEED_TORCH = {
    "empty_encoder": "pretrained",
    "fill": "weights",
    "load_config": "pretrained",
    "load_encoder": "pretrained",
    "load_pieces": "pretrained",
    "states_at": "encoder",
}


def _import(name: str) -> Any:
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_NEED_TORCH[name]}"), name)


if not TYPE_CHECKING:  # type checkers would accept any misspelt name
    __getattr__ = _import
