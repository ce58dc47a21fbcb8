"""The search for the weights of corrections that are subtracted from the scores, such as CoRE's two."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant_relations.logits import Floats

WEIGHTS = np.arange(-20, 21) / 10
BEAM_WIDTH = 5
_SCORES_IN_CACHE = 2**17
_STRIDES = (1, 2, 4, 8)  # F1 is flat in patches, and a beam that took only single steps would stall on them


def winners_along(scores: Floats, term: Floats, weights: Floats) -> NDArray[np.int32]:
    """For each of the rising `weights`, the best column in each row of `scores - weight * term`.

    Each label's score is linear in the weight, so a label that wins at both ends of a stretch wins all along
    it. Only the rows whose ends disagree are looked at again.
    """
    last = len(weights) - 1
    winners = np.empty((len(weights), len(scores)), dtype=np.int32)
    for end in {0, last}:
        winners[end] = (scores - float(weights[end]) * term).argmax(axis=1)
    stretches = [(0, last)]
    while stretches:
        low, high = stretches.pop()
        if high - low > 1:
            middle = (low + high) // 2
            rows = np.flatnonzero(winners[low] != winners[high])
            winners[middle] = winners[low]
            winners[middle, rows] = (scores[rows] - float(weights[middle]) * term[rows]).argmax(axis=1)
            stretches += [(low, middle), (middle, high)]
    return winners


def grid_search(
    real: Floats, terms: Sequence[Floats], axes: Sequence[Floats], objective: Callable[[Any], Floats]
) -> Floats:
    """The objective at every point of the grid, with an axis for each term. It scores a line of points at once."""
    step = max(_SCORES_IN_CACHE // real.shape[1], 1)
    blocks = [slice(start, start + step) for start in range(0, len(real), step)]

    def winners(block: slice, weights: Sequence[float]) -> NDArray[np.int32]:
        scores = real[block]
        for weight, term in zip(weights, terms, strict=False):
            scores = scores - weight * term[block]
        return winners_along(scores, terms[-1][block], axes[-1])

    outer = product(*(axis.tolist() for axis in axes[:-1]))
    lines = np.array([objective(np.hstack([winners(block, point) for block in blocks])) for point in outer])
    return lines.reshape(*map(len, axes), *lines.shape[2:])


def beam_search(
    real: Floats, terms: Sequence[Floats], axes: Sequence[Floats], objective: Callable[[Any], Floats]
) -> Floats:
    """The objective where a beam that sets out from "no change" went, and NaN elsewhere."""
    surface = np.full((len(axes[0]), len(axes[1])), np.nan)
    expanded: set[tuple[int, ...]] = set()
    beam = best_points(np.zeros_like(surface), axes)
    while fresh := [point for point in beam if point not in expanded]:
        expanded.update(fresh)
        for (row, column), stride, down, across in product(fresh, _STRIDES, (-1, 0, 1), (-1, 0, 1)):
            i, j = row + stride * down, column + stride * across
            if 0 <= i < len(axes[0]) and 0 <= j < len(axes[1]) and np.isnan(surface[i, j]):
                scores = real - axes[0][i] * terms[0] - axes[1][j] * terms[1]
                surface[i, j] = objective(scores.argmax(axis=1))
        beam = best_points(surface, axes, BEAM_WIDTH)
    return surface


def best_points(surface: Floats, axes: Sequence[Floats], count: int = 1) -> list[tuple[int, ...]]:
    """The highest points. Among equals, those that change the model least come first."""
    change = np.square(np.meshgrid(*axes, indexing="ij")).sum(axis=0)
    order = np.lexsort((change.ravel(), -surface.round(12).ravel()))[:count]
    points = (tuple(map(int, np.unravel_index(flat, surface.shape))) for flat in order)
    return [point for point in points if not np.isnan(surface[point])]
