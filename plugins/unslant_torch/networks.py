"""What the built-in adapters share that needs torch: encoders, weights, devices and the training loop."""

from unslant_torch.encoder import by_head, from_attention, layer_output, padding_bias, pooled
from unslant_torch.loop import Checks, History, autocast, copy_of_weights, optimise, training_on
from unslant_torch.mixtures import Mixtures
from unslant_torch.optimiser import Optimiser, use_cheap_dropout
from unslant_torch.pretrained import (
    Config,
    Encoder,
    check_vocabulary,
    from_state,
    input_length,
    load_tokenizer,
    loading_from,
    locate,
    own_labels,
    pieces_of,
    states_setting,
)
from unslant_torch.resuming import ResumeFile, fingerprint
from unslant_torch.runner import Runner, find_device, tensors
from unslant_torch.weights import State, check_label_count, read_weights, rows

__all__ = [
    "Checks",
    "Config",
    "Encoder",
    "History",
    "Mixtures",
    "Optimiser",
    "ResumeFile",
    "Runner",
    "State",
    "autocast",
    "by_head",
    "check_label_count",
    "check_vocabulary",
    "copy_of_weights",
    "find_device",
    "fingerprint",
    "from_attention",
    "from_state",
    "input_length",
    "layer_output",
    "load_tokenizer",
    "loading_from",
    "locate",
    "optimise",
    "own_labels",
    "padding_bias",
    "pieces_of",
    "pooled",
    "read_weights",
    "rows",
    "states_setting",
    "tensors",
    "training_on",
    "use_cheap_dropout",
]
