"""SpERT, CoNLL04 and CrossRE: sentences that list their entities and relations. Each gives all its ordered pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, product, repeat
from typing import Any, ClassVar, NamedTuple

from unslant import Pair, Span, UnslantError
from unslant.plugin import Sink, warn
from unslant.support import SURE, option
from unslant_formats import fields as f
from unslant_formats import limits
from unslant_formats.ends import inclusive_ends
from unslant_formats.relations.mentions import (
    NEGATIVES,
    entities_of,
    label_of,
    loose_fields,
    lose_columns,
    metadata,
    relations_among,
    writable,
)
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


def _pairs_of(source: Source, parse: Callable[[f.Fields], Sentence]) -> Iterator[Pair]:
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


def _indexed(fields: f.Fields, tokens: tuple[str, ...], entities: list[Span], meta: f.Fields) -> Sentence:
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
        return _pairs_of(source, _tagged)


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
    return _indexed(fields, tokens, entities, f.others(fields, ("tokens", "tags", "relations")))


class CrossRe:
    """CrossRE's lines, with "sentence", "ner" and "relations"."""

    def recognises(self, source: Source) -> float:
        return SURE if source.keys >= {"sentence", "ner"} else 0

    def read(self, source: Source) -> Iterator[Pair]:
        inclusive = inclusive_ends(source, lambda fields: zip(repeat(fields["sentence"]), fields["ner"]))
        return _pairs_of(source, partial(_with_offsets, inclusive))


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


class Spert:
    """SpERT's JSON array, with "tokens", "entities" (with exclusive ends) and "relations"."""

    writes: ClassVar = {Pair: ()}

    def recognises(self, source: Source) -> float:
        return SURE if source.keys >= {"tokens", "entities"} and "subject" not in source.keys else 0

    def read(self, source: Source) -> Iterator[Pair]:
        return _pairs_of(source, partial(_with_entities, source.inclusive(False)))

    def write(self, pairs: Iterable[Pair], sink: Sink) -> None:
        unlisted: Counter[Any] = Counter()
        sink.json_array(_render(run, sink, unlisted) for run in _by_sentence(writable(pairs)))
        added = unlisted.pop(None, 0)
        if len(unlisted) > 1:
            both = " and ".join(map(repr, unlisted))
            raise UnslantError(f"{both} could mean no relation. Name the one with {option('negative')}.")
        if added:
            warn(
                f"SpERT takes every unlisted pair of entities as unrelated: the file reads back with "
                f"{added} more pairs than were written."
            )
        for label in unlisted.keys() - {"no_relation"}:
            warn(f"Pairs labelled {label} are unlisted: read with {option('negative', label)}.")


def _with_entities(inclusive: bool, fields: f.Fields) -> Sentence:
    tokens, entities = f.strings(fields, "tokens"), []
    for item in f.items(fields, "entities"):
        start, end = (f.required(item, key, "an entity") for key in ("start", "end"))
        type = item.get(f.sole_key(item, "type", "label"))
        entities.append(f.span("an entity", start, end, type, size=len(tokens), inclusive=inclusive))
    return _indexed(fields, tokens, entities, metadata(fields, ("tokens", "entities", "relations")))


def _by_sentence(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    """Runs of pairs from one sentence. A pair that comes round again begins a copy of the sentence."""
    for _, alike in groupby(pairs, lambda pair: (pair.tokens, pair.entities, pair.label is None)):
        run: dict[tuple[Span, Span], Pair] = {}
        for pair in alike:
            if (pair.subject, pair.object) in run:
                yield list(run.values())
                run = {}
            run[pair.subject, pair.object] = pair
        yield list(run.values())


def _render(pairs: list[Pair], sink: Sink, unlisted: Counter[Any]) -> dict[str, Any]:
    """`unlisted` counts the pairs that the file only implies, by label. Those that were not given have none."""
    negatives = (sink.negative,) if sink.negative else NEGATIVES
    unlisted.update(label for pair in pairs for label in pair.labels if label in negatives)
    first = pairs[0]
    mentions = {mention: None for pair in pairs for mention in (pair.subject, pair.object)}
    entities = list(dict.fromkeys([*first.entities, *sorted(mentions, key=lambda span: span.bounds)]))
    if len(entities) > limits.ENTITIES:
        raise UnslantError(f"Cannot write {first.id!r}: it has more than {limits.ENTITIES} entities.")
    index = {entity: position for position, entity in enumerate(entities)}
    given = {(pair.subject, pair.object) for pair in pairs if pair.subject != pair.object}
    unlisted[None] += len(entities) * (len(entities) - 1) - len(given)
    lose_columns(first, sink)
    if not first.entities:
        sink.loses("the ids of pairs")
    fields: dict[str, Any] = {
        "tokens": first.tokens,
        "entities": [{"type": e.type, "start": e.start, "end": e.end} for e in entities],
    }
    if first.label is not None:
        fields["relations"] = [
            {"type": label, "head": index[pair.subject], "tail": index[pair.object]}
            for pair in pairs
            for label in pair.labels
            # A mention paired with itself is never implied, so it stays listed.
            if label not in negatives or pair.subject == pair.object or pair.more_labels
        ]
    elif any(pair.subject == pair.object for pair in pairs):
        sink.loses("unlabelled pairs of a mention with itself")
    shared = {k: v for k, v in first.meta.items() if all(k in p.meta and p.meta[k] == v for p in pairs)}
    key = first.meta.get("orig_id", first.meta.get("doc_key", first.id.rpartition(":")[0] or first.id))
    return fields | {"orig_id": key} | loose_fields(shared)
