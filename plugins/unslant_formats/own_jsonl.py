"""Our own JSON Lines: a pair a line, with every field of `Pair` and exclusive ends; or a prediction a line."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from unslant import Pair, Prediction, Span
from unslant.plugin import Sink
from unslant.support import DAMAGED, LIKELY, Record
from unslant_formats import tabular
from unslant_formats.coref.jsonl import CorefJsonLines
from unslant_formats.relations.mentions import label_field, writable
from unslant_formats.relations.pair_rows import VERSION
from unslant_formats.source import Source


class JsonLines:
    """unslant's own JSON Lines, which keeps everything about a pair. It knows a table's column names too."""

    writes: ClassVar[dict[type, tuple[str, ...]]] = {Pair: (".jsonl",)}

    def recognises(self, source: Source) -> float:
        # Of any other JSON, this reader says what is wrong or missing.
        return (LIKELY if tabular.find(source) else DAMAGED) if source.is_json else 0

    def read(self, source: Source) -> Iterator[Record]:
        if (documents := CorefJsonLines()).recognises(source):  # so that --format jsonl suits both tasks
            return documents.read(source)
        return tabular.read_rows(source) if source.is_json else source.objects(lambda fields, number: ())

    def write(self, records: Iterable[Any], sink: Sink) -> None:
        sink.json_lines(map(_render, writable(records)))


class Predictions(JsonLines):
    """Predictions as JSON Lines, with "id", "label" and "score"."""

    writes: ClassVar = {Prediction: (".jsonl",)}

    def write(self, records: Iterable[Prediction], sink: Sink) -> None:
        # "version" is written only from version 2 on.
        sink.json_lines({"id": it.id, "label": label_field(it), "score": it.score} for it in records)


def _listed(span: Span) -> list[Any]:
    return [*span.bounds] if span.type is None else [*span.bounds, span.type]


def _render(pair: Pair) -> dict[str, Any]:
    optional = {
        "label": label_field(pair),
        "entities": [_listed(entity) for entity in pair.entities],
        "gaps": pair.gaps,
        "columns": pair.columns,
        "meta": pair.meta,
    }
    return {
        "version": VERSION,
        "id": pair.id,
        "tokens": pair.tokens,
        "subject": _listed(pair.subject),
        "object": _listed(pair.object),
        **{key: value for key, value in optional.items() if value},
    }
