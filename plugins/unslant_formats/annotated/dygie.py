"""DyGIE++ and PURE: a document a line, with a list for each sentence and inclusive offsets in the document."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, repeat
from typing import Any

from unslant import Span
from unslant.support import SURE, Record
from unslant_formats import fields as f
from unslant_formats.annotated.annotation import Annotation, Link
from unslant_formats.annotated.reading import AnnotatedFormat, Convert, id_of, layer_key, metadata
from unslant_formats.annotated.words import Words
from unslant_formats.ends import inclusive_ends
from unslant_formats.relations.mentions import label_of
from unslant_formats.source import Source

_LAYERS = ("ner", "relations", "clusters")
_PREDICTED = tuple(f"predicted_{layer}" for layer in _LAYERS)


class Dygie(AnnotatedFormat):
    """The lines of DyGIE++ and PURE, with "sentences", "ner", "relations" and "clusters"."""

    roles = _LAYERS

    def recognises(self, source: Source) -> float:
        keys = source.keys
        # Coreference files may have a "ner" too, and our own keep the keys of the file that they came from.
        related = keys & {"relations", "predicted_relations", *["ner"] * (source.task == "relations")}
        return SURE if "sentences" in keys and related and "unslant_version" not in keys else 0

    def records(self, source: Source, convert: Convert) -> Iterator[Record]:
        inclusive_ends(source, lambda it: zip(repeat([*chain(*it["sentences"])]), chain(*it["ner"])))
        return super().records(source, convert)

    def parse(self, source: Source, fields: f.Fields, number: int) -> Iterator[Annotation]:
        words = Words(fields, "sentences")
        span = partial(words.span, inclusive=source.inclusive(True))
        # A model's relations are scored on the gold entities, where the file has those.
        has_answers = "predicted_relations" in fields or "relations" in source.answer_keys
        on_gold = source.predicted and "ner" in fields and has_answers
        ner = "ner" if on_gold else layer_key(source, fields, "ner")
        relations, clusters = (layer_key(source, fields, layer) for layer in ("relations", "clusters"))
        mentions = [span(*row[:3]) for row in _rows(fields, ner, "[start, end, type]", 2)]
        indices = {mention.bounds: index for index, mention in reversed(list(enumerate(mentions)))}

        def index(mention: Span) -> int:
            if mention.bounds not in indices:
                indices[mention.bounds] = len(mentions)
                mentions.append(mention)
            return indices[mention.bounds]

        links = []
        for row in _rows(fields, relations, "[start, end, start, end, label]", 5):
            head, tail = span(*row[:2]), span(*row[2:4])
            if on_gold and not (head.bounds in indices and tail.bounds in indices):
                source.left_out("predicted relations between spans that are no gold entities")
            else:
                links.append(Link(index(head), index(tail), label_of(row[4])))
        candidates = len(mentions)
        groups = []
        for cluster in f.lists(f.optional(fields, clusters), f'"{clusters}"'):
            groups.append(range(len(mentions), len(mentions) + len(cluster)))
            mentions += (span(*row[:2]) for row in f.lists(cluster, "a cluster", "[start, end]", 2))
        known = ("doc_key", "sentences", "sentence_start", *_LAYERS, *_PREDICTED, ner, relations, clusters)
        id, meta = id_of(source, fields.get("doc_key"), number), metadata(source, fields, known)
        arcs = None if fields.get(relations) is None else links
        chains = None if fields.get(clusters) is None else groups
        yield Annotation(words.document(id, meta), mentions, arcs, chains, candidates=candidates)


def _rows(fields: f.Fields, key: str, shape: str, least: int) -> list[list[Any]]:
    sentences = f.lists(f.optional(fields, key), f'"{key}"', "a sentence's list")
    return f.lists(list(chain(*sentences)), f'"{key}" in a sentence', shape, least)
