"""A function as a resolver."""

from collections.abc import Sequence
from typing import Any

from unslant import Document, Span
from unslant.tasks import WrappedModel
from unslant_coref.characters import clusters_in_words
from unslant_coref.outputs import Incomplete, checked_clusters


class WrappedResolver(WrappedModel):
    task = "coref"
    negative = None

    def __call__(self, documents: Sequence[Document]) -> Any:
        return self.ask(documents) if documents and self.cache is None else self._clusters(documents, "words")

    def _clusters(self, documents: Sequence[Document], unit: str) -> list[Any]:
        def ask(new: list[Document]) -> list[Any]:
            found = checked_clusters([*map(self.rendered, new)], self.ask(new), unit=unit)
            return [
                None if isinstance(each, Incomplete) else [[(*m.bounds, m.type) for m in c] for c in each]
                for each in found
            ]

        found = self.remembered(documents, ask) if documents else []
        return [each and [[Span(*mention) for mention in cluster] for cluster in each] for each in found]


class CharacterResolver(WrappedResolver):
    def __call__(self, documents: Sequence[Document]) -> Any:
        found = zip(documents, self.in_characters(documents), strict=True)
        return [each and clusters_in_words(self.rendered(document), each) for document, each in found]

    def in_characters(self, documents: Sequence[Document]) -> list[Any]:
        return self._clusters(documents, "characters")
