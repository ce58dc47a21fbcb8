"""The mitigator that tunes candidates on dev, for original and swapped names together, and keeps the best."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, cast

import numpy as np
from pydantic import BaseModel

from unslant import BiasEstimator, Evidence, Pair, UnslantError
from unslant.plugin import optional, progress
from unslant.support import listed
from unslant.tasks import Estimate, estimates, signed
from unslant_relations import maskers
from unslant_relations.estimators import Masked, entity_bias, label_bias
from unslant_relations.logits import Floats, Ints
from unslant_relations.metrics import TITLES
from unslant_relations.mitigators import dev_folds
from unslant_relations.mitigators.blends import Blend, GridTuner
from unslant_relations.mitigators.candidates import (
    Candidate,
    CrossValidation,
    best,
    nested_gains,
    passes_gate,
)
from unslant_relations.mitigators.core_paper import drawable
from unslant_relations.mitigators.dev_folds import ALL_FOLDS, FOLDS, DevFolds, Goal
from unslant_relations.mitigators.registered import Registered
from unslant_relations.mitigators.weight_search import WEIGHTS
from unslant_relations.substitutes import Substitutes, Votes, floored
from unslant_relations.swapping.kinds import Kinds
from unslant_relations.swapping.swaps import Swaps, TaggerOption

Mask = Literal["mentions", "between"]


class _Saved(BaseModel):
    chosen: str | None
    state: dict[str, Any]
    summary: str
    findings: dict[str, Any]


class MitigatorSearch:
    """A mitigator that cross-validates some candidates on dev, and becomes the best.

    Args:
        candidates: What to choose from. Among equals the first wins.
        goal: What "best" means.
        tagger: Types the mentions that have no type.
        count: How many substitutes each pair gets. With `similar`, they have the real name's shape.
        mask: What the term "masked" hides.
        gated: Leave the model unchanged, unless the gain stands out from noise at little cost.
    """

    task = "relations"

    def __init__(
        self,
        candidates: Sequence[Candidate],
        goal: Goal,
        tagger: TaggerOption,
        *,
        count: int = 3,
        similar: bool = False,
        mask: Mask = "mentions",
        gated: bool = False,
    ) -> None:
        self._candidates = {candidate.name: candidate for candidate in candidates}
        if len(self._candidates) < len(candidates):
            raise UnslantError(f"Each mitigator is weighed once: {listed(self._candidates, 20)} are already.")
        self._goal, self._gated = goal, gated
        self._kinds = Kinds(tagger)  # the estimators share it, so that a sentence is tagged once
        self._estimators: dict[str, BiasEstimator[Pair]] = {
            "names": Substitutes(count, similar, cast(Any, self._kinds)),
            "votes": Votes(count, similar, cast(Any, self._kinds)),
            "entity": entity_bias(),
            "label": label_bias(),
            "masked": Masked(maskers.mask_mentions if mask == "mentions" else maskers.mask_between),
        }
        for candidate in candidates:
            self._estimators |= candidate.estimators if isinstance(candidate, Registered) else {}
        self._needed = {term for candidate in candidates for term in candidate.terms()}
        self.takes_labels = self._needed == {"votes"}
        self._fitted: _Saved | None = None

    def terms(self) -> Mapping[str, BiasEstimator[Pair]]:
        needed = self._needed
        if fitted := self._fitted:
            needed = self._candidates[fitted.chosen].terms(fitted.state) if fitted.chosen else set()
        return {name: estimator for name, estimator in self._estimators.items() if name in needed}

    def expand(self, dev: Sequence[Pair]) -> Sequence[Pair]:
        dev = dev_folds.shuffled(dev)
        if self._goal.balance:
            held = optional.substitute_names(self.terms().values())
            dev = dev_folds.with_swapped_copies(dev, Swaps(dev, self._kinds).for_scoring(held))
        if self.terms().keys() & {"names", "votes"}:
            self._kinds.prepare(dev)
        return dev

    def fit(self, evidence: Evidence[Pair], gold: Ints) -> None:
        if self._needed - evidence.terms.keys():
            raise UnslantError("This mitigator has been fitted already. Give debias its name for another.")
        dev = DevFolds(evidence, gold, self._goal)
        if self._gated and (count := dev.sentence.max() + 1) < FOLDS:
            why = f"dev has {count} sentence(s), and cross-validation needs at least {FOLDS}"
            summary = f"The model is left unchanged: {why}."
            self._fitted = _Saved(chosen=None, state={}, summary=summary, findings={})
            return
        results = []
        with progress("Cross-validating", len(self._candidates)) as advance:
            for candidate in self._candidates.values():
                results.append(CrossValidation(candidate, dev, nested=len(self._candidates) > 1))
                advance(1)
        winner, gains = best(results), nested_gains(results, dev)
        used = not self._gated or (winner.passes and passes_gate(gains, dev))
        gain = estimates(gains)
        chosen = winner.candidate.name if used else None
        findings = {
            "chosen": chosen,
            "metric": self._goal.metric,
            "balance": dev.balance,
            "gain": gain,
            "candidates": {each.candidate.name: estimates(each.gains) for each in results},
            **_core_surface(results),
        }
        summary = f"{self._describe_choice(winner, gain, used)} {self._describe_gain(gain, used)}"
        state = winner.state if used else {}
        self._fitted = _Saved(chosen=chosen, state=state, summary=summary, findings=findings)

    def _describe_choice(self, winner: CrossValidation, gain: Mapping[str, Estimate], used: bool) -> str:
        name, count = winner.candidate.name, len(self._candidates)
        if used:
            found = f"{name} ({winner.candidate.describe(winner.state)})"
            return f"Chose {found} among {count} mitigators." if count > 1 else f"Fitted {found}."
        which = f"none of {count} mitigators" if count > 1 else f"no {name}"
        is_clear = (gain["both"]["low"] or 0) > 0
        why = "gains clearly within max_cost on the original text" if is_clear else "gains more than noise"
        return f"The model is left unchanged: {which} {why}."

    def _describe_gain(self, gain: Mapping[str, Estimate], used: bool) -> str:
        moves = "it moves" if used else "the best would move"
        opening = f"Out of fold on dev, {moves} {TITLES[self._goal.metric]} by {signed(gain['both'])}"
        if "swapped" in gain:
            original, swapped = signed(gain["original"]), signed(gain["swapped"])
            return f"{opening}: {original} on the original text and {swapped} with swapped names."
        why = " Dev has too few names to swap, so only its own text counted." if self._goal.balance else ""
        return f"{opening}.{why}"

    def gather(self, pairs: Sequence[Pair], run: Callable[..., Evidence[Pair]]) -> Evidence[Pair]:
        """Substitutes are run only where they could change the label. Elsewhere the real names stand in."""
        fitted, terms = self._result(), dict(self.terms())
        substitutes = terms.pop("names", None)
        self._kinds.forget()
        if "votes" in terms:
            self._kinds.prepare(pairs)
        evidence = run(pairs, terms)
        if substitutes is None:
            return evidence
        names = floored(evidence.outputs)
        chosen, rows = self._candidates[str(fitted.chosen)], np.arange(len(pairs))
        if isinstance(chosen, Blend):
            rows = rows[~chosen.settled(evidence, fitted.state)]
        if len(rows):
            unsettled = [pairs[row] for row in rows.tolist()]
            self._kinds.prepare(unsettled)
            names[rows] = run(unsettled, {"names": substitutes}).terms["names"]
        return replace(evidence, terms={**evidence.terms, "names": names})

    def apply(self, evidence: Evidence[Pair]) -> Floats:
        fitted = self._result()
        outputs: Floats = evidence.outputs
        return self._candidates[fitted.chosen].scores(evidence, fitted.state) if fitted.chosen else outputs

    def summary(self) -> str:
        return self._result().summary

    def findings(self) -> dict[str, Any]:
        return self._result().findings

    def get_state(self) -> dict[str, Any]:
        return self._result().model_dump()

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._fitted = fitted = _Saved.model_validate(state)
        if fitted.chosen:
            fitted.state = self._candidates[fitted.chosen].checked(fitted.state)

    def _result(self) -> _Saved:
        if self._fitted is None:
            raise UnslantError("This mitigator has not been fitted: use unslant.debias.")
        return self._fitted


def _core_surface(results: Sequence[CrossValidation]) -> dict[str, Any]:
    """CoRE's weights and its gain at each point, which the report draws whichever candidate won."""
    for result in results:
        if result.candidate.name == "core" and isinstance(result.tuner, GridTuner):
            weights = result.state["weights"]
            surface = drawable(result.tuner.gains[ALL_FOLDS], "gain", WEIGHTS, WEIGHTS)
            return {"entity_weight": weights["entity"], "label_weight": weights["label"], "surface": surface}
    return {}
