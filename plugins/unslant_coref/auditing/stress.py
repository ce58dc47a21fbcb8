"""The pronoun test: rewrite one person's pronouns, and see whether the links stay. It needs no gold."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from unslant.support import Clusters
from unslant_coref.auditing.links import cluster_of, excerpt, link_change
from unslant_coref.auditing.outcomes import Gold
from unslant_coref.auditing.rewrites import TARGETS, Person, Rewrite
from unslant_coref.metrics import METRICS, Floats, Overlap, partition, scores
from unslant_coref.sample import Figures, Mask, breakdown

MOST_EXAMPLES = 20
_BINARY, _NEUTRAL = ("he", "she"), ("they", "ze/hir")


class Stress:
    """One system's clusters before and after each rewrite."""

    def __init__(
        self, gold: Gold, rewrites: Sequence[Rewrite], before: Sequence[Clusters], after: Sequence[Clusters]
    ) -> None:
        self._gold, self._rewrites = gold, rewrites
        self._indices = np.array([rewrite.person.index for rewrite in rewrites])
        self._before = {n: partition(before[n], singletons=False) for n in set(self._indices.tolist())}
        self._after = [partition(clusters, singletons=False) for clusters in after]
        self._changes, changed = [], []
        for rewrite, new in zip(rewrites, self._after, strict=True):
            old = [tuple(map(rewrite.moved, cluster)) for cluster in self._before[rewrite.person.index]]
            self._changes.append(link_change(old, new, map(rewrite.moved, rewrite.person.pronouns)))
            changed.append(set(map(frozenset, old)) != set(map(frozenset, new)))
        self._changed = np.array(changed, dtype=float)
        self._links_changed = np.array([change.share for change in self._changes])
        self._linked = np.array([change.links > 0 for change in self._changes])
        targets = np.array([rewrite.target for rewrite in rewrites])
        self._groups = {"any set": np.ones(len(rewrites), dtype=bool)}
        self._groups |= {f"to {target}": targets == target for target in TARGETS if target in targets}
        self._sizes, self._resolved = self._same_people()
        self._swapped = self._counts_when_neutral(after)

    @property
    def unlinked(self) -> int:
        """The rewrites in which the person's pronouns have no link, before or after."""
        return int((~self._linked).sum())

    def counts(self) -> dict[str, Any]:
        counts = {"stress": {name: {"rewrites": int(among.sum())} for name, among in self._groups.items()}}
        if people := int(np.count_nonzero(self._sizes)):
            counts["same_people"] = {target: {"people": people} for target in TARGETS}
        return counts

    def figures(self) -> Figures:
        groups = self._groups.items()
        changed = {name: self._share(self._changed, among) for name, among in groups}
        links = {name: self._share(self._links_changed, among & self._linked) for name, among in groups}
        figures = {"stress": {"changed": breakdown(changed), "links_changed": breakdown(links)}}
        if (scored := self._swapped.sum(axis=1) > 0).any():
            figures["swapped"] = {
                "conll_f1": scores(self._gold.sample.totals(self._swapped, scored))["conll_f1"]
            }
        if self._sizes.any():
            recall = {name: self._gold.sample.share(its, self._sizes) for name, its in self._resolved.items()}
            binary = np.mean([recall[target] for target in _BINARY], axis=0)
            drops = {target: binary - recall[target] for target in _NEUTRAL}
            drops[" and ".join(_NEUTRAL)] = np.mean(list(drops.values()), axis=0)
            gaps = {f"he and she - {name}": drop for name, drop in drops.items()}
            figures["same_people"] = {"lea_recall": {"values": recall, "gaps": gaps}}
        return figures

    def measures(self, documents: Mask) -> dict[str, Floats]:
        return {"links_changed": self._share(self._links_changed, documents[self._indices] & self._linked)}

    def examples(self) -> list[dict[str, Any]]:
        """The rewrites that changed most, one to a document, cut to the words round a pronoun that was hit."""
        # Between he and she a changed answer is often right, so those come last.
        order = sorted(
            np.flatnonzero(self._links_changed).tolist(),
            key=lambda row: (self._rewrites[row].target in _BINARY, -self._links_changed[row]),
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
                    "before": excerpt(document.tokens, cluster_of(self._before[index], old), old),
                    "after": excerpt(rewrite.document.tokens, cluster_of(self._after[row], new), new),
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

    def _share(self, amounts: Floats, among: Any) -> Floats:
        size = len(self._gold.documents)
        hits, out_of = (np.bincount(self._indices, weights, size) for weights in (amounts * among, among))
        return self._gold.sample.share(hits, out_of)
