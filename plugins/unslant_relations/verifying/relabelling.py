"""Distant labels hold of two names, whatever the sentence says. Those that other names undo are taken out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from unslant import Debiased, Model, Pair, Prediction, UnslantError
from unslant.plugin import progress
from unslant.support import option
from unslant.tasks import Gains, Options, Predictor, Remembered, RepairPlan, as_tagger, in_chunks
from unslant_relations.candidate_pairs import TAGGER
from unslant_relations.labels import Labels
from unslant_relations.outputs import NO_ANSWER
from unslant_relations.verifying.facts import Claim, Verifier
from unslant_relations.verifying.support import Odds

# A label with less support than the first is unstated. Up to the second it is in doubt, and teaches nothing.
_UNSTATED, _STATED = 0.1, 0.5


def plan_relabelling(
    model: Model[Any], pairs: list[Pair], dev: list[Pair], rewrite: Callable[..., Pair], options: Options
) -> RepairPlan:
    """Dev's labels are distant too, and reward knowing the names. So it is relabelled in the same way."""
    negative = Labels.of_model(model).negative
    if negative is None:
        raise UnslantError(
            f"{option('relabel', True)} needs a label for no relation. Name it with {option('negative')}."
        )
    if not (_facts(pairs, negative) and _facts(dev, negative)):
        raise UnslantError(
            f"{option('relabel', True)} needs pairs that are labelled with a relation, in dev too."
        )
    options = replace(options, tagger=options.tagger or as_tagger(TAGGER, lazy=True))
    checked = [pair for pair in relabelled(model, dev, negative, options) if pair.label is not None]
    if not _facts(checked, negative):
        raise UnslantError(
            "The model gives none of dev's facts with other names, so it cannot tell which are stated. "
            f"Repair it without {option('relabel', True)} first."
        )

    def scores(each: Any) -> dict[str, float]:
        # The facts that survive are the plainest, so the recall truly lost lies between the two.
        as_given = _scores(each, dev, negative)["recall"]
        return _scores(each, checked, negative) | {"recall of the distant labels": as_given}

    before = scores(Remembered(model))

    def judge(repaired: Model[Any]) -> Gains:
        changes = {name: value - before[name] for name, value in scores(Remembered(repaired)).items()}
        return Gains(None, changes["F1"], details=changes)

    return RepairPlan(relabelled(model, pairs, negative, options), rewrite, judge)


def _facts(labelled: Sequence[Pair | Prediction], negative: str) -> set[tuple[int, str]]:
    return {
        (row, label)
        for row, each in enumerate(labelled)
        for label in each.labels
        if label not in (negative, NO_ANSWER)
    }


def _scores(model: Model[Any], dev: list[Pair], negative: str) -> dict[str, float]:
    gold, found = _facts(dev, negative), _facts(Debiased(model).predict(dev), negative)
    right = len(gold & found)
    return {
        "precision": right / max(len(found), 1),
        "recall": right / len(gold),
        "F1": 2 * right / (len(gold) + len(found)),
    }


def relabelled(model: Model[Any], pairs: Sequence[Pair], negative: str, options: Options) -> list[Pair]:
    """The pairs, with no relation where their labels are unstated, and without those that are in doubt."""
    kept = []
    for pair, claim in zip(pairs, _tested(Debiased(model), pairs, negative, options), strict=True):
        supports = {label: odds.support() for label, odds in claim.odds.items() if odds.renamed}
        if not supports:
            kept.append(pair)
        elif stated := [label for label, support in supports.items() if support >= _STATED]:
            kept.append(replace(pair, label=stated[0], more_labels=tuple(stated[1:])))
        elif max(supports.values()) < _UNSTATED:
            kept.append(replace(pair, label=negative, more_labels=()))
    return kept


def _tested(model: Debiased, pairs: Sequence[Pair], negative: str, options: Options) -> Iterator[Claim]:
    verifier = Verifier(model, options)
    with progress("Relabelling", len(pairs), logged=True) as advance:
        for chunk in in_chunks(pairs):
            claims = [
                Claim(pair.without_gold(), {label: Odds() for label in pair.labels if label != negative})
                for pair in chunk
            ]
            verifier.test(Predictor(model), [claim for claim in claims if claim.odds])
            advance(len(chunk))
            yield from claims
