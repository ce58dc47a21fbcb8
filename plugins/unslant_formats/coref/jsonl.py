"""The field's JSON Lines: `doc_key`, `sentences` and `clusters`, in document word offsets with inclusive ends."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, repeat
from typing import Any, ClassVar

from unslant import Document, Span, UnslantError
from unslant.plugin import Sink
from unslant.support import SURE, Clusters, Mention, option, tiling
from unslant_formats import fields as f
from unslant_formats.coref.brackets import notes_of
from unslant_formats.coref.text import of_text
from unslant_formats.ends import Mentions, inclusive_ends
from unslant_formats.relations.tags import is_tagged
from unslant_formats.roles import role_of
from unslant_formats.source import Source

VERSION = 1

_VERSION_KEY = "unslant_version"  # "version" may be the user's own
_OURS = 0.95  # whatever else its metadata looks like
_CLUSTERS = ("predicted_clusters", "clusters")
_KEYS = {
    *(_VERSION_KEY, "doc_key", "sentences", "speakers", *_CLUSTERS),
    *("gaps", "columns", "marks", "mention_notes", "meta"),
}
_OF_ALLENNLP = ("document", "top_spans", "antecedent_indices", "predicted_antecedents")  # its predictor's
_FOREIGN = {
    "subtoken_map": "its sentences and offsets are in subwords (it has a subtoken_map), not in words. "
    "Use the file that it was made from, or the predictions written as CoNLL",
    "mention_clusters": 'it has "mention_clusters", counted within sentences. Give "clusters" of '
    "[first word, last word], counted through the document",
}


class CorefJsonLines:
    """JSON Lines with doc_key, sentences and clusters, which keeps everything about a document."""

    writes: ClassVar = {Document: (".jsonl", ".jsonlines")}

    def recognises(self, source: Source) -> float:
        keys = source.keys
        if _VERSION_KEY in keys and ("doc_key" in keys or "id" not in keys):  # our tables have that key too
            return _OURS
        lists = (fields.get(key) for fields in source.first for key in ("sentences", *_CLUSTERS))
        in_words = any(isinstance(each, list) for each in lists)
        mentions = {"subject", "object"} <= {(role_of(key) or " ").split(" ")[0] for key in keys}
        of_pairs = mentions or keys & {"relations", "ner", "entities"}
        is_marked = "text" in keys and any(is_tagged(str(fields.get("text"))) for fields in source.first)
        in_text = "doc_key" in keys and keys & {"text", "tokens"} and not (of_pairs or is_marked)
        return SURE if in_words or in_text else 0

    def read(self, source: Source) -> Iterator[Document]:
        given = [fields["clusters"] for fields in source.first if "clusters" in fields]
        has_gold = any(given) or (given and source.options.gold)
        if "clusters" in source.options.columns:
            return _documents(source, (source.key({}, "clusters"),))
        is_gold = str(source.options.format).lower() == "coref-gold" or (has_gold and not source.predicted)
        return _documents(source, ("clusters",) if is_gold else _CLUSTERS)

    def write(self, documents: Iterable[Document], sink: Sink) -> None:
        sink.json_lines(map(_render, documents))


def _documents(source: Source, keys: tuple[str, ...]) -> Iterator[Document]:
    """The clusters are under the first of `keys` that a record has."""

    def mentions(fields: f.Fields) -> Mentions:
        words = [*chain(*fields["sentences"])] if "sentences" in fields else fields["tokens"]
        clusters = () if _VERSION_KEY in fields else fields[f.first_key(fields, *keys)]
        return zip(repeat(words), chain(*clusters))

    has_words = source.keys & {"sentences", "tokens", "document"}
    return source.objects(partial(_parse, source, keys, not has_words or inclusive_ends(source, mentions)))


def _span(value: Any, what: str, size: int, inclusive: bool = True) -> Span:
    start, end = f.ends(value, what, "[first word, last word]")
    return f.span(what, start, end, size=size, inclusive=inclusive, within="document")


def _clusters(fields: f.Fields, key: str, size: int, inclusive: bool) -> Clusters:
    # Notes name their span, so those of clusters that another program has replaced fall away.
    noted: defaultdict[Span, deque[dict[str, str]]] = defaultdict(deque)
    for entry in f.lists(f.optional(fields, "mention_notes"), '"mention_notes"') if key == "clusters" else ():
        if len(entry) != 3 or not isinstance(entry[2], dict):
            raise f.wrong('each of "mention_notes"', "[first word, last word, {notes}]", entry)
        noted[_span(entry[:2], "a noted mention", size)].append({k: str(v) for k, v in entry[2].items()})

    def mention(value: Any) -> Span:
        span = _span(value, "a mention", size, inclusive)
        if not noted.get(span):
            return span
        notes = noted[span].popleft()
        return Mention(span.start, span.end, notes.pop("span_type", None), notes)

    return tuple(tuple(map(mention, cluster)) for cluster in f.lists(f.items(fields, key), f'"{key}"'))


def _unannotated(id: str, text_key: str, fields: f.Fields) -> Document:
    for key in sorted(fields.keys() & _KEYS - {"meta"}):
        raise UnslantError(f'"{key}" counts words, so it needs "sentences" of words in place of "text"')
    meta = {**f.others(fields, (text_key, "meta")), **f.mapping(fields, "meta")}
    return replace(of_text(f.string(fields, text_key), id), meta=meta)


def _parse(
    source: Source, cluster_keys: tuple[str, ...], inclusive: bool, fields: f.Fields, number: int
) -> Iterator[Document]:
    f.check_version(fields.get(_VERSION_KEY, 1), VERSION)
    for foreign in _FOREIGN.keys() & fields.keys():
        raise source.error(_FOREIGN[foreign])
    # Beside "doc_key", another id is metadata.
    id_keys = ("doc_key",) if fields.get("doc_key") is not None else ("doc_id", "id")
    id_key = source.key(fields, "id", *id_keys)
    id = f.identifier(fields.get(id_key), source.unnamed(number))
    has_words = "sentences" in fields or "tokens" in fields
    if isinstance(fields.get("document"), list) and not has_words:
        fields = {**f.others(fields, _OF_ALLENNLP), "tokens": fields["document"]}
    elif not has_words and (key := source.key(fields, "text", "text")) in fields:
        yield _unannotated(id, key, f.others(fields, (id_key, _VERSION_KEY)))
        return
    flat = "sentences" not in fields and "tokens" in fields
    sentences = f.lists([f.items(fields, "tokens")] if flat else f.items(fields, "sentences"), '"sentences"')
    tokens = f.strings({"the words": list(chain(*sentences))}, "the words")
    if tokens and (tokens[0], tokens[-1]) in (("[CLS]", "[SEP]"), ("<s>", "</s>")):
        raise source.error(f"its sentences begin with {tokens[0]}, so they are subwords. Give whole words")
    again = None if flat or _VERSION_KEY in fields else fields.get("tokens")
    if isinstance(again, list) and all(isinstance(word, str) for word in again) and tuple(again) != tokens:
        source.warn('"sentences" and "tokens" differ. "sentences" are read')
    keys = [key for key in cluster_keys if fields.get(key) is not None]
    is_unasked = source.guessed and not source.options.gold
    if is_unasked and keys == ["clusters"] and fields.get("predicted_clusters"):
        fix = option("columns", {"clusters": "predicted_clusters"})
        source.warn(f'the gold "clusters" are read. For "predicted_clusters" beside them, use {fix}')
    given = f.mapping(fields, "columns")
    columns = {name: tuple(f.items(given, name)) for name in given}
    if fields.get("speakers"):
        speakers = f.items(fields, "speakers")
        each_word = chain(*speakers) if all(isinstance(each, list) for each in speakers) else speakers
        columns["speaker"] = tuple(each_word)
    for name, values in columns.items():
        if not all(isinstance(value, str | int | float | None) for value in values):
            raise UnslantError(f"the values of {name!r} must be a string or a number for each word")
    marks = f.mapping(fields, "marks")
    yield Document(
        id,
        tokens,
        tiling(accumulate(map(len, sentences))),
        _clusters(fields, keys[0], len(tokens), inclusive) if keys else None,
        gaps=None if fields.get("gaps") is None else f.strings(fields, "gaps"),
        columns=columns,
        marks={name: _span(at, f"mark {name!r}", len(tokens)) for name, at in marks.items()},
        meta={**f.others(fields, {*_KEYS, *keys, id_key, *["tokens"] * flat}), **f.mapping(fields, "meta")},
    )


def _render(document: Document) -> dict[str, Any]:
    def by_sentence(values: tuple[Any, ...]) -> list[tuple[Any, ...]]:
        return [values[sentence.start : sentence.end] for sentence in document.sentences]

    line: dict[str, Any] = {"doc_key": document.id, "sentences": by_sentence(document.tokens)}
    if "speaker" in document.columns:
        line["speakers"] = by_sentence(document.columns["speaker"])
    mentions = list(chain(*document.clusters or ()))
    if any(span.start == span.end for span in (*mentions, *document.marks.values())):
        raise UnslantError(f"Cannot write document {document.id!r}: it has a mention with no words.")
    if document.clusters is not None:
        line["clusters"] = [[[span.start, span.end - 1] for span in each] for each in document.clusters]
    notes = ((it, {**notes_of(it), **({"span_type": it.type} if it.type else {})}) for it in mentions)
    taken = {*_KEYS, *_FOREIGN}
    optional = {
        "marks": {name: [span.start, span.end - 1] for name, span in document.marks.items()},
        "gaps": document.gaps,
        "columns": f.others(document.columns, ("speaker",)),
        "mention_notes": [[span.start, span.end - 1, its] for span, its in notes if its],
        "meta": {key: value for key, value in document.meta.items() if key in taken},
    }
    extras = {key: value for key, value in optional.items() if value}
    # The blank lines of a text file lie between its documents, and are no part of them.
    return {**line, **f.others(document.meta, {*taken, "blank_lines"}), **extras, _VERSION_KEY: VERSION}
