"""What the built-in adapters and runtimes share that needs no torch: inputs, batches, options and caches."""

from unslant_torch.batching import BF16_MARGIN as BF16_MARGIN
from unslant_torch.batching import PAIRS_IN_A_CALL as PAIRS_IN_A_CALL
from unslant_torch.batching import Batches as Batches
from unslant_torch.batching import Overflow as Overflow
from unslant_torch.batching import Rerun as Rerun
from unslant_torch.batching import RunRows as RunRows
from unslant_torch.batching import without_overflow as without_overflow
from unslant_torch.cache import Cached as Cached
from unslant_torch.cache import each_once as each_once
from unslant_torch.checksums import checksum as checksum
from unslant_torch.checksums import checksums as checksums
from unslant_torch.checksums import verify_checksums as verify_checksums
from unslant_torch.cuda import warn_of_mixed_versions as warn_of_mixed_versions
from unslant_torch.exporting import read_input as read_input
from unslant_torch.exporting import save_input as save_input
from unslant_torch.features import ALL_POSITIONS as ALL_POSITIONS
from unslant_torch.features import as_features
from unslant_torch.features import collate as collate
from unslant_torch.folder import write_pretrained as write_pretrained
from unslant_torch.layout import anchored as anchored
from unslant_torch.layout import shorten as shorten
from unslant_torch.layout import too_long as too_long
from unslant_torch.layout import unescape as unescape
from unslant_torch.marking import enclose as enclose
from unslant_torch.marking import mark as mark
from unslant_torch.marking import stretches_of as stretches_of
from unslant_torch.marking import text_pieces as text_pieces
from unslant_torch.options import Files as Files
from unslant_torch.options import absolute as absolute
from unslant_torch.options import check_positive as check_positive
from unslant_torch.options import check_share as check_share
from unslant_torch.options import parse_device as parse_device
from unslant_torch.options import read_table as read_table
from unslant_torch.unsaved import incomplete as incomplete
from unslant_torch.unsaved import listed_files as listed_files
from unslant_torch.unsaved import pairs_in as pairs_in

features, verify = as_features, verify_checksums
