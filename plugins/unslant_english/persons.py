"""Works out whose each gendered word is."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from unslant_english.mentions import head_of, is_thing, own_words
from unslant_english.noun_phrases import determiner_of
from unslant_english.text import Text
from unslant_english.words import COPULAS, DETERMINERS, POSSESSIVES, is_adverb, is_open


@dataclass(eq=False)
class Person:
    """One cluster, or several that the text equates: "[Ann] is [a widow]"."""

    clusters: list[int]
    words: set[int] = field(default_factory=set)  # the offsets of the words that describe or stand for them
    is_thing: bool = False


class Persons:
    """The people of a text. `families` has "he" or "she" for the offset of each gendered word."""

    def __init__(self, text: Text, families: Mapping[int, str], nouns: Iterable[int]) -> None:
        self.text, self.families = text, families
        self.all = [Person([number]) for number in range(len(text.clusters))]
        self.owners: dict[int, Person] = {}
        self._ending: dict[int, Person] = {}  # by the end of a mention or of its head; the shortest wins
        self._starting: dict[int, Person] = {}  # the longest wins
        spans = [(end - start, start, end, n) for n, each in enumerate(text.clusters) for start, end in each]
        for _, start, end, number in sorted(spans, reverse=True):
            person = self.all[number]
            self.owners |= dict.fromkeys(own_words(text, start, end), person)
            self._ending[end] = self._ending[head_of(text, start, end) + 1] = person
            self._starting.setdefault(start, person)
        for at, person in self.owners.items():
            person.words.add(at)
        for person in self.all:
            person.is_thing = is_thing(text, person.clusters[0])
        for at in sorted(nouns):
            self._equate(at)

    def ending_at(self, end: int) -> Person | None:
        return self._ending.get(end)

    def starting_at(self, start: int) -> Person | None:
        return self._starting.get(start)

    def families_of(self, person: Person) -> set[str]:
        return {self.families[at] for at in person.words if at in self.families}

    def sentences_of(self, person: Person) -> set[int]:
        starts = (start for number in person.clusters for start, _ in self.text.clusters[number])
        return set(map(self.text.sentence_number, (*starts, *person.words)))

    def possessor(self, noun: int) -> Person | None:
        """The owner in "her husband", "V's husband" and "the husband of V"."""
        words, opener = self.text.words, determiner_of(self.text, noun)
        if words[opener] in ("'s", "'"):
            return self.ending_at(opener) or self.ending_at(opener + 1)
        if words[opener] in POSSESSIVES:
            return self.ending_at(opener + 1)
        if words[noun + 1] == "of" and (owner := self.starting_at(noun + 2)):
            return owner
        unmarked = words[noun - 1].endswith("s") and self.ending_at(noun)  # "vics gf"
        return unmarked if unmarked and unmarked is not self.owners.get(noun) else None

    def subject_of(self, verb: int) -> Person | None:
        """Whoever stands before the verb and its auxiliaries."""
        words = self.text.words
        while words[verb - 1] in COPULAS | {"had", "has", "have", "who"} or is_adverb(words[verb - 1]):
            verb -= 1
        return self.ending_at(verb - (words[verb - 1] == ","))

    def _equate(self, noun: int) -> None:
        """Give a predicate or an appositive to the person whom it describes."""
        text, words = self.text, self.text.words
        start, own = phrase_start(text, noun), self.owners.get(noun)
        lone = own is None or sum(len(text.clusters[number]) for number in own.clusters) == 1
        other = None
        if is_predicate(text, noun):
            other = self.subject_of(start - (words[start - 1] == "as"))
        elif words[start - 1] in (",", "(") and lone and _closes_phrase(text, noun + 1):
            other = self.ending_at(start - 1)
        name = noun + 1 + (words[noun + 1] in (",", "("))
        if other is None and text.is_capitalised(name) and words[name] in text.lexicon.names:
            end = name + 1 + text.is_capitalised(name + 1)
            if name == noun + 1 or _closes_phrase(text, end):  # "her husband, Tom,"
                other = self.owners.get(name) or own
                if other and name not in self.owners:
                    self._give(range(name, end), other)
        if other is None or other is own or other is self.possessor(noun) or other.is_thing:
            return
        theirs = self.families_of(other) | (self.families_of(own) if own else set())
        if len(theirs | {self.families.get(noun, "")} - {""}) > 1:
            return
        self._give(own.words if own else [noun], other)
        if own:
            other.clusters += own.clusters
            self.all.remove(own)
            for index in (self._starting, self._ending):
                index |= {at: other for at, person in index.items() if person is own}

    def _give(self, words: Iterable[int], person: Person) -> None:
        person.words.update(words)
        self.owners |= dict.fromkeys(words, person)


def phrase_start(text: Text, noun: int) -> int:
    """The first word of "a 33 y/o Black man" or of "the victim's wife"."""
    words, start = text.words, determiner_of(text, noun)
    while words[start] in ("'s", "/") or (
        is_open(words[start]) and noun - start < 9 and _is_modifier(text, start)
    ):
        start = determiner_of(text, start)
    return start if words[start] in DETERMINERS else start + 1


def _is_modifier(text: Text, at: int) -> bool:
    return at > 0 and text.words[at] not in COPULAS and not text.words[at].endswith("ed")


def is_predicate(text: Text, noun: int) -> bool:
    """As in "she is a woman". Some corpora leave such a noun out of the person's cluster."""
    verb = phrase_start(text, noun) - 1
    while is_adverb(text.words[verb]):
        verb -= 1
    return (text.words[verb] in COPULAS or text.words[verb] == "as") and text.words[noun + 1] != "'s"


def _closes_phrase(text: Text, at: int) -> bool:
    """Does an appositive end here? An item of a list is followed by "and"."""
    words = text.words
    closed = words[at] in (",", ")", "who", "with", "of", "from") or text.is_stop(at)
    return closed and words[at + 1] not in ("and", "or")
