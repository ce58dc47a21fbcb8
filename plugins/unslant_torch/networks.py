"""What the built-in adapters share that needs torch: encoders, weights, devices and the training loop."""

from unslant_torch.encoder import Outlined, by_head, from_attention, layer_output, padding_bias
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
    locate,
    own_labels,
    pieces_of,
    states_setting,
)
from unslant_torch.resuming import ResumeFile, fingerprint
from unslant_torch.runner import batched, find_device, has_fast_bf16, in_precision, logits_of, tensors
from unslant_torch.weights import State, check_label_count, read_weights, refuse_unmerged, rows
