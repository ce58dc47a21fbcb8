"""A table with text and no mentions: a document a row, with the other columns as its metadata."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from unslant import Document, Pair
from unslant.support import listed, option
from unslant_formats import fields as f
from unslant_formats import layouts, roles
from unslant_formats.coref.text import of_text
from unslant_formats.relations.mentions import ROLES
from unslant_formats.relations.pair_rows import words_of
from unslant_formats.table import Row, Table

_SAMPLE = 50  # rows that are searched for annotation


def documents_of(table: Table) -> Iterator[Document]:
    source = table.source
    _check_unread(table)
    has_ids = "id" in table.roles

    def parse(row: Row, number: int) -> Iterator[Document]:
        id = table.id_of(row) or (f"row-{number}" if has_ids else source.unnamed(number))
        text, meta = row.cells.get("text"), _metadata(row.others)
        if text is None or isinstance(text, list):
            document = Document(id, words_of(row) or ())
        else:
            document = of_text(text if isinstance(text, str) else f.name(text, "the text") or "", id)
            if "tokens" in row.cells:
                meta["tokens"] = row.cells["tokens"]
        if document.tokens:
            yield replace(document, meta=meta)
        else:
            source.warn("left out, for it has no text")

    return table.parse(parse)


def _metadata(others: Mapping[str, Any]) -> dict[str, Any]:
    """A `meta` object, as Hugging Face and Prodigy have it, gives its fields to `--slice` too."""
    inner = others.get("meta")
    if isinstance(inner, dict) and inner.keys().isdisjoint(others):
        return {**f.others(others, ("meta",)), **inner}
    return {name: cell.strip() if isinstance(cell, str) else cell for name, cell in others.items()}


def _check_unread(table: Table) -> None:
    """Unless documents were asked for, a table that seems meant for more does not pass as plain text."""
    source, options = table.source, table.source.options
    if options.tagged or (options.record_type and issubclass(options.record_type, Document)):
        return
    others = {name: roles.role_of(name) or "" for name in table.header if not table.role_of(name)}
    choices = f"{option('columns', {'subject': 'NAME', 'object': 'NAME'})}"
    if options.record_type is Pair:
        raise source.error(
            f"it has text, and no mentions to make pairs of. Its columns are {listed(table.header, 12)}: name the "
            f"mentions', as in {choices}, or have them found with {option('tagger')}"
        )
    as_text = f"For the text alone, use {option('task', 'coref')}"
    rows = table.sample(_SAMPLE)
    if unread := [name for row in rows for name in layouts.annotation_in(row.others, spans=True)]:
        cause = f"its layout is unknown: {unread[0]!r} holds annotation that no format reads"
        raise source.error(f"{cause}. {layouts.nearest(table.header)}. {as_text}. Or {layouts.BUILD}")
    for name, role in others.items():
        if role == "label" or role.startswith(ROLES):
            source.place = table.header_line or 1, None
            source.warn(f"it has {name.strip()!r} but not two mentions, so its rows are read as documents")
            break
