"""Sentences that list their entities and the relations between them. Each gives all of its ordered pairs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product, repeat
from typing import Any, NamedTuple

from unslant import Pair, Span, UnslantError
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats import limits
from unslant_formats.ends import inclusive_ends
from unslant_formats.relations.mentions import entities_of, label_of, relations_among
from unslant_formats.source import Source

_NOTES = ("explanation", "uncertain", "syntax_ambiguity")  # CrossRE's, after a relation's label


class Relation(NamedTuple):
    head: int  # an index into the sentence's entities
    tail: int
    label: str
    meta: f.Fields


class Sentence(NamedTuple):
    id: Any
    tokens: tuple[str, ...]
    entities: Sequence[Span]
    relations: Sequence[Relation]
    meta: f.Fields


def pairs_of(source: Source, parse: Callable[[f.Fields], Sentence]) -> Iterator[Pair]:
    """An id is `SENTENCE:HEAD-TAIL`, with `#2` on a sentence that repeats."""
    unique = f.UniqueIds()

    def pairs(fields: f.Fields, number: int) -> Iterator[Pair]:
        id, tokens, spans, relations, meta = parse(fields)
        if len(spans) > limits.ENTITIES or len(relations) > limits.RELATIONS:
            most = f"{limits.ENTITIES} entities or {limits.RELATIONS:,} relations"
            raise UnslantError(f"the sentence has more than {most}")
        for entity in spans:
            if not any(word.strip() for word in tokens[entity.start : entity.end]):
                raise UnslantError(f"the entity at word {entity.start} is empty")
        listed: dict[tuple[int, int], list[Relation]] = defaultdict(list)
        for relation in relations:
            listed[relation.head, relation.tail].append(relation)
        key = unique(f.identifier(id, number))
        unlisted = None if fields.get("relations") is None else source.negative
        pair = partial(Pair, entities=tuple(spans))
        for (head, subject), (tail, object) in product(enumerate(spans), repeat=2):
            if (its := listed.get((head, tail), [])) or head != tail:
                labels = relations_among(source, (each.label for each in its))
                notes = {**meta, **{name: note for each in reversed(its) for name, note in each.meta.items()}}
                label, id = next(iter(labels), unlisted), f"{key}:{head}-{tail}"
                yield pair(id, tokens, subject, object, label, more_labels=labels[1:], meta=notes)

    return source.objects(pairs)


def indexed(fields: f.Fields, tokens: tuple[str, ...], entities: list[Span], meta: f.Fields) -> Sentence:
    """A sentence with SpERT's relations: `{"head", "tail", "type"}`."""
    relations: list[Relation] = []
    for item in f.optional(fields, "relations"):
        head, tail = entities_of(item, ("head", "tail"), len(entities))
        key = f.sole_key(item, "type", "label", "relation")
        labels = item[key] if item.get(key) and isinstance(item[key], list) else [item.get(key)]
        notes = f.others(item, ("head", "tail", key))
        relations += (Relation(head, tail, label_of(label), notes) for label in labels)
    return Sentence(fields.get("orig_id", fields.get("id")), tokens, entities, relations, meta)


class Conll04:
    """CoNLL04 sentences with BILOU or BIO "tags" and "relations"."""

    def recognises(self, source: Source) -> float:
        return SURE if source.keys >= {"tokens", "tags"} and not source.keys & {"entities", "subject"} else 0

    def read(self, source: Source) -> Iterator[Pair]:
        return pairs_of(source, _tagged)


def _tagged(fields: f.Fields) -> Sentence:
    tokens, tags = f.strings(fields, "tokens"), f.strings(fields, "tags")
    if len(tags) != len(tokens):
        raise UnslantError(f"it has {len(tags)} tags for {len(tokens)} words")
    entities: list[Span] = []
    open_type = None
    for index, tag in enumerate(tags):
        place, _, type = tag.strip().partition("-")
        if place in ("B", "U", "S") and type:
            entities.append(Span(index, index + 1, type))
        elif place in ("I", "L", "E") and type:
            # Relations count entities, so mending a stray tag could move one to another pair.
            if type != open_type:
                raise UnslantError(f"the tag {tag!r} of word {index} continues no entity of its type")
            entities[-1] = Span(entities[-1].start, index + 1, type)
        elif tag.strip() != "O":
            raise f.wrong(f"the tag of word {index}", 'a BILOU tag such as "O" or "B-Loc"', tag)
        open_type = type if place in ("B", "I") else None
    return indexed(fields, tokens, entities, f.others(fields, ("tokens", "tags", "relations")))


class CrossRe:
    """CrossRE's lines, with "sentence", "ner" and "relations"."""

    def recognises(self, source: Source) -> float:
        return SURE if source.keys >= {"sentence", "ner"} else 0

    def read(self, source: Source) -> Iterator[Pair]:
        inclusive = inclusive_ends(source, lambda fields: zip(repeat(fields["sentence"]), fields["ner"]))
        return pairs_of(source, partial(_with_offsets, inclusive))


def _with_offsets(inclusive: bool, fields: f.Fields) -> Sentence:
    tokens = f.strings(fields, "sentence")
    span = partial(f.span, size=len(tokens), inclusive=inclusive)
    rows = f.lists(f.items(fields, "ner"), '"ner"', "[start, end, type]", 2)
    entities = [span("an entity", *row[:3]) for row in rows]
    indices = {entity.bounds: index for index, entity in reversed(list(enumerate(entities)))}

    def index(start: Any, end: Any) -> int:
        if (bounds := span("a relation's mention", start, end).bounds) not in indices:
            raise f.wrong("a relation's mention", 'an entity of "ner"', [start, end])
        return indices[bounds]

    relations = []
    for row in f.lists(f.optional(fields, "relations"), '"relations"', "[start, end, start, end, label]", 5):
        notes = dict(zip(_NOTES, row[5:], strict=False))
        relations.append(Relation(index(*row[:2]), index(*row[2:4]), label_of(row[4]), notes))
    meta = f.others(fields, ("sentence", "ner", "relations"))
    return Sentence(fields.get("doc_key"), tokens, entities, relations, meta)
