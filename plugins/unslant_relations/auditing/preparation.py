"""Makes pairs ready for some models. Whatever is wrong with them or the options is told before a model runs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from unslant import Pair, UnslantError
from unslant.plugin import optional
from unslant.tasks import Bootstrap, Options, Predictor
from unslant_relations.auditing.evaluation import Evaluation, Undirected, label_sets, no_negative
from unslant_relations.auditing.name_groups import GroupSwaps
from unslant_relations.auditing.slices import slice_rows
from unslant_relations.labels import Labels
from unslant_relations.outputs import NO_ANSWER
from unslant_relations.swapping.kinds import swappable
from unslant_relations.swapping.name_groups import name_groups
from unslant_relations.swapping.swaps import Swaps


class PreparedPairs:
    """The pairs with their gold, swaps, slices and draws, which all models of a report share."""

    def __init__(self, predictors: Sequence[Predictor], pairs: Sequence[Pair], options: Options) -> None:
        if options.names is not None and not options.stress:
            raise UnslantError("The name lists are for the stress test, which was switched off.")
        # In one order whatever the file's, so that even a network meets the same batches.
        self.pairs = pairs = sorted(pairs, key=_content)
        self.options = options
        self.labels = Labels.joined([each.bound.labels for each in predictors])
        gold = [str(label) for pair in pairs for label in pair.labels]
        columns, names = self.labels.columns(gold)
        remaining, spelt = iter(columns), dict(zip(gold, columns, strict=True))
        self.evaluation = Evaluation(
            label_sets([next(remaining) for _ in pair.labels] for pair in pairs),
            (*names, NO_ANSWER),
            [self.labels.negative_column, len(names)],
            any_label=not any(each.bound.multi_label for each in predictors),
            undirected=Undirected.of(
                pairs, {name: n for n, name in enumerate(names)} | spelt, self.labels.negative_column
            ),
        )
        self.bootstrap = Bootstrap((pair.tokens for pair in pairs), options.seed)
        self.slices = slice_rows(options.slices, pairs)
        self.named = np.array([options.stress and bool(swappable(pair)) for pair in pairs])
        groups = None if options.name_groups is None else name_groups(options.name_groups)
        self.swaps = self.groups = None
        if options.stress or groups is not None:
            # The data may spell the negative label in another way than the model.
            own = [label for label, column in spelt.items() if column == self.labels.negative_column]
            swaps = Swaps(
                pairs,
                options.tagger,
                options.names,
                negative=min(own, default=self.labels.negative),
                common_nouns=options.common_nouns,
            )
            held = optional.substitute_names(e for each in predictors for e in each.estimators.values())
            self.swaps = swaps.for_scoring(held) if options.stress else None
            self.groups = None if groups is None else GroupSwaps(groups, swaps, pairs, options.seed)

    @property
    def swap_facts(self) -> dict[str, Any] | None:
        if (swaps := self.swaps) is None:
            return None
        return {
            "basis": swaps.basis,
            "common_nouns": swaps.common_nouns,
            "tagged": self.options.tagger is not None,
        }

    def notes(self) -> Iterator[str]:
        labelled = self.evaluation.labelled
        if self.labels.negative is None:
            yield no_negative()
        if not labelled.any():
            yield "The records have no gold labels, so there is no F1."
        elif not labelled.all():
            yield f"{(~labelled).sum()} record(s) have no gold label and are left out of F1."
        if lacking := self.evaluation.labels[len(self.labels.names) : -1]:
            yield f"The model has no label {', '.join(lacking)}: those records count as missed."


def _content(pair: Pair) -> tuple[Any, ...]:
    subject, object = pair.subject, pair.object
    return pair.tokens, subject.bounds, object.bounds, subject.type or "", object.type or "", pair.labels
