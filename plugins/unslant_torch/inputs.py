"""What the built-in adapters and runtimes share that needs no torch: inputs, batches, options and caches."""

from unslant_torch.batching import PAIRS_IN_A_CALL, Batches, Overflow, Run, without_overflow
from unslant_torch.cache import Cache, Distinct
from unslant_torch.checksums import checksum, checksums, verify
from unslant_torch.cuda import warn_of_mixed_versions
from unslant_torch.exporting import read_input, save_input
from unslant_torch.facts import incomplete, listed_files, pairs_in
from unslant_torch.features import ALL_POSITIONS, collate, features, many_features
from unslant_torch.layout import anchored, shorten, too_long, unescape
from unslant_torch.marking import Bounds, enclose, mark, stretches_of, text_pieces
from unslant_torch.options import Files, absolute, check_positive, check_share, parse_device, read_table

__all__ = [
    "ALL_POSITIONS",
    "PAIRS_IN_A_CALL",
    "Batches",
    "Bounds",
    "Cache",
    "Distinct",
    "Files",
    "Overflow",
    "Run",
    "absolute",
    "anchored",
    "check_positive",
    "check_share",
    "checksum",
    "checksums",
    "collate",
    "enclose",
    "features",
    "incomplete",
    "listed_files",
    "many_features",
    "mark",
    "pairs_in",
    "parse_device",
    "read_input",
    "read_table",
    "save_input",
    "shorten",
    "stretches_of",
    "text_pieces",
    "too_long",
    "unescape",
    "verify",
    "warn_of_mixed_versions",
    "without_overflow",
]
