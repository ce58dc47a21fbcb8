"""Label Studio's JSON export: tasks, each with its data and the annotations made of it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from unslant import UnslantError
from unslant.support import SURE, listed, option
from unslant_formats import fields as f
from unslant_formats.annotated.annotation import Annotation, Link, drawn_link, indices_of
from unslant_formats.annotated.offsets import Marked, in_text, marked
from unslant_formats.annotated.reading import AnnotatedFormat, metadata
from unslant_formats.layouts import BUILD
from unslant_formats.source import Source

_ADDRESS = re.compile(
    r"(/data/(upload|local-files)/|/storage-data/|upload/\d+/).*|(https?|s3|gs|azure-blob)://\S+"
)


class LabelStudio(AnnotatedFormat):
    """Label Studio's JSON export, with "data" and "annotations"."""

    roles = ("text", "coref")
    _key: str | None = None  # of the text, in the last task that showed it

    def recognises(self, source: Source) -> float:
        nested = any(isinstance(_as_task(each).get("data"), dict) for each in source.first)
        has_work = source.keys & {"annotations", "completions", "predictions", "result"}
        return SURE if (nested and has_work) or _is_min(source) else 0

    def parse(self, source: Source, fields: f.Fields, number: int) -> Iterator[Annotation]:
        fields = _as_task(fields)
        if "data" not in fields and _is_min(source):
            raise source.error("it is Label Studio's JSON-MIN, which has no links. Export it as JSON")
        data, id = f.mapping(fields, "data"), f.identifier(fields.get("id"), source.unnamed(number))
        predicted = source.predicted and any(each.get("predictions") for each in source.first)
        if predicted and not all(isinstance(each, dict) for each in f.optional(fields, "predictions")):
            raise source.error('its "predictions" are only ids. Export a snapshot that includes them')
        layer = "predictions" if predicted else f.sole_key(fields, "annotations", "completions")
        made = f.optional(fields, layer, dict)
        kept = [each for each in made if not (each.get("was_cancelled") or each.get("skipped"))]
        source.left_out("cancelled annotations", len(made) - len(kept))
        source.left_out("drafts", len(f.optional(fields, "drafts")))
        source.left_out("predictions", 0 if predicted else len(f.optional(fields, "predictions")))
        if made and not kept:
            return
        chosen = [each for each in kept if each.get("ground_truth")] or kept
        source.left_out("annotations beside a ground truth", len(kept) - len(chosen))
        key = source.columns.get("text") or self._key_of(source, fields)
        text = f.string(data, key)
        if _ADDRESS.fullmatch(text):
            raise source.error(
                f'the export holds no text: {key!r} is only the address of a file, as with valueType="url". '
                "Put each file's content in its place, or import the texts themselves"
            )
        meta = metadata(source, {**data, **f.mapping(fields, "meta")}, (key,))
        if not chosen:
            source.warn("a task has no annotation")
            yield Annotation(in_text(source, id, text, [], meta)[0])
        versions: dict[object, tuple[object, Annotation]] = {}
        for each in chosen:
            marks, links = _results(source, f.optional(each, "result", dict))
            document, mentions = in_text(source, id, text, marks, meta)
            arcs = frozenset((mentions[link.head], mentions[link.tail], link.label) for link in links)
            content = document.tokens, frozenset(mentions), arcs
            annotation = Annotation(document, mentions, links, reviewed=True)
            versions.setdefault(content, (each.get("completed_by"), annotation))
        if len(versions) > 1:
            source.warn("the annotations of a task differ and none is the ground truth, so each is read")
        for count, (annotator, annotation) in enumerate(versions.values(), 1):
            if len(versions) > 1:
                name = annotator.get("id") if isinstance(annotator, dict) else annotator
                its_id, its_meta = id if count == 1 else f"{id}#{count}", {**meta, "annotator": name}
                annotation.document = replace(annotation.document, id=its_id, meta=its_meta)
            yield annotation

    def _key_of(self, source: Source, task: f.Fields) -> str:
        """A task with no span to show the text has it where the other tasks do."""
        if _spans_of(task):
            self._key = _text_key(source, task)
        elif self._key is None:
            with suppress(UnslantError):  # that task's own fault, which is told when it is read
                self._key = next((_text_key(source, each) for each in source.first if _spans_of(each)), None)
        return self._key if self._key and self._key in f.mapping(task, "data") else _text_key(source, task)


def _as_task(fields: f.Fields) -> f.Fields:
    """Target storage has a file for each annotation, with the task inside it."""
    if "result" in fields and isinstance(fields.get("task"), dict):
        return {**fields["task"], "annotations": [fields]}
    return fields


def _is_min(source: Source) -> bool:
    return source.keys >= {"annotator", "annotation_id"} and source.keys.isdisjoint(("subject", "sentences"))


def _spans_of(task: f.Fields) -> list[f.Fields]:
    given = (each for key in ("annotations", "completions", "predictions") for each in f.optional(task, key))
    made = (each for each in given if isinstance(each, dict))  # an export gives predictions by their ids
    return [it for each in made for it in f.optional(each, "result", dict) if it.get("type") == "labels"]


def _text_key(source: Source, task: f.Fields) -> str:
    """Which value of "data" is the text. The export names its tag, which need not be named as its key is."""
    data, spans = f.mapping(task, "data"), _spans_of(task)
    keys = [key for key, value in data.items() if isinstance(value, str)]
    quotes = (f.mapping(span, "value").get("text") for span in spans[:20])
    words = [word for quote in quotes if isinstance(quote, str) for word in quote.replace("\\n", " ").split()]
    keys = [key for key in keys if all(word in data[key] for word in words[:20])] or keys
    tags = [span.get("to_name") for span in spans[:20]]
    for choice in (keys, [key for key in keys if key in tags], [key for key in keys if key == "text"]):
        if len(choice) == 1:
            return choice[0]
    if not keys:
        raise UnslantError('its "data" holds no text')
    raise source.error(f"the text could be {listed(keys)}. Name it with {option('columns', {'text': 'KEY'})}")


def _results(source: Source, results: list[f.Fields]) -> tuple[list[Marked], list[Link]]:
    marks: dict[str, Marked] = {}
    spans = [result for result in results if result.get("type") == "labels"]
    if len({str(result.get("to_name")) for result in spans}) > 1:
        raise UnslantError("its spans lie in more than one text")
    for result in spans:
        value, id = f.mapping(result, "value"), str(result.get("id", len(marks)))
        types = f.optional(value, "labels")
        # A region that has labels from two controls is listed twice, under one id.
        source.left_out("further labels of a span", len(types) if id in marks else len(types[1:]))
        mark = marked(value.get("start"), value.get("end"), next(iter(types), None), value.get("text"))
        if marks.setdefault(id, mark).pieces != mark.pieces:
            raise UnslantError(f"two spans have the id {id[:40]!r}")
    for result in (result for result in results if result.get("type") not in ("labels", "relation")):
        type = str(result.get("type"))[:40]
        if "start" in f.mapping(result, "value") and str(result.get("id")) not in marks:
            raise source.error(
                f"its spans are of the type {type!r}, and only Labels in a plain Text are read, not in HTML or "
                f"paragraphs. Annotate plain text, or {BUILD}"
            )
        source.left_out(f"results of type {type!r}")
    indices = {id: index for index, id in enumerate(marks)}
    links: list[Link] = []
    for result in (result for result in results if result.get("type") == "relation"):
        ends = indices_of(indices, (f.required(result, key, "a relation") for key in ("from_id", "to_id")))
        ways = {"right": [ends], "left": [ends[::-1]], "bi": [ends, ends[::-1]]}
        if (direction := str(result.get("direction") or "right")) not in ways:
            raise f.wrong("a relation's direction", "right, left or bi", direction)
        labels = [f.name(label, "a relation's label") for label in f.optional(result, "labels")] or [None]
        links += (drawn_link(source, a, b, label) for a, b in ways[direction] for label in labels)
    return list(marks.values()), links
