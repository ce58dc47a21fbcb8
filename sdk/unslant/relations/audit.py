"""The relation audit: how far a model leans on names, and what a debiaser changed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unslant.bootstrap import Bootstrap, estimate
from unslant.debiasing import Debiased
from unslant.interfaces import Evidence
from unslant.records import Pair
from unslant.relations.evaluation import NO_NEGATIVE, Evaluation, differences, estimates, plain
from unslant.relations.labels import Labels
from unslant.relations.maskers import delete_context
from unslant.relations.metrics import imbalance, ranks
from unslant.relations.scores import Floats, Ints
from unslant.running import Runner

MOST_HITS = 5
_BLIND = (
    "This model never sees the words of a mention. Its entity-only input holds just the entity types, "
    "so the figures from that input measure type bias, not name bias."
)
# What is compared with what. With a type constraint, its effect is told apart from the mitigator's.
_CONTRASTS = {
    "total": ("debiased", "original"),
    "constraint": ("constraint_only", "original"),
    "mitigator": ("mitigator_only", "original"),
    "mitigator_after_constraint": ("debiased", "constraint_only"),
}


def audit_relations(debiased: Debiased, pairs: Sequence[Pair], *, seed: int) -> dict[str, Any]:
    labels = Labels.of_model(debiased.model)
    evaluation = _evaluation(labels, pairs, seed)
    runner = Runner(debiased.model)
    systems = _systems(debiased, runner.evidence(pairs, debiased._terms()))
    entity_only = np.array(runner.run([delete_context(pair) for pair in pairs]))
    challenge = (entity_only.argmax(axis=1) != evaluation.gold) & evaluation.labelled

    figures = {
        name: {
            "whole": evaluation.metrics(predicted),
            "challenge": evaluation.metrics(predicted, challenge),
            "bias": {"rei": _imbalance(pairs, predicted, len(labels.names), seed)},
        }
        for name, predicted in systems.items()
    }
    final = "debiased" if "debiased" in systems else "original"
    return {
        "task": "relations",
        "kind": "audit",
        "records": len(pairs),
        "labelled": int(evaluation.labelled.sum()),
        "challenge_records": int(challenge.sum()),
        "labels": list(labels.names),
        "negative": labels.negative,
        "metrics": plain(figures[final]["whole"]),
        "debiaser": _described(debiased) if final == "debiased" else None,
        "systems": {
            name: {part: estimates(values) for part, values in parts.items()}
            | {"per_label": evaluation.per_label(systems[name])}
            for name, parts in figures.items()
        },
        "differences": {
            name: {part: differences(figures[after][part], figures[before][part]) for part in figures[after]}
            for name, (after, before) in _CONTRASTS.items()
            if after in systems and before in systems
        },
        "hit_at_k": _hits(entity_only, systems["original"], labels, evaluation.bootstrap),
        "changes": _changes(
            pairs, evaluation, systems["original"], entity_only.argmax(axis=1), systems[final]
        ),
        "notes": _notes(debiased, labels, evaluation),
    }


def _evaluation(labels: Labels, pairs: Sequence[Pair], seed: int) -> Evaluation:
    gold = np.full(len(pairs), -1)
    labelled = [row for row, pair in enumerate(pairs) if pair.label is not None]
    gold[labelled], names = labels.columns([str(pairs[row].label) for row in labelled])
    # Pairs of one sentence are right or wrong together, so the sentence is what is resampled.
    return Evaluation(Bootstrap((pair.tokens for pair in pairs), seed), gold, names, [labels.negative_column])


def _systems(debiased: Debiased, evidence: Evidence[Pair]) -> dict[str, Ints]:
    scores = {"original": evidence.outputs}
    mitigated = np.asarray(debiased._mitigated(evidence))
    if constraint := debiased._constraint:
        scores["constraint_only"] = constraint.apply(evidence.records, evidence.outputs)
        scores["mitigator_only"] = mitigated
        scores["debiased"] = constraint.apply(evidence.records, mitigated)
    elif debiased.mitigator is not None:
        scores["debiased"] = mitigated
    return {name: values.argmax(axis=1) for name, values in scores.items()}


def _imbalance(pairs: Sequence[Pair], predicted: Ints, size: int, seed: int) -> Floats:
    """REI is a mean over names, so names are what is resampled."""
    by_name = imbalance(pairs, predicted, size)
    return Bootstrap(range(len(by_name)), seed).share(by_name)


def _hits(entity_only: Floats, original: Ints, labels: Labels, bootstrap: Bootstrap) -> dict[str, Any]:
    rank = ranks(entity_only, original)
    cutoffs = range(1, min(MOST_HITS, len(labels.names)) + 1)
    related = original != labels.negative_column
    return {
        "overall": [estimate(bootstrap.share(rank <= k)) for k in cutoffs],
        "positive": [estimate(bootstrap.share(rank <= k, related)) for k in cutoffs],
        "by_relation": {
            label: {"predicted": len(own), "hits": [float((own <= k).mean()) for k in cutoffs]}
            for column, label in enumerate(labels.names)
            if len(own := rank[original == column])
        },
    }


def _changes(
    pairs: Sequence[Pair], evaluation: Evaluation, original: Ints, entity_only: Ints, final: Ints
) -> list[dict[str, Any]]:
    names = evaluation.labels
    return [
        {
            "id": pairs[row].id,
            "tokens": list(pairs[row].tokens),
            "subject": list(pairs[row].subject.bounds),
            "object": list(pairs[row].object.bounds),
            "gold": names[evaluation.gold[row]] if evaluation.labelled[row] else None,
            "original": names[original[row]],
            "entity_only": names[entity_only[row]],
            "debiased": names[final[row]],
        }
        for row in np.flatnonzero(original != final).tolist()
    ]


def _described(debiased: Debiased) -> dict[str, Any]:
    return {
        "mitigator": debiased._spec,
        "summary": debiased.summary,
        "type_constraint": debiased._constraint is not None,
        "findings": getattr(debiased.mitigator, "findings", dict)(),
    }


def _notes(debiased: Debiased, labels: Labels, evaluation: Evaluation) -> list[str]:
    unlabelled = int((~evaluation.labelled).sum())
    strangers = evaluation.labels[len(labels.names) :]
    notes = {
        _BLIND: not getattr(debiased.model, "sees_names", True),
        NO_NEGATIVE: labels.negative is None,
        "The records have no gold labels, so there is no F1.": not evaluation.labelled.any(),
        f"{unlabelled} record(s) have no gold label and are left out of F1.": unlabelled
        and evaluation.labelled.any(),
        f"The model has no label {', '.join(strangers)}: those records count as missed.": strangers,
    }
    return [note for note, applies in notes.items() if applies]
