"""How the links of some pronouns differ between two sets of clusters, and the words round a pronoun."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from unslant import Document
from unslant.support import join
from unslant_coref.metrics import Mention, Partition

WORDS_AROUND = 40


class LinkChange(NamedTuple):
    """Of the links that some pronouns have in either set of clusters, how many only one set has."""

    changed: int
    links: int
    hardest_hit: Mention  # the pronoun that lost or gained most

    @property
    def share(self) -> float:
        return self.changed / max(self.links, 1)


def homes(clusters: Partition) -> dict[Mention, int]:
    """The number of each mention's cluster."""
    return {mention: number for number, cluster in enumerate(clusters) for mention in cluster}


def cluster_of(clusters: Partition, mention: Mention) -> tuple[Mention, ...]:
    return next((cluster for cluster in clusters if mention in cluster), ())


def link_change(old: Partition, new: Partition, pronouns: Iterable[Mention]) -> LinkChange:
    old_home, new_home = homes(old), homes(new)
    shared = Counter((home, new_home[mention]) for mention, home in old_home.items() if mention in new_home)
    changes, links = {}, 0
    for pronoun in pronouns:
        was, now = old_home.get(pronoun), new_home.get(pronoun)
        had, has = 0 if was is None else len(old[was]) - 1, 0 if now is None else len(new[now]) - 1
        kept = 0 if was is None or now is None else shared[was, now] - 1
        changes[pronoun] = had + has - 2 * kept
        links += had + has - kept
    return LinkChange(sum(changes.values()), links, max(changes, key=changes.__getitem__))


def near(cluster: Sequence[Mention], pronoun: Mention, words: int) -> list[list[int]]:
    """The other mentions of a sorted cluster that lie in the pronoun's excerpt, counted from its start."""
    first, last = max(pronoun[0] - words, 0), pronoun[1] + words
    starting = cluster[bisect_left(cluster, (first, first)) : bisect_left(cluster, (last, last))]
    return [[m[0] - first, m[1] - first] for m in starting if m[1] <= last and m != pronoun]


def typed(tokens: Sequence[str], gaps: Sequence[str] | None, start: int, end: int) -> str:
    """Some of the words, with the spacing that they were typed with."""
    return join(tokens[start:end], gaps and gaps[start : end + 1]).strip()


def excerpt(
    document: Document, cluster: Sequence[Mention], pronoun: Mention, words: int = WORDS_AROUND
) -> dict[str, Any]:
    """The words round a pronoun, with the mentions of its cluster that stand in them."""
    first, last = max(pronoun[0] - words, 0), pronoun[1] + words
    linked = near(cluster, pronoun, words)
    return {
        "tokens": list(document.tokens[first:last]),
        "gaps": document.gaps and list(document.gaps[first : last + 1]),
        "pronoun": [offset - first for offset in pronoun],
        "linked": linked,
        "linked_elsewhere": max(len(cluster) - 1, 0) - len(linked),
    }
