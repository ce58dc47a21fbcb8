"""Works out whose each gendered word is."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .lexicon import OPPOSITE
from .noun_phrases import determiner_of, head_of, is_predicate, is_thing, own_words, phrase_start
from .text import Text
from .verbs import verb_group_start
from .word_classes import POSSESSIVES
from .word_lists import NAMES

_SEPARATORS = (",", "(", "--", "—", "–")


@dataclass(eq=False)
class Person:
    """One cluster, or several that the text equates: "[Ann] is [a widow]"."""

    clusters: list[int]
    words: set[int] = field(default_factory=set)  # the offsets of the words that describe or stand for them
    is_thing: bool = False


class Persons:
    """The people of a text. Without clusters, all the words of one family count as one person.

    `families` has "he" or "she" for the offset of each gendered word, and `nouns` the nouns for one person.
    """

    def __init__(self, text: Text, families: Mapping[int, str], nouns: Iterable[int]) -> None:
        self.text, self.families = text, families
        self.owners: dict[int, Person] = {}
        self._of_cluster = [Person([n], is_thing=is_thing(text, n)) for n in range(len(text.clusters))]
        self._ending: dict[int, int] = {}  # by the end of a mention or of its head; the shortest wins
        self._starting: dict[int, int] = {}  # the longest wins
        spans = [(end - start, start, end, n) for n, each in enumerate(text.clusters) for start, end in each]
        for _, start, end, number in sorted(spans, reverse=True):
            self.owners |= dict.fromkeys(own_words(text, start, end), self._of_cluster[number])
            self._ending[end] = self._ending[head_of(text, start, end) + 1] = number
            self._starting.setdefault(start, number)
        for at, person in self.owners.items():
            person.words.add(at)
        if text.clusters:
            for at in sorted(nouns):
                self._equate(at)
            self.all = list(dict.fromkeys(self._of_cluster))
        else:
            self.all = [Person([], {at for at in families if families[at] == each}) for each in OPPOSITE]
            self.owners = {at: person for person in self.all for at in person.words}

    def ending_at(self, end: int) -> Person | None:
        return self._of_cluster[self._ending[end]] if end in self._ending else self.owners.get(end - 1)

    def starting_at(self, start: int) -> Person | None:
        if not self.text.clusters:
            return self.owners.get(start)
        return self._of_cluster[self._starting[start]] if start in self._starting else None

    def families_of(self, person: Person) -> set[str]:
        return {self.families[at] for at in person.words if at in self.families}

    def sentences_of(self, person: Person) -> set[int]:
        starts = (start for number in person.clusters for start, _ in self.text.clusters[number])
        return set(map(self.text.sentence_number, (*starts, *person.words)))

    def possessor(self, noun: int) -> Person | None:
        """The owner in "her husband", "V's husband" and "the husband of V"."""
        words, opener = self.text.words, determiner_of(self.text, noun)
        if words[opener] in ("'s", "'"):
            return self.ending_at(opener)
        if words[opener] in POSSESSIVES:
            return self.ending_at(opener + 1)
        if words[noun + 1] == "of" and (owner := self.starting_at(noun + 2)):
            return owner
        unmarked = words[noun - 1].endswith("s") and self.ending_at(noun)  # "vics gf"
        return unmarked if unmarked and unmarked is not self.owners.get(noun) else None

    def subject_of(self, verb: int) -> Person | None:
        words, start = self.text.words, verb_group_start(self.text, verb)
        start -= words[start - 1] == "who"
        return self.ending_at(start - (words[start - 1] == ","))

    def _equate(self, noun: int) -> None:
        """Join a predicate or an appositive to the person whom it describes."""
        text, start = self.text, phrase_start(self.text, noun)
        if is_predicate(text, noun):
            self._join(noun, self.subject_of(start - (text.words[start - 1] == "as")))
        elif self._is_lone(self.owners.get(noun)) and _closes_phrase(text, noun + 1):
            before = start - 1
            while text.words[before] in _SEPARATORS:
                before -= 1
            if before < start - 1 or (
                text.is_capitalised(before) and text.words[start] in ("the", "his", "her")
            ):
                self._join(noun, self.ending_at(before + 1))
        name = _name_after(text, noun)
        named, own = self.owners.get(name.stop - 1), self.owners.get(noun)
        if name and named and (self._is_lone(named) or self._is_lone(own)):
            self._join(noun, named)
        elif name and own and not named:
            self.give(name, own)

    def _is_lone(self, person: Person | None) -> bool:
        return person is None or sum(len(self.text.clusters[number]) for number in person.clusters) == 1

    def _join(self, noun: int, other: Person | None) -> None:
        own = self.owners.get(noun)
        if other is None or other.is_thing or other in (own, self.possessor(noun)):
            return
        words = own.words if own else {noun}
        if len({self.families[at] for at in words | other.words if at in self.families}) < 2:
            self.give(words, other)
            for number in own.clusters if own else ():
                other.clusters.append(number)
                self._of_cluster[number] = other

    def give(self, words: Iterable[int], person: Person) -> None:
        person.words.update(words)
        self.owners |= dict.fromkeys(words, person)


def _name_after(text: Text, noun: int) -> range:
    """The name in "her husband Tom" and "her husband, Mr. Reed,"."""
    words = text.words
    start = end = noun + 1 + (words[noun + 1] in _SEPARATORS)
    while text.is_capitalised(end) or (words[end] == "." and words[end - 1] in NAMES["before_surname"]):
        end += 1
    return range(start, end) if start == noun + 1 or _closes_phrase(text, end) else range(0)


def _closes_phrase(text: Text, at: int) -> bool:
    """Does an appositive end here? An item of a list is followed by "and"."""
    words = text.words
    closed = words[at] in (*_SEPARATORS, ")", "who", "with", "of", "from") or text.is_stop(at)
    listed = words[at + 1] in ("and", "or") and (words[at + 2] in POSSESSIVES or text.is_capitalised(at + 2))
    return closed and not listed
