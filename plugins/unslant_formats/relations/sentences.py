"""From a sentence with its entities and the relations it lists, to all of its ordered pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unslant import Pair, Span, UnslantError
from unslant_formats import fields as f
from unslant_formats import limits
from unslant_formats.relations.mentions import relations_among
from unslant_formats.source import Source


class Relation(NamedTuple):
    head: int  # an index into the sentence's entities
    tail: int
    label: str
    meta: f.Fields


def label_of(value: object) -> str:
    if (label := f.name(value, "a relation's label")) is None:
        raise UnslantError("a relation has no label")
    return label


def indexed_relations(fields: f.Fields, entities: int) -> list[Relation] | None:
    """SpERT's `{"head", "tail", "type"}`. `None` for a sentence that is not annotated."""
    if fields.get("relations") is None:
        return None
    relations: list[Relation] = []
    for item in f.items(fields, "relations"):
        head, tail = (f.whole(f.required(item, key, "a relation"), f'"{key}"') for key in ("head", "tail"))
        if max(head, tail) >= entities:
            raise UnslantError(
                f"a relation names entity {max(head, tail)}, and the sentence has {entities}, counted from 0"
            )
        key = f.sole_key(item, "type", "label", "relation")
        labels = item[key] if item.get(key) and isinstance(item[key], list) else [item.get(key)]
        meta = f.others(item, ("head", "tail", key))
        relations += (Relation(head, tail, label_of(label), meta) for label in labels)
    return relations


class Pairing:
    """Makes the pairs of one file. An id is `SENTENCE:HEAD-TAIL`, with `#2` on a sentence that repeats."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._unique = f.UniqueIds()

    def pairs(
        self,
        key: str,
        tokens: tuple[str, ...],
        entities: Sequence[Span],
        relations: Sequence[Relation] | None,
        meta: f.Fields,
        gaps: tuple[str, ...] | None = None,
    ) -> Iterator[Pair]:
        if len(entities) > limits.ENTITIES or len(relations or ()) > limits.RELATIONS:
            raise UnslantError(
                f"the sentence has more than {limits.ENTITIES} entities or {limits.RELATIONS:,} relations"
            )
        entities = tuple(entities)
        for entity in entities:
            if not any(word.strip() for word in tokens[entity.start : entity.end]):
                raise UnslantError(f"the entity at word {entity.start} is empty")
        listed: dict[tuple[int, int], list[Relation]] = defaultdict(list)
        for relation in relations or ():
            listed[relation.head, relation.tail].append(relation)
        unlisted = None if relations is None else self._source.negative
        key = self._unique(key)
        for head, subject in enumerate(entities):
            for tail, object in enumerate(entities):
                its = listed.get((head, tail), [])
                if head == tail and not its:
                    continue
                label, *more = (its and relations_among(self._source, (each.label for each in its))) or [
                    unlisted
                ]
                notes = {name: note for each in reversed(its) for name, note in each.meta.items()}
                yield Pair(
                    f"{key}:{head}-{tail}",
                    tokens,
                    subject,
                    object,
                    label,
                    more_labels=tuple(filter(None, more)),
                    entities=entities,
                    gaps=gaps,
                    meta={**meta, **notes},
                )
