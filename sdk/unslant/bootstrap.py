"""Paired intervals that hold at every size: a Bayesian bootstrap, with one text that the data did not show.

A plain bootstrap cannot draw what it has not seen, so ten right answers look like certainty. Here each draw has
one more text, which is all wrong for the low end and all right for the high end (Gaffke, 2005). For a share of
independent answers, that gives Clopper and Pearson's exact interval.
"""

from collections.abc import Hashable, Iterable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from unslant.figures import Figure, Floats

DRAWS = 1000
_MOST_BUNDLES = 1024


class Bootstrap:
    """Random weights for texts. Every figure of a report is worked out with the same ones.

    Args:
        texts: For each item (a pair, a fact, a document), its text's key. Items of one text are right or wrong
            together. Make keys of content, such as the words: then no figure depends on order or on ids.
        seed: Fixes the weights.

    Attributes:
        groups: The number of each item's text.
        unseen: In each draw, the weight of the text that the data did not show.
    """

    def __init__(self, texts: Iterable[Hashable], seed: int = 0) -> None:
        keys = texts.tolist() if isinstance(texts, np.ndarray) else list(texts)
        numbers = {key: number for number, key in enumerate(sorted(set(keys), key=repr))}
        self.groups = np.array([numbers[key] for key in keys], dtype=np.int64)
        random = np.random.default_rng(seed)
        self.unseen = random.permutation(-np.log((np.arange(DRAWS) + 0.5) / DRAWS))
        # Random bundles of independent texts are independent too, so a total varies just as much.
        self._bundles = random.permutation(len(numbers))[self.groups] % _MOST_BUNDLES
        self._weights = random.standard_exponential((min(len(numbers), _MOST_BUNDLES), 1 + DRAWS))
        self._weights[:, 0] = 1

    def among(self, rows: NDArray[Any]) -> Self:
        """The same draws of some of the items, given by their places or by a mask. It is quick for few items."""
        part = copy(self)
        part.groups = np.unique(self.groups[rows], return_inverse=True)[1]
        used, part._bundles = np.unique(self._bundles[rows], return_inverse=True)
        part._weights = self._weights if len(used) == len(self._weights) else self._weights[used]
        return part

    def count(self, cells: NDArray[Any], size: int, amounts: NDArray[Any] | None = None) -> Floats:
        """Like `np.bincount(cells, amounts, size)`: a row for the data as they are, and then one for each draw."""
        by_bundle = np.bincount(self._bundles * size + cells, amounts, len(self._weights) * size)
        counts: Floats = (by_bundle.reshape(-1, size).T.astype(np.float64) @ self._weights).T
        return counts

    def total(self, amounts: NDArray[Any]) -> Floats:
        """The sum of the items' amounts: for the data as they are, and then for each draw."""
        return self.count(np.zeros(len(amounts), dtype=np.int64), 1, amounts)[:, 0]

    def share(
        self, hits: NDArray[Any], out_of: NDArray[Any] | None = None, *, empty: float = np.nan
    ) -> Figure:
        """The sum of `hits` over the sum of `out_of`, or `empty` if that is 0. F1 is `2 * right` out of both sides.

        Each has an entry for each item, and `out_of` is 1 by default. An item that is out of 0 does not count.
        """
        out_of = np.ones(len(hits)) if out_of is None else out_of
        sizes = np.bincount(self.groups, out_of)
        if not sizes.any():
            return Figure(empty, np.zeros(DRAWS), np.ones(DRAWS), 0)
        above, below = self.total(hits * (out_of > 0)), self.total(out_of)
        unseen = self.unseen * (sizes @ sizes / sizes.sum())  # as large as the text of a typical item
        lows, highs = (above[1:] + np.array([0 * unseen, unseen])) / (below[1:] + unseen)
        return Figure(float(above[0] / below[0]), lows, highs, int(np.count_nonzero(sizes)))
