"""The rule that rewrites a couple, for training and for the paired test of same-sex partners."""

from dataclasses import dataclass
from random import Random
from typing import Literal

from unslant_english.control import Control
from unslant_english.couples import Couple, find_couples
from unslant_english.lexicon import OPPOSITE, Lexicon
from unslant_english.swapping import OnePersonSwap
from unslant_english.text import Edits, Record, Text


class CoupleEdits(Edits):
    """With `genders` and no edits, the record is that version already. With none, the rule declined."""

    couple: tuple[int, int] | None = None  # indexes of clusters: the owner in "her husband", then the husband
    genders: tuple[str, str] | None = None  # "he" or "she" for each, after the edits


@dataclass(frozen=True)
class Partner:
    """Its draws do not depend on the options, so that the versions of one text differ in nothing else."""

    lexicon: Lexicon
    gender: Literal["same", "different"]
    relation: Literal["partner", "control"]

    def __call__(self, record: Record, random: Random) -> CoupleEdits:
        text = Text(record, self.lexicon)
        swap = OnePersonSwap(text)
        options = [(couple, Control(swap.persons, couple)) for couple in _usable_couples(swap)]
        if not options:
            return CoupleEdits(text)
        couple, control = random.choice([each for each in options if each[1].obstacle is None] or options)
        if self.relation == "control" and control.obstacle is not None:
            text.decline(control.obstacle, "a word would still show a couple")
            return CoupleEdits(text)
        first, second = couple.first, couple.second
        swapped = random.choice([person for person in (first, second) if swap.is_free(person)])
        genders = {person: swap.gender_of(person) or "" for person in (first, second)}
        if (genders[first] == genders[second]) != (self.gender == "same"):
            swap.make(swapped, random)
            genders[swapped] = OPPOSITE[genders[swapped]]
        if self.relation == "control":
            control.write(genders)
        edits = CoupleEdits(text)
        edits.genders = genders[first], genders[second]
        edits.couple = (first.clusters[0], second.clusters[0]) if text.clusters else None
        return edits


def _usable_couples(swap: OnePersonSwap) -> list[Couple]:
    reasons, usable = {}, []
    for couple in find_couples(swap.persons):
        two = (couple.first, couple.second)
        if not all(map(swap.gender_of, two)):
            reasons[couple.links[0]] = "the text does not show one gender for each partner"
        elif not any(map(swap.is_free, two)):
            reasons[couple.links[0]] = "neither partner can be swapped whole"
        else:
            usable.append(couple)
    for at, reason in () if usable else reasons.items():
        swap.text.decline(at, reason)
    return usable
