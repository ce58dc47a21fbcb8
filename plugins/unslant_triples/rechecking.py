"""Asks an extractor again with other names, and matches its answers back to the facts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from importlib.util import find_spec

from unslant import Document, Tagger
from unslant.plugin import warn
from unslant.tasks import Options, Recheck, as_tagger
from unslant_relations.public import Renamer
from unslant_triples.locating import Located
from unslant_triples.matching import (
    distinct,
    ends_inside_a_word,
    key_of,
    names_entity,
    predicate_of,
    words_of,
)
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


def rewrite(located: Located, renamer: Renamer, attempt: int) -> Document:
    """The text with other names, whose marks give them. It is unchanged if it has none."""
    renaming = renamer.document(located.document, located.entities, attempt) if located.entities else None
    return renaming.document if renaming else located.document


@dataclass(frozen=True)
class Finding:
    """What an extractor found in a text. `labels` are its relations, if they are fixed."""

    located: Located
    triples: Sequence[Triple]
    labels: Collection[str]

    @property
    def facts(self) -> list[Triple]:
        return distinct(self.triples, either_way=True)

    def obstacle(self, fact: Triple, copy: Document) -> Obstacle | None:
        """Why this copy of the text cannot test the fact."""
        document = self.located.document
        if absent := [name for name in fact[::2] if name not in document.marks]:
            is_cut_off = all(ends_inside_a_word(name, document.text) for name in absent)
            return Obstacle.CUT_OFF if is_cut_off else Obstacle.ABSENT
        if document.marks[fact.subject].overlaps(document.marks[fact.object]):
            return Obstacle.NESTED
        return Obstacle.NO_NAME if _ends(fact, copy) == _ends(fact, document) else None

    def recheck(self, fact: Triple, copy: Document, answer: Answer) -> tuple[Outcome, Recheck]:
        """What became of the fact in the answer for a copy of the text."""
        subject, object = _ends(fact, copy)
        asked = Recheck(subject, object, Outcome.UNANSWERED.value)
        if answer is None:
            return Outcome.UNANSWERED, asked
        forward = [each for each in answer if _joins(each, subject, object)]
        backward = [each for each in answer if _joins(each, object, subject)]
        for each in forward + (backward if self._has_no_direction(fact, answer) else []):
            if self._predicate(each) == self._predicate(fact):
                return Outcome.KEPT, asked._replace(answer=each.relation)
        if self._is_cut_off(answer, copy):
            return Outcome.UNANSWERED, asked
        # A predicate that the two had beside this one is another fact, and not this one in other words.
        taken = {self._predicate(each) for each in self.triples if _joins(each, fact.subject, fact.object)}
        others = [each for each in forward if self._predicate(each) not in taken] + backward
        if unknown := [each for each in others if each.relation not in self.labels]:
            if self.labels:
                return Outcome.UNANSWERED, asked
            return Outcome.REWORDED, asked._replace(answer=unknown[0].relation)
        said = [*(each.relation for each in forward), *(f"{each.relation}, reversed" for each in backward)]
        return Outcome.LOST, asked._replace(answer="; ".join(said) or Outcome.LOST.value)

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
            words_of(name) not in known and ends_inside_a_word(name, copy.text)
            for triple in answer[-1:]
            for name in triple[::2]
        )


def _ends(fact: Triple, copy: Document) -> tuple[str, str]:
    subject, object = (copy.text[slice(*copy.characters(copy.marks[name]))] for name in fact[::2])
    return subject, object


def _joins(triple: Triple, subject: str, object: str) -> bool:
    return names_entity(triple.subject, subject, object) and names_entity(triple.object, object, subject)
