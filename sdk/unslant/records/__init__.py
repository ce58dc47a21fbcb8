"""Frozen records. Spans are half-open word offsets; each file format converts at its own edge."""

from collections.abc import Iterable, Mapping
from os import PathLike

from unslant.records.document import Clusters, Document
from unslant.records.fact import Fact
from unslant.records.pair import Pair, Prediction
from unslant.records.span import MASK, Edit, Span

Record = Pair | Document
# Names by type or group, or a JSON file of them.
NameLists = Mapping[str, Iterable[str]] | str | PathLike[str]

__all__ = [
    "MASK",
    "Clusters",
    "Document",
    "Edit",
    "Fact",
    "NameLists",
    "Pair",
    "Prediction",
    "Record",
    "Span",
]
