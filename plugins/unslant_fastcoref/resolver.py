"""The resolver: fastcoref is given the document's own words."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from unslant import Document, Span, UnslantError
from unslant_fastcoref import library

Bounds = tuple[int, int]

# Models were trained on "she 's" and "did n't", and may find a mention in the first half.
_CLITIC = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|d|ll|re|ve|m))\b", re.IGNORECASE)


class Resolver:
    """A fastcoref model, which answers in characters. A copy that is sent to another process loads it again there."""

    def __init__(self, location: str, device: str) -> None:
        self._arguments = location, device
        self._predictor = library.load(location, device)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def __call__(self, documents: Sequence[Document], /) -> list[list[list[Bounds]]]:
        split = [
            document.cut(found.start() for found in _CLITIC.finditer(document.text)) for document in documents
        ]
        answers = self._answers([document for document in split if document.tokens])
        return [_in_characters(document, next(answers)) if document.tokens else [] for document in split]

    def _answers(self, documents: Sequence[Document]) -> Iterator[Any]:
        words = [list(document.tokens) for document in documents]
        with library.contained(self._arguments[1]):
            # Each document makes a batch of its own, so that no answer depends on another's padding.
            results = self._predictor.predict(words, is_split_into_words=True, max_tokens_in_batch=1)
        by_place = {result.text_idx: result for result in results}
        for place, document in enumerate(documents):
            if place not in by_place:
                raise UnslantError(
                    f"fastcoref skipped the document {document.id!r}, which is longer than this model's "
                    f"{self._predictor.max_doc_len:,} word pieces. Split it, or use biu-nlp/f-coref."
                )
            yield by_place[place].get_clusters(as_strings=False)


def _in_characters(document: Document, clusters: list[list[Bounds | None]]) -> list[list[Bounds]]:
    """A mention that ends on a special token is `None`. Several pieces of one word can each be a mention."""
    own = [sorted({mention for mention in cluster if mention}) for cluster in clusters]
    return [
        [document.characters(Span(*mention)) for mention in cluster] for cluster in own if len(cluster) > 1
    ]
