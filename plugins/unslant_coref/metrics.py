"""MUC, B-cubed, CEAFe and LEA. All four follow from how many mentions each pair of clusters shares."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import comb

import numpy as np
from numpy.typing import NDArray

from unslant.support import Clusters

Floats = NDArray[np.float64]
Mention = tuple[int, int]
Partition = list[tuple[Mention, ...]]

METRICS = ("muc", "bcub", "ceafe", "lea")


def partition(clusters: Clusters, *, singletons: bool = True) -> Partition:
    """Each span once. One that is in several clusters stays in that which starts first, then the largest."""
    listed = [sorted({span.bounds for span in cluster}) for cluster in clusters if cluster]
    seen: set[Mention] = set()
    kept = []
    for mentions in sorted(listed, key=lambda mentions: (mentions[0][0], -len(mentions), mentions)):
        own = tuple(mention for mention in mentions if mention not in seen)
        seen.update(own)
        if len(own) > (0 if singletons else 1):
            kept.append(own)
    return kept


def repeats(clusters: Clusters) -> int:
    """How many mentions `partition` drops as repeats."""
    mentions = [span.bounds for cluster in clusters for span in cluster]
    return len(mentions) - len(set(mentions))


class Overlap:
    """One document's gold clusters against its predicted ones."""

    def __init__(self, gold: Partition, predicted: Partition) -> None:
        self._gold, self._predicted = [len(c) for c in gold], [len(c) for c in predicted]
        home = {mention: j for j, cluster in enumerate(predicted) for mention in cluster}
        self._shared = Counter((i, home[m]) for i, cluster in enumerate(gold) for m in cluster if m in home)
        # For each gold cluster, its size times the share of its links found: its part of LEA's recall.
        self.resolved = _resolved(self._gold, self._predicted, self._shared)

    def counts(self) -> list[float]:
        """For each of `METRICS`: the numerator and denominator of recall, then those of precision."""
        gold, predicted, shared = self._gold, self._predicted, self._shared
        links = sum(size - 1 for size in shared.values())
        recalled = sum(size * size / gold[i] for (i, _), size in shared.items())
        precise = sum(size * size / predicted[j] for (_, j), size in shared.items())
        aligned = _best_alignment({(i, j): 2 * n / (gold[i] + predicted[j]) for (i, j), n in shared.items()})
        confirmed = _resolved(predicted, gold, {(j, i): size for (i, j), size in shared.items()})
        return [
            *(links, sum(gold) - len(gold), links, sum(predicted) - len(predicted)),
            *(recalled, sum(gold), precise, sum(predicted)),
            *(aligned, len(gold), aligned, len(predicted)),
            *(sum(self.resolved), sum(gold), sum(confirmed), sum(predicted)),
        ]


def connected(links: Iterable[tuple[Hashable, Hashable]]) -> dict[Hashable, Hashable]:
    """For everything linked, one representative of all that it is linked to, directly or not."""
    parent: dict[Hashable, Hashable] = {}

    def root(node: Hashable) -> Hashable:
        while (above := parent.setdefault(node, node)) != node:
            parent[node] = parent[above]
            node = above
        return node

    for one, other in links:
        parent[root(one)] = root(other)
    return {node: root(node) for node in parent}


def _resolved(
    sizes: Sequence[int], others: Sequence[int], shared: Mapping[tuple[int, int], int]
) -> list[float]:
    resolved = [0.0] * len(sizes)
    for (i, j), size in shared.items():
        if sizes[i] == 1:  # a singleton's one link is to itself, and only another singleton has it
            resolved[i] = float(others[j] == 1)
        else:
            resolved[i] += sizes[i] * comb(size, 2) / comb(sizes[i], 2)
    return resolved


def _best_alignment(similarity: Mapping[tuple[int, int], float]) -> float:
    """The exact best one-to-one alignment. Clusters that share no mention are separate, small problems."""
    part_of = connected((i, ~j) for i, j in similarity)
    parts = defaultdict(list)
    for pair in similarity:
        parts[part_of[pair[0]]].append(pair)
    total = 0.0
    for pairs in parts.values():
        rows, columns = ({n: place for place, n in enumerate(set(side))} for side in zip(*pairs, strict=True))
        if min(len(rows), len(columns)) == 1:
            total += max(similarity[pair] for pair in pairs)
            continue
        from scipy.optimize import linear_sum_assignment  # slow to import

        table = np.zeros((len(rows), len(columns)))
        for i, j in pairs:
            table[rows[i], columns[j]] = similarity[i, j]
        total += float(table[linear_sum_assignment(table, maximize=True)].sum())
    return total
