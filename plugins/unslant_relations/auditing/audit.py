"""The relation audit: how far a model leans on names, and what a debiaser changed."""

from collections.abc import Mapping, Sequence
from typing import Any

from unslant import Debiased, Pair
from unslant.plugin import optional
from unslant.tasks import Bootstrap, Options, Predictor, estimate
from unslant_relations.auditing import examples
from unslant_relations.auditing.answers import ModelAnswers, ask, non_labels
from unslant_relations.auditing.evaluation import differ
from unslant_relations.auditing.evidence import leans
from unslant_relations.auditing.measurement import report_data
from unslant_relations.auditing.mentions import Mentions
from unslant_relations.auditing.preparation import PreparedPairs
from unslant_relations.auditing.scores import scores
from unslant_relations.auditing.system import System
from unslant_relations.logits import Ints

MOST_HITS = 5
_BLIND = (
    "This model never sees the words of a mention. Its entity-only input holds just the entity types, "
    "so the figures from that input measure type bias, not name bias."
)


def audit_relations(debiased: Debiased, pairs: Sequence[Pair], options: Options) -> dict[str, Any]:
    predictor = Predictor(debiased)
    prepared = PreparedPairs([predictor], pairs, options)
    evaluation, labels = prepared.evaluation, prepared.labels
    asked = ask(debiased, predictor, prepared, entity_only=True)
    original, alone = asked.systems["original"], asked.entity_only
    assert alone is not None
    challenge = evaluation.labelled & ~evaluation.outcomes(alone.labels).right
    mentions = Mentions(prepared.pairs)
    names = Bootstrap(mentions.names, options.seed)  # REI is a mean over names
    systems = {name: System(prepared, own, asked.swapped) for name, own in asked.systems.items()}
    for system in systems.values():
        parts, on_challenge = system.parts, system.real.among(challenge)
        parts["challenge"] = scores(evaluation, on_challenge, prepared.bootstrap.among(challenge))
        parts["bias"]["rei"] = names.share(mentions.imbalance(system.answers.real, len(labels.names)))

    changed = differ(original.real, asked.final.real)
    chosen = {"original": original.real, "entity_only": alone.labels, "debiased": asked.final.real}
    notes, shown = non_labels(asked)
    shown += examples.changes(prepared, changed, chosen)
    if asked.gave_scores:
        shown += mentions.pulls(alone.shares, labels)
    shown += examples.flips(prepared, asked.copies, original, {"kind": "flip"})
    if asked.final is not original:
        shown += examples.flips(prepared, asked.copies, asked.final, {"kind": "debiased_flip"})
    data = report_data(prepared, asked, systems)
    return data | {
        "leans": leans(data, predictor.final),
        "challenge_records": int(challenge.sum()),
        "changed_records": int(changed.sum()),
        "labels_only": not asked.gave_scores,
        "non_labels": asked.non_labels.total(),
        "debiaser": predictor.debiaser(),
        "hit_at_k": _hits(alone.ranks, asked, prepared),
        "notes": ([] if optional.sees_names(debiased.model) else [_BLIND]) + notes + data["notes"],
        "examples": shown,
    }


def _hits(rank: Ints, asked: ModelAnswers, prepared: PreparedPairs) -> Mapping[str, Any]:
    labels, share = prepared.labels, prepared.bootstrap.share
    # Labels alone say which came first, and nothing of the order of the others.
    cutoffs = range(1, (min(MOST_HITS, len(labels.names)) if asked.gave_scores else 1) + 1)
    original = asked.systems["original"].real[:, 0]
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
