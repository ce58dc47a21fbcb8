"""What the repair of a relation model learns from, and how it is judged."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from unslant import Augmenter, Debiased, Model, Pair, Report, UnslantError, compare
from unslant.plugin import optional, warn
from unslant.support import listed, option
from unslant.tasks import Gains, Options, Remembered, RepairPlan, redrawn
from unslant_relations.candidate_pairs import TAGGER
from unslant_relations.labels import Labels
from unslant_relations.swapping.name_groups import name_groups
from unslant_relations.swapping.names import draw
from unslant_relations.swapping.swaps import Swaps
from unslant_relations.verifying.relabelling import plan_relabelling

Rewrite = Callable[[Any, Random], Any]

_DEV_FACTS = 2000


def plan_repair(model: Model[Any], pairs: list[Pair], dev: list[Pair], options: Options) -> RepairPlan:
    labels = Labels.of_model(model)
    pairs = _in_known_labels(pairs, labels)
    rewrite = _by_rules(pairs, labels, options) if options.rules else _by_swaps(model, pairs, labels, options)
    dev = _enough(dev, labels.negative)
    if options.relabel:
        return plan_relabelling(model, pairs, _in_known_labels(dev, labels), rewrite, options)
    before = Remembered(model)
    if options.rules:
        random = Random(options.seed)
        judge = partial(_gains_on_copies, before, dev=dev, copies=[rewrite(pair, random) for pair in dev])
    else:
        judge = partial(_gains, before, dev=dev, options=options)
    judge(before)  # what is wrong with dev is told before the training; the answers are kept
    return RepairPlan(pairs, rewrite, judge)


def _by_rules(pairs: Sequence[Pair], labels: Labels, options: Options) -> Rewrite:
    for name in ("names", "name_groups"):
        if getattr(options, name) is not None:
            raise UnslantError(f"{option(name)} does not apply to a repair with rules. Leave it out.")
    augmenter = Augmenter(options.rules, tagger=options.tagger, negative=labels.negative)
    augmenter.fit(pairs)
    return partial(redrawn, augmenter)


def _by_swaps(model: Model[Any], pairs: list[Pair], labels: Labels, options: Options) -> Rewrite:
    if not optional.sees_names(model):
        raise UnslantError("This model never sees the names, so there is nothing to repair.")
    swaps = Swaps(
        pairs, options.tagger, options.names, negative=labels.negative, common_nouns=options.common_nouns
    )
    advice = f"Add {option('tagger', TAGGER)}."
    if swaps.basis == "role":
        raise UnslantError(
            f"The pairs have neither entity types nor labels, so a person could take a city's place. {advice}"
        )
    if swaps.common_nouns:
        raise UnslantError(
            "Most mentions are common nouns, which carry meaning, and a repair would teach the model to ignore "
            f"them. If they are names, add {option('common_nouns', False)}."
        )
    if swaps.basis == "label":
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


def _enough(dev: list[Pair], negative: str | None) -> list[Pair]:
    """Every strength runs dev twice, so of a large one a fixed sample will do."""
    facts = sum(pair.label != negative for pair in dev)
    return [pair for pair in dev if draw("dev", pair.tokens) * facts < _DEV_FACTS]


def _gains(before: Any, after: Model[Any], dev: list[Pair], options: Options) -> Gains:
    how = {"tagger": options.tagger, "names": options.names, "common_nouns": options.common_nouns}
    report = compare(before, after, dev, seed=options.seed, **how)
    if all(pair.label is None for pair in dev):
        return Gains(None, -_change(report, "flips"), report)
    return Gains(_change(report, "macro_f1"), _change(report, "swapped_macro_f1"), report)


def _gains_on_copies(before: Any, after: Model[Any], dev: list[Pair], copies: list[Pair]) -> Gains:
    if all(pair.tokens == copy.tokens for pair, copy in zip(dev, copies, strict=True)):
        raise UnslantError(
            "The rules change no pair of dev, so a repair has nothing to learn from or be judged on."
        )
    if all(pair.label is None for pair in dev):
        return Gains(None, _flips(before, dev, copies) - _flips(after, dev, copies))
    report, rewritten = (compare(before, after, pairs, stress=False) for pairs in (dev, copies))
    return Gains(_change(report, "macro_f1"), _change(rewritten, "macro_f1"), report)


def _flips(model: Model[Any], pairs: list[Pair], copies: list[Pair]) -> float:
    answers = zip(*map(Debiased(model).predict, (pairs, copies)), strict=True)
    return sum(set(real.labels) != set(copy.labels) for real, copy in answers) / len(pairs)


def _change(comparison: Report, metric: str) -> float:
    if (change := comparison.metrics.get(metric)) is None:
        raise UnslantError(f"Dev gives no {metric} to judge the repair by. It needs relations between names.")
    return float(change)
