"""Puts each group's names into the same sentences, and measures what differs between the groups.

Sentences and names are both dealt into blocks, and a sentence takes only its own block's names. No sentence and
no name is then in two blocks, so the spread between blocks covers the choice of both.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Pair, UnslantError
from unslant.support import option
from unslant.tasks import Estimate, Figure
from unslant_relations.auditing.evaluation import Evaluation, LabelSets, Mask, differ
from unslant_relations.logits import Floats, Ints
from unslant_relations.swapping.names import Name, draw
from unslant_relations.swapping.swaps import Swaps

TOO_FEW = "There are too few names or sentences to tell the groups of names apart."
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
    """Recall, F1 and flips with each group's names, on the pairs `rows`.

    A figure is an array: its value on all blocks, and then with each block left out (the jackknife).
    """

    def __init__(self, swaps: GroupSwaps, pairs: Sequence[Pair], rows: Ints, evaluation: Evaluation) -> None:
        self._blocks = np.unique(
            [swaps.block_of[pairs[n].tokens] for n in rows.tolist()], return_inverse=True
        )[1]
        self._evaluation, self._rows, self._groups = evaluation, rows, list(swaps.sizes)
        self._texts = len({pairs[row].tokens for row in rows.tolist()})
        self.counts = {"records": len(rows), "blocks": int(self._blocks.max()) + 1, "names": swaps.sizes}

    def of(self, real: LabelSets, grouped: LabelSets, noisy: Mask) -> dict[str, Floats]:
        """Each measure, with a row for each group. Flips are those beyond the `noisy` answers."""
        noise = noisy[self._rows].astype(int)
        evaluation, rows, figures = self._evaluation, self._rows, []
        for number in range(len(self._groups)):
            own = grouped[number :: len(self._groups)]
            everywhere = np.full((len(real), own.shape[1]), -1)
            everywhere[rows] = own
            outcomes = evaluation.outcomes(everywhere).among(rows)
            found, missed = map(evaluation.relations, (outcomes.found, outcomes.missed))
            shares = {"recall": (found, found + missed), "f1": evaluation.micro(outcomes)}
            shares = (shares if (found + missed).any() else {}) | {
                "flips": (differ(own, real[rows]) - noise, np.ones(len(rows), int))
            }
            figures.append({measure: self._share(*parts) for measure, parts in shares.items()})
        return {measure: np.array([own[measure] for own in figures]) for measure in figures[0]}

    def estimates(self, figures: Mapping[str, Floats], least: float = 0) -> dict[str, Any]:
        """Each group's measures, and its gaps to the mean of the other groups. The gaps' intervals hold together."""
        count = len(self._groups)
        gaps = {name: own - (own.sum(axis=0) - own) / (count - 1) for name, own in figures.items()}
        # With few blocks, one of many groups looks steady by luck. So none counts as steadier than their mean.
        spreads = {measure: float(gap[:, 1:].var(axis=1).mean()) for measure, gap in gaps.items()}
        comparisons = len(figures) * (count if count > 2 else 1)  # two groups have one gap between them
        return {
            group: {measure: self._estimate(values[number], least) for measure, values in figures.items()}
            | {
                "gaps": {
                    m: self._estimate(gap[number], -1, comparisons, spreads[m]) for m, gap in gaps.items()
                }
            }
            for number, group in enumerate(self._groups)
        }

    def widest_gaps(self, estimates: Mapping[str, Any], void: str | None) -> dict[str, Figure]:
        """From the lowest group to the highest. The gaps' intervals hold together, so they bound this too."""
        widest, scale = {}, 1 - 1 / len(estimates)
        for measure in next(iter(estimates.values()))["gaps"]:
            gaps = [own["gaps"][measure] for own in estimates.values()]
            value, low, high = (
                scale * np.array([g[k] for g in gaps], float) for k in ("value", "low", "high")
            )
            ends = np.clip([[low.max() - high.min()], [high.max() - low.min()]], 0, 1)
            figure = Figure(float(np.ptp(value)), ends[0], ends[1], self._texts)
            widest[f"group_{measure}_gap"] = figure.withheld(TOO_FEW if np.isnan(ends).any() else void)
        return widest

    def _share(self, hits: NDArray[Any], out_of: NDArray[Any]) -> Floats:
        above, below = (np.bincount(self._blocks, part) for part in (hits, out_of))
        with np.errstate(invalid="ignore"):
            shares: Floats = (above.sum() - np.r_[0, above]) / (below.sum() - np.r_[0, below])
        return shares

    def _estimate(
        self, values: Floats, least: float, comparisons: int = 1, least_spread: float = 0
    ) -> Estimate:
        """Student's interval, widened so that those of `comparisons` figures all hold with a chance of 95%."""
        from scipy.special import stdtrit

        value, freedom, tail = float(values[0]), len(values) - 2, 0.025 / comparisons
        if freedom < 1 or np.isnan(values).any():
            return {"value": None if np.isnan(value) else value, "low": None, "high": None}
        margin = float(stdtrit(freedom, 1 - tail) * np.sqrt(freedom * max(values[1:].var(), least_spread)))
        margin = max(margin, 1 - tail ** (1 / self._texts))  # what was never seen may still be this common
        return {"value": value, "low": max(value - margin, min(least, value)), "high": min(value + margin, 1)}
