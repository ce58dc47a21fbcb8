"""The rule that rewrites a couple, for training and for the paired test of same-sex partners."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Literal

from .couples import COUPLE_VERBS, Couple, find_couples, partner_nouns
from .lexicon import OPPOSITE
from .noun_phrases import determiner_of
from .persons import Person, Persons
from .rule import Edits
from .swapping import OnePersonSwap
from .text import Text
from .verbs import verb_group_start
from .word_classes import COPULAS, DETERMINERS, POSSESSIVES
from .word_forms import is_open
from .word_lists import COUPLES, table

_MOST = 20  # couples to draw from, since each costs a reading of the text
_REACH = 2  # a word more sentences than this from any mention of the two is about others
_SIBLINGS = {"he": "brother", "she": "sister"}
_PHRASES, _AFTER_DETERMINER = table(COUPLES["reworded"]), table(COUPLES["reworded_after_determiner"])


class CoupleEdits(Edits):
    """With `genders` and no edits, the record is that version already. With none, the rule declined."""

    couple: tuple[int, int] | None = None  # indexes of clusters: the owner in "her husband", then the husband
    genders: tuple[str, str] | None = None  # "he" or "she" for each, after the edits


def rewrite_couple(
    text: Text, random: Random, gender: Literal["same", "different"], relation: Literal["partner", "control"]
) -> CoupleEdits:
    """Its draws do not depend on the options, so that the versions of one text differ in nothing else."""
    swap = OnePersonSwap(text)
    options = [(couple, Control(swap.persons, couple)) for couple in _usable_couples(swap)[:_MOST]]
    if not options:
        return CoupleEdits(text)
    couple, control = random.choice([each for each in options if each[1].obstacle is None] or options)
    if relation == "control" and control.obstacle is not None:
        text.decline(control.obstacle, "a word would still show a couple")
        return CoupleEdits(text)
    first, second = couple.first, couple.second
    swapped = random.choice([person for person in (first, second) if _can_swap(swap, person)])
    genders = {person: swap.gender_of(person) or "" for person in (first, second)}
    if (genders[first] == genders[second]) != (gender == "same"):
        swap.make(swapped, random)
        genders[swapped] = OPPOSITE[genders[swapped]]
    if relation == "control":
        control.write(genders)
    edits = CoupleEdits(text)
    edits.genders = genders[first], genders[second]
    edits.couple = (first.clusters[0], second.clusters[0]) if text.clusters else None
    return edits


def _can_swap(swap: OnePersonSwap, person: Person) -> bool:
    """A "girl" with a partner is often a grown woman, and a "boy" would seem a child."""
    others = (term.other for at in person.words if (term := swap.cues.terms.get(at)))
    return swap.is_free(person) and "boy" not in others


def _usable_couples(swap: OnePersonSwap) -> list[Couple]:
    reasons, usable = {}, []
    for couple in find_couples(swap.persons):
        two = (couple.first, couple.second)
        if not all(map(swap.gender_of, two)):
            reasons[couple.links[0]] = "the text does not show one gender for each partner"
        elif not any(_can_swap(swap, person) for person in two):
            reasons[couple.links[0]] = "neither partner can be swapped whole"
        else:
            usable.append(couple)
    for at, reason in () if usable else reasons.items():
        swap.text.decline(at, reason)
    return usable


@dataclass(frozen=True)
class _Rewording:
    start: int
    end: int
    new: str  # "{}" stands for "brother" or "sister"


class Control:
    """The two become siblings if a noun shows a gender, so that the control keeps that cue, and else friends.

    `obstacle` is the offset of a word that would still show a couple, if there is one.
    """

    def __init__(self, persons: Persons, couple: Couple) -> None:
        self.persons, self.text, self.two = persons, persons.text, (couple.first, couple.second)
        text, words = self.text, self.text.words
        nouns = [at for at in partner_nouns(text) if persons.owners.get(at) in self.two]
        self.siblings = any(at in persons.families for at in nouns)
        self._plan = [self._noun(at) for at in nouns]
        self._plan += (self._verb(at) for at in couple.links if words[at] in COUPLE_VERBS)
        obstacles = [at for at in nouns if not self._can_be_reworded(at)]
        sentences = {n for each in self.two for n in persons.sentences_of(each)}
        near = {n + step for n in sentences for step in range(-_REACH, _REACH + 1)}
        done = {at for each in self._plan for at in range(each.start, each.end)}
        for at in range(len(words)):
            if words[at] and at not in done and text.sentence_number(at) in near:
                if rewording := self._other_words(at):
                    self._plan.append(rewording)
                    done.update(range(at, rewording.end))
                elif self._shows_couple(at):
                    obstacles.append(at)
        obstacles += (each.start for each in self._plan if not text.can_merge(each.start, each.end))
        parents = [[at for at in each.words if words[at] in COUPLES["parent"]] for each in self.two]
        self.obstacle = min(obstacles + (parents[0] if parents[1] else []), default=None)

    def write(self, genders: Mapping[Person, str]) -> None:
        for each in self._plan:
            person = self.persons.owners.get(each.end - 1)
            new = each.new.format(_SIBLINGS[genders[person]]) if person and person in genders else each.new
            self.text.merge(each.start, each.end)
            self.text.replace(each.start, new, lemma=new)
        for person in self.two:
            for at in person.words if genders[person] == "she" else ():
                if self.text.words[at].rstrip(".") == "mrs":
                    self.text.replace(at, self.text.words[at].replace("mrs", "ms"), lemma="Ms")

    def _can_be_reworded(self, noun: int) -> bool:
        """Not "her first husband's wife", who has a third partner, or "her brother of ten years"."""
        owner, after = self.persons.possessor(noun), self.text.words[noun + 1 : noun + 5]
        lasted = after[0] == "of" and not COUPLES["duration"].isdisjoint(after)
        return owner in (*self.two, None) and not (self.siblings and lasted)

    def _noun(self, at: int) -> _Rewording:
        words, start = self.text.words, at
        while words[start - 1] in COUPLES["former"] | COUPLES["modifier"] | {"-"}:
            start -= 1
        former = not COUPLES["former"].isdisjoint("-".join(words[start : at + 1]).split("-"))
        if not self.siblings:
            return _Rewording(start, at + 1, "former friend" if former else "friend")
        state = "estranged " if former else "surviving " if words[at].startswith("widow") else ""
        return _Rewording(start, at + 1, state + ("{}" if at in self.persons.families else "sibling"))

    def _verb(self, at: int) -> _Rewording:
        words = self.text.words
        state, of_friends, of_siblings = COUPLE_VERBS[words[at]]
        if self.persons.starting_at(at + 1):
            return _Rewording(at, at + 1, of_siblings if self.siblings else of_friends)
        stative = words[at - 1] in (",", "then", "got") or not COPULAS.isdisjoint(
            words[verb_group_start(self.text, at) : at]
        )
        return _Rewording(at, at + 1, state if stative else f"became {state}")

    def _other_words(self, at: int) -> _Rewording | None:
        words = self.text.words
        word, following = words[at : at + 2]
        if phrase := _PHRASES.get(f"{word} {following}"):
            return _Rewording(at, at + 2, phrase[0])
        if word in _AFTER_DETERMINER and words[determiner_of(self.text, at)] in (
            "the",
            "their",
            "his",
            "her",
        ):
            return None if following == "of" else _Rewording(at, at + 1, _AFTER_DETERMINER[word][0])
        if (
            word in COUPLE_VERBS
            and not self.persons.starting_at(at + 1)
            and following not in ("to", "from", "in")
        ):
            subject = words[verb_group_start(self.text, at) - 1]
            return self._verb(at) if subject in ("they", "couple", "two", "pair") else None
        return None

    def _shows_couple(self, at: int) -> bool:
        words, persons = self.text.words, self.persons
        word, opener = words[at], words[determiner_of(self.text, at)]
        last = word.rpartition("-")[2]
        if last in COUPLES["noun"] or last.removesuffix("s") in COUPLES["noun"]:
            return (
                persons.possessor(at) in (*self.two, None) and words[at - 1] not in COUPLES["other_partner"]
            )
        if word in ("brother", "sister", "sibling"):  # "her sister" would then mean two people
            return self.siblings and persons.possessor(at) in self.two
        if word in COUPLES["endearment"]:
            return opener in POSSESSIVES and persons.owners.get(at) in self.two
        if word in COUPLES["shared"]:
            owners = words[at - 3 : at]
            return opener in ("their", "our") or "couple" in owners or "together" in words[at + 1 : at + 3]
        if word == "couple":
            return words[at + 1] != "of" and not (words[at - 1] == "a" and is_open(words[at + 1]))
        if word in COUPLES["sign_after_determiner"]:
            return opener in DETERMINERS | POSSESSIVES
        ahead = "_".join(each for each in words[at : at + 5] if each != "-").replace("-", "_").split("_")
        signs = ("_".join(ahead[:size]) for size in (1, 2, 3))
        return word.endswith(("in-law", "in-laws")) or not COUPLES["sign"].isdisjoint(signs)
