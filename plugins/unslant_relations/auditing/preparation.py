"""Makes pairs ready for some models. Whatever is wrong with them or the options is told before a model runs."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from unslant import Pair, UnslantError
from unslant.plugin import optional
from unslant.tasks import Bootstrap, Options, Predictor, Slices, members, named_functions, takes_clusters
from unslant_relations.auditing.evaluation import Evaluation, Mask, Undirected, label_sets
from unslant_relations.auditing.name_groups import GroupSwaps
from unslant_relations.labels import Labels
from unslant_relations.logits import Ints
from unslant_relations.outputs import NO_ANSWER
from unslant_relations.swapping.kinds import swappable
from unslant_relations.swapping.name_groups import name_groups
from unslant_relations.swapping.swaps import Swaps


class GoldPairs:
    """Gold records with their draws and slices, which all systems of a report share."""

    swaps: Swaps | None = None
    swap_facts: dict[str, Any] | None = None

    def __init__(
        self, records: Sequence[Any], evaluation: Evaluation, bootstrap: Bootstrap, slices: Slices | None
    ) -> None:
        self.pairs, self.evaluation, self.bootstrap = records, evaluation, bootstrap
        self.slices: dict[str, dict[str, Ints]] = {}
        for name, function in named_functions(slices, records).items():
            if takes_clusters(function):
                raise UnslantError(f"For relations, the slice {name!r} must be a function of one pair.")
            self.slices[name] = {
                value: np.array(rows) for value, rows in members(name, map(function, records)).items()
            }

    @cached_property
    def named(self) -> Mask:
        """The pairs that have a name to swap."""
        return np.array([bool(swappable(pair)) for pair in self.pairs])


class PreparedPairs(GoldPairs):
    """The same for some models, with the swaps."""

    def __init__(self, predictors: Sequence[Predictor], pairs: Sequence[Pair], options: Options) -> None:
        if options.names is not None and not options.stress:
            raise UnslantError("The name lists are for the stress test, which was switched off.")
        # In one order whatever the file's, so that even a network meets the same batches.
        pairs = sorted(pairs, key=_content)
        self.options = options
        self.labels = Labels.joined([each.bound.labels for each in predictors])
        gold = [str(label) for pair in pairs for label in pair.labels]
        columns, names = self.labels.columns(gold)
        remaining, spelt = iter(columns), dict(zip(gold, columns, strict=True))
        evaluation = Evaluation(
            label_sets([next(remaining) for _ in pair.labels] for pair in pairs),
            (*names, NO_ANSWER),
            [self.labels.negative_column, len(names)],
            any_label=not any(each.bound.multi_label for each in predictors),
            undirected=Undirected.of(
                pairs, {name: n for n, name in enumerate(names)} | spelt, self.labels.negative_column
            ),
        )
        negative = self.labels.negative_column
        if gold and negative is not None and negative not in columns and not evaluation.labelled.all():
            raise UnslantError(
                f"Some pairs have no label, and none has {self.labels.negative!r}. If a program took that label for "
                "a missing value, as pandas does with NA, fill it in. If not, leave the unlabelled pairs out."
            )
        bootstrap = Bootstrap((pair.tokens for pair in pairs), options.seed)
        super().__init__(pairs, evaluation, bootstrap, options.slices)
        groups = None if options.name_groups is None else name_groups(options.name_groups)
        self.groups = None
        if options.stress or groups is not None:
            # The data may spell the negative label in another way than the model.
            own = [label for label, column in spelt.items() if column == negative]
            swaps = Swaps(
                pairs,
                options.tagger,
                options.names,
                negative=min(own, default=self.labels.negative),
                common_nouns=options.common_nouns,
            )
            held = optional.substitute_names(e for each in predictors for e in each.estimators.values())
            if options.stress:
                self.swaps, tagged = swaps.for_scoring(held), options.tagger is not None
                self.swap_facts = {"basis": swaps.basis, "common_nouns": swaps.common_nouns, "tagged": tagged}
            self.groups = None if groups is None else GroupSwaps(groups, swaps, pairs, options.seed)

    def notes(self) -> Iterator[str]:
        labelled = self.evaluation.labelled
        if not labelled.any():
            yield "The records have no gold labels, so there is no F1."
        elif not labelled.all():
            yield f"{(~labelled).sum()} record(s) have no gold label and are left out of F1."
        if lacking := self.evaluation.labels[len(self.labels.names) : -1]:
            yield f"The model has no label {', '.join(lacking)}: those records count as missed."


def _content(pair: Pair) -> tuple[Any, ...]:
    subject, object = pair.subject, pair.object
    return pair.tokens, subject.bounds, object.bounds, subject.type or "", object.type or "", pair.labels
