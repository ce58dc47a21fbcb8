"""Two relation models on the same pairs, swaps and resamples."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from unslant import Debiased, Pair
from unslant.tasks import Estimate, Options, direction, estimate
from unslant_relations.auditing import examples
from unslant_relations.auditing.evaluation import differ
from unslant_relations.auditing.measurement import Measurement, Parts, non_labels


def compare_relations(a: Debiased, b: Debiased, pairs: Sequence[Pair], options: Options) -> dict[str, Any]:
    measurement = Measurement([a, b], pairs, options)
    evaluation = measurement.evaluation
    runs = {"a": measurement.run(a), "b": measurement.run(b)}
    systems = {name: run.final for name, run in runs.items()}
    figures = {name: measurement.parts(answers, runs["a"].swapped) for name, answers in systems.items()}
    data = measurement.data(runs["a"], systems, figures, {"total": ("b", "a")}, as_difference=True)

    changed = differ(systems["a"].real, systems["b"].real)
    shown = examples.changes(pairs, changed, {name: s.real for name, s in systems.items()}, evaluation)
    for (name, run), other in zip(runs.items(), reversed(systems.values()), strict=True):
        notes, replies = non_labels(run, name.upper())
        data["notes"] += notes
        fields = {"kind": "flip", "system": name}
        shown += replies + examples.flips(pairs, run.copies, run.final, evaluation, fields, other)
    return data | {
        "kind": "compare",
        "changed_records": int(changed.sum()),
        "changed_swapped_records": int(differ(systems["a"].swapped, systems["b"].swapped).sum()),
        "won_back": _won_back(figures),
        "examples": shown,
    }


def _won_back(figures: Mapping[str, Parts]) -> Estimate | None:
    """B's gain with swapped names, as a share of A's drop. A drop that may be nothing has no such share."""
    drop = figures["a"].get("drop", {}).get("macro_f1")
    if drop is None or direction(estimate(drop)) <= 0:
        return None
    gain = figures["b"]["swapped"]["macro_f1"] - figures["a"]["swapped"]["macro_f1"]
    return estimate(gain / np.where(drop > 0, drop, np.nan))
