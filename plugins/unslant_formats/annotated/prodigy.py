"""Prodigy's `db-out` lines, from the recipes that draw relations or coreference."""

from collections.abc import Iterator
from itertools import chain

from unslant import UnslantError
from unslant.support import SURE
from unslant_formats import fields as f
from unslant_formats.annotated.annotation import Annotation, drawn_link
from unslant_formats.annotated.offsets import Bounds, Marked, in_text, marked
from unslant_formats.annotated.reading import AnnotatedFormat, metadata
from unslant_formats.source import Source

_KNOWN = ("id", "text", "html", "tokens", "spans", "relations", "answer", "config")


class Prodigy(AnnotatedFormat):
    """Prodigy's lines, with "text", "spans" and "relations"."""

    roles = ("coref",)

    def __init__(self) -> None:
        super().__init__()
        self._inputs: set[str] = set()

    def recognises(self, source: Source) -> float:
        lists = (each["relations"] for each in source.first if isinstance(each.get("relations"), list))
        arcs, keys = chain.from_iterable(lists), source.keys
        drawn = any(isinstance(arc, dict) and arc.keys() & {"child", "child_span"} for arc in arcs)
        saved = "_input_hash" in keys or ("spans" in keys and not keys.isdisjoint(("answer", "relations")))
        return SURE * ("text" in keys and (drawn or saved) and keys.isdisjoint(("subject", "sentences")))

    def parse(self, source: Source, fields: f.Fields, number: int) -> Iterator[Annotation]:
        if fields.get("answer") not in (None, "accept"):
            source.left_out(f"tasks answered {str(fields['answer'])[:20]!r}")
            return
        if (digest := fields.get("_input_hash")) is not None:
            if str(digest) in self._inputs:
                source.warn("a text was annotated more than once, and each version is read")
            self._inputs.add(str(digest))
        text = f.string(fields, "text")
        marks = [_span(each) for each in f.optional(fields, "spans", dict)]
        indices = {mark.pieces[0]: index for index, mark in reversed(list(enumerate(marks)))}
        arcs = f.optional(fields, "relations", dict)
        bare = any(arc.get(f"{end}_span") is None for arc in arcs for end in ("head", "child"))
        tokens = _token_spans(text, f.optional(fields, "tokens", dict), marks) if bare else []

        def index(arc: f.Fields, end: str) -> int:
            if arc.get(f"{end}_span") is not None:
                mark = _span(f.mapping(arc, f"{end}_span"))
            elif (token := f.whole(f.required(arc, end, "a relation"), f'"{end}"')) < len(tokens):
                mark = Marked([tokens[token]])
            else:
                raise UnslantError(f"a relation names token {token}, and there are {len(tokens)}, from 0")
            if mark.pieces[0] not in indices:  # an arc may end on a word that is no span
                indices[mark.pieces[0]] = len(marks)
                marks.append(mark)
            return indices[mark.pieces[0]]

        links = [
            drawn_link(source, index(arc, "head"), index(arc, "child"), f.name(arc.get("label"), "a label"))
            for arc in arcs
        ]
        meta = metadata(source, fields, (*_KNOWN, *(key for key in fields if key.startswith("_"))))
        if annotator := fields.get("_annotator_id") or fields.get("_session_id"):
            meta["annotator"] = str(annotator)
        document, mentions = in_text(
            source, f.identifier(fields.get("id"), source.unnamed(number)), text, marks, meta
        )
        is_labelled = fields.get("relations") is not None
        yield Annotation(document, mentions, links if is_labelled else None, reviewed="answer" in fields)


def _span(span: f.Fields) -> Marked:
    start, end = (f.required(span, key, "a span") for key in ("start", "end"))
    return marked(start, end, span.get("label"), span.get("text"))


def _token_spans(text: str, tokens: list[f.Fields], marks: list[Marked]) -> list[Bounds]:
    """For each token, the bounds of the shortest span that it is part of, or else its own."""
    spans = sorted((mark.pieces[0] for mark in marks), reverse=True)
    around: list[Bounds] = []
    found, end = [], 0
    for token in tokens:
        word = f.string(token, "text")
        if (start := text.find(word, end)) < 0:
            raise UnslantError(f"the token {word[:40]!r} is not in the text")
        end = start + len(word)
        while spans and spans[-1][0] <= start:
            around.append(spans.pop())
        around = [span for span in around if span[1] >= end]
        found.append(min(around, key=lambda span: span[1] - span[0], default=(start, end)))
    return found
