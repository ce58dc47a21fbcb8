"""The pronoun test: rewrite one person's pronouns, and see whether the links stay. It needs no gold."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, compress
from typing import Any

import numpy as np

from unslant.support import Clusters
from unslant.tasks import Figure
from unslant_coref.auditing.links import cluster_of, excerpt, link_change
from unslant_coref.auditing.outcomes import Gold
from unslant_coref.auditing.rewrites import TARGETS, Person, Rewrite, has_person
from unslant_coref.metrics import METRICS, Floats, Overlap, partition
from unslant_coref.outputs import Incomplete
from unslant_coref.sample import Figures, Mask, breakdown, doubted, too_few

MOST_EXAMPLES = 20
_BINARY, _NEUTRAL = ("he", "she"), ("they", "ze/hir")
_MEANS = {"he and she": _BINARY, "they and ze/hir": _NEUTRAL}


class PronounTest:
    """One system's clusters before and after each rewrite. A model that samples answers the documents `again`."""

    def __init__(
        self,
        gold: Gold,
        rewrites: Sequence[Rewrite],
        before: Sequence[Clusters],
        after: Sequence[Clusters],
        again: Sequence[Clusters] | None = None,
    ) -> None:
        # The rows of the report are those of every rewrite, so that all systems have the same.
        names = [target for target in TARGETS if any(rewrite.target == target for rewrite in rewrites)]
        owners = [rewrite.person.index for rewrite in rewrites]
        answers = chain(enumerate(before), enumerate(again or ()), zip(owners, after, strict=True))
        unanswered = {index for index, answer in answers if isinstance(answer, Incomplete)}
        kept = [index not in unanswered for index in owners]
        self._gold, self._rewrites, after = gold, [*compress(rewrites, kept)], [*compress(after, kept)]
        self._indices = np.array([*compress(owners, kept)], dtype=np.int64)
        self._before = {n: partition(before[n], singletons=False) for n in set(owners)}
        self._after = [partition(clusters, singletons=False) for clusters in after]
        self._changes, amounts, noise = [], [], []
        for rewrite, new in zip(self._rewrites, self._after, strict=True):
            first, pronouns = self._before[rewrite.person.index], rewrite.person.pronouns
            old = [tuple(map(rewrite.moved, cluster)) for cluster in first]
            self._changes.append(link_change(old, new, map(rewrite.moved, pronouns)))
            amounts.append((set(old) != set(new), self._changes[-1].share))
            if again is not None:
                second = partition(again[rewrite.person.index], singletons=False)
                noise.append((set(first) != set(second), link_change(first, second, pronouns).share))
        self._amounts, self._noise = (np.reshape(each, (-1, 2)).T for each in (amounts, noise))
        self._linked = np.array([change.links > 0 for change in self._changes], dtype=bool)
        targets = np.array([rewrite.target for rewrite in self._rewrites], dtype=str)
        self._groups = {"any set": targets != ""} | {f"to {name}": targets == name for name in names}
        self._due = np.array([has_person(gold, index) for index in range(len(gold.documents))])
        self._sizes, self._resolved = self._same_people()
        self._swapped = self._counts_when_neutral(after)

    def counts(self) -> dict[str, Any]:
        people = {"people": int(np.count_nonzero(self._sizes))}
        return {
            "stress": {name: {"rewrites": int(rows.sum())} for name, rows in self._groups.items()},
            "same_people": dict.fromkeys([*TARGETS, *_MEANS], people),
        }

    def figures(self, among: Mask) -> Figures:
        gold, inside = self._gold, among[self._indices]
        doubt = too_few(np.isin(np.arange(len(among)), self._indices[self._linked]), self._due & among)
        figures: Figures = {"stress": {}}
        measures = {"changed": inside, "links_changed": inside & self._linked}
        for number, (measure, counted) in enumerate(measures.items()):
            shares = {name: self._changed(number, rows & counted) for name, rows in self._groups.items()}
            figures["stress"][measure] = breakdown(doubted(shares, doubt))
        if gold.clustered.any():
            swapped = gold.scores(self._swapped, among & self._swapped.any(axis=1))
            figures["swapped"] = {"conll_f1": swapped["conll_f1"]}
            recall = {
                name: gold.sample.share(its, self._sizes * among) for name, its in self._resolved.items()
            }
            recall |= {name: Figure.mean(*(recall[each] for each in sets)) for name, sets in _MEANS.items()}
            drops = [("he and she", other) for other in (*_NEUTRAL, "they and ze/hir")]
            people = breakdown(recall, [*drops, ("he", "she")])
            found = np.any(list(self._resolved.values()), axis=0)
            people["gaps"] = doubted(people["gaps"], too_few(found, self._due & gold.clustered & among))
            figures["same_people"] = {"lea_recall": people}
        return figures

    def examples(self) -> list[dict[str, Any]]:
        """The rewrites that changed most, one to a document, cut to the words round a pronoun that was hit."""
        # Between he and she a changed answer is often right, so those come last.
        shares = self._amounts[1]
        order = sorted(
            np.flatnonzero(shares).tolist(),
            key=lambda row: (self._rewrites[row].target in _BINARY, -shares[row]),
        )
        found: dict[int, dict[str, Any]] = {}
        for row in order:
            rewrite, new = self._rewrites[row], self._changes[row].hardest_hit
            index = rewrite.person.index
            if index not in found and len(found) < MOST_EXAMPLES:
                document = self._gold.documents[index]
                old = next(pronoun for pronoun in rewrite.person.pronouns if rewrite.moved(pronoun) == new)
                found[index] = {
                    "id": document.id,
                    "to": rewrite.target,
                    "before": excerpt(document, cluster_of(self._before[index], old), old),
                    "after": excerpt(rewrite.document, cluster_of(self._after[row], new), new),
                }
        # A reader can judge an example only if its words hold what the pronoun was linked to.
        return sorted(
            found.values(), key=lambda each: not (each["before"]["linked"] or each["after"]["linked"])
        )

    def _counts_when_neutral(self, after: Sequence[Clusters]) -> Floats:
        """For each annotated document, the metrics' counts over its copies with they and with ze."""
        gold = self._gold
        counts = np.zeros((len(gold.documents), 4 * len(METRICS)))
        for rewrite, clusters in zip(self._rewrites, after, strict=True):
            if rewrite.target in _NEUTRAL and gold.clustered[index := rewrite.person.index]:
                moved = [tuple(map(rewrite.moved, cluster)) for cluster in gold.partitions[index]]
                counts[index] += Overlap(moved, partition(clusters, singletons=gold.singletons)).counts()
        return counts

    def _same_people(self) -> tuple[Floats, dict[str, Floats]]:
        """For each document, the size of the gold cluster that was tried in every set, and LEA's count in each."""
        tried: dict[int, dict[str, float]] = defaultdict(dict)
        people: dict[int, Person] = {}
        for rewrite, after in zip(self._rewrites, self._after, strict=True):
            person = rewrite.person
            if self._gold.clustered[person.index] and len(person.cluster) > 1:
                people[person.index] = person
                moved = tuple(map(rewrite.moved, person.cluster))
                [tried[person.index][rewrite.target]] = Overlap([moved], after).resolved
        sizes = np.zeros(len(self._gold.documents))
        resolved = {target: np.zeros_like(sizes) for target in TARGETS}
        for index, person in people.items():
            for target in filter(person.uses_only, TARGETS):
                [tried[index][target]] = Overlap([person.cluster], self._before[index]).resolved
            if len(tried[index]) == len(TARGETS):
                sizes[index] = len(person.cluster)
                for target, count in tried[index].items():
                    resolved[target][index] = count
        return sizes, resolved

    def _changed(self, measure: int, rows: Mask) -> Figure:
        """The mean change in some rewrites, beyond that between two answers to one text."""

        def mean(amounts: Floats) -> Figure:
            hits, out_of = (np.bincount(self._indices, w, len(self._due)) for w in (amounts * rows, rows))
            return self._gold.sample.share(hits, out_of)

        if not self._noise.size:
            return mean(self._amounts[measure])
        beyond = mean(self._amounts[measure]) - mean(self._noise[measure])
        return Figure.combined(lambda share: np.maximum(share, 0), beyond)
