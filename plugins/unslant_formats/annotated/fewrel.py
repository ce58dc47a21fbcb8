"""FewRel: one JSON object, from each label to its pairs."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from unslant import Pair, Span, UnslantError
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats.annotated.reading import check_name, metadata
from unslant_formats.relations.mentions import label_of, sound
from unslant_formats.source import Source

_START = re.compile(r'\{\s*("[^"]*"\s*:\s*\[\s*\]\s*,\s*)*"[^"]*"\s*:\s*\[\s*\{\s*"(tokens|h|t)"')
_MENTION = re.compile(r'"h"\s*:\s*\[\s*"')


class FewRel:
    """FewRel's object of labels, whose pairs have "tokens", "h" and "t"."""

    def recognises(self, source: Source) -> float:
        if _is_from_hub(source):
            return SURE
        # The whole file is one object, too large to parse for a look.
        start = "".join(source.head)
        laid_out = len(source.head) > 1 and source.head[0] == "{"
        return SURE if _START.match(start) and (laid_out or _MENTION.search(start)) else 0

    def read(self, source: Source) -> Iterator[Pair]:
        if _is_from_hub(source):
            return source.objects(partial(_parse_row, source))
        return source.members(partial(_parse, source))


def _is_from_hub(source: Source) -> bool:
    return bool(re.search(r'"head"\s*:\s*\{[^{}]*"indices"', "".join(source.head[:20])))


def _parse_row(source: Source, fields: f.Fields, number: int) -> Iterator[Pair]:
    """The copy on the Hugging Face Hub has a row for each pair."""
    entities = {
        key[0]: [f.mapping(fields, key).get(part) for part in ("text", "type", "indices")]
        for key in ("head", "tail")
    }
    label = label_of(fields.get("relation"))
    return _parse(source, label, {"tokens": fields.get("tokens"), **entities}, number)


def _parse(source: Source, label: str, fields: f.Fields, number: int) -> Iterator[Pair]:
    tokens = f.strings(fields, "tokens")
    (head, *more_heads), (tail, *more_tails) = (_occurrences(fields, key, len(tokens)) for key in "ht")
    if more_heads or more_tails:
        source.warn("an entity occurs more than once in its sentence. As in FewRel, the first is the mention")
    for key, span in (("h", head), ("t", tail)):
        check_name(source, tokens[span.start : span.end], fields[key][0])
    meta = metadata(source, fields, ("tokens", "h", "t"))
    meta.update((key, {"id": fields[key][1]}) for key in "ht")
    yield sound(Pair(source.unnamed(number), tokens, head, tail, label_of(label), meta=meta))


def _occurrences(fields: f.Fields, key: str, size: int) -> list[Span]:
    entity: Any = f.required(fields, key)
    if not isinstance(entity, list) or len(entity) != 3 or not entity[2]:
        raise f.wrong(f'"{key}"', "[name, id, [[word numbers]]]", entity)
    spans = []
    for numbers in f.lists(entity[2], f'the places of "{key}"', "a list of word numbers", 1):
        spans.append(span := f.span(f'"{key}"', numbers[0], numbers[-1], size=size, inclusive=True))
        if numbers != list(range(span.start, span.end)):
            raise UnslantError(f'the word numbers of "{key}" do not follow one another')
    return spans
