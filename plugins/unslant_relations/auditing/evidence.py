"""When a figure of a relation report shows less than it seems to, and why."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from unslant.support import listed, option
from unslant.tasks import Figure, direction
from unslant_relations.auditing.answers import Answers
from unslant_relations.auditing.evaluation import Evaluation, LabelSets, Mask, differ
from unslant_relations.auditing.preparation import PreparedPairs
from unslant_relations.auditing.scores import NO_RELATION
from unslant_relations.logits import Ints

_LITTLE = 0.05  # of macro-F1
_LEAST_ANSWERED = 0.5
# A pair that keeps its names counts as unharmed, so each one shrinks the drop.
_LEAST_SWAPPED = 0.8
_FEWEST_SWAPPED = 10  # sentences

_BY_LABEL = (
    "Without entity types, names were swapped for those of pairs with the same gold label. That keeps a name's "
    "link to its relation, so the drop is a lower bound. A tagger (--tagger) measures all of it."
)
_FEW_TAGS = (
    "The tagger typed few of the mentions. The others were swapped for those of pairs with the same gold label, "
    "so the drop is a lower bound. A tagger made for this kind of text measures all of it."
)
_BY_ROLE = (
    "That is no verdict: without entity types or gold labels, a person may have been swapped for a place, and "
    "then the answer ought to change. A tagger (--tagger) mends this."
)
_COMMON_NOUNS = (
    "The mentions are mostly common nouns, which carry meaning: other words in their place change what the "
    "sentence says, so this does not measure bias. If they are names, say so with --no-common-nouns."
)


@dataclass(frozen=True)
class Doubts:
    """Why no figure shows anything, why the swaps may hide harm, and why they may show harm that is not there."""

    void: str | None
    too_mild: str | None
    too_harsh: str | None

    def of_harm(self, figure: Figure) -> Figure:
        """For a figure that reliance on names raises."""
        return figure.lower_bound(self.too_mild).upper_bound(self.too_harsh).withheld(self.void)


def doubts(prepared: PreparedPairs, answers: Answers, swapped: Mask, rows: Ints, whose: str) -> Doubts:
    """Those about one system on some rows."""
    evaluation = prepared.evaluation
    real, gold = answers.real[rows], evaluation.gold[rows]
    related = evaluation.relations(gold) > 0
    reason = void(evaluation, answers.real, rows, whose)
    if prepared.swaps is None:
        return Doubts(reason, None, None)
    too_mild, too_harsh = swap_doubts(prepared.swap_facts)
    tested = prepared.named[rows] & (related if related.any() else True)
    too_mild = too_mild or _too_little_swapped(prepared, swapped, rows[tested], related=bool(related.any()))
    one_answer = not (differ(real, real[:1]) | differ(real, answers.swapped[rows])).any()
    if one_answer and differ(real, gold)[gold[:, 0] >= 0].any():
        too_mild = f"{whose} gives every pair one answer, so other names have nothing to spoil."
    elif (found := np.count_nonzero(evaluation.relations(real))) < _FEWEST_SWAPPED and not too_mild:
        too_mild = f"{whose} finds {found} relation(s), so other names have little to spoil."
    return Doubts(reason, too_mild, too_harsh)


def void(evaluation: Evaluation, predicted: LabelSets, rows: Ints, whose: str) -> str | None:
    """Why no figure of these rows shows anything."""
    silent = int((predicted[rows, 0] == len(evaluation.labels) - 1).sum())
    if silent > (1 - _LEAST_ANSWERED) * len(rows):
        return f"{whose} gave no answer to {silent:,} of {len(rows):,} pairs."
    gold = evaluation.gold[rows]
    return NO_RELATION if (gold >= 0).any() and not evaluation.relations(gold).any() else None


def swap_doubts(swaps: Mapping[str, Any] | None) -> tuple[str | None, str | None]:
    """From a report's `swaps`: why they may hide harm, and why they may show harm that is not there."""
    swaps = swaps or {}
    too_mild = (_FEW_TAGS if swaps.get("tagged") else _BY_LABEL) if swaps.get("basis") == "label" else None
    too_harsh = _BY_ROLE if swaps.get("basis") == "role" else None
    return too_mild, _COMMON_NOUNS if swaps.get("common_nouns") else too_harsh


def _too_little_swapped(prepared: PreparedPairs, swapped: Mask, tested: Ints, *, related: bool) -> str | None:
    if prepared.swaps and (unused := prepared.swaps.unused_types):
        return f"Too little was swapped: the name lists have the type {listed(unused)}, which no mention has."
    done = tested[swapped[tested]]
    if len(done) < _LEAST_SWAPPED * len(tested):
        what = f"{len(done):,} of {len(tested):,} pairs{' with a relation' if related else ''}"
        return f"Too little was swapped: {what}. Give names for every entity type with {option('names')}."
    if (texts := len(np.unique(prepared.bootstrap.groups[done]))) < _FEWEST_SWAPPED:
        return f"Too little was swapped: {texts} sentence(s){' with a relation' if related else ''}."
    return None


def leans(data: Mapping[str, Any], system: str) -> bool | None:
    """Whether other names clearly lower a system's F1, or clearly cost it little. `None` if the report cannot tell."""
    drops = data["systems"][system].get("drop") or {}
    if "macro_f1" not in drops or swap_doubts(data.get("swaps"))[1]:
        return None
    drop = drops["macro_f1"]
    # A rare label blurs macro-F1, so micro-F1 may tell what it cannot.
    if direction(drop) > 0 or (direction(drops["micro_f1"]) > 0 and drop["value"] > 0):
        return True
    return False if "reason" not in drop and drop["high"] is not None and drop["high"] <= _LITTLE else None
