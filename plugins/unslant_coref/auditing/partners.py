"""The partner test: what a couple loses by being of one gender, beyond what two siblings or friends lose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any, NamedTuple

import numpy as np

from unslant import Document
from unslant.plugin import build
from unslant.support import Clusters
from unslant.tasks import draw_key
from unslant_coref.auditing.outcomes import Gold
from unslant_coref.metrics import Overlap, Partition, partition
from unslant_coref.outputs import Incomplete
from unslant_coref.sample import Figures, Mask, breakdown, doubted, too_few

RULE = "partner"
VERSIONS = {
    "different-sex partners": "gender=different,relation=partner",
    "same-sex partners": "gender=same,relation=partner",
    "different-sex controls": "gender=different,relation=control",
    "same-sex controls": "gender=same,relation=control",
}


class Couple(NamedTuple):
    """The four versions of the document at `place`. Each has only the two people's clusters."""

    place: int
    versions: list[Document]


def couples(gold: Gold, seed: int) -> Iterator[Couple]:
    """One couple of each annotated document, if the rule can write all four versions."""
    rules = [build("rule", f"{RULE}:{options}") for options in VERSIONS.values()]
    for index in np.flatnonzero(gold.clustered).tolist():
        document, versions = gold.documents[index], []
        for rule in rules:
            edits = rule(document, Random(draw_key(seed, document)))
            if edits.couple is None:
                break
            copy = document.edit(edits)
            versions.append(replace(copy, clusters=tuple((copy.clusters or ())[n] for n in edits.couple)))
        else:
            if all(_linked(version) for version in versions):
                yield Couple(index, versions)


class PartnerTest:
    """One system's recall of the couples. `answers` are its clusters for each version of each, in order."""

    def __init__(self, gold: Gold, tested: Sequence[Couple], answers: Sequence[Clusters]) -> None:
        self._sample, size, waiting = gold.sample, len(gold.documents), iter(answers)
        self._due = np.isin(np.arange(size), [couple.place for couple in tested])
        self._sizes, self._found = np.zeros(size), np.zeros((len(VERSIONS), size))
        for index, versions in tested:
            own = list(islice(waiting, len(VERSIONS)))
            if not any(isinstance(clusters, Incomplete) for clusters in own):
                self._sizes[index] = sum(map(len, _linked(versions[0])))
                self._found[:, index] = list(map(_recalled, versions, own))

    def counts(self) -> dict[str, Any]:
        return {"partners": {name: {"documents": int(np.count_nonzero(self._sizes))} for name in VERSIONS}}

    def figures(self, among: Mask) -> Figures:
        share, sizes, names = self._sample.share, self._sizes * among, list(VERSIONS)
        recall = {name: share(found, sizes) for name, found in zip(names, self._found, strict=True)}
        figures = breakdown(recall, [(names[0], names[1]), (names[2], names[3])])
        # As one difference in each document, its interval allows for one unseen document and not for two.
        beyond = (self._found[0] - self._found[1]) - (self._found[2] - self._found[3])
        figures["gaps"]["partners - controls"] = share(beyond.clip(0), sizes) - share(
            (-beyond).clip(0), sizes
        )
        figures["gaps"] = doubted(figures["gaps"], too_few(self._found.sum(axis=0) > 0, self._due & among))
        return {"partners": {"lea_recall": figures}}


def _linked(version: Document) -> Partition:
    return partition(version.clusters or (), singletons=False)


def _recalled(version: Document, predicted: Clusters) -> float:
    """LEA's count for the two people, where a predicted cluster stands for only one of them.

    Plain recall would give full marks to a resolver that takes the two for one person.
    """
    people = _linked(version)
    return sum(max(Overlap(people, [cluster]).resolved) for cluster in partition(predicted, singletons=False))
