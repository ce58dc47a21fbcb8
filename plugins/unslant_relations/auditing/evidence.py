"""When a figure of a relation report shows less than it seems to, and why."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from unslant.support import listed
from unslant.tasks import Figure, direction
from unslant_relations.auditing.answers import Answers
from unslant_relations.auditing.evaluation import Mask, differ
from unslant_relations.auditing.preparation import GoldPairs
from unslant_relations.auditing.scores import NO_RELATION
from unslant_relations.logits import Ints

_LITTLE = 0.05  # of macro-F1
_LEAST_ANSWERED = 0.5
# A pair that keeps its names counts as unharmed, so each one shrinks the drop.
_LEAST_SWAPPED = 0.8
_FEWEST = 10  # swapped sentences, and relations found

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


def doubts(gold: GoldPairs, answers: Answers, swapped: Mask, rows: Ints, whose: str) -> Doubts:
    """Those about one system on some rows."""
    evaluation, real, truth = gold.evaluation, answers.real[rows], gold.evaluation.gold[rows]
    related = evaluation.relations(truth) > 0
    void = NO_RELATION if (truth >= 0).any() and not related.any() else None
    if (silent := (real[:, 0] == len(evaluation.labels) - 1).sum()) > (1 - _LEAST_ANSWERED) * len(rows):
        void = f"{whose} gave no answer to {silent:,} of {len(rows):,} pairs."
    if gold.swaps is None:
        return Doubts(void, None, None)
    by_basis, too_harsh = swap_doubts(gold.swap_facts)
    due = rows[gold.named[rows] & (related if related.any() else True)]
    done, which = due[swapped[due]], " with a relation" if related.any() else ""
    texts, found = len(np.unique(gold.bootstrap.groups[done])), np.count_nonzero(evaluation.relations(real))
    too_mild = None
    if by_basis:
        too_mild = by_basis
    elif unused := gold.swaps.unused_types:
        too_mild = (
            f"Too little was swapped: the name lists have the type {listed(unused)}, which no mention has."
        )
    elif len(done) < _LEAST_SWAPPED * len(due) or texts < _FEWEST:
        too_mild = (
            f"Too little was swapped: {len(done):,} of {len(due):,} pairs{which}, in {texts:,} sentence(s)."
        )
    elif found < _FEWEST:
        too_mild = f"{whose} finds {found} relation(s), so other names have little to spoil."
    elif (
        not (differ(real, real[:1]) | answers.flipped[rows]).any()
        and differ(real, truth)[truth[:, 0] >= 0].any()
    ):
        too_mild = f"{whose} gives every pair one answer, so other names have nothing to spoil."
    return Doubts(void, too_mild, too_harsh)


def swap_doubts(swaps: Mapping[str, Any] | None) -> tuple[str | None, str | None]:
    """From a report's `swaps`: why they may hide harm, and why they may show harm that is not there."""
    swaps = swaps or {}
    too_mild = (_FEW_TAGS if swaps.get("tagged") else _BY_LABEL) if swaps.get("basis") == "label" else None
    too_harsh = _BY_ROLE if swaps.get("basis") == "role" else None
    return too_mild, _COMMON_NOUNS if swaps.get("common_nouns") else too_harsh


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
