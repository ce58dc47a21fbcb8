"""A function as a resolver."""

from collections.abc import Callable, Sequence
from typing import Any

from unslant import Document, Span
from unslant.tasks import WrappedModel, Wrapping
from unslant_coref.characters import clusters_in_words
from unslant_coref.outputs import checked_clusters, checked_in_characters, is_missing


def wrap(wrapping: Wrapping) -> "_WordResolver | None":
    """A resolver is what a function is taken for when nothing says that it has labels or scores."""
    has_labels = wrapping.labels is not None or wrapping.negative is not None or wrapping.multi_label
    if has_labels or wrapping.output != "logits":
        return None
    return _WordResolver(wrapping) if wrapping.offsets == "words" else _CharacterResolver(wrapping)


class _WordResolver(WrappedModel):
    task = "coref"
    negative = None

    def __call__(self, documents: Sequence[Document]) -> Any:
        if not documents:
            return []
        return self.ask(documents) if self.cache is None else self._clusters(documents, checked_clusters)

    def _clusters(self, documents: Sequence[Document], check: Callable[..., Any]) -> list[Any]:
        def ask(new: list[Document]) -> list[Any]:
            found = check([self.rendered(document) for document in new], self.ask(new))
            return [
                None if is_missing(each) else [[(*m.bounds, m.type) for m in c] for c in each]
                for each in found
            ]

        found = self.remembered(documents, ask)
        return [each and [[Span(*mention) for mention in cluster] for cluster in each] for each in found]


class _CharacterResolver(_WordResolver):
    def __call__(self, documents: Sequence[Document]) -> Any:
        found = zip(documents, self.in_characters(documents), strict=True)
        return [each and clusters_in_words(self.rendered(document), each) for document, each in found]

    def in_characters(self, documents: Sequence[Document]) -> list[Any]:
        return self._clusters(documents, checked_in_characters) if documents else []
