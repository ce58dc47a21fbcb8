"""What the repair of a relation model learns from, and how it is judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from statistics import fmean
from typing import Any

from unslant import Augmenter, Model, Pair, Report, UnslantError, compare
from unslant.plugin import optional, warn
from unslant.support import listed, option
from unslant.tasks import Gains, Options, Remembered, RepairPlan, redrawn
from unslant_relations.labels import Labels
from unslant_relations.swapping.name_groups import name_groups
from unslant_relations.swapping.swaps import Swaps

Rewrite = Callable[[Any, Random], Any]


def plan_repair(model: Model[Any], pairs: list[Pair], dev: list[Pair], options: Options) -> RepairPlan:
    labels = Labels.of_model(model)
    pairs = _in_known_labels(pairs, labels)
    rewrite = _by_rules(pairs, options) if options.rules else _by_swaps(model, pairs, labels, options)
    return RepairPlan(pairs, rewrite, partial(_gains, Remembered(model), dev=dev, options=options))


def _by_rules(pairs: Sequence[Pair], options: Options) -> Rewrite:
    for name in ("names", "name_groups"):
        if getattr(options, name) is not None:
            raise UnslantError(f"{option(name)} does not apply to a repair with rules. Leave it out.")
    augmenter = Augmenter(options.rules, tagger=options.tagger)
    augmenter.fit(pairs)
    return partial(redrawn, augmenter)


def _by_swaps(model: Model[Any], pairs: list[Pair], labels: Labels, options: Options) -> Rewrite:
    if not optional.sees_names(model):
        raise UnslantError("This model never sees the names, so there is nothing to repair.")
    swaps = Swaps(pairs, options.tagger, options.names, negative=labels.negative)
    advice = f"Add {option('tagger', 'hf:dslim/bert-base-NER')}."
    if swaps.basis == "role":
        raise UnslantError(
            f"The pairs have neither entity types nor labels, so a person could take a city's place. {advice}"
        )
    if swaps.common_nouns:
        warn("Most mentions are common nouns, which carry meaning. A model should not learn to ignore them.")
    elif swaps.basis == "label":
        warn(
            f"The pairs have no entity types, so names move only within a label, which teaches less. {advice}"
        )
    if options.name_groups is not None:
        if not swaps.person_kinds:
            raise UnslantError(f"{option('name_groups')} needs to know which mentions are people. {advice}")
        groups = name_groups(options.name_groups, training=True)
        swaps = swaps.with_people(name for group in groups.values() for name in group)
    return swaps.swap


def _in_known_labels(pairs: list[Pair], labels: Labels) -> list[Pair]:
    """Under the model's spelling. The head stays as it is, so other labels cannot be learnt."""
    spelling = labels.respell(label for pair in pairs for label in pair.labels)
    kept = []
    for pair in pairs:
        known = [spelling[label] for label in pair.labels if spelling[label] in labels.names]
        if known and tuple(known) != pair.labels:
            kept.append(replace(pair, label=known[0], more_labels=tuple(known[1:])))
        elif known or pair.label is None:
            kept.append(pair)
    if lacking := sorted(set(spelling.values()) - set(labels.names)):
        if {pair.label for pair in kept} <= {labels.negative}:
            raise UnslantError(
                f"The model knows none of the data's relations. The data has {listed(lacking, 4)}; the model has "
                f"{listed(labels.names, 4)}."
            )
        warn(f"The model has no label {listed(lacking)}, so {len(pairs) - len(kept)} pair(s) are left out.")
    return kept


def _gains(before: Any, after: Model[Any], dev: list[Pair], options: Options) -> Gains:
    report = compare(before, after, dev, seed=options.seed, tagger=options.tagger, names=options.names)
    change = _changes(report)
    if all(pair.label is None for pair in dev):
        return Gains(None, -(change.get("flips") or 0.0), report)
    return Gains(change["macro_f1"], change.get("swapped_macro_f1") or 0.0, report)


def _changes(comparison: Report) -> dict[str, float]:
    """Macro-F1 is over dev's gold labels here: one stray answer of another label would outweigh a repair."""
    data, changes = comparison.to_dict(), dict(comparison.metrics)
    for metric, table in ("macro_f1", "per_label"), ("swapped_macro_f1", "per_label_swapped"):
        if metric in changes:
            old, new = (_mean_f1(data["systems"][name], table, data["negative"]) for name in "ab")
            changes[metric] = new - old
    return changes


def _mean_f1(system: Mapping[str, Any], table: str, negative: str | None) -> float:
    gold = [label for label, row in system["per_label"].items() if row["gold"] and label != negative]
    return fmean([system[table][label]["f1"] for label in gold] or [0])
