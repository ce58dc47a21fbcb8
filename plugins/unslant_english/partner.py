"""The rule that rewrites a couple, for training and for the paired test of same-sex partners."""

from random import Random
from typing import Literal

from unslant_english.control import Control
from unslant_english.couples import Couple, find_couples
from unslant_english.lexicon import OPPOSITE
from unslant_english.persons import Person
from unslant_english.rule import Edits
from unslant_english.swapping import OnePersonSwap
from unslant_english.text import Text


class CoupleEdits(Edits):
    """With `genders` and no edits, the record is that version already. With none, the rule declined."""

    couple: tuple[int, int] | None = None  # indexes of clusters: the owner in "her husband", then the husband
    genders: tuple[str, str] | None = None  # "he" or "she" for each, after the edits


def rewrite_couple(
    text: Text, random: Random, gender: Literal["same", "different"], relation: Literal["partner", "control"]
) -> CoupleEdits:
    """Its draws do not depend on the options, so that the versions of one text differ in nothing else."""
    swap = OnePersonSwap(text)
    options = [(couple, Control(swap.persons, couple)) for couple in _usable_couples(swap)]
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
