"""Paired intervals that hold at every size: a Bayesian bootstrap, with one text that the data did not show.

A plain bootstrap cannot draw what it has not seen, so ten right answers look like certainty. Here each draw has
one more text, which is all wrong for the low end and all right for the high end. For a share of
independent answers, that gives Clopper and Pearson's exact interval.
"""

from collections.abc import Hashable, Iterable
from copy import copy
from dataclasses import dataclass, replace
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
        """Like `np.bincount(cells, amounts, size)`: a row for the data as they are, and then one for each draw.

        `cells` has an entry for each item, or several rows of them.
        """
        places = (self._bundles * size + cells).ravel()
        by_bundle = np.bincount(
            places, None if amounts is None else amounts.ravel(), len(self._weights) * size
        )
        counts: Floats = (by_bundle.reshape(-1, size).T.astype(np.float64) @ self._weights).T
        return counts

    def total(self, amounts: NDArray[Any]) -> Floats:
        """The sum of the items' amounts: for the data as they are, and then for each draw."""
        totals: Floats = np.bincount(self._bundles, amounts, len(self._weights)) @ self._weights
        return totals

    def share(
        self, hits: NDArray[Any], out_of: NDArray[Any] | None = None, *, empty: float = np.nan
    ) -> Figure:
        """The sum of `hits` over the sum of `out_of`, or `empty` if that is 0. F1 is `2 * right` out of both sides.

        Each has an entry for each item, and `out_of` is 1 by default. An item that is out of 0 does not count.
        """
        return self.tally(hits, out_of).share(empty)

    def tally(self, hits: NDArray[Any], out_of: NDArray[Any] | None = None) -> "Tally":
        """The sums behind `share`. That of all items less that of some is a quick way to the share of the rest."""
        out_of = np.ones(len(hits)) if out_of is None else out_of
        hits = hits * (out_of > 0)
        right, sizes = np.bincount(self.groups, hits), np.bincount(self.groups, out_of)
        usual = typical_size(sizes)
        wrong, all_right = (self.unseen * max(usual, typical_size(part)) for part in (sizes - right, right))
        return Tally(self.total(hits), self.total(out_of), wrong, all_right, int(np.count_nonzero(sizes)))


@dataclass(frozen=True)
class Tally:
    """The two sums of a share in each draw, and the weight of the unseen text if it is wrong and if it is right."""

    hits: Floats
    out_of: Floats
    unseen_wrong: Floats
    unseen_right: Floats
    n: int

    def __sub__(self, part: "Tally") -> "Tally":
        return replace(self, hits=self.hits - part.hits, out_of=self.out_of - part.out_of, n=self.n - part.n)

    def share(self, empty: float = np.nan) -> Figure:
        if self.out_of[0] < 1e-9:
            return Figure(empty, np.zeros(DRAWS), np.ones(DRAWS), 0)
        hits, out_of = self.hits[1:], self.out_of[1:]
        lows = hits / (out_of + self.unseen_wrong)
        highs = (hits + self.unseen_right) / (out_of + self.unseen_right)
        return Figure(float(self.hits[0] / self.out_of[0]), lows, highs, self.n)


def typical_size(sizes: NDArray[Any]) -> float:
    """From the number of items in each text, that in the text of an item picked at random."""
    return float(sizes @ sizes / total) if (total := sizes.sum()) > 1e-9 else 0.0
