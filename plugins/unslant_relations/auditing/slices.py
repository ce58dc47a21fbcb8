"""Figures for each value of a metadata field, or of a user's function of a pair."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from unslant import UnslantError
from unslant.tasks import Slices, estimates, members, named_functions, slice_results, takes_clusters
from unslant_relations.auditing.scores import Figures, minus
from unslant_relations.logits import Ints

SliceRows = Mapping[str, Mapping[str, Ints]]  # for each slice, the rows that have each value
# For some rows, by system: their figures, and some of those figures for all other rows.
Measure = Callable[[Ints], Mapping[str, tuple[Figures, Figures]]]

# Not macro-F1, since two slices may have different labels.
_JUDGED = {"micro_f1": 1, "flips": -1}


def slice_rows(slices: Slices | None, pairs: Sequence[Any]) -> SliceRows:
    rows = {}
    for name, function in named_functions(slices, pairs).items():
        if takes_clusters(function):
            raise UnslantError(f"For relations, the slice {name!r} must be a function of one pair.")
        rows[name] = {value: np.array(own) for value, own in members(name, map(function, pairs)).items()}
    return rows


def slice_data(slices: SliceRows, measure: Measure, *, as_difference: bool = False) -> dict[str, Any]:
    """For each value: every system's figures, their gaps to all other pairs, and the last minus the first."""
    tables, headlines, rest = ({name: dict[str, Any]() for name in slices} for _ in range(3))
    for name, values in slices.items():
        for value, rows in values.items():
            systems = measure(rows)
            (first, _), (last, rest[name][value]) = next(iter(systems.values())), [*systems.values()][-1]
            change = minus(last, first) if len(systems) > 1 else {}
            headlines[name][value] = change if as_difference else last
            tables[name][value] = {
                "records": len(rows),
                "systems": {system: estimates(own) for system, (own, _) in systems.items()},
                "gaps": {system: estimates(minus(*both)) for system, both in systems.items()},
                "differences": estimates(change),
            }
    return {"slices": tables} | slice_results(headlines, _JUDGED, None if as_difference else rest)
