"""DocRED: documents whose relations hold between entities, each of which has one mention or more."""

from collections.abc import Iterator
from typing import Any

from unslant import Span, UnslantError
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats.annotated.annotation import Annotation, Link
from unslant_formats.annotated.reading import AnnotatedFormat, check_name, id_of, metadata
from unslant_formats.annotated.words import Words
from unslant_formats.relations.mentions import label_of
from unslant_formats.source import Source


class DocRed(AnnotatedFormat):
    """DocRED's JSON array, with "sents", "vertexSet" and "labels"."""

    usual_task = "relations"

    def recognises(self, source: Source) -> float:
        return SURE * ({"vertexSet", "sents"} <= source.keys)

    def parse(self, source: Source, fields: f.Fields, number: int) -> Iterator[Annotation]:
        words = Words(fields, "sents")
        mentions: list[Span] = []
        entities = []
        for entity in f.lists(f.items(fields, "vertexSet"), '"vertexSet"', "a list of mentions", 1):
            entities.append(range(len(mentions), len(mentions) + len(entity)))
            mentions += (_mention(source, words, mention) for mention in entity)
        links = [_link(each, len(entities)) for each in _relations(fields)]
        meta = metadata(source, fields, ("title", "sents", "vertexSet", "labels"))
        document = words.document(id_of(source, fields.get("title"), number), meta)
        labelled = fields.get("labels") is not None
        yield Annotation(document, mentions, links if labelled else None, entities, of_entities=True)


def _mention(source: Source, words: Words, mention: Any) -> Span:
    sentence = f.whole(f.required(mention, "sent_id", "a mention"), '"sent_id"')
    start, end = f.ends(f.required(mention, "pos", "a mention"), '"pos"')
    span = words.span(start, end, mention.get("type"), inclusive=source.inclusive(False), sentence=sentence)
    check_name(source, words.of(span), mention.get("name"))
    return span


def _relations(fields: f.Fields) -> list[f.Fields]:
    if not isinstance(columns := fields.get("labels"), dict):
        return f.objects(fields, "labels")
    # The copy on the Hugging Face Hub has a list for each key.
    heads, tails, labels = (f.items(columns, key) for key in ("head", "tail", "relation_id"))
    if not len(heads) == len(tails) == len(labels):
        raise UnslantError('the lists of "labels" differ in length')
    return [{"h": h, "t": t, "r": r} for h, t, r in zip(heads, tails, labels, strict=True)]


def _link(relation: f.Fields, entities: int) -> Link:
    head, tail = (f.whole(f.required(relation, key, "a relation"), f'"{key}"') for key in "ht")
    if max(head, tail) >= entities:
        raise UnslantError(f"a relation names entity {max(head, tail)}, and there are {entities}, from 0")
    return Link(head, tail, label_of(relation.get("r")))
