"""What an audit and a comparison share: one set of pairs, swaps and resamples, and every system's figures on it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from unslant import Debiased, Pair, UnslantError
from unslant.plugin import optional, warn
from unslant.support import listed, option
from unslant.tasks import Options, Predictor, estimate, estimates
from unslant_relations.auditing.answers import Answers, Questions, Run
from unslant_relations.auditing.evaluation import Evaluation, Mask, label_sets, minus, no_negative, plain
from unslant_relations.auditing.jackknife import Bootstrap
from unslant_relations.auditing.name_groups import GroupFigures, GroupSwaps, widest_gaps
from unslant_relations.auditing.slices import PairSlices
from unslant_relations.labels import Labels
from unslant_relations.logits import Floats
from unslant_relations.outputs import NO_ANSWER
from unslant_relations.swapping.name_groups import name_groups
from unslant_relations.swapping.swaps import Swaps

Parts = dict[str, dict[str, Floats]]  # such as parts["swapped"]["macro_f1"]

_FEW_SENTENCES = 30
# Where each robustness figure of `metrics` lies among a system's parts.
_HEADLINES = {
    "swapped_macro_f1": ("swapped", "macro_f1"),
    "swapped_micro_f1": ("swapped", "micro_f1"),
    "swap_drop": ("drop", "macro_f1"),
    "flips": ("bias", "flips"),
}
METRICS = (
    *("micro_f1", "macro_f1", "semeval_f1", "accuracy"),
    *_HEADLINES,
    *("group_recall_gap", "group_f1_gap", "group_flips_gap"),
)


class Measurement:
    """Pairs made ready for some models. Whatever is wrong with them or the options is told before a model runs."""

    def __init__(self, models: Sequence[Debiased], pairs: Sequence[Pair], options: Options) -> None:
        if options.names is not None and not options.stress:
            raise UnslantError("The name lists are for the stress test, which was switched off.")
        self.pairs, self._options = pairs, options
        systems = [Predictor(model) for model in models]
        self.labels = Labels.joined([each.bound.labels for each in systems])
        gold = [str(label) for pair in pairs for label in pair.labels]
        columns, names = self.labels.columns(gold)
        remaining = iter(columns)
        self.evaluation = Evaluation(
            # Pairs of one sentence are right or wrong together, so the sentence is what is resampled.
            Bootstrap((pair.tokens for pair in pairs), options.seed),
            label_sets([next(remaining) for _ in pair.labels] for pair in pairs),
            (*names, NO_ANSWER),
            [self.labels.negative_column, len(names)],
            any_label=not any(each.bound.multi_label for each in systems),
        )
        self._slices = PairSlices(options.slices, pairs, self.evaluation)
        groups = None if options.name_groups is None else name_groups(options.name_groups)
        self._swaps = self._groups = None
        if options.stress or groups is not None:
            # The data may spell the negative label in another way than the model.
            own = {
                label
                for label, column in zip(gold, columns, strict=True)
                if column == self.labels.negative_column
            }
            swaps = Swaps(
                pairs, options.tagger, options.names, negative=min(own, default=self.labels.negative)
            )
            held = optional.substitute_names(e for each in systems for e in each.estimators.values())
            self._swaps = swaps.for_scoring(held) if options.stress else None
            self._groups = None if groups is None else GroupSwaps(groups, swaps, pairs, options.seed)

    def run(self, model: Debiased, *, entity_only: bool = False) -> Run:
        own = self.labels.places(Predictor(model).bound.labels)
        columns = np.array([*own, len(self.evaluation.labels) - 1])
        questions = Questions(model, columns, self._swaps, self._options.seed, self._groups, entity_only)
        return questions.ask(self.pairs, self._options.executor)

    def parts(self, answers: Answers, swapped: Mask, among: Mask | None = None) -> Parts:
        whole = self.evaluation.metrics(answers.real, among)
        if not swapped.any():
            return {"whole": whole, "bias": {}}
        on_copies = self.evaluation.metrics(answers.swapped, among)
        flips = self.evaluation.resamples.share(
            answers.flipped, swapped if among is None else swapped & among
        )
        return {
            "whole": whole,
            "bias": {"flips": flips},
            "swapped": on_copies,
            "drop": minus(whole, on_copies),
            "mean": {name: (whole[name] + on_copies[name]) / 2 for name in whole},
        }

    def data(
        self,
        run: Run,
        systems: Mapping[str, Answers],
        figures: Mapping[str, Parts],
        contrasts: Mapping[str, tuple[str, str]],
        *,
        as_difference: bool,
    ) -> dict[str, Any]:
        """`metrics` are those of the last system or, with `as_difference`, the last one's minus the first's."""
        first, last = next(iter(systems)), [*systems][-1]
        ends = {name: systems[name] for name in (first, last)}
        groups, gaps = self._group_data(run, ends)
        headlines = {name: _headlines(figures[name]) | gaps.get(name, {}) for name in systems}
        metrics = minus(headlines[last], headlines[first]) if as_difference else headlines[last]
        evaluation = self.evaluation
        return {
            "task": "relations",
            "records": len(self.pairs),
            "labelled": int(evaluation.labelled.sum()),
            "swapped_records": int(run.swapped.sum()),
            "swaps": {
                "basis": self._swaps.basis,
                "common_nouns": self._swaps.common_nouns,
                "tagged": self._options.tagger is not None,
            }
            if self._swaps
            else None,
            "labels": list(self.labels.names),
            "negative": self.labels.negative,
            "metrics": plain(metrics),
            "intervals": estimates(metrics),
            "systems": {
                name: {part: estimates(values) for part, values in figures[name].items()}
                | {
                    "metrics": estimates(headlines[name]),
                    "per_label": evaluation.per_label(answers.real),
                    "per_label_swapped": self._by_label(answers, run.swapped) if run.swapped.any() else {},
                }
                for name, answers in systems.items()
            },
            "differences": {
                name: {
                    part: estimates(minus(figures[new][part], figures[old][part])) for part in figures[new]
                }
                for name, (new, old) in contrasts.items()
                if new in systems and old in systems
            },
            "label_changes": evaluation.label_changes(systems[last].real, systems[first].real)
            if first != last
            else {},
            "slices": self._slices.data(
                lambda among: {n: _headlines(self.parts(a, run.swapped, among)) for n, a in ends.items()}
            ),
            "name_groups": groups,
            "notes": [
                *self._data_notes(),
                *evaluation.notes(systems[last].real),
                *self._stray_label_notes([*ends.values()]),
                *self._swap_notes(run),
            ],
        }

    def _group_data(self, run: Run, systems: Mapping[str, Answers]) -> tuple[dict[str, Any] | None, Parts]:
        if self._groups is None or not run.grouped.any():
            return None, {}
        groups = GroupFigures(self._groups, self.pairs, np.flatnonzero(run.grouped), self.evaluation)
        figures = {name: groups.of(answers.real, answers.grouped) for name, answers in systems.items()}
        before, *after = figures.values()
        data = groups.counts | {
            "systems": {name: groups.estimates(own) for name, own in figures.items()},
            "differences": groups.estimates(minus(after[0], before)) if after else {},
        }
        return data, {name: widest_gaps(own) for name, own in figures.items()}

    def _by_label(self, answers: Answers, swapped: Mask) -> dict[str, dict[str, Any]]:
        """A label's flips are those of the pairs that have it in gold or, with no gold, were given it."""
        evaluation = self.evaluation
        before, after = (evaluation.counts(p, evaluation.labelled) for p in (answers.real, answers.swapped))
        swapped_f1 = after.f1
        drop = np.where(before.gold > 0, before.f1 - swapped_f1, np.nan)
        owners = evaluation.gold if evaluation.labelled.any() else answers.real
        pairs, flips = (
            np.bincount(owners[rows][owners[rows] >= 0], minlength=len(evaluation.labels))
            for rows in (swapped, answers.flipped)
        )
        return {
            label: {
                "f1": float(swapped_f1[0, column]) if before.gold[0, column] else None,
                "drop": estimate(drop[:, column]),
                "flips": float(flips[column] / pairs[column]) if pairs[column] else None,
            }
            for column, label in enumerate(evaluation.labels)
            if pairs[column] or before.gold[0, column]
        }

    def _data_notes(self) -> Iterator[str]:
        labelled = self.evaluation.labelled
        if (sentences := len({pair.tokens for pair in self.pairs})) < _FEW_SENTENCES:
            yield f"With only {sentences} sentence(s), an interval may be too narrow."
        if self.labels.negative is None:
            yield no_negative()
        if not labelled.any():
            yield "The records have no gold labels, so there is no F1."
        elif not labelled.all():
            yield f"{(~labelled).sum()} record(s) have no gold label and are left out of F1."
        if lacking := self.evaluation.labels[len(self.labels.names) : -1]:
            yield f"The model has no label {', '.join(lacking)}: those records count as missed."

    def _stray_label_notes(self, systems: Sequence[Answers]) -> Iterator[str]:
        """A label that gold lacks enters macro-F1 only where it is predicted, so one answer can move a difference."""
        evaluation = self.evaluation
        given = [set(np.unique(own[evaluation.labelled])) for a in systems for own in (a.real, a.swapped)]
        stray = set.union(*given) - set.intersection(*given) - set(np.unique(evaluation.gold))
        names = [name for column, name in enumerate(self.labels.names) if column in stray]
        if names := [name for name in names if name != self.labels.negative]:
            yield (
                f"No gold pair has {listed(names)}. Such a label counts as an F1 of 0 only where it is predicted, "
                "which shifts macro-F1 and its differences by more than their intervals show. Read micro-F1 too."
            )

    def _swap_notes(self, run: Run) -> Iterator[str]:
        if self._options.stress and not run.swapped.any():
            yield f"There is no name-swap test: the data has too few names. Give lists of them with {option('names')}."
        elif self._options.stress and not run.swapped.all():
            yield f"{(~run.swapped).sum():,} pair(s) had no other name to take, and stand unchanged among the swapped."
        if self._groups and (unfit := self._groups.pairs - run.grouped.sum()):
            yield f"The name groups leave out {unfit:,} pair(s) whose pronouns or titles fit no name of some group."


def _headlines(parts: Parts) -> dict[str, Floats]:
    robustness = {
        name: parts[part][key] for name, (part, key) in _HEADLINES.items() if key in parts.get(part, ())
    }
    return parts["whole"] | robustness


def non_labels(run: Run, whose: str = "The model") -> tuple[list[str], list[dict[str, Any]]]:
    """A note on the replies that named no label, and the commonest of them as examples."""
    if not run.non_labels:
        return [], []
    note = f"{whose} gave {run.non_labels.total():,} reply(s) that named no label. Each counts as no answer."
    warn(f"{note} The commonest: {listed((reply for reply, _ in run.non_labels.most_common()), 3)}.")
    return [note], [{"kind": "reply", "reply": r, "count": n} for r, n in run.non_labels.most_common(20)]
