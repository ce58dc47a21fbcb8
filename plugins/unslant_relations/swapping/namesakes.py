"""Tells a name from the words, places and other people that are spelt like it."""

from unslant_relations.swapping.spellings import Occurrence, is_verb, stem
from unslant_relations.swapping.text import Slot
from unslant_relations.swapping.vocabulary import (
    GENDERED_TITLES,
    PRONOUNS,
    TITLES,
    WORDS,
    given_names,
    ordinary_words,
    place_class,
)


def are_initials(slot: Slot, found: Occurrence, *, defined: bool) -> bool:
    """Unless brackets define it so, "the US" is not Uma Singh, nor the "IN" of a headline Ilse Nagy."""
    text = slot.text
    written = found.bare("".join(text.tokens[found.start : found.end]))
    if defined:
        return not written.islower()
    in_headline = any(len(text[n]) > 1 and text[n].isupper() for n in (found.start - 1, found.end))
    is_everyday = written in (*WORDS["everyday_abbreviation"], *WORDS["degree"]) and slot.category != "place"
    return written.isupper() and not (in_headline or is_everyday)


def has_other_bearer(slot: Slot, found: Occurrence) -> bool:
    """After "Mira Voss and Anton Voss", a bare "Voss" is Anton. So is "Mr. Voss"."""
    text = slot.text
    if not slot.person or found.form != "last":
        return False
    titled = GENDERED_TITLES.get(text.stem_before(found.start))
    if titled and (gender := given_names().get(slot.words[0])):
        return titled != gender
    own = {each.end - 1 for each in slot.occurrences}
    for position in reversed(text.positions[stem(text[found.end - 1])]):
        if position < found.start and (position in own or text.is_full_name(position - 1)):
            return position not in own
    return False


def is_in_a_longer_name(slot: Slot, found: Occurrence) -> bool:
    """As "Voss" is in "Anton Voss", and "New York" in "New York Times"."""
    text = slot.text
    if not text[found.start][:1].isupper() or (slot.category is None and found.form == "full"):
        return False
    if not found.ending and text.is_part_of_a_name(found.end):
        return not (slot.person and found.end - found.start > 1)
    return found.end - found.start == 1 and text.is_part_of_a_name(text.before(found.start))


def is_name_by_context(slot: Slot, found: Occurrence) -> bool | None:
    """For one word, which may also be an ordinary word, a month or a place. `None` is unsure."""
    text = slot.text
    word, name = text[found.start].removeprefix(found.prefix), "".join(slot.words)
    folded, before, after = stem(word), text.stem_before(found.start), text[found.end]
    is_ordinary = folded in ordinary_words()
    is_place_or_month = folded in WORDS["month"] or place_class(folded)
    if word.islower() and not name.islower():
        if slot.category is None:  # "Digoxin", at the start of a sentence, is "digoxin"
            return found.form == "full" and name[1:].islower()
        is_word = is_ordinary or before in WORDS["article"] or len(folded) < 4
        return False if is_word or (found.form != "full" and not slot.person) else is_verb(after) or None
    if before in TITLES and slot.category:
        return slot.person
    if found.form == "full" and not slot.person:
        return not (is_ordinary and name.isupper() and not word.isupper())  # "Who" is not the WHO
    if before in WORDS["before_a_place_or_time"]:
        return False if is_place_or_month or not slot.person else None
    if folded in WORDS["month"] and (before[:1].isdigit() or after[:1].isdigit()):
        return False
    if not slot.person and (is_place_or_month or before in ("of", "from")):
        return is_verb(after)
    if is_place_or_month and not found.ending and before in (*WORDS["before_anything"], *WORDS["article"]):
        return None
    if is_ordinary and (text.opens_sentence(found.start) or not word.istitle()):
        if after in WORDS["article"] or after in PRONOUNS:  # "Will the firm recover?"
            return False
        return is_verb(after) or after in (",", "is", "was") or bool(found.ending) or None
    return True
