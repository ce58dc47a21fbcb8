"""What one system got right in each document, and the measures that follow for any set of documents."""

from collections.abc import Sequence

import numpy as np

from unslant import Document
from unslant.support import Clusters
from unslant.tasks import Figure
from unslant_coref import families
from unslant_coref.auditing.candidates import chosen_candidates, is_candidate_set, true_candidates
from unslant_coref.metrics import METRICS, Floats, Overlap, partition
from unslant_coref.outputs import Incomplete
from unslant_coref.sample import Figures, Mask, Sample


class Gold:
    """The documents' annotation. Candidate sets mark one pronoun only, so they have no cluster scores."""

    def __init__(self, documents: Sequence[Document], *, singletons: bool, seed: int) -> None:
        self.documents, self.singletons = documents, singletons
        self.sample = Sample(documents, seed)
        self.answers = [true_candidates(d) if is_candidate_set(d) else None for d in documents]
        self.answered = np.array([answer is not None for answer in self.answers])
        self.clustered = np.array([d.clusters is not None for d in documents]) & ~self.answered
        self.partitions = [
            partition(document.clusters or (), singletons=singletons) if clustered else []
            for document, clustered in zip(documents, self.clustered, strict=True)
        ]
        # Every gold cluster, with the index of its document. A group of clusters is a list of places in this.
        self.clusters = [(index, cluster) for index, some in enumerate(self.partitions) for cluster in some]
        self.owners = np.array([index for index, _ in self.clusters], dtype=np.int64)
        self.sizes = np.array([len(cluster) for _, cluster in self.clusters], dtype=np.float64)
        # For each document and each of its gold clusters, the pronouns with their families.
        self.pronouns = [
            [families.numbered(families.pronouns(document.tokens, cluster), singular) for cluster in clusters]
            for document, clusters, singular in zip(
                documents, self.partitions, families.singular_they(documents), strict=True
            )
        ]

    def scores(self, counts: Floats, among: Mask) -> Figures:
        """The metrics, from each document's `Overlap.counts`."""
        parts = zip(METRICS, np.hsplit(counts, len(METRICS)), strict=True)
        figures = {name: self.sample.scores(part, among & self.clustered) for name, part in parts}
        return figures | {
            "conll_f1": Figure.mean(*(figures[name]["f1"] for name in ("muc", "bcub", "ceafe")))
        }

    def having(self, field: str, value: str) -> Mask:
        return np.array([str(document.meta.get(field)) == value for document in self.documents])

    def by_document(self, amounts: Floats, places: Sequence[int]) -> Floats:
        """The amounts of some clusters, summed for each document."""
        chosen = np.array(places, dtype=np.int64)
        return np.bincount(self.owners[chosen], amounts[chosen], len(self.documents)).astype(np.float64)


class Outcomes:
    """One system's clusters, set against the gold."""

    def __init__(self, gold: Gold, predicted: Sequence[Clusters]) -> None:
        self.gold = gold
        self.partitions = [partition(clusters, singletons=gold.singletons) for clusters in predicted]
        overlaps = [Overlap(*both) for both in zip(gold.partitions, self.partitions, strict=True)]
        self.counts = np.array([overlap.counts() for overlap in overlaps], dtype=np.float64)
        self._resolved = np.array(
            [part for overlap in overlaps for part in overlap.resolved], dtype=np.float64
        )
        self.choices = [
            set() if answer is None else chosen_candidates(document, partition(clusters))
            for document, answer, clusters in zip(gold.documents, gold.answers, predicted, strict=True)
        ]
        self.complete = np.array([not isinstance(clusters, Incomplete) for clusters in predicted])
        self.links_any = self.complete & [any(len(cluster) > 1 for cluster in some) for some in predicted]
        self.right = self.complete & [a == b for a, b in zip(self.choices, gold.answers, strict=True)]

    def accuracy(self, among: Mask) -> Figure:
        return self.gold.sample.share(self.right, among & self.gold.answered)

    def lea_recall(self, places: Sequence[int], among: Mask) -> Figure:
        """LEA's recall of some gold clusters, in the marked documents."""
        gold = self.gold
        return gold.sample.share(
            gold.by_document(self._resolved, places), gold.by_document(gold.sizes, places) * among
        )
