"""One system's answers, set against the gold."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from unslant.tasks import Figure, estimate, estimates, slice_results
from unslant_relations.auditing.answers import Answers
from unslant_relations.auditing.evaluation import Mask
from unslant_relations.auditing.evidence import doubts
from unslant_relations.auditing.preparation import GoldPairs
from unslant_relations.auditing.scores import Figures, label_f1, minus, scores
from unslant_relations.logits import Ints

Parts = dict[str, Figures]  # such as parts["swapped"]["macro_f1"]

# Where each robustness figure of `metrics` lies among a system's parts.
HEADLINES = {
    "swapped_macro_f1": ("swapped", "macro_f1"),
    "swapped_micro_f1": ("swapped", "micro_f1"),
    "swap_drop": ("drop", "macro_f1"),
    "flips": ("bias", "flips"),
}
_JUDGED_ON_SLICES = {"micro_f1": 1, "flips": -1}  # not macro-F1, since two slices may have different labels


class System:
    """Its figures on all pairs are in `parts`. `whose` is its name in a sentence."""

    def __init__(self, gold: GoldPairs, answers: Answers, swapped: Mask, whose: str = "The model") -> None:
        self.answers, self._gold, self._swapped, self._whose = answers, gold, swapped, whose
        self.real, self._on_copies = map(gold.evaluation.outcomes, (answers.real, answers.swapped))
        silent = len(gold.evaluation.labels) - 1
        tested = swapped & ((answers.real[:, 0] != silent) | (answers.swapped[:, 0] != silent))
        self._shares = {"micro_f1": gold.evaluation.micro(self.real), "flips": (answers.flipped, tested)}
        if answers.noisy.any():
            self._shares["noise"] = answers.noisy, tested
        self._tallies = {name: gold.bootstrap.tally(*both) for name, both in self._shares.items()}
        self.doubts = doubts(gold, answers, swapped, np.arange(len(swapped)), whose)
        self.parts = self.measure(np.arange(len(swapped)))[0]

    def measure(self, rows: Ints) -> tuple[Parts, Figures]:
        """The figures of some rows, and micro-F1 and flips for the rest."""
        evaluation, bootstrap = self._gold.evaluation, self._gold.bootstrap.among(rows)
        doubt = doubts(self._gold, self.answers, self._swapped, rows, self._whose)
        tallies = {name: bootstrap.tally(hits[rows], of[rows]) for name, (hits, of) in self._shares.items()}
        whole = scores(evaluation, self.real.among(rows), bootstrap)
        parts: Parts = {"whole": {name: f.withheld(doubt.void) for name, f in whole.items()}, "bias": {}}
        if self._gold.swaps:
            bias = _above_noise({name: own.share() for name, own in tallies.items() if name != "micro_f1"})
            on_copies = scores(evaluation, self._on_copies.among(rows), bootstrap)
            if not self._swapped[rows].any():
                on_copies = dict.fromkeys(on_copies, Figure.missing())
            parts["bias"] = bias | {"flips": doubt.of_harm(bias["flips"])}
            parts["swapped"] = {name: -doubt.of_harm(-figure) for name, figure in on_copies.items()}
            parts["drop"] = minus(whole, parts["swapped"])
        return parts, _above_noise(
            {name: (self._tallies[name] - own).share() for name, own in tallies.items()}
        )

    @cached_property
    def f1_by_label(self) -> Figures:
        return label_f1(self._gold.evaluation, self.real, self._gold.bootstrap)

    def swapped_by_label(self) -> dict[str, dict[str, Any]]:
        """A label's flips are those of the pairs that have it in gold or, with no gold, were given it."""
        evaluation, answers = self._gold.evaluation, self.answers
        after = label_f1(evaluation, self._on_copies, self._gold.bootstrap)
        drops = minus(self.f1_by_label, after)
        owners = evaluation.gold if evaluation.labelled.any() else answers.real
        pairs, flips, noise = (
            np.bincount(owners[rows][owners[rows] >= 0], minlength=len(evaluation.labels))
            for rows in (self._swapped, answers.flipped, answers.noisy & self._swapped)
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


def _above_noise(shares: Figures) -> Figures:
    """A model that samples changes some answers whatever the names, and those are no flips."""
    if "noise" not in shares:
        return shares
    return shares | {"flips": Figure.combined(lambda x: np.maximum(x, 0), shares["flips"] - shares["noise"])}


def headlines(parts: Parts) -> Figures:
    return parts["whole"] | {
        name: parts[part][key] for name, (part, key) in HEADLINES.items() if key in parts.get(part, ())
    }


def slice_data(gold: GoldPairs, systems: Mapping[str, System]) -> dict[str, Any]:
    """For each value: every system's figures, their gaps to all other pairs, and the last minus the first."""
    first, last = next(iter(systems)), [*systems][-1]
    tables, shown, rest = ({name: dict[str, Any]() for name in gold.slices} for _ in range(3))
    for name, values in gold.slices.items():
        for value, rows in values.items():
            measured = {system: systems[system].measure(rows) for system in dict.fromkeys((first, last))}
            own = {system: headlines(parts) for system, (parts, _) in measured.items()}
            change = minus(own[last], own[first]) if first != last else {}
            shown[name][value], rest[name][value] = change if last == "b" else own[last], measured[last][1]
            gaps = {system: minus(own[system], others) for system, (_, others) in measured.items()}
            figures = estimates({"systems": own, "gaps": gaps, "differences": change})
            tables[name][value] = {"records": len(rows)} | figures
    return {"slices": tables} | slice_results(shown, _JUDGED_ON_SLICES, None if last == "b" else rest)
