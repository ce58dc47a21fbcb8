"""The words of a corpus that comes in sentences of tokens."""

from itertools import accumulate, chain
from typing import Any

from unslant import Document, Span, UnslantError
from unslant.support import tiling
from unslant_formats import fields as f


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
