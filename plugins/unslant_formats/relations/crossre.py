"""CrossRE: a sentence a line, with inclusive word offsets. A pair may be listed with several labels."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

from unslant import Pair, Span
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats.ends import inclusive_ends
from unslant_formats.relations.sentences import Pairing, Relation, label_of
from unslant_formats.source import Source

_NOTES = ("explanation", "uncertain", "syntax_ambiguity")


class CrossRe:
    """CrossRE's lines, with "sentence", "ner" and "relations"."""

    def recognises(self, source: Source) -> float:
        return SURE if source.keys >= {"sentence", "ner"} else 0

    def read(self, source: Source) -> Iterator[Pair]:
        pairing = Pairing(source)
        inclusive = inclusive_ends(source, lambda fields: zip(repeat(fields["sentence"]), fields["ner"]))

        def parse(fields: f.Fields, number: int) -> Iterator[Pair]:
            tokens = f.strings(fields, "sentence")
            entities = [
                f.span("an entity", *item[:3], size=len(tokens), inclusive=inclusive)
                for item in _rows(fields, "ner", "[start, end, type]", 2)
            ]
            relations = (
                None
                if fields.get("relations") is None
                else _relations(fields, entities, len(tokens), inclusive)
            )
            key = f.identifier(fields.get("doc_key"), number)
            meta = f.others(fields, ("sentence", "ner", "relations"))
            return pairing.pairs(key, tokens, entities, relations, meta)

        return source.objects(parse)


def _rows(fields: f.Fields, key: str, shape: str, least: int) -> list[list[Any]]:
    rows = f.items(fields, key)
    for row in rows:
        if not isinstance(row, list) or len(row) < least:
            raise f.wrong(f'each of "{key}"', shape, row)
    return rows


def _relations(fields: f.Fields, entities: list[Span], size: int, inclusive: bool) -> list[Relation]:
    indices = {entity.bounds: index for index, entity in reversed(list(enumerate(entities)))}

    def index(start: Any, end: Any) -> int:
        bounds = f.span("a relation's mention", start, end, size=size, inclusive=inclusive).bounds
        if bounds not in indices:
            raise f.wrong("a relation's mention", 'an entity of "ner"', [start, end])
        return indices[bounds]

    return [
        Relation(
            index(*row[:2]), index(*row[2:4]), label_of(row[4]), dict(zip(_NOTES, row[5:], strict=False))
        )
        for row in _rows(fields, "relations", "[head start, head end, tail start, tail end, label]", 5)
    ]
