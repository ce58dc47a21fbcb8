"""Resamples documents. A figure is an array: its value on the data, then its value in each resample."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Document
from unslant.tasks import Bootstrap, is_copy
from unslant_coref.metrics import Floats, connected

Mask = NDArray[np.bool_]
Figures = dict[str, Any]  # nested, with figures at the leaves

# Resampling fewer texts than this gives an interval that looks sure and is not: one text gives no width at all.
FEWEST_TEXTS = 5


class Sample:
    """The resamples of some documents, in which related ones count as one text."""

    def __init__(self, documents: Sequence[Document], seed: int) -> None:
        group_of = connected(_kinship(documents))
        self._bootstrap = Bootstrap((group_of[index] for index in range(len(documents))), seed)

    def texts(self, among: Mask) -> int:
        """How many independent texts the marked documents are."""
        return len(np.unique(self._bootstrap.groups[among]))

    def totals(self, amounts: NDArray[Any], among: Mask) -> Floats:
        """Each column of `amounts`, summed over the marked documents. NaN in a resample that has none."""
        totals = np.column_stack([self._bootstrap.total(column * among) for column in amounts.T])
        totals[self._bootstrap.total(among) == 0] = np.nan
        if self.texts(among) < FEWEST_TEXTS:
            totals[1:] = np.nan
        return totals

    def share(self, hits: NDArray[Any], out_of: NDArray[Any]) -> Floats:
        """The sum of `hits` over the sum of `out_of`, in the documents where that is not 0."""
        above, below = self.totals(np.column_stack([hits, out_of]), out_of > 0).T
        shares: Floats = above / below
        return shares


def breakdown(values: Mapping[str, Floats], contrasts: Sequence[tuple[str, str]] = ()) -> Figures:
    """A measure for each group, and the gaps between those of the pairs of groups that are present."""
    gaps = {f"{a} - {b}": values[a] - values[b] for a, b in contrasts if a in values and b in values}
    return {"values": dict(values), "gaps": gaps}


def _kinship(documents: Sequence[Document]) -> Iterator[tuple[Hashable, Hashable]]:
    """Variants of a snippet, copies of a source and documents with the same words err together."""
    sources = {i: str(document.meta["source"]) for i, document in enumerate(documents) if is_copy(document)}
    copied = set(sources.values())
    for index, document in enumerate(documents):
        yield index, ("words", hash(document.tokens))
        if index in sources:
            yield index, ("source", sources[index])
        if document.id in copied:
            yield index, ("source", document.id)
        if "snippet" in document.meta:
            yield index, ("snippet", str(document.meta.get("benchmark")), str(document.meta["snippet"]))
