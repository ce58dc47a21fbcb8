"""Chooses a name that fits a text, and makes the edits that put it in every place of the old one."""

import re
from collections.abc import Iterable, Iterator, Sequence

from unslant import Edit
from unslant_relations.swapping.names import Name, Words
from unslant_relations.swapping.spellings import Form, Occurrence, is_in_capitals, shortened, stem, stems
from unslant_relations.swapping.text import Slot
from unslant_relations.swapping.vocabulary import (
    GENDERED_PRONOUNS,
    GENDERED_TITLES,
    WORDS,
    Gender,
    given_names,
)

_VOWEL_SOUND = re.compile(r"(?!uni|eu|ukr|u\.?s\b)[aeiou]", re.IGNORECASE)
_FULL_STOP = re.compile(r"[^\W\d_]{5}\.$")  # shorter words, such as "Corp.", are abbreviations
_MOST_TRIES = 100  # for a name that also reads well


def starting_at(choices: Sequence[Name], share: float) -> Iterator[Name]:
    """All the choices, from that share of the way through them."""
    first = int(share * len(choices))
    return (choices[(first + step) % len(choices)] for step in range(len(choices)))


def choose(slots: Sequence[Slot], candidates: Iterable[Iterable[Name]]) -> list[Name | None]:
    """For each slot, the first of its candidates that is new to the text and, if any does, reads well there."""
    chosen: list[Name | None] = []
    used = {stems(tuple(filter(str.strip, slot.words))) for slot in slots}
    for slot, own in zip(slots, candidates, strict=True):
        best = None
        for tries, name in enumerate(own):
            forms = _forms(slot, name)
            if used.isdisjoint(forms) and not any(slot.text.starts_of(form) for form in forms):
                reads_well = _reads_well(slot, name)
                best = name if reads_well else best or name
                if reads_well or tries > _MOST_TRIES:
                    break
        chosen.append(best)
        used |= _forms(slot, best) if best else set()
    return chosen


def _forms(slot: Slot, name: Name) -> set[Words]:
    """A person's surname counts even if it does not stand alone, since a shared one suggests a family."""
    forms: set[Form] = {"full", "last" if slot.person else "full", *(each.form for each in slot.occurrences)}
    return {stems(shortened(name, form).words) for form in forms}


def _reads_well(slot: Slot, name: Name) -> bool:
    """It avoids "an Spanish", "the The Hague", "Obi' job", a full stop of its own, and half of another name."""
    text, place, first = slot.text, slot.occurrences[0], name.words[0]
    before = text.stem_before(place.start)
    if before in WORDS["article"] and first.lower() in WORDS["article"]:
        return False
    if before in ("a", "an") and (before == "an") != bool(_VOWEL_SOUND.match(first)):
        return False
    if place.end < len(text.tokens) and _FULL_STOP.search(name.words[-1]):
        return False
    if text[place.end] in ("'", "’") and text[place.end + 1] != "s" and not name.words[-1].endswith("s"):
        return False
    words = (stem(word) for word in name.words if word.lower() not in WORDS["article"])
    return not any(text[n][:1].isupper() for word in words for n in text.positions.get(word, ()))


def renaming(slots: Sequence[Slot], names: Sequence[Name | None]) -> list[Edit]:
    edits = []
    for slot, name in zip(slots, names, strict=True):
        if name is None:
            continue
        for place in slot.occurrences:
            words, gaps, _ = written(slot, place, name)
            words = (place.prefix + words[0], *words[1:])
            edits.append(Edit(place.start, place.end, (*words[:-1], words[-1] + place.ending), gaps=gaps))
    return edits


def written(slot: Slot, place: Occurrence, name: Name) -> Name:
    """The new name in the form and the case that the old one has in this place."""
    text, (words, gaps, _) = slot.text, shortened(name, place.form)
    if place.form in ("initials", "dotted"):
        return Name(words, gaps)
    old = place.bare(" ".join(text.tokens[place.start : place.end]))
    if is_in_capitals((old,), slot.category) or (old.isupper() and text.in_capitals):
        return Name(tuple(map(str.upper, words)), gaps)
    if is_in_capitals(name.words, slot.category):
        words = tuple(map(str.title, words))
    if old.islower() and not any(map(str.isdigit, old)):
        words = tuple(word.lower() if word.istitle() and word.isalpha() else word for word in words)
    elif old[:1].isupper() and slot.category and "".join(words).islower():
        words = tuple(map(str.capitalize, words))
    elif old[:1].isupper() and (old[1:].islower() or text.opens_sentence(place.start)):
        words = (words[0].capitalize() if words[0].isalpha() and words[0].islower() else words[0], *words[1:])
    return Name(words, gaps)


def fitting_gender(slot: Slot) -> Gender | None:
    """The gender that a person's substitute needs. In "Ann said he left", a man's name would change who left."""
    if not slot.person or slot.title_genders or not slot.text.pronoun_genders:
        return slot.context_gender
    following = (GENDERED_PRONOUNS.get(stem(word)) for word in slot.text.tokens[slot.occurrences[0].end :])
    return name_gender(slot.words) or next(filter(None, following), slot.context_gender)


def name_gender(words: Words) -> Gender | None:
    """The gender that a person's name signals, by its title or its given name."""
    return GENDERED_TITLES.get(stem(words[0])) or given_names().get(words[0].capitalize())
