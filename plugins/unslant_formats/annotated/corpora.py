"""Corpora in JSON whose mentions are word offsets: DocRED, DyGIE++ and FewRel."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, repeat
from typing import Any

from unslant import Document, Pair, Span, UnslantError
from unslant.support import SURE, tiling
from unslant_formats import fields as f
from unslant_formats.annotated.annotation import Annotation, Link
from unslant_formats.annotated.reading import AnnotatedFormat, layer_key, metadata
from unslant_formats.ends import inclusive_ends
from unslant_formats.relations.mentions import entities_of, label_of, sound
from unslant_formats.source import Source

_LAYERS = ("ner", "relations", "clusters")
_PREDICTED = tuple(f"predicted_{layer}" for layer in _LAYERS)
_FEWREL = re.compile(r'\{\s*("[^"]*"\s*:\s*\[\s*\]\s*,\s*)*"[^"]*"\s*:\s*\[\s*\{\s*"(tokens|h|t)"')


class Words:
    """The sentences under `key`. Blank tokens, which are white space that a tokenizer kept, are no words."""

    def __init__(self, fields: f.Fields, key: str) -> None:
        sentences = f.lists(f.items(fields, key), f'"{key}"', "a list of words")
        self._tokens = f.strings({"the words": list(chain(*sentences))}, "the words")
        self._words = tuple(filter(str.strip, self._tokens))
        self._starts = [0, *accumulate(map(len, sentences))]
        self._places = [0, *accumulate(int(bool(token.strip())) for token in self._tokens)]

    def document(self, id: str, meta: f.Fields) -> Document:
        sentences = tiling(self._places[start] for start in self._starts)
        return Document(id, self._words, sentences, meta=meta)

    def of(self, span: Span) -> tuple[str, ...]:
        return self._words[span.start : span.end]

    def span(
        self, start: Any, end: Any, type: Any = None, *, inclusive: bool, sentence: int | None = None
    ) -> Span:
        """A mention, from token offsets in the document or in one `sentence`."""
        first, size, within = 0, len(self._tokens), "document"
        if sentence is not None:
            if sentence >= len(self._starts) - 1:
                raise UnslantError(f"a mention is in sentence {sentence}, which the document lacks")
            first, within = self._starts[sentence], "sentence"
            size = self._starts[sentence + 1] - first
        span = f.span("a mention", start, end, type, size=size, inclusive=inclusive, within=within)
        start, end = (self._places[first + edge] for edge in span.bounds)
        if start == end:
            raise UnslantError(f"the mention at token {span.start} has only blank tokens")
        return Span(start, end, span.type)


def check_name(source: Source, words: Sequence[str], name: Any) -> None:
    """In these corpora a name is often the entity's, and only near to the mention's words."""
    if isinstance(name, str) and name != " ".join(words):
        found, said = f.squeezed(" ".join(words)), f.squeezed(name)
        if found not in said and said not in found:
            source.warn("a mention's name is not the words at its offsets. The words are read")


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
        count = len(entities)
        links = [Link(*entities_of(it, "ht", count), label_of(it.get("r"))) for it in _relations(fields)]
        meta = metadata(source, fields, ("title", "sents", "vertexSet", "labels"))
        document = words.document(f.identifier(fields.get("title"), source.unnamed(number)), meta)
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
        return f.optional(fields, "labels", dict)
    # The copy on the Hugging Face Hub has a list for each key.
    heads, tails, labels = (f.items(columns, key) for key in ("head", "tail", "relation_id"))
    if not len(heads) == len(tails) == len(labels):
        raise UnslantError('the lists of "labels" differ in length')
    return [{"h": h, "t": t, "r": r} for h, t, r in zip(heads, tails, labels, strict=True)]


class Dygie(AnnotatedFormat):
    """The lines of DyGIE++ and PURE, with "sentences", "ner", "relations" and "clusters"."""

    roles = _LAYERS

    def recognises(self, source: Source) -> float:
        keys = source.keys
        # Coreference files may have a "ner" too, and our own keep the keys of the file that they came from.
        related = keys & {"relations", "predicted_relations", *["ner"] * (source.task == "relations")}
        return SURE if "sentences" in keys and related and "unslant_version" not in keys else 0

    def annotations(self, source: Source) -> Iterator[Annotation]:
        inclusive_ends(source, lambda it: zip(repeat([*chain(*it["sentences"])]), chain(*it["ner"])))
        return super().annotations(source)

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
        id, meta = (
            f.identifier(fields.get("doc_key"), source.unnamed(number)),
            metadata(source, fields, known),
        )
        arcs = None if fields.get(relations) is None else links
        chains = None if fields.get(clusters) is None else groups
        yield Annotation(words.document(id, meta), mentions, arcs, chains, candidates=candidates)


def _rows(fields: f.Fields, key: str, shape: str, least: int) -> list[list[Any]]:
    sentences = f.lists(f.optional(fields, key), f'"{key}"', "a sentence's list")
    return f.lists(list(chain(*sentences)), f'"{key}" in a sentence', shape, least)


class FewRel:
    """FewRel's object of labels, whose pairs have "tokens", "h" and "t"."""

    def recognises(self, source: Source) -> float:
        if _is_from_hub(source):
            return SURE
        # The whole file is one object, too large to parse for a look.
        start = "".join(source.head)
        laid_out = len(source.head) > 1 and source.head[0] == "{"
        return SURE if _FEWREL.match(start) and (laid_out or re.search(r'"h"\s*:\s*\[\s*"', start)) else 0

    def read(self, source: Source) -> Iterator[Pair]:
        if _is_from_hub(source):
            return source.objects(partial(_fewrel_row, source))
        return source.members(partial(_fewrel_pair, source))


def _is_from_hub(source: Source) -> bool:
    return bool(re.search(r'"head"\s*:\s*\{[^{}]*"indices"', "".join(source.head[:20])))


def _fewrel_row(source: Source, fields: f.Fields, number: int) -> Iterator[Pair]:
    """The copy on the Hugging Face Hub has a row for each pair."""
    entities = {
        key[0]: [f.mapping(fields, key).get(part) for part in ("text", "type", "indices")]
        for key in ("head", "tail")
    }
    label = label_of(fields.get("relation"))
    return _fewrel_pair(source, label, {"tokens": fields.get("tokens"), **entities}, number)


def _fewrel_pair(source: Source, label: str, fields: f.Fields, number: int) -> Iterator[Pair]:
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
