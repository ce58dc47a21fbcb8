"""Taggers, which find and type mentions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from unslant.errors import UnslantError
from unslant.interfaces import Tagger
from unslant.records import Document, Span
from unslant.registry import registry


def as_tagger(tagger: str | Tagger, device: str = "cpu", *, lazy: bool = False) -> Tagger:
    """The tagger `NAME:LOCATION`, or a function as it is. With `lazy`, it is loaded at its first call."""
    if callable(tagger):
        return tagger
    if not isinstance(tagger, str):
        raise UnslantError(f"A tagger is a function or NAME:LOCATION, not a {type(tagger).__name__}.")
    if lazy:
        return _LoadedOnFirstCall(tagger, device)
    name, _, location = tagger.partition(":")
    if not location:
        raise UnslantError(
            f"A tagger is written NAME:LOCATION, such as hf:dslim/bert-base-NER, not {tagger!r}."
        )
    component = registry().get("tagger", name)
    built: Tagger = component.build({"device": device} if "device" in component.options else {}, location)
    return built


@dataclass
class _LoadedOnFirstCall:
    spec: str
    device: str

    @cached_property
    def _tagger(self) -> Tagger:
        return as_tagger(self.spec, self.device)

    def __call__(self, documents: Sequence[Document], /) -> Sequence[Sequence[Span]]:
        return self._tagger(documents) if documents else []


def tag(tagger: Tagger, documents: Sequence[Document]) -> list[tuple[Span, ...]]:
    """The entities of each document, checked and in order. Besides a `Span`, `(start, end, type)` will do."""
    answer = tagger(documents)
    found = list(answer) if isinstance(answer, Iterable) else []
    if len(found) != len(documents):
        raise UnslantError(
            f"A tagger returns a list of spans for each document. Given {len(documents)}, it returned {len(found)}."
        )
    return [_checked(spans, document) for spans, document in zip(found, documents, strict=True)]


def _checked(found: Any, document: Document) -> tuple[Span, ...]:
    try:
        spans = {span if isinstance(span, Span) else Span(*span) for span in found}
    except (TypeError, ValueError):
        spans = None
    size = len(document.tokens)
    if spans is None or not all(
        s.start < s.end <= size and s.type and isinstance(s.type, str) for s in spans
    ):
        raise UnslantError(
            f"For the {size} words of {document.id!r} the tagger returned {found!r}. "
            'It must return typed spans of words, not of characters, such as [Span(0, 2, "PER")].'
        )
    return tuple(sorted(spans, key=lambda span: (span.bounds, span.type)))
