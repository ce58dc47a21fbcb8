"""What the built-in adapters and runtimes share that needs no torch: inputs, batches, options and caches."""

from unslant_torch.batching import (
    BF16_MARGIN,
    PAIRS_IN_A_CALL,
    Batches,
    Overflow,
    Rerun,
    RunRows,
    without_overflow,
)
from unslant_torch.cache import Cached, each_once
from unslant_torch.cuda import warn_of_mixed_versions
from unslant_torch.exporting import read_input, save_input
from unslant_torch.features import ALL_POSITIONS, collate
from unslant_torch.folder import checksum, checksums, verify_checksums, write_pretrained
from unslant_torch.layout import anchored, shorten, too_long, unescape
from unslant_torch.marking import enclose, mark, stretches_of, text_pieces
from unslant_torch.options import (
    Files,
    absolute,
    check_positive,
    check_share,
    incomplete,
    listed_files,
    pairs_in,
    parse_device,
    read_table,
)
