"""The relation audit: how far a model leans on names, and what a debiaser changed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unslant import Debiased, Pair
from unslant.plugin import optional
from unslant.tasks import Options, Predictor, estimate
from unslant_relations.auditing import examples
from unslant_relations.auditing.answers import Run
from unslant_relations.auditing.evaluation import Evaluation, differ
from unslant_relations.auditing.jackknife import Bootstrap
from unslant_relations.auditing.measurement import Measurement, non_labels
from unslant_relations.auditing.mentions import Mentions
from unslant_relations.labels import Labels
from unslant_relations.logits import Ints
from unslant_relations.report.verdict import leans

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


def audit_relations(debiased: Debiased, pairs: Sequence[Pair], options: Options) -> dict[str, Any]:
    measurement = Measurement([debiased], pairs, options)
    evaluation, labels = measurement.evaluation, measurement.labels
    run = measurement.run(debiased, entity_only=True)
    original, alone = run.systems["original"], run.entity_only
    assert alone is not None
    challenge = evaluation.labelled & ~evaluation.right(alone.labels)

    mentions = Mentions(pairs)
    names = Bootstrap(np.arange(len(mentions.names)), options.seed)  # REI is a mean over names
    figures = {name: measurement.parts(answers, run.swapped) for name, answers in run.systems.items()}
    for name, answers in run.systems.items():
        figures[name]["challenge"] = evaluation.metrics(answers.real, challenge)
        figures[name]["bias"]["rei"] = names.share(mentions.imbalance(answers.real, len(labels.names)))

    changed = differ(original.real, run.final.real)
    chosen = {"original": original.real, "entity_only": alone.labels, "debiased": run.final.real}
    notes, shown = non_labels(run)
    shown += examples.changes(pairs, changed, chosen, evaluation)
    if not run.labels_only:
        shown += mentions.pulls(alone.shares, labels)
    shown += examples.flips(pairs, run.copies, original, evaluation, {"kind": "flip"})
    if run.final is not original:
        shown += examples.flips(pairs, run.copies, run.final, evaluation, {"kind": "debiased_flip"})
    data = measurement.data(run, run.systems, figures, _CONTRASTS, as_difference=False)
    return data | {
        "kind": "audit",
        "leans": leans(data, [*run.systems][-1]),
        "challenge_records": int(challenge.sum()),
        "changed_records": int(changed.sum()),
        "labels_only": run.labels_only,
        "non_labels": run.non_labels.total(),
        "debiaser": Predictor(debiased).debiaser(),
        "hit_at_k": _hits(alone.ranks, run, labels, evaluation),
        "notes": ([] if optional.sees_names(debiased.model) else [_BLIND]) + notes + data["notes"],
        "examples": shown,
    }


def _hits(rank: Ints, run: Run, labels: Labels, evaluation: Evaluation) -> dict[str, Any]:
    # Labels alone say which came first, and nothing of the order of the others.
    cutoffs = range(1, (1 if run.labels_only else min(MOST_HITS, len(labels.names))) + 1)
    original, share = run.systems["original"].real[:, 0], evaluation.resamples.share
    answered = original < len(labels.names)
    related = answered & (original != labels.negative_column)
    return {
        "overall": [estimate(share(rank <= k, answered)) for k in cutoffs],
        "positive": [estimate(share(rank <= k, related)) for k in cutoffs],
        "by_relation": {
            label: {"predicted": len(own), "hits": [float((own <= k).mean()) for k in cutoffs]}
            for column, label in enumerate(labels.names)
            if len(own := rank[original == column])
        },
    }
