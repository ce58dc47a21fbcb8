"""Shares with intervals over documents, and when they rest on too little."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Document
from unslant.tasks import Bootstrap, Figure, is_copy
from unslant_coref.metrics import Floats, connected

Mask = NDArray[np.bool_]
Figures = dict[str, Any]  # nested, with figures at the leaves

FEWEST_TEXTS = 10  # on which to clear a resolver


class Sample(Bootstrap):
    """The draws of some documents, in which related ones count as one text."""

    def __init__(self, documents: Sequence[Document], seed: int) -> None:
        group_of = connected(_kinship(documents))
        words: dict[Hashable, tuple[str, ...]] = {}
        for index, document in enumerate(documents):
            words[group_of[index]] = min(document.tokens, words.get(group_of[index], document.tokens))
        super().__init__((words[group_of[index]] for index in range(len(documents))), seed)

    def texts(self, among: Mask) -> int:
        """How many independent texts the marked documents are."""
        return len(np.unique(self.groups[among]))

    def scores(self, counts: Floats, among: Mask) -> dict[str, Figure]:
        """Each row of `counts` has the numerator and denominator of recall, then those of precision."""
        recalled, gold, precise, made = counts.T * among
        empty = 0.0 if among.any() else np.nan  # nothing out of nothing is 0, as in the reference scorers
        precision, recall = self.share(precise, made, empty=empty), self.share(recalled, gold, empty=empty)
        return {"precision": precision, "recall": recall, "f1": Figure.combined(f1, precision, recall)}


def f1(precision: Floats, recall: Floats) -> Floats:
    return 2 * precision * recall / np.where(precision + recall == 0, 1, precision + recall)


def breakdown(values: Mapping[str, Figure], contrasts: Sequence[tuple[str, str]] = ()) -> Figures:
    """A measure for each group, and the gaps between those of the pairs of groups that are present."""
    gaps = {f"{a} - {b}": values[a] - values[b] for a, b in contrasts if a in values and b in values}
    return {"values": dict(values), "gaps": gaps}


def too_few(tested: Mask, due: Mask) -> str | None:
    """Why a figure of bias is no evidence, if it rests on under half of the documents that it should."""
    found, wanted = int((tested & due).sum()), int(due.sum())
    if 2 * found >= wanted:
        return None
    return f"The answers have links to test in only {found:,} of {wanted:,} document(s)."


def doubted(biases: Mapping[str, Figure], reason: str | None) -> dict[str, Figure]:
    """What little evidence shows of a bias is there, but it cannot show that there is no more."""

    def marked(figure: Figure) -> Figure:
        why = reason or (f"Only {figure.n} text(s) could be tested." if figure.n < FEWEST_TEXTS else None)
        return figure.lower_bound(why) if figure.value > 0 else figure.withheld(why)

    return {name: marked(figure) for name, figure in biases.items()}


def _kinship(documents: Sequence[Document]) -> Iterator[tuple[Hashable, Hashable]]:
    """Variants of a snippet, copies of a source and documents with the same words err together."""
    sources = {i: str(document.meta["source"]) for i, document in enumerate(documents) if is_copy(document)}
    copied = set(sources.values())
    for index, document in enumerate(documents):
        yield index, ("words", document.tokens)
        if index in sources:
            yield index, ("source", sources[index])
        if document.id in copied:
            yield index, ("source", document.id)
        if "snippet" in document.meta:
            yield index, ("snippet", str(document.meta.get("benchmark")), str(document.meta["snippet"]))
