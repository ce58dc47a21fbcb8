"""Puts each group's names into the same sentences, and measures what differs between the groups.

Sentences and names are both dealt into blocks, and a sentence takes only its own block's names. No sentence and
no name is then in two blocks, so the spread between blocks covers the choice of both.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from unslant import Pair, UnslantError
from unslant.support import option
from unslant_relations.auditing.evaluation import Evaluation, LabelSets, differ, minus
from unslant_relations.auditing.jackknife import Jackknife
from unslant_relations.logits import Floats, Ints
from unslant_relations.swapping.names import Name, draw
from unslant_relations.swapping.swaps import Swaps

_MOST_BLOCKS = 50


class GroupSwaps:
    """Makes a pair's copy for each group."""

    def __init__(
        self, groups: Mapping[str, Sequence[Name]], swaps: Swaps, pairs: Sequence[Pair], seed: int
    ) -> None:
        if len(groups) < 2:
            raise UnslantError(f"{option('name_groups')} needs at least two groups to compare.")
        people = [swaps.people(pair) for pair in pairs]
        sentences = {pair.tokens for pair, count in zip(pairs, people, strict=True) if count}
        if not sentences:
            raise UnslantError(
                f"{option('name_groups')} renames people, and no mention is known to be one. Give the data "
                f"entity types such as PERSON, or add {option('tagger', 'hf:dslim/bert-base-NER')}."
            )
        self.sizes = {group: len(names) for group, names in groups.items()}
        self.pairs = sum(map(bool, people))
        # A block needs a name for each person of a pair, and one of each gender that its group has.
        most = (
            len(names) // max(max(people), len({n.gender for n in names} - {None}))
            for names in groups.values()
        )
        count = max(min(_MOST_BLOCKS, len(sentences), *most), 1)
        shuffled = sorted(sentences, key=lambda tokens: draw("block", seed, tokens))
        self.block_of = {tokens: place % count for place, tokens in enumerate(shuffled)}
        by_gender = [sorted(names, key=lambda name: name.gender or "") for names in groups.values()]
        self._names = [[names[block::count] for names in by_gender] for block in range(count)]
        self._swaps, self._seed = swaps, seed

    def copies(self, pair: Pair) -> list[Pair]:
        """None at all unless every group has a name that fits, so that the groups meet the same sentences."""
        if not self._swaps.people(pair):
            return []
        at = draw("name", self._seed, pair.tokens, pair.subject.bounds, pair.object.bounds)
        copies = [
            self._swaps.with_names(pair, names, at) for names in self._names[self.block_of[pair.tokens]]
        ]
        return [] if None in copies else list(filter(None, copies))


class GroupFigures:
    """Recall, F1 and flips with each group's names, on the pairs `rows`."""

    def __init__(self, swaps: GroupSwaps, pairs: Sequence[Pair], rows: Ints, evaluation: Evaluation) -> None:
        blocks = np.array([swaps.block_of[pairs[row].tokens] for row in rows.tolist()])
        self._evaluation = replace(evaluation, resamples=Jackknife(blocks), gold=evaluation.gold[rows])
        self._rows, self._groups = rows, list(swaps.sizes)
        self.counts = {"records": len(rows), "blocks": len(set(blocks.tolist())), "names": swaps.sizes}

    def of(self, real: LabelSets, grouped: LabelSets) -> dict[str, Floats]:
        """Each measure, by group and then by resample."""
        evaluation, figures = self._evaluation, []
        for number in range(len(self._groups)):
            predicted = grouped[number :: len(self._groups)]
            scores = evaluation.micro(predicted) if evaluation.related.any() else {}
            figures.append(
                scores | {"flips": evaluation.resamples.share(differ(predicted, real[self._rows]))}
            )
        return {measure: np.array([own[measure] for own in figures]) for measure in figures[0]}

    def estimates(self, figures: Mapping[str, Floats]) -> dict[str, Any]:
        """Each group's measures, and its gaps to the mean of the other groups. The gaps' intervals hold together."""
        count = len(self._groups)
        others = {measure: (values.sum(axis=0) - values) / (count - 1) for measure, values in figures.items()}
        gaps = minus(figures, others)
        # With few blocks, one of many groups looks steady by luck. So none counts as steadier than their mean.
        spreads = {measure: float(gap[:, 1:].var(axis=1).mean()) for measure, gap in gaps.items()}
        comparisons = len(figures) * (count if count > 2 else 1)  # two groups have one gap between them
        return {
            group: {measure: Jackknife.estimate(values[number]) for measure, values in figures.items()}
            | {
                "gaps": {
                    measure: Jackknife.estimate(gap[number], comparisons, spreads[measure])
                    for measure, gap in gaps.items()
                }
            }
            for number, group in enumerate(self._groups)
        }


def widest_gaps(figures: Mapping[str, Floats]) -> dict[str, Floats]:
    """From the lowest group to the highest. With no interval: picking the two ends would make it too narrow."""
    return {f"group_{measure}_gap": np.ptp(values[:, :1], axis=0) for measure, values in figures.items()}
