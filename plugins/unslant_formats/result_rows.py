"""Records as the rows of a table: with the user's columns, the mentions' text, and character offsets."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

from unslant import Document, Pair, Prediction, UnslantError
from unslant.support import character_bounds
from unslant_formats import roles
from unslant_formats.annotated import mention_table
from unslant_formats.relations.mentions import ROLES, label_field

Row = dict[str, Any]

_LAYOUT = ("blank_lines", "conll", "conllu")  # how a file was laid out is no column of the user's
_REPEATED = 5000  # a text up to this length is in each of its rows, so that any may be deleted


def each_row(records: Iterable[Any], pairs: Iterable[Pair] | None = None) -> Iterator[Row]:
    if pairs is not None:
        for prediction, pair in zip_longest(records, pairs):
            are_records = isinstance(prediction, Prediction) and isinstance(pair, Pair)
            if not are_records or str(prediction.id) != pair.id:
                raise UnslantError("pairs must hold the pair of each prediction, in the same order.")
            yield _of_pair(pair, _answer(prediction))
        return
    for record in records:
        if hasattr(record, "rows"):
            yield from record.rows()
        elif isinstance(record, Document):
            yield from _of_document(record)
        elif isinstance(record, Pair):
            yield _of_pair(record, {})
        elif isinstance(record, Prediction):
            yield {"id": record.id, **_answer(record)}
        else:
            raise UnslantError(f"Give facts, predictions, pairs or documents, not a {type(record).__name__}.")


def _answer(prediction: Prediction) -> Row:
    score = None if prediction.score is None else float(prediction.score)
    return {"prediction": label_field(prediction), "score": score}


def _of_pair(pair: Pair, answer: Row) -> Row:
    row: Row = {"id": pair.id, "text": (text := pair.text)}
    for role, mention in zip(ROLES, (pair.subject, pair.object), strict=True):
        start, end = pair.characters(mention)
        row |= {role: text[start:end], f"{role}_start": start, f"{role}_end": end}
        if mention.type is not None:
            row[f"{role}_type"] = mention.type
    if pair.label is not None:
        row["label"] = label_field(pair)
    # Another column with a role would be a rival to ours when the table is read.
    kept = () if answer else ("prediction", "score")
    taken = [name for name in pair.meta if name not in kept and roles.role_of(str(name))]
    return row | answer | _others(pair.meta, taken)


def _of_document(document: Document) -> Iterator[Row]:
    """`written_at` repeats a mention's offsets, so that reading can tell whether they or its words were changed."""
    text = document.text
    ours = {name for names in roles.OF_DOCUMENTS.values() for name in names}
    if document.clusters is not None:
        ours.update(map(roles.simplified, mention_table.COLUMNS))
    others = _others(document.meta, [name for name in document.meta if roles.simplified(str(name)) in ours])
    if document.clusters is None:
        yield {"id": document.id, "text": text, **others}
        return
    row = {**dict.fromkeys(mention_table.COLUMNS[:5]), "id": document.id, **others}
    row |= {"text": text, "written_at": "none", "unslant_version": mention_table.VERSION}
    if not document.clusters or len(text) > _REPEATED:
        yield row
        row = {**row, "text": None}
    bounds = character_bounds(document.tokens, document.gaps)
    for number, cluster in enumerate(document.clusters):
        for span in cluster:
            start = bounds[span.start][0] if span.start < len(bounds) else len(text)
            end = bounds[span.end - 1][1] if span.start < span.end else start
            place = {"start": start, "end": end, "written_at": f"{start} to {end}"}
            yield {**row, "cluster": number, "mention": text[start:end], **place}


def _others(meta: Mapping[str, Any], taken: list[str]) -> Row:
    others = {}
    for key, value in meta.items():
        name = str(key)
        while key in taken and name in (str(key), *meta):
            name = f"input_{name}"
        if key not in _LAYOUT:
            others[name] = value
    return others
