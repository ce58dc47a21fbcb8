"""Figures for each value of a metadata field, or of a user's function of a pair."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from unslant import UnslantError
from unslant.tasks import Slices, estimates, members, named_functions, takes_clusters
from unslant_relations.auditing.evaluation import Evaluation, Mask, minus
from unslant_relations.auditing.jackknife import Bootstrap
from unslant_relations.logits import Floats

BySystem = Mapping[str, Mapping[str, Floats]]

# Resampling fewer sentences than this gives an interval that looks sure and is not.
_FEWEST_SENTENCES = 5


class PairSlices:
    """The pairs that have each value of each slice."""

    def __init__(self, slices: Slices | None, pairs: Sequence[Any], evaluation: Evaluation) -> None:
        self._evaluation, self._rows = evaluation, {}
        for name, function in named_functions(slices, pairs).items():
            if takes_clusters(function):
                raise UnslantError(f"For relations, the slice {name!r} must be a function of one pair.")
            self._rows[name] = members(name, map(function, pairs))

    def data(self, figures_of: Callable[[Mask], BySystem]) -> dict[str, Any]:
        """For each value: every system's figures, their gaps to all other pairs, and the last minus the first."""
        return {
            name: {value: self._value(rows, figures_of) for value, rows in values.items()}
            for name, values in self._rows.items()
        }

    def _value(self, rows: Sequence[int], figures_of: Callable[[Mask], BySystem]) -> dict[str, Any]:
        among = np.zeros(len(self._evaluation.gold), dtype=bool)
        among[rows] = True
        inside, rest = (self._defined(figures_of(mask), mask) for mask in (among, ~among))
        first, *later = inside.values()
        return {
            "records": len(rows),
            "systems": {system: estimates(own) for system, own in inside.items()},
            "gaps": {system: estimates(minus(own, rest[system])) for system, own in inside.items()},
            "differences": estimates(minus(later[-1], first)) if later else {},
        }

    def _defined(self, figures: BySystem, among: Mask) -> BySystem:
        """NaN for an F1 with no relation to find, and for the resamples of too few sentences."""
        resamples = self._evaluation.resamples
        assert isinstance(resamples, Bootstrap)
        unrelated = resamples.total(among & self._evaluation.related) == 0
        too_few = len(np.unique(resamples.groups[among])) < _FEWEST_SENTENCES

        def defined(name: str, values: Floats) -> Floats:
            values = values.copy()
            if name not in ("flips", "accuracy"):
                values[unrelated] = np.nan
            if too_few:
                values[1:] = np.nan
            return values

        return {
            system: {name: defined(name, v) for name, v in own.items()} for system, own in figures.items()
        }
