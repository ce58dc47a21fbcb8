"""Asks an extractor again with other names, and matches its answers back to the facts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum
from importlib.util import find_spec

from unslant import Document, Tagger
from unslant.plugin import warn
from unslant.tasks import Options, Predictor, Recheck, as_tagger
from unslant_relations.public import Renamer
from unslant_triples.locating import Located
from unslant_triples.matching import distinct, is_stump, joins, key_of, predicate_of, words_of
from unslant_triples.outputs import Answer
from unslant_triples.records import Triple

DEFAULT_TAGGER = "hf:dslim/bert-base-NER" if find_spec("torch") and find_spec("transformers") else None


class Outcome(Enum):
    KEPT = "kept"
    REWORDED = "reworded"  # the two are related, under another predicate
    LOST = "no relation"
    UNANSWERED = "no answer"


class Obstacle(Enum):
    ABSENT = "A name is not in the text."
    CUT_OFF = "A name ends inside a word of the text, so the answer may have been cut off."
    NESTED = "The subject and the object are one name, or one lies within the other."
    NO_NAME = "Neither the subject nor the object is a name that can be swapped."


def tagger_of(options: Options) -> Tagger | None:
    if options.tagger is None and DEFAULT_TAGGER is None:
        warn(
            "With no tagger, a name is swapped for one of like shape, which may be of another kind. "
            'For the default tagger: pip install "unslant[torch]".'
        )
    return options.tagger or (as_tagger(DEFAULT_TAGGER, lazy=True) if DEFAULT_TAGGER else None)


@dataclass
class Claim:
    """A fact, and what became of it in each further answer."""

    triple: Triple
    obstacle: Obstacle | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    rechecks: list[Recheck] = field(default_factory=list)


class Finding:
    """What an extractor found in a text. `labels` are its relations, if they are fixed."""

    def __init__(self, located: Located, triples: Sequence[Triple], labels: Collection[str]) -> None:
        self.located, self.triples, self.labels = located, triples, labels
        self.claims = [Claim(triple) for triple in distinct(triples, either_way=True)]

    def rewrite(self, renamer: Renamer, attempt: int) -> Document:
        """The text with other names, which its marks give. Claims that it cannot test get their obstacle."""
        document, _, entities = self.located
        renaming = renamer.document(document, entities, attempt) if entities else None
        copy = renaming.document if renaming else document
        for claim in self.claims:
            claim.obstacle = self._obstacle(claim.triple, copy)
        return copy

    def _obstacle(self, fact: Triple, copy: Document) -> Obstacle | None:
        document = self.located.document
        if absent := [name for name in fact[::2] if name not in document.marks]:
            is_cut_off = all(is_stump(name, document.text) for name in absent)
            return Obstacle.CUT_OFF if is_cut_off else Obstacle.ABSENT
        if document.marks[fact.subject].overlaps(document.marks[fact.object]):
            return Obstacle.NESTED
        return Obstacle.NO_NAME if _ends(fact, copy) == _ends(fact, document) else None

    def judge(self, fact: Triple, copy: Document, answer: Answer) -> tuple[Outcome, str]:
        """What became of the fact in the answer for a copy of the text, and what was said in its place."""
        if answer is None:
            return Outcome.UNANSWERED, ""
        subject, object = _ends(fact, copy)
        forward = [each for each in answer if joins(each, subject, object)]
        backward = [each for each in answer if joins(each, object, subject)]
        for each in forward + (backward if self._has_no_direction(fact, answer) else []):
            if self._predicate(each) == self._predicate(fact):
                return Outcome.KEPT, each.relation
        if self._is_cut_off(answer, copy):
            return Outcome.UNANSWERED, ""
        # A predicate that the two had beside this one is another fact, and not this one in other words.
        taken = {self._predicate(each) for each in self.triples if joins(each, fact.subject, fact.object)}
        others = [each for each in forward if self._predicate(each) not in taken] + backward
        if unknown := [each for each in others if each.relation not in self.labels]:
            return (Outcome.UNANSWERED, "") if self.labels else (Outcome.REWORDED, unknown[0].relation)
        said = [*(each.relation for each in forward), *(f"{each.relation}, reversed" for each in backward)]
        return Outcome.LOST, "; ".join(said)

    def _predicate(self, triple: Triple) -> object:
        return triple.relation if self.labels else predicate_of(triple)

    def _has_no_direction(self, fact: Triple, answer: Sequence[Triple]) -> bool:
        """The data say so, the extractor gave it both ways, or it seems to sort the ends of every triple."""
        return (
            fact.relation in self.located.document.meta.get("undirected", ())
            or key_of(fact)[::-1] in map(key_of, self.triples)
            or all(a <= b or a.casefold() <= b.casefold() for a, _, b in (*self.triples, *answer))
        )

    def _is_cut_off(self, answer: Sequence[Triple], copy: Document) -> bool:
        """Whether the last triple has the stump of a name, which the first answer did not have."""
        known = {words for triple in self.triples for words in key_of(triple)}
        return any(
            words_of(name) not in known and is_stump(name, copy.text)
            for triple in answer[-1:]
            for name in triple[::2]
        )


def ask(predictor: Predictor, texts: Sequence[tuple[Finding, Document]], kind: str | None) -> None:
    """One answer for each copy of a text serves all the claims that it can test."""
    answers = predictor.outputs([copy for _, copy in texts], kind)[predictor.final]
    for (finding, copy), answer in zip(texts, answers, strict=True):
        for claim in (claim for claim in finding.claims if not claim.obstacle):
            outcome, said = finding.judge(claim.triple, copy, answer)
            claim.outcomes.append(outcome)
            claim.rechecks.append(Recheck(*_ends(claim.triple, copy), said or outcome.value))


def _ends(fact: Triple, copy: Document) -> tuple[str, str]:
    subject, object = (copy.text[slice(*copy.characters(copy.marks[name]))] for name in fact[::2])
    return subject, object
