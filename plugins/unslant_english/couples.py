"""Finds the couples of a text."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from .noun_phrases import determiner_of, modified_noun
from .persons import Person, Persons
from .text import Text
from .verbs import verb_group_start
from .word_lists import COUPLES, table

COUPLE_VERBS = table(COUPLES["verb"])


@dataclass
class Couple:
    """In "her husband", `first` is she and `second` the husband."""

    first: Person
    second: Person
    links: list[int] = field(
        default_factory=list
    )  # the words that tie the two, as "husband" and "married" do


def partner_nouns(text: Text) -> list[int]:
    """Such as "wife" and "ex-partner", but not "business partner" or "partner in the firm"."""
    words = text.words
    nouns = text.find(
        {word for word in set(words) if word.rpartition("-")[2] in COUPLES["noun"] or word == "other"}
    )
    return [at for at in nouns if not text.is_kept(at) and _names_partner(text, at)]


def _names_partner(text: Text, at: int) -> bool:
    before, word, after = text.words[at - 1 : at + 2]
    if word == "other":
        return before == "significant"
    if after == "-" or after in COUPLES["noun"]:  # the "ex" of "ex wife"
        return False
    if word in ("partner", "ex"):
        return not (before in COUPLES["other_partner"] or after in ("in", "at") or modified_noun(text, at))
    return True


def find_couples(persons: Persons) -> list[Couple]:
    couples: dict[frozenset[Person], Couple] = {}
    for first, second, link in (*_linked_by_nouns(persons), *_linked_by_verbs(persons)):
        if first and second and first is not second and not (first.is_thing or second.is_thing):
            couples.setdefault(frozenset((first, second)), Couple(first, second)).links.append(link)
    return list(couples.values())


def _linked_by_nouns(persons: Persons) -> Iterator[tuple[Person | None, Person | None, int]]:
    text = persons.text
    nouns = [(persons.possessor(at), persons.owners.get(at), at) for at in partner_nouns(text)]
    linked = {person for owner, partner, _ in nouns if owner for person in (owner, partner)}
    gendered = [person for person in persons.all if persons.families_of(person)]
    for owner, partner, at in nouns:
        openers = ("the",) if text.clusters else ("the", "'s")
        if text.words[determiner_of(text, at)] in openers and partner not in linked and len(gendered) == 2:
            owner = gendered[partner is gendered[0]] if partner in gendered else None  # the only other person
        yield owner, partner, at


def _linked_by_verbs(persons: Persons) -> Iterator[tuple[Person | None, Person | None, int]]:
    text, words = persons.text, persons.text.words
    for at in text.find(COUPLE_VERBS):
        start = at + 1 + (words[at + 1] in ("to", "from"))
        if words[at] == "engaged" and (words[at + 1] in ("in", "with") or persons.starting_at(at + 1)):
            continue
        if other := persons.starting_at(start):
            yield persons.subject_of(at), other, at
            continue
        end = verb_group_start(text, at)
        for start in range(end - 1, end - 5, -1):  # "Ann and Tom were married"
            if words[start - 1] == "and" and end in text.mentions.get(start, ()):
                yield persons.ending_at(start - 1), persons.starting_at(start), at
