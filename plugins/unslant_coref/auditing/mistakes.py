"""The gold pronouns that a system gets wrong: how, how often in each family, and in what words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from unslant_coref.auditing.links import cluster_of, excerpt, homes, near, typed
from unslant_coref.auditing.outcomes import Gold, Outcomes
from unslant_coref.families import NEO, PLURAL_THEY, SINGULAR_THEY, family_of, pronouns
from unslant_coref.metrics import Mention
from unslant_coref.sample import Figures, breakdown

_FAMILIES = ("he", "she", SINGULAR_THEY, PLURAL_THEY, NEO)
_KINDS = ("unlinked", "misplaced", "unnamed")
_WORDS_AROUND = 20


class Pronoun(NamedTuple):
    """A pronoun whose referent the gold gives."""

    document: int
    mention: Mention
    family: str
    cluster: int | None  # among the document's gold clusters. `None` in a candidate set


class Mistake(NamedTuple):
    """A pronoun that was resolved wrongly, with its two clusters and the mention that best names each."""

    pronoun: Pronoun
    kind: str
    gold: Sequence[Mention]
    predicted: Sequence[Mention]
    names: tuple[Mention | None, Mention | None]


def tested_pronouns(gold: Gold) -> list[Pronoun]:
    """Every gold pronoun that has a link, and the marked pronoun of each candidate set, by family."""
    found = []
    for index, document in enumerate(gold.documents):
        if gold.answered[index]:
            mention = document.marks["pronoun"].bounds
            family = family_of(document.tokens[mention[0]])
            if family == "they":
                family = PLURAL_THEY if document.meta.get("number") == "plural" else SINGULAR_THEY
            found.append(Pronoun(index, mention, family, None))
        for number, own in enumerate(gold.pronouns[index]):
            if len(gold.partitions[index][number]) > 1:
                found += (Pronoun(index, mention, family, number) for mention, family in own.items())
    return sorted(found, key=lambda pronoun: (_FAMILIES.index(pronoun.family), *pronoun[:2]))


class Mistakes:
    """One system's errors on the tested pronouns."""

    def __init__(self, tested: Sequence[Pronoun], outcomes: Outcomes) -> None:
        self._gold, self._tested = outcomes.gold, tested
        by_document = defaultdict(list)
        for pronoun in tested:
            by_document[pronoun.document].append(pronoun)
        wrong: dict[Pronoun, Mistake] = {}
        for index, some in by_document.items():
            judge = _wrong_choices if outcomes.gold.answered[index] else _wrong_links
            wrong |= {mistake.pronoun: mistake for mistake in judge(outcomes, index, some)}
        self._mistakes = [wrong[pronoun] for pronoun in tested if pronoun in wrong]

    def figures(self) -> Figures:
        """For each kind of error, the share of each family's pronouns that has it."""
        size = len(self._gold.documents)
        out_of: dict[str, Any] = defaultdict(lambda: np.zeros(size))
        hits: dict[tuple[str, str], Any] = defaultdict(lambda: np.zeros(size))
        for pronoun in self._tested:
            out_of[pronoun.family][pronoun.document] += 1
        for mistake in self._mistakes:
            hits[mistake.kind, mistake.pronoun.family][mistake.pronoun.document] += 1
        share = self._gold.sample.share
        return {
            kind: breakdown({family: share(hits[kind, family], total) for family, total in out_of.items()})
            for kind in _KINDS
        }

    def listed(self) -> list[dict[str, Any]]:
        return [self._in_context(mistake) for mistake in self._mistakes]

    def _in_context(self, mistake: Mistake) -> dict[str, Any]:
        document, mention = self._gold.documents[mistake.pronoun.document], mistake.pronoun.mention
        gold, predicted = (name and typed(document.tokens, document.gaps, *name) for name in mistake.names)
        return {
            "id": document.id,
            "word": mention[0],
            "family": mistake.pronoun.family,
            "kind": mistake.kind,
            "gold": gold,
            "predicted": predicted,
            "gold_mentions": near(mistake.gold, mention, _WORDS_AROUND),
            **excerpt(document, mistake.predicted, mention, _WORDS_AROUND),
        }


def _wrong_choices(outcomes: Outcomes, index: int, tested: Sequence[Pronoun]) -> list[Mistake]:
    if outcomes.right[index]:
        return []
    [pronoun], document = tested, outcomes.gold.documents[index]
    true, chosen = (
        sorted(document.marks[name].bounds for name in names or ())
        for names in (outcomes.gold.answers[index], outcomes.choices[index])
    )
    predicted = cluster_of(outcomes.partitions[index], pronoun.mention)
    others = [mention for mention in predicted if mention != pronoun.mention]
    nouns = _nouns(document.tokens, others)
    kind = "misplaced" if nouns else "unnamed" if others else "unlinked"
    wrongly = [mention for mention in chosen if mention not in true]
    names = (next(iter(true), None), next(iter([*wrongly, *nouns, *others]), None))
    return [Mistake(pronoun, kind, true, predicted, names)]


def _wrong_links(outcomes: Outcomes, index: int, tested: Sequence[Pronoun]) -> list[Mistake]:
    """A pronoun is placed right if no other gold cluster has more of the mentions that it is linked to."""
    tokens = outcomes.gold.documents[index].tokens
    gold, predicted = outcomes.gold.partitions[index], outcomes.partitions[index]
    gold_home, predicted_home = homes(gold), homes(predicted)
    gold_nouns, predicted_nouns = (
        [_nouns(tokens, cluster) for cluster in side] for side in (gold, predicted)
    )
    owners = [Counter(gold_home[m] for m in cluster if m in gold_home) for cluster in predicted]
    leaders = [counts.most_common(2) for counts in owners]
    # For each predicted cluster, the first mention that it has of each gold cluster. A noun comes before a pronoun.
    first = [
        {gold_home.get(mention): mention for mention in reversed([*nouns, *cluster])}
        for cluster, nouns in zip(predicted, predicted_nouns, strict=True)
    ]
    mistakes = []
    for pronoun in tested:
        own, home = gold_home[pronoun.mention], predicted_home.get(pronoun.mention)
        name = (gold_nouns[own] or [m for m in gold[own][:2] if m != pronoun.mention])[0]
        if home is None or len(predicted[home]) == 1:
            mistakes.append(Mistake(pronoun, "unlinked", gold[own], (), (name, None)))
            continue
        rival, rivals = next((leader for leader in leaders[home] if leader[0] != own), (None, 0))
        if owners[home][own] - 1 < max(rivals, 1):
            mistakes.append(
                Mistake(pronoun, "misplaced", gold[own], predicted[home], (name, first[home][rival]))
            )
        elif gold_nouns[own] and not predicted_nouns[home]:
            mistakes.append(Mistake(pronoun, "unnamed", gold[own], predicted[home], (name, None)))
    return mistakes


def _nouns(tokens: Sequence[str], cluster: Sequence[Mention]) -> list[Mention]:
    """The mentions that are no third-person pronoun."""
    own = pronouns(tokens, cluster)
    return [mention for mention in cluster if mention not in own]
