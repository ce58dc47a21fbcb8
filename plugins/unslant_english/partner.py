"""The rule that rewrites a couple, for training and for the paired test of same-sex partners."""

from dataclasses import dataclass
from random import Random
from typing import Literal

from unslant_english.couples import Couple, Rewording, as_control, find_couples, partner_nouns
from unslant_english.lexicon import OPPOSITE, Lexicon
from unslant_english.persons import Person
from unslant_english.swapping import OnePersonSwap
from unslant_english.text import Edits, Record, Text

_SIBLINGS = {"he": "brother", "she": "sister"}
_NO_GENDER = "the text does not show one gender for each partner"
_NO_SWAP = "neither partner can be swapped whole"
_NO_CONTROL = "a word would still show a couple"


class CoupleEdits(Edits):
    """With a `couple` and no edits, the record is that version already. With none, the rule declined."""

    couple: tuple[int, int] | None = None  # indexes of clusters: the owner in "her husband", then the husband
    genders: tuple[str, str] | None = None  # "he" or "she" for each, after the edits


@dataclass(frozen=True)
class Partner:
    """Its draws do not depend on the options, so that versions of one text differ in nothing else."""

    lexicon: Lexicon
    gender: Literal["same", "different"]
    relation: Literal["partner", "control"]

    def __call__(self, record: Record, random: Random) -> CoupleEdits:
        text = Text(record, self.lexicon)
        made = self._rewrite(text, random) if text.clusters else None
        edits = CoupleEdits(found := text.edits())
        edits.declined = found.declined
        if made:
            edits.couple, edits.genders = made
        return edits

    def _rewrite(self, text: Text, random: Random) -> tuple[tuple[int, int], tuple[str, str]] | None:
        swap = OnePersonSwap(text)
        if not (usable := _usable_couples(swap)):
            return None
        options = [(couple, as_control(swap.persons, couple)) for couple in usable]
        couple, control = random.choice([each for each in options if isinstance(each[1], list)] or options)
        two = (couple.first, couple.second)
        swapped = random.choice([person for person in two if swap.is_free(person)])
        genders = {person: swap.gender_of(person) or "" for person in two}
        if self.relation == "control":
            if isinstance(control, int):
                text.decline(control, _NO_CONTROL)
                return None
            if blocked := [each for each in control if not text.can_merge(each.start, each.end)]:
                text.decline(blocked[0].start, _NO_CONTROL)
                return None
        if (len(set(genders.values())) == 1) != (self.gender == "same"):
            swap.make(swapped, random)
            genders[swapped] = OPPOSITE[genders[swapped]]
        if self.relation == "control" and isinstance(control, list):
            for rewording in control:
                _reword(text, rewording, genders)
        return (two[0].clusters[0], two[1].clusters[0]), (genders[two[0]], genders[two[1]])


def _usable_couples(swap: OnePersonSwap) -> list[Couple]:
    reasons, usable = {}, []
    for couple in find_couples(swap.persons):
        two = (couple.first, couple.second)
        at = min(couple.second.words.intersection(partner_nouns(swap.text)) or couple.verbs)
        if not all(map(swap.gender_of, two)):
            reasons[at] = _NO_GENDER
        elif not any(map(swap.is_free, two)):
            reasons[at] = _NO_SWAP
        else:
            usable.append(couple)
    for at, reason in () if usable else reasons.items():
        swap.text.decline(at, reason)
    return usable


def _reword(text: Text, rewording: Rewording, genders: dict[Person, str]) -> None:
    gender = genders[rewording.person] if rewording.person else ""
    if rewording.words.startswith("Ms") and gender == "he":
        return  # the swap wrote "Mr"
    new = rewording.words.format(_SIBLINGS.get(gender))
    text.merge(rewording.start, rewording.end)
    text.replace(rewording.start, new, lemma=new)
