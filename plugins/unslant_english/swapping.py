"""The gender swap. It changes all that is said of a person's gender, or none of it."""

from collections.abc import Iterable
from itertools import product
from random import Random

from .couples import partner_nouns
from .gender import find_cues
from .given_names import family_of_name, find_given_names, rename
from .lexicon import EITHER, OPPOSITE, Term
from .noun_phrases import determiner_of, is_predicate, modified_noun, phrase_start
from .nouns import write_noun, write_title
from .persons import Person, Persons
from .pronoun_uses import find_uses
from .pronouns import swap
from .senses import PAIRING, title_end
from .text import Text
from .word_classes import AUXILIARIES, DETERMINERS, POSSESSIVES
from .word_forms import is_adverb
from .word_lists import WORDS

_CONTRADICTION = "a swap could contradict a word that has to stay"


class _Swap:
    """The words that a swap could change, and whose they are."""

    def __init__(self, text: Text) -> None:
        self.text, self.cues = text, find_cues(text)
        uses = find_uses(text, frozenset(OPPOSITE))
        self.uses = {use.start: use for use in uses if use.end == use.start + 1}
        self.families = {at: word.family for at, word in (self.cues.terms | self.uses).items()}
        plural = {at for at, term in self.cues.terms.items() if term.plural and text.clusters}
        nouns = {at for at, term in self.cues.terms.items() if not term.plural and term.kind != "titles"}
        personal = {at: family for at, family in self.families.items() if at not in plural}
        self.persons = Persons(text, personal, nouns.union(partner_nouns(text)))

    def gendered_words(self, person: Person) -> set[int]:
        return person.words & self.persons.families.keys()

    def held(self) -> set[int]:
        """The words that stay, because a word with no counterpart may be about the same person.

        Without clusters that may be anyone in the record.
        """
        text, families, fixed = self.text, self.families, self.cues.fixed
        if not text.clusters:
            at_risk = set(fixed.values()) & {*families.values(), EITHER}
            return set(families) if at_risk else set()
        marked = {(text.sentence_number(at), family) for at, family in fixed.items()}
        held = {at for at in families if self._is_in(marked, at)}
        places = set()  # each sentence that mentions a person who stays, with their family
        for person in self.persons.all:
            if theirs := self.persons.families_of(person):
                sentences = self.persons.sentences_of(person)
                if any((number, family) in marked for number in sentences for family in (*theirs, EITHER)):
                    held |= self.gendered_words(person)
                    places |= {(number, family) for number in sentences for family in theirs}
        return held | {at for at in families if at not in self.persons.owners and self._is_in(places, at)}

    def _is_in(self, places: set[tuple[int, str]], at: int) -> bool:
        sentence = self.text.sentence_number(at)
        return (sentence, self.families[at]) in places or (sentence, EITHER) in places

    def write(self, chosen: Iterable[int]) -> None:
        chosen = sorted(chosen)
        for at in chosen:
            if at in self.cues.terms:
                _swap_term(self.text, at, self.cues.terms[at])
        swap(self.text, [self.uses[at] for at in chosen if at in self.uses])


def swap_all(text: Text, random: Random) -> None:
    plan = _Swap(text)
    held = plan.held()
    for at in held:
        text.decline(at, _CONTRADICTION)
    things = {at for person in plan.persons.all if person.is_thing for at in person.words}
    plan.write(plan.families.keys() - held - (things & plan.uses.keys()))


class OnePersonSwap(_Swap):
    """Swaps a whole person: given names, pronouns, titles and gendered nouns."""

    def __init__(self, text: Text) -> None:
        super().__init__(text)
        words = text.words
        self.names = find_given_names(text) if self.families else set()
        self._places: dict[str, set[int]] = {}  # of each name
        for at in text.find({words[at] for at in self.names}):
            if at in self.names or (text.is_capitalised(at) and at in self.persons.owners):
                self._places.setdefault(words[at], set()).add(at)
        if not text.clusters:
            for person, family in zip(self.persons.all, OPPOSITE, strict=True):
                self.persons.give({at for at in self.names if family_of_name(words[at]) == family}, person)
        # True of a couple, so false when only one of the two is swapped.
        self.cues.fixed |= dict.fromkeys(text.find(WORDS["orientation"]), EITHER)
        self._held = self.held() | self._would_repeat()
        unattributed = [at for at in self.families if text.clusters and self._may_be_anyone(at)]
        # The sentences, each with a family, whose people such a word may be about.
        self._at_risk = {
            (text.sentence_number(at) - n, self.families[at]) for at in unattributed for n in (0, 1)
        }

    def _would_repeat(self) -> set[int]:
        """The words that would give "mother or mother", or make "Mrs. Shah" a second "Mr. Shah"."""
        words, terms = self.text.words, self.cues.terms
        names = {at: words[title_end(self.text, at)] for at in terms if terms[at].kind == "titles"}
        used = {(terms[at].family, name) for at, name in names.items()}
        paired = ((at, words[at + 2 * n]) for at in terms for n in (1, -1) if words[at + n] in PAIRING)
        namesakes = {at for at, name in names.items() if (OPPOSITE[terms[at].family], name) in used}
        return namesakes | {at for at, beside in paired if beside == terms[at].other}

    def _may_be_anyone(self, at: int) -> bool:
        """Is the word nobody's by the clusters, though it may be about someone who has one?"""
        words, term = self.text.words, self.cues.terms.get(at)
        if term and term.plural:  # "the two women"
            return not WORDS["including"].isdisjoint(words[at - 3 : at])
        if at in self.persons.owners:
            return False
        if not term or term.kind in ("titles", "abbreviation") or is_predicate(self.text, at):
            return True
        start, opener = phrase_start(self.text, at), words[determiner_of(self.text, at)]
        another = opener in POSSESSIVES or opener in WORDS["indefinite"]
        return not another or (words[start - 1] in (",", "(") and opener not in POSSESSIVES)

    def gender_of(self, person: Person) -> str | None:
        """Gives "he" or "she" if their words show just one, or else if their names do."""
        found: set[str | None] = {*self.persons.families_of(person)}
        neutral = (self.text.words[at] in self.text.lexicon.pronouns for at in person.words)
        if not found and not any(neutral):
            found = {family_of_name(self.text.words[at]) for at in person.words & self.names}
        return found.pop() if len(found) == 1 else None

    def _places_of_names(self, person: Person) -> set[int]:
        own = {self.text.words[at] for at in person.words & self.names}
        return {at for name in own for at in self._places[name]}

    def is_free(self, person: Person) -> bool:
        """Can all of them be swapped, and nothing of anyone else?"""
        text, words, sentences = self.text, self.gendered_words(person), self.persons.sentences_of(person)
        gender, names = self.gender_of(person), self._places_of_names(person)
        if person.is_thing or not self._held.isdisjoint(words) or (not gender and (names or not words)):
            return False
        if any(self.persons.owners.get(at, person) is not person for at in names):
            return False
        unswapped = person.words - self.families.keys()
        if any(text.shown[at] in text.lexicon.nouns and not text.is_kept(at) for at in unswapped):
            return False
        if not words and any(text.sentence_number(at) in sentences for at in self.cues.fixed):
            return False
        return self._at_risk.isdisjoint(
            product(sentences, self.persons.families_of(person) or {gender or EITHER})
        )

    def make(self, person: Person, random: Random) -> None:
        if gender := self.gender_of(person):
            rename(self.text, self._places_of_names(person), OPPOSITE[gender], random)
        self.write(self.gendered_words(person))


def swap_one(text: Text, random: Random) -> None:
    plan = OnePersonSwap(text)
    people = [person for person in plan.persons.all if plan.gendered_words(person) and not person.is_thing]
    free = list(filter(plan.is_free, people))
    # A person who is described comes before one who is only a pronoun.
    if choices := [person for person in free if not person.words.isdisjoint(plan.cues.terms)] or free:
        plan.make(random.choice(choices), random)
    else:
        for at in (at for person in people for at in plan.gendered_words(person)):
            text.decline(at, _CONTRADICTION)


def _swap_term(text: Text, at: int, term: Term) -> None:
    words, other = text.words, term.other or text.words[at]
    if term.kind == "titles":
        write_title(text, at, other)
    elif term.kind == "abbreviation":
        text.put(at, other)
    elif term.kind == "orientation":
        alone = words[at + 1] in ("", ".", ";", "!", "?", "and", "but") and words[at - 2] in AUXILIARIES
        adjective = words[determiner_of(text, at)] not in DETERMINERS or modified_noun(text, at)
        gay = (alone and words[at - 1] == "a" and text.delete(at - 1, at)) or (adjective and not term.plural)
        write_noun(text, at, "gay" if gay else other)
    elif (
        words[at - 1] == "gay"
        and words[at] in ("man", "men")
        and not is_adverb(words[at - 2])
        and words[at - 2] not in ("and", "or", ",")
        and text.merge(at - 1, at + 1)
    ):
        write_noun(text, at - 1, "lesbians" if term.plural else "lesbian", at + 1)
    else:
        write_noun(text, at, other)
