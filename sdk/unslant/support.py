"""Helpers for words, files and messages that the built-in plugins share. They may change in any release."""

from unslant.data.formats import DAMAGED, LIKELY, SURE, dumps
from unslant.data.options import ReadOptions
from unslant.errors import ON_COMMAND_LINE, listed, option, unknown
from unslant.files import PathLike, check_writable, descriptor, scratch_file, writing, writing_bytes
from unslant.records import Clusters, NameLists, Record
from unslant.records.document import tiling
from unslant.records.pair import HEAD_COLUMN
from unslant.records.span import Mention
from unslant.records.splice import Splice
from unslant.records.stale import ROLE_NAMES
from unslant.records.text import (
    EMPTY,
    FrozenDict,
    character_bounds,
    clitic_cuts,
    join,
    sentence_ends,
    shared,
    single_spaces,
    split,
    word_bounds,
)
from unslant.registry import registry
