"""SpERT: a JSON array of sentences, each with its entities (exclusive ends) and its related pairs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, ClassVar

from unslant import Pair, Span, UnslantError
from unslant.plugin import Sink, warn
from unslant.support import SURE, option
from unslant_formats import fields as f
from unslant_formats import limits
from unslant_formats.relations.mentions import NEGATIVES, loose_fields, lose_columns, metadata, writable
from unslant_formats.relations.sentences import Sentence, indexed, pairs_of
from unslant_formats.source import Source


class Spert:
    """SpERT's JSON array, with "tokens", "entities" and "relations"."""

    writes: ClassVar = {Pair: ()}

    def recognises(self, source: Source) -> float:
        return SURE if source.keys >= {"tokens", "entities"} and "subject" not in source.keys else 0

    def read(self, source: Source) -> Iterator[Pair]:
        return pairs_of(source, partial(_parse, source.inclusive(False)))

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


def _parse(inclusive: bool, fields: f.Fields) -> Sentence:
    tokens, entities = f.strings(fields, "tokens"), []
    for item in f.items(fields, "entities"):
        start, end = (f.required(item, key, "an entity") for key in ("start", "end"))
        type = item.get(f.sole_key(item, "type", "label"))
        entities.append(f.span("an entity", start, end, type, size=len(tokens), inclusive=inclusive))
    return indexed(fields, tokens, entities, metadata(fields, ("tokens", "entities", "relations")))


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
