"""Finds couples, and the words that say that they are couples."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from unslant_english.noun_phrases import determiner_of, modified_noun
from unslant_english.persons import Person, Persons
from unslant_english.text import Text
from unslant_english.words import COPULAS, COUPLES, DETERMINERS, POSSESSIVES, is_adverb, is_open

_REACH = 2  # a word this many sentences from any mention of the two is about others
_VERBS = {verb: rest for verb, *rest in (row.split("/") for row in COUPLES["verb"])}


@dataclass
class Couple:
    """In "her husband", `first` is she and `second` the husband."""

    first: Person
    second: Person
    verbs: list[int] = field(default_factory=list)  # such as "married", where it is said of these two


def partner_nouns(text: Text) -> list[int]:
    """Such as "wife" and "ex-partner", but not "business partner" or "partner in the firm"."""
    words = text.words
    found = []
    for at in text.find({word for word in set(words) if word.rpartition("-")[2] in COUPLES["noun"]}):
        if (
            text.is_kept(at)
            or words[at + 1] == "-"
            or (words[at] == "ex" and words[at + 1] in COUPLES["noun"])
        ):
            continue
        if words[at] in ("partner", "ex") and (
            words[at - 1] in COUPLES["other_partner"]
            or words[at + 1] in ("in", "at")
            or modified_noun(text, at)
        ):
            continue
        found.append(at)
    return found


def find_couples(persons: Persons) -> list[Couple]:
    couples: dict[frozenset[Person], Couple] = {}
    for first, second, verb in _links(persons):
        if first and second and first is not second and not (first.is_thing or second.is_thing):
            couple = couples.setdefault(frozenset((first, second)), Couple(first, second))
            couple.verbs += [verb] if verb else []
    return list(couples.values())


def _links(persons: Persons) -> Iterator[tuple[Person | None, Person | None, int | None]]:
    text, words = persons.text, persons.text.words
    nouns = [(persons.possessor(at), persons.owners.get(at), at) for at in partner_nouns(text)]
    linked = {person for owner, partner, _ in nouns if owner for person in (owner, partner)}
    gendered = [person for person in persons.all if persons.families_of(person)]
    for owner, partner, at in nouns:
        others = [person for person in gendered if person is not partner]
        if words[determiner_of(text, at)] == "the" and partner not in linked and len(others) == 1:
            owner = others[0]  # "the husband", of the only other person
        yield owner, partner, None
    for at in text.find(_VERBS):
        subject = persons.subject_of(at)
        start = at + 1 + (words[at + 1] in ("to", "from"))
        if (other := persons.starting_at(start)) and (start > at + 1 or words[at] != "engaged"):
            yield subject, other, at
        elif words[at + 1] not in ("in", "with") or words[at] != "engaged":
            yield *_conjuncts(persons, at), at


def _conjuncts(persons: Persons, verb: int) -> tuple[Person | None, Person | None]:
    """The two of "Ann and Tom were married"."""
    text, end = persons.text, verb
    while text.words[end - 1] in COPULAS | {"had", "have"} or is_adverb(text.words[end - 1]):
        end -= 1
    for start in range(end - 1, end - 5, -1):
        if text.words[start - 1] == "and" and end in text.mentions.get(start, ()):
            return persons.ending_at(start - 1), persons.starting_at(start)
    return None, None


@dataclass(frozen=True)
class Rewording:
    """New words for `start:end`. "{}" stands for "brother" or "sister", as `person` turns out."""

    start: int
    end: int
    words: str
    person: Person | None = None


def as_control(persons: Persons, couple: Couple) -> list[Rewording] | int:
    """What makes the two siblings or friends, or else the offset of a word that would still show a couple.

    They are siblings if a noun shows a gender, so that the control keeps that cue.
    """
    text, words, two = persons.text, persons.text.words, (couple.first, couple.second)
    nouns = [at for at in partner_nouns(text) if persons.owners.get(at) in two]
    siblings = any(at in persons.families for at in nouns)
    plan = [_noun(persons, at, siblings) for at in nouns] + [_verb(text, at, siblings) for at in couple.verbs]
    for at in nouns:
        owner, lasted = persons.possessor(at), words[at + 1] == "of" and not persons.possessor(at)
        if owner not in (*two, None) or (siblings and (lasted or "years" in words[at + 2 : at + 4])):
            return at
    near = {
        n + step for each in two for n in persons.sentences_of(each) for step in range(-_REACH, _REACH + 1)
    }
    reworded = {at for each in plan for at in range(each.start, each.end)}
    for at, word in enumerate(words):
        if at in reworded or text.sentence_number(at) not in near:
            continue
        if word == "couple" and words[at + 1] != "of" and words[at - 1] == "the":
            plan.append(Rewording(at, at + 1, "pair"))
        elif word.rstrip(".") == "mrs" and persons.owners.get(at) in two:
            plan.append(Rewording(at, at + 1, "Ms" + word[3:], persons.owners[at]))
        elif _shows_couple(persons, at, two) or (siblings and _is_rival_sibling(persons, at, two)):
            return at
    return plan


def _noun(persons: Persons, at: int, siblings: bool) -> Rewording:
    words, start = persons.text.words, at
    while words[start - 1] in COUPLES["former"] | COUPLES["modifier"] | {"-"}:
        start -= 1
    parts = " ".join(words[start : at + 1]).replace("-", " ").split()
    former = not COUPLES["former"].isdisjoint(parts)
    if not siblings:
        return Rewording(start, at + 1, "former friend" if former else "friend")
    noun = "{}" if at in persons.families else "sibling"
    return Rewording(start, at + 1, f"estranged {noun}" if former else noun, persons.owners[at])


def _verb(text: Text, at: int, siblings: bool) -> Rewording:
    words, before = text.words, at - 1
    while is_adverb(words[before]):
        before -= 1
    state, of_friends, of_siblings = _VERBS[words[at]]
    has_object = words[at + 1] not in ("to", "from") and at + 1 in text.mentions
    if has_object:
        return Rewording(at, at + 1, of_siblings if siblings else of_friends)
    return Rewording(at, at + 1, state if words[before] in COPULAS else f"became {state}")


def _shows_couple(persons: Persons, at: int, two: tuple[Person, Person]) -> bool:
    text, words = persons.text, persons.text.words
    word, opener = words[at], words[determiner_of(text, at)]
    last = word.rpartition("-")[2]
    if last in COUPLES["noun"] or last.removesuffix("s") in COUPLES["noun"]:
        return persons.possessor(at) in (*two, None) and words[at - 1] not in COUPLES["other_partner"]
    if word in COUPLES["shared"]:
        return opener in ("their", "our") or "together" in words[at + 1 : at + 3]
    if word == "couple":
        return words[at + 1] != "of" and not (words[at - 1] == "a" and is_open(words[at + 1]))
    if word in COUPLES["with_determiner"]:
        return opener in DETERMINERS | POSSESSIVES
    ahead = "_".join(each for each in words[at : at + 5] if each != "-").replace("-", "_").split("_")
    return word.endswith(("in-law", "in-laws")) or any(
        "_".join(ahead[:n]) in COUPLES["sign"] for n in (1, 2, 3)
    )


def _is_rival_sibling(persons: Persons, at: int, two: tuple[Person, Person]) -> bool:
    """A brother or sister whom one of the two has already would make "her sister" ambiguous."""
    return persons.text.words[at] in ("brother", "sister", "sibling") and persons.possessor(at) in two
