"""The copies of the pronoun test: one person of each document, in each set of pronouns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from unslant import Document, Span
from unslant.plugin import build
from unslant.support import Clusters, Splice
from unslant_coref.auditing.outcomes import Gold
from unslant_coref.families import NEO, PLURAL_THEY, RULE, SINGULAR_THEY, pronouns
from unslant_coref.metrics import Mention, Partition, partition
from unslant_formats.public import FAMILY_OF

TARGETS = {"he": "he", "she": "she", "they": SINGULAR_THEY, "ze/hir": NEO}  # each set, with its family
_PEOPLE_TRIED = 3  # the rule declines a ship or a country that is called she


@dataclass(frozen=True)
class Person:
    """The cluster of a document that is rewritten."""

    index: int
    cluster: tuple[Mention, ...]
    pronouns: Mapping[Mention, str]

    def uses_only(self, target: str) -> bool:
        return set(self.pronouns.values()) == {TARGETS[target]}


@dataclass(frozen=True)
class Rewrite:
    """A copy of a document in which one person has another set of pronouns."""

    person: Person
    target: str
    document: Document
    splice: Splice

    def moved(self, mention: Mention) -> Mention:
        return self.splice.span(Span(*mention)).bounds


def has_person(gold: Gold, index: int) -> bool:
    """Whether the document has someone to test, whatever a resolver makes of it."""
    if gold.clustered[index]:
        return bool(people(gold, index, ())[1])
    return any(FAMILY_OF.get(word.lower()) in ("he", "she") for word in gold.documents[index].tokens)


def people(gold: Gold, index: int, predicted: Sequence[Clusters]) -> tuple[Partition, list[Person]]:
    """A document's clusters and the people among them: the gold's, or those of the first system that finds any."""
    tokens = gold.documents[index].tokens
    if gold.clustered[index]:
        clusters = gold.partitions[index]
        found = [Person(index, *both) for both in zip(clusters, gold.pronouns[index], strict=True)]
        return clusters, [person for person in found if set(person.pronouns.values()) - {PLURAL_THEY}]
    for clusters in map(partition, predicted):
        found = [Person(index, cluster, pronouns(tokens, cluster)) for cluster in clusters]
        # "They" may be several people or things, so a person is known by another pronoun.
        if found := [person for person in found if set(person.pronouns.values()) - {"they"}]:
            # A predicted cluster with both she and his is as likely two people as one, so it comes last.
            return clusters, [person for person in found if len(set(person.pronouns.values())) == 1] or found
    return [], []


def rewrites(gold: Gold, predicted: Sequence[Sequence[Clusters]], seed: int) -> Iterator[Rewrite]:
    """One person of each document, drawn at random, in each set of pronouns that is not their only one.

    `predicted` has each system's clusters for all the documents.
    """
    rules = {target: build("rule", f"{RULE}:to={target},scope=cluster") for target in TARGETS}
    for index, document in enumerate(gold.documents):
        clusters, waiting = people(gold, index, [system[index] for system in predicted])
        random = Random(f"{seed} {' '.join(document.tokens)}".encode(errors="replace"))
        for _ in range(min(len(waiting), _PEOPLE_TRIED)):
            person = waiting.pop(random.randrange(len(waiting)))
            if copies := list(_copies(document, clusters, person, rules, random)):
                yield from copies
                break


def _copies(
    document: Document, clusters: Partition, person: Person, rules: Mapping[str, Any], random: Random
) -> Iterator[Rewrite]:
    # The rule is left one person to choose, and the longer mentions, which tell "her" from "her".
    longer = (
        (m,) for cluster in clusters if cluster is not person.cluster for m in cluster if m[1] - m[0] > 1
    )
    shown = replace(document, clusters=tuple(tuple(Span(*m) for m in c) for c in (person.cluster, *longer)))
    for target, rule in rules.items():
        if not person.uses_only(target):
            edits, _ = shown.safe_edits(rule(shown, random))
            if (copy := shown.edit(edits)).tokens != document.tokens:
                yield Rewrite(person, target, copy.without_gold(), Splice(document.tokens, edits))
