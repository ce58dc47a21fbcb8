"""Frozen records. Spans are half-open word offsets; each file format converts at its own edge."""

from unslant.records.document import Clusters, Document
from unslant.records.pair import Pair, Prediction
from unslant.records.span import MASK, Edit, Span

Record = Pair | Document

__all__ = ["MASK", "Clusters", "Document", "Edit", "Pair", "Prediction", "Record", "Span"]
