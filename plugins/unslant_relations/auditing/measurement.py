"""What an audit and a comparison share: every system's figures, on one set of pairs, swaps and draws."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from unslant.support import listed, option
from unslant.tasks import Figure, direction, estimate, estimates, headline
from unslant_relations.auditing.answers import Answers, ModelAnswers
from unslant_relations.auditing.evaluation import Mask, differ, stray_notes
from unslant_relations.auditing.evidence import doubts, swap_doubts
from unslant_relations.auditing.name_groups import GroupFigures
from unslant_relations.auditing.preparation import PreparedPairs
from unslant_relations.auditing.scores import Figures, label_f1, minus, scores
from unslant_relations.auditing.slices import slice_data
from unslant_relations.logits import Ints

Parts = dict[str, Figures]  # such as parts["swapped"]["macro_f1"]

# Where each robustness figure of `metrics` lies among a system's parts.
_HEADLINES = {
    "swapped_macro_f1": ("swapped", "macro_f1"),
    "swapped_micro_f1": ("swapped", "micro_f1"),
    "swap_drop": ("drop", "macro_f1"),
    "flips": ("bias", "flips"),
}
METRICS = (
    *("micro_f1", "macro_f1", "semeval_f1", "accuracy"),
    *_HEADLINES,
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


class System:
    """One system's answers, set against the gold. `whose` is its name in a sentence."""

    def __init__(self, prepared: PreparedPairs, answers: Answers, swapped: Mask, whose: str) -> None:
        self.answers, self._prepared, self._swapped, self._whose = answers, prepared, swapped, whose
        self.real, self._on_copies = map(prepared.evaluation.outcomes, (answers.real, answers.swapped))
        self.strays = prepared.evaluation.strays(self.real)
        silent = len(prepared.evaluation.labels) - 1
        tested = swapped & ((answers.real[:, 0] != silent) | (answers.swapped[:, 0] != silent))
        self._shares = {
            "micro_f1": prepared.evaluation.micro(self.real),
            "flips": (answers.flipped, tested),
            "noise": (differ(answers.real, answers.repeated), tested),
        }
        if not self._shares["noise"][0].any():
            del self._shares["noise"]
        self._tallies = {name: prepared.bootstrap.tally(*both) for name, both in self._shares.items()}
        self.doubts = doubts(prepared, answers, swapped, np.arange(len(swapped)), whose)
        self.parts = self._measure(np.arange(len(swapped)))[0]

    def on_slice(self, rows: Ints) -> tuple[Figures, Figures]:
        """The headline figures of some rows, and micro-F1 and flips for the rest."""
        parts, rest = self._measure(rows)
        return _headlines(parts), rest

    @cached_property
    def f1_by_label(self) -> Figures:
        return label_f1(self._prepared.evaluation, self.real, self._prepared.bootstrap)

    def swapped_by_label(self) -> dict[str, dict[str, Any]]:
        """A label's flips are those of the pairs that have it in gold or, with no gold, were given it."""
        evaluation = self._prepared.evaluation
        after = label_f1(evaluation, self._on_copies, self._prepared.bootstrap)
        drops = minus(self.f1_by_label, after)
        owners = evaluation.gold if evaluation.labelled.any() else self.answers.real
        pairs, flips, noise = (
            np.bincount(owners[rows][owners[rows] >= 0], minlength=len(evaluation.labels))
            for rows in (
                self._swapped,
                self.answers.flipped,
                differ(self.answers.real, self.answers.repeated) & self._swapped,
            )
        )
        return {
            label: {
                "f1": after[label].value if label in after else None,
                "drop": estimate(drops.get(label, Figure.missing())),
                "flips": float(max(flips[n] - noise[n], 0) / pairs[n]) if pairs[n] else None,
            }
            for n, label in enumerate(evaluation.labels)
            if self._swapped.any() and (pairs[n] or label in after)
        }

    def _measure(self, rows: Ints) -> tuple[Parts, Figures]:
        prepared, bootstrap = self._prepared, self._prepared.bootstrap.among(rows)
        doubt = doubts(prepared, self.answers, self._swapped, rows, self._whose)
        tallies = {name: bootstrap.tally(hits[rows], of[rows]) for name, (hits, of) in self._shares.items()}
        rest = _above_noise({name: (self._tallies[name] - own).share() for name, own in tallies.items()})
        whole = scores(prepared.evaluation, self.real.among(rows), bootstrap)
        parts: Parts = {"whole": {name: f.withheld(doubt.void) for name, f in whole.items()}, "bias": {}}
        if prepared.swaps:
            bias = _above_noise({name: own.share() for name, own in tallies.items() if name != "micro_f1"})
            on_copies = scores(prepared.evaluation, self._on_copies.among(rows), bootstrap)
            if not self._swapped[rows].any():
                bias, on_copies = {"flips": Figure.missing()}, dict.fromkeys(on_copies, Figure.missing())
            parts["bias"] = bias | {"flips": doubt.of_harm(bias["flips"])}
            parts["swapped"] = {name: -doubt.of_harm(-figure) for name, figure in on_copies.items()}
            parts["drop"] = minus(whole, parts["swapped"])
        return parts, rest


def _above_noise(shares: Figures) -> Figures:
    """A model that samples changes some answers whatever the names, and those are no flips."""
    if "noise" not in shares:
        return shares
    return shares | {"flips": Figure.combined(lambda x: np.maximum(x, 0), shares["flips"] - shares["noise"])}


def _headlines(parts: Parts) -> Figures:
    return parts["whole"] | {
        name: parts[part][key] for name, (part, key) in _HEADLINES.items() if key in parts.get(part, ())
    }


def report_data(
    prepared: PreparedPairs,
    asked: ModelAnswers,
    systems: Mapping[str, System],
    further: Mapping[str, Parts] | None = None,
    *,
    same_model: bool = False,
) -> dict[str, Any]:
    """`metrics` are those of the last system or, of two models `a` and `b`, the difference.

    `further` has more figures for each system. The `same_model` twice differs by nothing, with no doubt.
    """
    first, last = next(iter(systems)), [*systems][-1]
    ends, evaluation = {name: systems[name] for name in (first, last)}, prepared.evaluation
    parts = {name: _merged(own.parts, further[name] if further else {}) for name, own in systems.items()}
    groups, gaps = _group_data(prepared, asked.grouped, ends)
    headlines = {name: _headlines(parts[name]) | gaps.get(name, {}) for name in systems}
    change = _no_change if same_model else minus
    differences = {
        title: {part: change(parts[new][part], parts[old][part]) for part in parts[new]}
        for title, new, old in _CONTRASTS
        if new in systems and old in systems
    }
    strays = max(system.strays for system in ends.values())
    blurred = bool(strays) or any(f1.n < _RARE for f1 in systems[first].f1_by_label.values())
    return {
        "records": len(prepared.pairs),
        "labelled": int(evaluation.labelled.sum()),
        "swapped_records": int(asked.swapped.sum()),
        "swaps": prepared.swap_facts,
        "labels": list(prepared.labels.names),
        "negative": prepared.labels.negative,
        **headline(change(headlines["b"], headlines["a"]) if "a" in systems else headlines[last]),
        "systems": {
            name: estimates(parts[name])
            | {
                "metrics": estimates(headlines[name]),
                "doubts": vars(system.doubts),
                "per_label": evaluation.per_label(system.real),
                "per_label_swapped": system.swapped_by_label(),
            }
            for name, system in systems.items()
        },
        "differences": estimates(differences),
        "directions": _directions(differences["total"], swap_doubts(prepared.swap_facts)[0], blurred=blurred)
        if differences
        else {},
        "label_changes": estimates(change(systems[last].f1_by_label, systems[first].f1_by_label))
        if differences
        else {},
        **slice_data(
            prepared.slices,
            lambda rows: {name: system.on_slice(rows) for name, system in ends.items()},
            as_difference="a" in systems,
        ),
        "name_groups": groups,
        "notes": [
            *prepared.notes(),
            *evaluation.notes(systems[last].answers.real),
            *_rare_label_notes(systems[first].f1_by_label, prepared.labels.negative),
            *stray_notes(strays),
            *_swap_notes(prepared, asked),
        ],
    }


def _merged(parts: Parts, further: Parts) -> Parts:
    return {part: parts.get(part, {}) | further.get(part, {}) for part in parts | further}


def _no_change(after: Figures, before: Figures) -> Figures:
    return {name: replace(f, lows=np.zeros(1), highs=np.zeros(1)) for name, f in minus(after, before).items()}


def _directions(change: Parts, by_label: str | None, *, blurred: bool) -> dict[str, int]:
    """Which changes are clear, allowing for their number. Micro-F1 may tell if rare or stray labels blur macro-F1."""

    def clear(part: str, name: str, claims: int = _CLAIMS) -> int:
        figure = change.get(part, {}).get(name, Figure.missing())
        if part == "swapped" and figure.may_be_higher == figure.may_be_lower == by_label:
            figure = replace(
                figure, may_be_higher=None, may_be_lower=None
            )  # mild swaps are still other names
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
    answers = {name: system.answers for name, system in systems.items()}
    figures = {name: groups.of(own.real, own.grouped, own.repeated) for name, own in answers.items()}
    found = {name: groups.estimates(own) for name, own in figures.items()}
    before, *after = figures.values()
    change = groups.estimates({name: after[0][name] - before[name] for name in before}, -1) if after else {}
    gaps = {
        name: {
            title: gap.withheld(systems[name].doubts.void) for title, gap in groups.widest_gaps(own).items()
        }
        for name, own in found.items()
    }
    return groups.counts | {"systems": found, "differences": change}, gaps


def _rare_label_notes(by_label: Figures, negative: str | None) -> Iterator[str]:
    rare = [label for label, f1 in by_label.items() if f1.n < _RARE / 3 and label != negative]
    if rare and max(f1.n for label, f1 in by_label.items() if label != negative) >= _RARE:
        yield (
            f"Fewer than {_RARE // 3} sentences have {listed(rare, 4)}. Each label weighs the same in macro-F1, "
            "so they widen its interval. Micro-F1 is steadier."
        )


def _swap_notes(prepared: PreparedPairs, asked: ModelAnswers) -> Iterator[str]:
    if prepared.swaps and not asked.swapped.any():
        yield f"There is no name-swap test: the data has too few names. Give lists of them with {option('names')}."
    elif prepared.swaps and not asked.swapped.all():
        yield f"{(~asked.swapped).sum():,} pair(s) had no other name to take, and stand unchanged among the swapped."
    if prepared.groups and (unfit := prepared.groups.pairs - asked.grouped.sum()):
        yield f"The name groups leave out {unfit:,} pair(s) whose pronouns or titles fit no name of some group."
