"""Ways to combine several sets of clusters over the same words."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import combinations

from unslant import Span
from unslant.support import Clusters
from unslant_coref.metrics import Mention, connected


def graft(real: Clusters, other: Clusters, words: Collection[int]) -> Clusters:
    """`real`, except that the one-word mentions at `words` are linked as in `other`.

    They join the real cluster that shares most mentions with their cluster in `other`. Where none shares
    any, that cluster is taken whole.
    """
    moving = {(word, word + 1) for word in words}
    grown = [[m for m in cluster if m.bounds not in moving] for cluster in real]
    home = {m.bounds: number for number, cluster in enumerate(grown) for m in cluster}
    for cluster in other:
        if pronouns := [m for m in cluster if m.bounds in moving]:
            if shared := Counter(home[m.bounds] for m in cluster if m.bounds in home):
                grown[shared.most_common(1)[0][0]] += pronouns
            else:
                grown.append(list(cluster))
    return _tidied(grown, (real, other))


def vote(readings: Sequence[Clusters]) -> Clusters:
    """Join the mentions that most readings link. A mention that most readings lack is dropped."""
    majority = len(readings) // 2 + 1
    homes = [{m.bounds: n for n, cluster in enumerate(reading) for m in cluster} for reading in readings]
    spans = {m.bounds: m for reading in reversed(readings) for cluster in reading for m in cluster}
    kept = [bounds for bounds in spans if sum(bounds in home for home in homes) >= majority]
    links = [(bounds, bounds) for bounds in kept]
    # A majority links two mentions if they have the same clusters in it, so not every pair need be listed.
    for agreeing in combinations(homes, majority):
        first: dict[Hashable, Mention] = {}
        for bounds in kept:
            if None not in (key := tuple(home.get(bounds) for home in agreeing)):
                links.append((bounds, first.setdefault(key, bounds)))
    leaders = connected(links)
    joined: dict[Hashable, list[Span]] = {}
    for bounds in kept:
        joined.setdefault(leaders[bounds], []).append(spans[bounds])
    return _tidied(joined.values(), readings)


def _tidied(clusters: Iterable[list[Span]], readings: Iterable[Clusters]) -> Clusters:
    """In text order, and without a singleton that only the combining made."""
    alone = {cluster[0].bounds for reading in readings for cluster in reading if len(cluster) == 1}
    kept = (c for c in clusters if len(c) > 1 or (c and c[0].bounds in alone))
    ordered = (tuple(sorted(cluster, key=lambda m: m.bounds)) for cluster in kept)
    return tuple(sorted(ordered, key=lambda cluster: cluster[0].bounds))
