"""Doccano's JSON Lines export of a sequence labelling project with relations."""

from collections.abc import Iterator

from unslant import UnslantError
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats.annotated.annotation import Annotation, drawn_link, indices_of
from unslant_formats.annotated.offsets import in_text, marked
from unslant_formats.annotated.reading import AnnotatedFormat, metadata
from unslant_formats.source import Source


class Doccano(AnnotatedFormat):
    """Doccano's lines, with "text", "entities" and "relations"."""

    roles = ("coref",)

    def recognises(self, source: Source) -> float:
        if not any(isinstance(each.get(_text_key(each)), str) for each in source.first):
            return 0
        given = (each.get(_spans_key(each)) for each in source.first)
        spans = [item for items in given if isinstance(items, list) for item in items]
        if spans and all(isinstance(item, dict) and "start_offset" in item for item in spans):
            return SURE
        are_lists = all(isinstance(item, list) and [*map(type, item)] == [int, int, str] for item in spans)
        fits = are_lists if spans else source.keys >= {"entities", "relations"}
        return SURE * (fits and source.keys.isdisjoint(("tokens", "subject")))

    def parse(self, source: Source, fields: f.Fields, number: int) -> Iterator[Annotation]:
        text, key = _text_key(fields), _spans_key(fields)
        if any(isinstance(item, list) for item in f.optional(fields, key)):  # as with no relations
            rows = f.lists(fields[key], f'"{key}"', "[start, end, type]", 3)
            marks, indices = [marked(*row[:3]) for row in rows], {}
        else:
            entities = f.optional(fields, key, dict)
            marks = [marked(it.get("start_offset"), it.get("end_offset"), it.get("label")) for it in entities]
            indices = {str(each.get("id", index)): index for index, each in enumerate(entities)}
            if len(indices) < len(entities):
                raise UnslantError("two entities have the same id")
        links = []
        for each in f.optional(fields, "relations", dict):
            ends = indices_of(indices, (f.required(each, end, "a relation") for end in ("from_id", "to_id")))
            links.append(drawn_link(source, *ends, f.name(each.get("type"), "a relation's type")))
        id = f.identifier(fields.get("id"), source.unnamed(number))
        meta = metadata(source, fields, ("id", text, key, "relations"))
        document, mentions = in_text(source, id, f.string(fields, text), marks, meta, utf16=True)
        yield Annotation(document, mentions, links if "relations" in fields else None)


def _spans_key(fields: f.Fields) -> str:
    return f.first_key(fields, "entities", "label", "labels")


def _text_key(fields: f.Fields) -> str:
    return f.first_key(fields, "text", "data")  # the second in older exports
