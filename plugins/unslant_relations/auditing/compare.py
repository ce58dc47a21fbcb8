"""Two relation models on the same pairs, swaps and draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unslant import Debiased, Pair
from unslant.tasks import Estimate, Figure, Options, Predictor, direction, estimate
from unslant_relations.auditing import examples
from unslant_relations.auditing.answers import ask, non_labels
from unslant_relations.auditing.evaluation import differ
from unslant_relations.auditing.measurement import report_data
from unslant_relations.auditing.preparation import PreparedPairs
from unslant_relations.auditing.system import Parts, System

_FINGERPRINT = 300  # distinct scores that two different models would not both give, to the last digit


def compare_relations(a: Debiased, b: Debiased, pairs: Sequence[Pair], options: Options) -> dict[str, Any]:
    models = {"a": a, "b": b}
    predictors = {name: Predictor(model) for name, model in models.items()}
    prepared = PreparedPairs([*predictors.values()], pairs, options)
    asked = {name: ask(models[name], predictors[name], prepared, entity_only=False) for name in models}
    systems = {name: System(prepared, own.final, own.swapped, name.upper()) for name, own in asked.items()}
    first, second = asked["a"].final, asked["b"].final
    one_model = a.model is b.model and predictors["a"].final == predictors["b"].final == "original"
    same = (one_model and not asked["a"].samples) or len(np.unique(first.confidence)) >= _FINGERPRINT
    identical = all(
        np.array_equal(vars(first)[name], vars(second)[name]) for name in ("real", "swapped", "confidence")
    )
    data = report_data(prepared, asked["a"], systems, same_model=same and identical)

    changed = differ(first.real, second.real)
    shown = examples.changes(prepared, changed, {"a": first.real, "b": second.real})
    for (name, own), other in zip(asked.items(), (second, first), strict=True):
        notes, replies = non_labels(own, name.upper())
        data["notes"] += notes
        shown += replies + examples.flips(
            prepared, own.copies, own.final, {"kind": "flip", "system": name}, other
        )
    return data | {
        "changed_records": int(changed.sum()),
        "changed_swapped_records": int(differ(first.swapped, second.swapped).sum()),
        "won_back": _won_back(systems["a"].parts, systems["b"].parts),
        "examples": shown,
    }


def _won_back(a: Parts, b: Parts) -> Estimate | None:
    """B's gain with swapped names, as a share of A's drop. A drop that may be nothing has no such share."""
    drop = a.get("drop", {}).get("macro_f1", Figure.missing())
    if direction(estimate(drop)) <= 0:
        return None
    return estimate((b["swapped"]["macro_f1"] - a["swapped"]["macro_f1"]) / drop)
