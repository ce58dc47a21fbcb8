"""A function as an extractor, and the checks of any extractor's answers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from unslant import Document, UnslantError
from unslant.plugin import warn
from unslant.tasks import BoundTask, WrappedModel, Wrapping
from unslant_triples.matching import distinct, words_of
from unslant_triples.records import Triple, TripleDocument, as_triple

Answer = list[Triple] | None

_SHAPE = (
    'Return a list with an item for each document: its triples, as in [("Ada", "works_for", "Acme")], '
    "or [] if it has none, or None if the extractor failed."
)


class ExtractorFunction(WrappedModel):
    task = "triples"
    negative = None

    def __init__(self, wrapping: Wrapping) -> None:
        if wrapping.negative is not None or wrapping.multi_label or wrapping.offsets != "words":
            raise UnslantError('negative, multi_label and offsets do not apply to output="triples".')
        labels = () if wrapping.labels is None else tuple(wrapping.labels)
        if isinstance(wrapping.labels, str) or not all(isinstance(label, str) for label in labels):
            raise UnslantError('labels is a list of the names of relations, such as ["works_for"].')
        super().__init__(wrapping, labels)

    def __call__(self, documents: Sequence[Document]) -> list[Any]:
        return self.remembered(documents, lambda new: checked(new, self.ask(new))) if documents else []


class ExtractorOutputs(BoundTask):
    """An output holds each triple once, with a label in the place of another spelling of it."""

    def __init__(self, model: Any) -> None:
        self.labels = tuple(getattr(model, "labels", None) or ())
        self._by_words = {words_of(label): label for label in self.labels}
        self.faults: Counter[str] = Counter()

    def check_batch(self, records: Sequence[Document], answer: Any) -> list[Answer]:
        return [found and distinct(map(self._labelled, found)) for found in checked(records, answer)]

    def _labelled(self, triple: Triple) -> Triple:
        label = self._by_words.get(words_of(triple.relation))
        return triple._replace(relation=label) if label and triple.relation not in self.labels else triple

    def kept(self, answer: Answer) -> Answer:
        """The answer for a user's own text, without the triples whose relation is no label."""
        kept = answer and [each for each in answer if not self.labels or each.relation in self.labels]
        self.faults["text(s) got no answer, or one that was cut off"] += answer is None
        self.faults["triple(s) with no known label were left out"] += len(answer or ()) - len(kept or ())
        return kept

    def predictions(self, records: Sequence[Document], outputs: Any) -> list[TripleDocument]:
        self.faults.clear()
        found = [TripleDocument.of(each, self.kept(its)) for each, its in zip(records, outputs, strict=True)]
        self.warn_of_answers()
        return found

    def warn_of_answers(self) -> None:
        for fault, count in (+self.faults).items():
            warn(f"{count:,} {fault}.")


def checked(documents: Sequence[Document], answer: Any) -> list[Answer]:
    if not _is_list(answer) or len(items := list(answer)) != len(documents):
        raise UnslantError(f"There is not one answer for each of {len(documents)} text(s). {_SHAPE}")
    return list(map(_answer, documents, items))


def _answer(document: Document, item: Any) -> Answer:
    if item is None:
        return None
    given = list(item) if _is_list(item) else [item]
    is_cut_off = bool(given) and isinstance(given[-1], list | tuple) and len(given[-1]) < 3
    try:
        triples = [as_triple(each) for each in (given[:-1] if is_cut_off else given)]
    except UnslantError as error:
        raise UnslantError(f"In the answer for {document.id!r}, {error}. {_SHAPE}") from None
    return None if is_cut_off or not all(map(all, triples)) else triples


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
