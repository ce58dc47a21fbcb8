"""Checks a resolver's answers, and turns them into documents."""

import operator
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from unslant import Document, Span, UnslantError
from unslant.plugin import optional, warn
from unslant.support import Clusters
from unslant.tasks import BoundTask, Runner
from unslant_coref.characters import clusters_in_words

_SHAPE = (
    "Return a list with an item per document: its clusters, each a list of Span or of (start, end) "
    "offsets with the end excluded, as in [[[(0, 2), (5, 6)]]]. A document without clusters gets [], "
    "and one with no answer None."
)
_COUNTS = {
    "words": "Offsets count the words of document.tokens from 0, not characters or word pieces. "
    'For characters, wrap it with offsets="characters".',
    "characters": "Offsets count the characters of document.text from 0.",
}


class Incomplete(tuple[tuple[Span, ...], ...]):
    """The clusters of an answer that fits the text only in part. It is empty where there was no answer."""

    @classmethod
    def if_like(cls, answer: Any, clusters: Clusters) -> Clusters:
        """The clusters that were made of an answer, marked if that was `None` or has `unaligned` mentions."""
        partial = answer is None or isinstance(answer, cls) or bool(getattr(answer, "unaligned", 0))
        return cls(clusters) if partial else clusters


class ResolverOutputs(BoundTask):
    def check_batch(self, records: Sequence[Document], answer: Any) -> Sequence[Clusters]:
        return checked_clusters(records, answer)

    def gold(self, records: Sequence[Document]) -> list[Clusters]:
        return [document.clusters or () for document in records]

    def predictions(self, records: Sequence[Document], outputs: Any) -> list[Document]:
        checked = self.checked(records, outputs)
        lacking = Counter(bool(each) for each in checked if isinstance(each, Incomplete))
        if lacking[False]:
            warn(
                f"The resolver gave no answer for {lacking[False]:,} document(s). They are left not annotated."
            )
        if lacking[True]:
            warn(f"In {lacking[True]:,} answer(s) some mentions do not fit the text, and are left out.")
        return [
            replace(d, clusters=None if isinstance(c, Incomplete) and not c else c)
            for d, c in zip(records, checked, strict=True)
        ]

    def retokenize(self, records: Sequence[Document], runner: Runner) -> list[Any]:
        """The records, with their words split where a resolver finds the edge of a mention inside one.

        An annotated document keeps its words, which its gold counts, and such a mention takes the whole word.
        """
        cut = list(records)
        if (in_characters := optional.in_characters(runner.model)) is None:
            return cut
        places = [
            place for place, document in enumerate(cut) if document.clusters is None and not document.marks
        ]
        by_character = Runner(runner.model, _InCharacters(), call=in_characters, executor=runner.executor)
        for place, clusters in zip(places, by_character.run([cut[place] for place in places]), strict=True):
            cut[place] = document = cut[place].cut(
                edge for each in clusters for m in each for edge in m.bounds
            )
            runner.remember(document, Incomplete.if_like(clusters, clusters_in_words(document, clusters)))
        return cut

    def comparable(self, output: Clusters) -> Any:
        return sorted(sorted(span.bounds for span in cluster) for cluster in output)

    def checked(self, records: Sequence[Document], outputs: Any) -> list[Clusters]:
        return checked_clusters(records, outputs, "The mitigator")


class _InCharacters(ResolverOutputs):
    """Coreference, for the answers of a resolver's `in_characters`."""

    def check_batch(self, records: Sequence[Document], answer: Any) -> Sequence[Clusters]:
        return checked_clusters(records, answer, unit="characters")


def checked_clusters(
    documents: Sequence[Document], answer: Any, who: str = "The resolver", unit: str = "words"
) -> list[Clusters]:
    if not _is_list(answer):
        raise UnslantError(f"{who} returned a {type(answer).__name__}. {_SHAPE}")
    items = list(answer)
    if len(items) != len(documents):
        raise UnslantError(f"{who} returned {len(items)} item(s) for {len(documents)} document(s). {_SHAPE}")
    ids = {document.id for document in documents}
    checked = []
    for document, item in zip(documents, items, strict=True):
        try:
            clusters = _carried_by(item, document, ids) if isinstance(item, Document) else item
            size = len(document.tokens if unit == "words" else document.text)
            checked.append(
                Incomplete.if_like(item, () if item is None else _as_clusters(clusters, size, unit))
            )
        except UnslantError as error:
            raise UnslantError(f"{who}'s answer for the document {document.id!r} {error}") from None
    return checked


def _carried_by(returned: Document, given: Document, ids: set[str]) -> Clusters:
    if returned.id != given.id and returned.id in ids:
        raise UnslantError(f"is the document {returned.id!r}. Return documents in the order given.")
    if len(returned.tokens) != len(given.tokens):
        raise UnslantError(
            f"has {len(returned.tokens)} words in place of {len(given.tokens)}. Keep document.tokens as it is."
        )
    if returned.clusters is None:
        raise UnslantError("has no clusters. Return dataclasses.replace(document, clusters=...).")
    return returned.clusters


def _as_clusters(clusters: Any, size: int, unit: str = "words") -> Clusters:
    """Clusters of spans, without empty clusters or a span twice in one. A message continues a sentence."""
    if not _is_list(clusters):
        raise UnslantError(f"is a {type(clusters).__name__}, not a list of clusters. {_SHAPE}")
    checked = []
    for cluster in clusters:
        if not _is_list(cluster):
            raise UnslantError(f"has a {type(cluster).__name__} where a cluster belongs. {_SHAPE}")
        spans = {span.bounds: span for span in (_span(mention, size, unit) for mention in cluster)}
        if spans:
            checked.append(tuple(spans[bounds] for bounds in sorted(spans)))
    return tuple(checked)


def _span(mention: Any, size: int, unit: str) -> Span:
    try:
        start, end = map(operator.index, mention.bounds if isinstance(mention, Span) else mention)
    except (TypeError, ValueError):
        raise UnslantError(
            f"has a {type(mention).__name__} where a mention, two whole numbers, belongs. {_SHAPE}"
        ) from None
    if start == end:
        raise UnslantError(
            f"has the empty span ({start}, {end}). Ends are excluded: if yours are included, add 1 to each."
        )
    if not 0 <= start < end <= size:
        raise UnslantError(
            f"has the span ({start}, {end}), which is no stretch of its {size} {unit}. {_COUNTS[unit]}"
        )
    return Span(start, end, mention.type if isinstance(mention, Span) else None)


def _is_list(value: Any) -> bool:
    scalar = getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not (scalar or isinstance(value, str | bytes | Mapping))
