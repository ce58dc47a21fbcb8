"""What the readers share: choosing between pairs and documents, and keeping ids apart."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from unslant import UnslantError
from unslant.support import Record, option, unknown
from unslant_formats import fields as f
from unslant_formats.annotated.annotation import Annotation, document_of
from unslant_formats.annotated.pairs import Pairs
from unslant_formats.source import Source


class AnnotatedFormat:
    """A format of text, spans and links. A subclass has `recognises`, and `parse` or its own `annotations`.

    Where no task is asked for, the first text with a link decides, for the rest of its folder too.
    """

    roles: ClassVar[tuple[str, ...]] = ()  # what `columns=` may name
    usual_task: ClassVar[str | None] = None

    def __init__(self) -> None:
        self._task = self.usual_task
        self._links: Counter[str] = Counter()  # by the task that they are for
        self._is_guess = False
        self._ids = f.UniqueIds()
        self._waiting: deque[Annotation] = deque()

    def parse(self, source: Source, fields: f.Fields, number: int) -> Iterable[Annotation]:
        """What one JSON object holds."""
        return ()

    def annotations(self, source: Source) -> Iterator[Annotation]:
        """Those of the whole file. Each is given inside `source.at`, which notes its place."""
        return source.objects(partial(self.parse, source))

    def read(self, source: Source) -> Iterator[Record]:
        for role in source.options.columns if self.roles else ():
            if role not in (*self.roles, "prediction"):
                raise unknown("role of a column in this format", role, self.roles)
        source.options.used.update(self.roles)
        self._task = source.task or self._task
        self._is_guess = not source.task and "coref" in self.roles
        self._look_ahead(source)
        has_spans = False
        for annotation in self.annotations(source):
            has_spans |= annotation.links is not None and bool(annotation.mentions)
            self._take(annotation, source)
            with source.at(source.place[0], record=source.place[1]):
                while self._waiting and self._task:
                    each = self._waiting.popleft()
                    yield from [document_of(each, source)] if self._task == "coref" else Pairs(each, source)
        if has_spans and self._task and not self._links["coref" if self._task == "coref" else "relations"]:
            source.place = 1, None
            source.warn(self._unlinked(source))

    def _take(self, annotation: Annotation, source: Source) -> None:
        if (id := self._ids(annotation.document.id)) != annotation.document.id:
            source.warn("an id comes again, as when several people annotate a text. Each is read")
            annotation.document = replace(annotation.document, id=id)
        joins = [(one, other) for one, other in annotation.joins if one != other]
        self._links.update(relations=len(annotation.relations), coref=len(joins))
        if not self._task and (annotation.relations or annotation.joins):
            self._task = "relations" if annotation.relations else "coref"
        self._waiting.append(annotation)

    def _look_ahead(self, source: Source) -> None:
        """The first texts together show how the file counts characters, which one alone may not."""
        trial = copy(source)
        trial.omitted, trial.warnings = Counter(), {}
        for fields in source.first if "coref" in self.roles or "text" in self.roles else ():
            with suppress(UnslantError, f.FileFault):  # told when the text is read
                list(type(self)().parse(trial, fields, 0))

    @property
    def undecided(self) -> str | None:
        """At the end of a reading, why the user has to choose between pairs and documents."""
        choices = f"Use {option('task', 'relations')} or {option('task', 'coref')}"
        if self._waiting and not self._task:
            return f"it has no link to show whether it holds pairs or documents. {choices}"
        if self._is_guess and self._task and self._links[self._task] < max(self._links.values(), default=0):
            relations, coref = self._links["relations"], self._links["coref"]
            return f"it has {relations:,} relation(s) and {coref:,} coreference link(s). {choices}"
        return None

    def _unlinked(self, source: Source) -> str:
        if self._task != "coref":
            return f"the file has no relation, so every pair is labelled {source.negative}"
        cause = "the file has no coreference link, so no two mentions are in one cluster"
        if "coref" in self.roles:
            return f"{cause}. To name the label of such links, use {option('columns', {'coref': 'LABEL'})}"
        return cause


def layer_key(source: Source, fields: f.Fields, layer: str) -> str:
    """Of "clusters" and "predicted_clusters", say, the second for a model's answers and else the first."""
    predicted = f"predicted_{layer}"
    if layer in source.answer_keys:  # they stand in the gold's place already
        return layer
    if source.predicted and predicted in fields:
        return predicted
    if layer in source.columns:
        f.required(fields, source.columns[layer])
        return source.columns[layer]
    key = f.first_key(fields, layer, predicted)
    if key != layer:
        source.warn(f'it has no "{layer}", so "{key}" is read')
    elif predicted in fields and not source.options.gold:
        fix = option("columns", {layer: predicted})
        source.warn(f'"{layer}" is read. For "{predicted}" beside it, use {fix}')
    return key


def metadata(source: Source, fields: f.Fields, known: Iterable[str]) -> dict[str, Any]:
    """The plain values beside the annotation. Any other may count words, and would not follow an edit."""
    meta, nested = {}, fields["meta"] if isinstance(fields.get("meta"), dict) else {}
    for key, value in f.others({**fields, **nested}, {*known, "meta"}).items():
        if not isinstance(value, list | dict):
            meta[key] = value
        elif value:
            source.left_out(f"values of {key[:40]!r}")
    return meta
