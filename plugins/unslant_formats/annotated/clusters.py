"""Clusters of character offsets in running text, as fastcoref and spaCy give them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from unslant.support import SURE, option
from unslant_formats import fields as f
from unslant_formats.annotated.annotation import Annotation
from unslant_formats.annotated.offsets import Marked, in_text, marked
from unslant_formats.annotated.reading import AnnotatedFormat, layer_key, metadata
from unslant_formats.relations.mentions import inside_word
from unslant_formats.relations.pair_rows import structured
from unslant_formats.source import Source
from unslant_formats.table import Row, Table, headers

_CLUSTERS = ("clusters", "predicted_clusters")


class CharacterClusters(AnnotatedFormat):
    """JSON with "text" and "clusters" of [start, end] in characters."""

    roles = ("text", "clusters")
    usual_task = "coref"

    def recognises(self, source: Source) -> float:
        keys = {name.strip() for name in table.header} if (table := _table(source)) else source.keys
        if keys.isdisjoint(_cluster_keys(source)) or keys & {"sentences", "tokens"}:
            return 0
        return SURE * (source.options.columns.get("text", "text") in keys)

    def annotations(self, source: Source) -> Iterator[Annotation]:
        if table := _table(source):
            return table.parse(lambda row, number: self.parse(source, _fields(source, row), number))
        return super().annotations(source)

    def parse(self, source: Source, fields: f.Fields, number: int) -> Iterator[Annotation]:
        text, key = source.columns.get("text", "text"), layer_key(source, fields, "clusters")
        inclusive = source.inclusive(False)
        marks: list[Marked] = []
        clusters = []
        for cluster in f.lists(f.optional(fields, key), f'"{key}"', "a list of mentions"):
            clusters.append(range(len(marks), len(marks) + len(cluster)))
            marks += (_mention(mention, inclusive) for mention in cluster)
        quotes = fields.get("clusters_strings") if key == "clusters" and not source.answer_keys else None
        flat = [*chain(*f.lists(quotes, '"clusters_strings"'))] if isinstance(quotes, list) else []
        if len(flat) == len(marks):
            marks = [mark._replace(quote=str(quote)) for mark, quote in zip(marks, flat, strict=True)]
        if source.ends is None and number == 1 and _end_a_letter_early(f.string(fields, text), marks):
            choices = f"{option('ends', 'inclusive')} or {option('ends', 'exclusive')}"
            raise source.error(f"its end offsets seem to be inclusive. Say which with {choices}")
        id_key = f.first_key(fields, "doc_key", "doc_id", "id")
        meta = metadata(source, fields, (text, key, id_key, *_CLUSTERS, "clusters_strings"))
        id = f.identifier(fields.get(id_key), source.unnamed(number))
        document, mentions = in_text(source, id, f.string(fields, text), marks, meta)
        is_labelled = fields.get(key) is not None
        yield Annotation(document, mentions, None, clusters if is_labelled else None, candidates=0)


def _cluster_keys(source: Source) -> set[str]:
    return {*_CLUSTERS, source.options.columns.get("clusters", "clusters")}


def _table(source: Source) -> Table | None:
    """A frame that was saved as CSV has the clusters spelt out in a cell."""
    keys = _cluster_keys(source)
    if source.is_json or not any(key in line for line in source.head[:20] for key in keys):
        return None
    for delimiter, line, header in headers(source):
        if len(header) > 1 and not keys.isdisjoint(name.strip() for name in header):
            table = Table(source, delimiter, line, header, lambda name: None)
            cells = (row.others.get(key, "") for row in table.sample(20) for key in keys)
            return table if any(cell.lstrip().startswith("[") for cell in cells) else None
    return None


def _fields(source: Source, row: Row) -> f.Fields:
    return {key: structured(it) if key in _cluster_keys(source) else it for key, it in row.others.items()}


def _end_a_letter_early(text: str, marks: Sequence[Marked]) -> bool:
    ends = [mark.pieces[-1][1] for mark in marks if mark.quote is None]
    return len(ends) > 1 and all(inside_word(text, end) and not inside_word(text, end + 1) for end in ends)


def _mention(mention: Any, inclusive: bool) -> Marked:
    if isinstance(mention, dict):
        keys = (f.first_key(mention, edge, f"{edge}_char") for edge in ("start", "end"))
        start, end = (f.required(mention, key, "a mention") for key in keys)
        return marked(start, end, quote=mention.get("text"), inclusive=inclusive)
    return marked(*f.ends(mention, "a mention", "[start, end], in characters"), inclusive=inclusive)
