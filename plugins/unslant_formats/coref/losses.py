"""What a document has that a format cannot hold."""

from collections.abc import Collection, Mapping
from typing import Any

from unslant import Document
from unslant.plugin import Sink
from unslant_formats.coref.winograd import meta_of_name

# How a file was laid out, and where an augmented copy came from.
_NOT_CONTENT = {"conll", "conllu", "blank_lines", "source", "edits", "declined"}


def note_losses(document: Document, sink: Sink, columns: Collection[str]) -> None:
    """For formats that keep these `columns` and no marks or metadata."""
    for name in document.columns:
        if name not in columns:
            sink.loses(f"the column {name}")
    if document.marks:
        sink.loses("the marked pronoun and candidates")
    if document.meta.keys() - _NOT_CONTENT - meta_of_name(document.id).keys():
        sink.loses("metadata")
    if any(span.type for cluster in document.clusters or () for span in cluster):
        sink.loses("entity types")


def layout_of(document: Document, format: str) -> Mapping[str, Any]:
    """What the reader of `format` noted about the file."""
    layout = document.meta.get(format)
    return layout if isinstance(layout, Mapping) else {}


def strings(value: Any) -> list[str]:
    """A list from a layout, which may have been through a user's hands as JSON."""
    return [str(each) for each in value] if isinstance(value, list | tuple) else []
