"""What an audit and a comparison share: every system's figures, on one set of pairs, swaps and draws."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from unslant.support import listed, option
from unslant.tasks import Figure, direction, estimate, estimates, headline
from unslant_relations.auditing.answers import ModelAnswers
from unslant_relations.auditing.evaluation import Mask
from unslant_relations.auditing.evidence import swap_doubts
from unslant_relations.auditing.name_groups import GroupFigures
from unslant_relations.auditing.preparation import PreparedPairs
from unslant_relations.auditing.scores import Figures, minus
from unslant_relations.auditing.system import HEADLINES, Parts, System, headlines, slice_data

METRICS = (
    *("micro_f1", "macro_f1", "semeval_f1", "accuracy"),
    *HEADLINES,
    *("group_recall_gap", "group_f1_gap", "group_flips_gap"),
)
# What is compared with what. With a type constraint, its effect is told apart from the mitigator's.
_CONTRASTS = [
    ("total", "b", "a"),
    ("total", "debiased", "original"),
    ("constraint", "constraint_only", "original"),
    ("mitigator", "mitigator_only", "original"),
    ("mitigator_after_constraint", "debiased", "constraint_only"),
]
_CLAIMS = 3  # a verdict on a change speaks of the original text, of other names, and of reliance on names
_RARE = 30  # sentences with a label


def report_data(
    prepared: PreparedPairs, asked: ModelAnswers, systems: Mapping[str, System], *, same_model: bool = False
) -> dict[str, Any]:
    """`metrics` are the last system's or, of two models `a` and `b`, the difference: none for the `same_model`."""
    first, last, evaluation = next(iter(systems.values())), [*systems.values()][-1], prepared.evaluation
    ends = {name: system for name, system in systems.items() if system in (first, last)}
    groups, gaps = _group_data(prepared, asked.grouped, ends)
    metrics = {name: headlines(system.parts) | gaps.get(name, {}) for name, system in systems.items()}
    change = _no_change if same_model else minus
    differences = {
        title: {
            part: change(figures, systems[old].parts[part]) for part, figures in systems[new].parts.items()
        }
        for title, new, old in _CONTRASTS
        if new in systems and old in systems
    }
    strays = max(evaluation.strays(first.real), evaluation.strays(last.real))
    rare = [label for label, f1 in first.f1_by_label.items() if f1.n < _RARE]
    by_label = swap_doubts(prepared.swap_facts)[0]
    return {
        "records": len(prepared.pairs),
        "labelled": int(evaluation.labelled.sum()),
        "swapped_records": int(asked.swapped.sum()),
        "swaps": prepared.swap_facts,
        "labels": list(prepared.labels.names),
        "negative": prepared.labels.negative,
        **headline(change(metrics["b"], metrics["a"]) if "b" in systems else [*metrics.values()][-1]),
        "systems": {
            name: {
                **estimates(system.parts | {"metrics": metrics[name]}),
                "doubts": vars(system.doubts),
                "per_label": evaluation.per_label(system.real),
                "per_label_swapped": system.swapped_by_label(),
            }
            for name, system in systems.items()
        },
        "differences": estimates(differences),
        "directions": differences
        and _directions(differences["total"], by_label, blurred=bool(rare or strays)),
        "label_changes": differences and estimates(change(last.f1_by_label, first.f1_by_label)),
        **slice_data(prepared, systems),
        "name_groups": groups,
        "notes": [
            *prepared.notes(),
            *evaluation.notes(last.answers.real, strays),
            *_notes(prepared, asked, rare if len(rare) < len(first.f1_by_label) - 1 else []),
        ],
    }


def _no_change(after: Figures, before: Figures) -> Figures:
    return {name: replace(f, lows=np.zeros(1), highs=np.zeros(1)) for name, f in minus(after, before).items()}


def _directions(change: Parts, by_label: str | None, *, blurred: bool) -> dict[str, int]:
    """Which changes are clear, allowing for their number. Micro-F1 may tell if rare or stray labels blur macro-F1."""

    def clear(part: str, name: str, claims: int = _CLAIMS) -> int:
        figure = change.get(part, {}).get(name, Figure.missing())
        if part == "swapped" and figure.may_be_higher == figure.may_be_lower == by_label:
            # Mild swaps are still other names.
            figure = replace(figure, may_be_higher=None, may_be_lower=None)
        return direction(estimate(figure, claims))

    def in_f1(part: str, claims: int = _CLAIMS) -> int:
        macro, micro = clear(part, "macro_f1", claims), clear(part, "micro_f1", claims) if blurred else 0
        return macro or (micro if micro and micro * change[part]["macro_f1"].value >= 0 else 0)

    reliance = {"drop": in_f1("drop", 2 * _CLAIMS), "flips": clear("bias", "flips", 2 * _CLAIMS)}
    return {"whole": in_f1("whole"), "swapped": in_f1("swapped")} | reliance


def _group_data(
    prepared: PreparedPairs, grouped: Mask, systems: Mapping[str, System]
) -> tuple[dict[str, Any] | None, Parts]:
    if prepared.groups is None or not grouped.any():
        return None, {}
    groups = GroupFigures(prepared.groups, prepared.pairs, np.flatnonzero(grouped), prepared.evaluation)
    figures = {
        name: groups.of(s.answers.real, s.answers.grouped, s.answers.noisy) for name, s in systems.items()
    }
    found = {name: groups.estimates(own) for name, own in figures.items()}
    before, *after = figures.values()
    change = groups.estimates({name: after[0][name] - before[name] for name in before}, -1) if after else {}
    gaps = {name: groups.widest_gaps(own, systems[name].doubts.void) for name, own in found.items()}
    return groups.counts | {"systems": found, "differences": change}, gaps


def _notes(prepared: PreparedPairs, asked: ModelAnswers, rare: list[str]) -> Iterator[str]:
    if rare := [label for label in rare if label != prepared.labels.negative]:
        yield f"Under {_RARE} sentences have {listed(rare, 4)}, which widens macro-F1's interval. Micro-F1 is steadier."
    if prepared.swaps and not asked.swapped.any():
        yield f"There is no name-swap test: the data has too few names. Give lists of them with {option('names')}."
    elif prepared.swaps and not asked.swapped.all():
        yield f"{(~asked.swapped).sum():,} pair(s) had no other name to take, and stand unchanged among the swapped."
    if prepared.groups and (unfit := prepared.groups.pairs - asked.grouped.sum()):
        yield f"The name groups leave out {unfit:,} pair(s) whose pronouns or titles fit no name of some group."
