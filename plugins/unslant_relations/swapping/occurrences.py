"""Where a name stands in a sentence, in full or in a short form, and the edits that put another in its place."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import Literal, NamedTuple

from unslant import Edit, Pair, Span
from unslant.support import Record
from unslant_relations.swapping.given_names import Gender, given_names
from unslant_relations.swapping.kinds import is_place
from unslant_relations.swapping.names import Name, Words

Short = Literal["full", "first", "last", "first-last", "initial-last", "initials", "dotted", "all-initials"]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_GENDERED_TITLES: dict[str, Gender] = {
    **dict.fromkeys(
        _set("Mrs Ms Miss Lady Dame Madam Madame Queen Princess Duchess Sister Mother"), "female"
    ),
    **dict.fromkeys(_set("Mr Sir Lord King Prince Duke Brother Father"), "male"),
}
_PRONOUNS: dict[Gender, frozenset[str]] = {
    "female": _set("she her hers herself she's she’s She Her She's She’s SHE HER"),
    "male": _set("he him his himself he's he’s He His He's He’s HE HIM HIS"),
}
_TITLES = _GENDERED_TITLES.keys() | _set(
    "Mx Dr Prof Professor President Senator Sen Rep Gov Governor Mayor Judge Justice Minister Secretary Chairman "
    "Chancellor General Gen Col Capt Captain Lt Sgt Officer Rev Bishop Pope Emperor Coach"
)
_OPENERS = _TITLES | {"", "The", "the"}
_SUFFIXES = _set("Jr Jr. Sr Sr. II III IV . ,")
_JOINERS = _set("of for and the & on in de")
# First words that do not name an organisation by themselves.
_GENERAL = _set(
    "The A An In On At To My Our One All "
    "New North South East West Northern Southern Eastern Western Central United National International "
    "General Royal Federal State University First Great Grand Saint St San World"
)
_INITIALS: tuple[Short, ...] = ("all-initials", "initials", "dotted")
_POSSESSIVE = re.compile(r"['’]s$")
_VOWEL_SOUND = re.compile(r"(?!uni|eu|ukr|u\.?s\b)[aeiou]", re.IGNORECASE)
_FULL_STOP = re.compile(r"[^\W\d_]{5}\.$")  # shorter words, such as "Corp.", are abbreviations


class Place(NamedTuple):
    """The words `start:end` are a form of the name, with an `ending` such as 's on the last."""

    start: int
    end: int
    short: Short = "full"
    ending: str = ""


@dataclass
class Slot:
    """One name of a sentence, and every place that it has there."""

    kind: str
    words: Words
    person: bool = False
    places: list[Place] = field(default_factory=list)

    @property
    def shortened(self) -> bool:
        return any(place.short != "full" for place in self.places)


def exact_slots(
    pair: Record, mentions: Sequence[tuple[str, Span]], people: Collection[str] = ()
) -> list[Slot]:
    """A slot for each of the mentions (given with their kinds), with its word-for-word repeats."""
    slots: dict[Words, Slot] = {}
    for kind, span in mentions:
        words = pair.words(span)
        places = slots.setdefault(words, Slot(kind, words, kind in people)).places
        if Place(*span.bounds) not in places:
            places.append(Place(*span.bounds))
    repeated = [words for words in slots if pair.tokens.count(words[0]) > 1]
    taken = _taken(pair, slots.values()) if repeated else set()
    for words in sorted(repeated, key=len, reverse=True):
        for start in (i for i, word in enumerate(pair.tokens) if word == words[0] and i not in taken):
            end = start + len(words)
            if pair.tokens[start:end] == words and _is_free(start, end, taken, getattr(pair, "entities", ())):
                slots[words].places.append(Place(start, end))
                taken.update(range(start, end))
    return list(slots.values())


def find_slots(
    pair: Record, mentions: Sequence[tuple[str, Span]], people: Collection[str], entities: Sequence[Span]
) -> list[Slot]:
    """As `exact_slots`, with short forms too: "Mira Voss ... Voss" is one slot, whichever is the mention."""
    slots = exact_slots(pair, mentions, people)
    if not _may_have_short_forms(pair, slots):
        return slots
    for short, long in combinations(sorted(slots, key=lambda slot: len(slot.words)), 2):
        if short not in slots:
            continue
        # Two firms that share a word, such as Square and Square Enix, are often two firms.
        if form := _form_in(long, short.words, initials_only=not (short.person and long.person)):
            long.places += [place._replace(short=form) for place in short.places]
            slots.remove(short)
    taken = _taken(pair, slots)
    for slot in slots:
        _lengthen(slot, pair.tokens, entities, taken)
        _add_short_forms(slot, pair.tokens, entities, taken)
    return slots


def renaming(slots: Sequence[Slot], names: Sequence[Name | None]) -> list[Edit]:
    edits = []
    for slot, name in zip(slots, names, strict=True):
        if name is not None:
            for start, end, short, ending in slot.places:
                words, gaps, _ = _shortened(name, short)
                edits.append(Edit(start, end, (*words[:-1], words[-1] + ending), gaps=gaps))
    return edits


def reads_well(tokens: Words, slot: Slot, name: Name) -> bool:
    """Whether the name avoids "an Spanish", "the The Hague", and a full stop that it took from another sentence."""
    place = slot.places[0]
    before, first = _word_before(tokens, place.start).lower(), name.words[0]
    if before in ("a", "an", "the") and first.lower() in ("a", "an", "the"):
        return False
    if before in ("a", "an") and (before == "an") != bool(_VOWEL_SOUND.match(first)):
        return False
    return place.end == len(tokens) or not _FULL_STOP.search(name.words[-1])


def sentence_genders(tokens: Words) -> set[Gender]:
    """The genders of a sentence's pronouns."""
    return {gender for gender, pronouns in _PRONOUNS.items() if not pronouns.isdisjoint(tokens)}


def title_gender(tokens: Words, slot: Slot) -> Gender | None:
    """The gender of a title such as Mrs. before any of the name's places."""
    titles = (_word_before(tokens, place.start) for place in slot.places)
    return next((_GENDERED_TITLES[title] for title in titles if title in _GENDERED_TITLES), None)


def name_gender(words: Words) -> Gender | None:
    """The gender that a person's name signals, by its title or its given name."""
    first = words[0].rstrip(".")
    return _GENDERED_TITLES.get(first) or given_names().get(_without_titles(words)[0])


def _may_have_short_forms(pair: Record, slots: Sequence[Slot]) -> bool:
    """A quick test that most sentences fail: whether one has initials, or repeats a capitalised word of a name."""
    if any(len(word) > 1 for word in filter(str.isupper, pair.tokens)):
        return True
    text = " ".join(pair.tokens)
    return any(word[:1].isupper() and text.count(word) > 1 for slot in slots for word in slot.words)


def _taken(pair: Record, slots: Collection[Slot]) -> set[int]:
    mentions = [pair.subject.bounds, pair.object.bounds] if isinstance(pair, Pair) else []
    places = [*mentions, *(p[:2] for slot in slots for p in slot.places)]
    return {word for start, end in places for word in range(start, end)}


def _is_free(start: int, end: int, taken: set[int], entities: Sequence[Span]) -> bool:
    """ "York" inside the entity "New York" is not a repeat of the mention "York"."""
    return taken.isdisjoint(range(start, end)) and not any(
        other.start < end and start < other.end and other.bounds != (start, end) for other in entities
    )


def _word_before(tokens: Words, start: int) -> str:
    """The word before a place, past the stop of "Mr ."."""
    before = tokens[max(start - 2, 0) : start]
    if len(before) == 2 and before[1] == "." and before[0] in _TITLES:
        return before[0]
    return before[-1].rstrip(".") if before else ""


def _without_titles(words: Words) -> Words:
    start, end = 0, len(words)
    while end - start > 1 and words[start].rstrip(".") in _OPENERS:
        start += 1
    while end - start > 1 and words[end - 1] in _SUFFIXES:
        end -= 1
    return words[start:end]


def _shortened(name: Name, short: Short) -> Name:
    if short == "full":
        return name
    words = _without_titles(name.words)
    first, last = words[0], words[-1]
    letters = [word[0] for word in words if word[:1].isupper()]
    if len(letters) < 2:  # a name of one word has no initials
        letters = list(first[:3].upper())
    forms: dict[Short, Words] = {
        "first": (first,),
        "last": (last,),
        "first-last": (first, last) if len(words) > 1 else words,
        "initial-last": (f"{first[:1]}.", last) if len(words) > 1 else words,
        "initials": ("".join(letters),),
        "dotted": (".".join(letters),),
        "all-initials": ("".join(word[0] for word in words if word[:1].isalpha()).upper(),),
    }
    return Name.spaced(forms["initials" if short == "all-initials" and len(words) < 2 else short])


@lru_cache(maxsize=4096)
def _short_forms(name: Words, kind: str, person: bool) -> Mapping[Words, Short]:
    """The ways in which the rest of the sentence may spell the name, longest first."""
    words = _without_titles(name)
    shorts: list[Short] = []
    if sum(word[:1].isupper() for word in words) > 1:
        shorts += _INITIALS
        if person:
            shorts += ["first", "last", "first-last", "initial-last"]
        elif not is_place(kind) and words[0] not in _GENERAL and _JOINERS.isdisjoint(words):
            shorts.append("first")
    elif person:
        shorts.append("last")  # "Mr. Voss"
    forms = {_shortened(Name.spaced(words), short).words: short for short in shorts}
    for form, short in list(forms.items()):  # a stop may stick to its word, or be a word
        if short == "dotted":
            forms[(f"{form[0]}.",)] = short
        elif short == "initial-last":
            forms[form[0][:1], ".", form[-1]] = short
    forms = {form: short for form, short in forms.items() if form[0][:1].isupper() and len("".join(form)) > 1}
    forms[name] = "full"
    return dict(sorted(forms.items(), key=lambda item: -len(item[0])))


def _form_in(slot: Slot, words: Words, *, initials_only: bool) -> Short | None:
    """Which short form of the slot's name the words are, if any."""
    short = _short_forms(slot.words, slot.kind, slot.person).get(words)
    return None if short == "full" or (initials_only and short not in _INITIALS) else short


def _lengthen(slot: Slot, tokens: Words, entities: Sequence[Span], taken: set[int]) -> None:
    """If the mention is itself short for a name in the sentence, make that the slot's name."""
    if len(slot.words) > 1 or slot.shortened or not slot.words[0][:1].isupper():
        return
    initials_only = slot.words[0].isupper()
    for start, end in _longer_names(slot, tokens, entities):
        long = Slot(slot.kind, tokens[start:end], slot.person)
        # An exact repeat of the mention inside the long name is no place of its own.
        outside = [place for place in slot.places if not start <= place.start < end]
        inside = {place.start for place in slot.places[1:]} - {place.start for place in outside}
        if (taken - inside).isdisjoint(range(start, end)) and (
            short := _form_in(long, slot.words, initials_only=initials_only)
        ):
            slot.words = long.words
            slot.places = [*(place._replace(short=short) for place in outside), Place(start, end)]
            taken.update(range(start, end))
            return


def _longer_names(slot: Slot, tokens: Words, entities: Sequence[Span]) -> Iterator[tuple[int, int]]:
    [word] = slot.words
    for entity in (entity for entity in entities if entity.end - entity.start > 1):
        if word.isupper() or (entity.type == slot.kind and word in tokens[entity.start : entity.end]):
            yield entity.bounds
    if word.isupper():  # "Quell Steel (QS)"
        for end in (place.start - 1 for place in slot.places if tokens[place.start - 1] in ("(", "-LRB-")):
            for start in range(end - 2, max(end - 2 * len(word), -1), -1):
                if tokens[start][:1].isupper():
                    yield start, end
    elif slot.person and not entities:
        for start in range(len(tokens) - 1):
            if tokens[start + 1] == word and tokens[start] in given_names():
                yield start, start + 2


def _add_short_forms(slot: Slot, tokens: Words, entities: Sequence[Span], taken: set[int]) -> None:
    forms = _short_forms(slot.words, slot.kind, slot.person)
    openers = tuple(form[0] for form in forms)
    for start in [i for i, token in enumerate(tokens) if token.startswith(openers) and i not in taken]:
        for form, short in forms.items():
            end = start + len(form)
            *most, last = tokens[start:end]
            bare = _POSSESSIVE.sub("", last)
            place = Place(start, end, short, last[len(bare) :])
            if (
                (*most, bare) == form
                and _is_free(start, end, taken, entities)
                and _stands_alone(slot, tokens, place, entities)
            ):
                slot.places.append(place)
                taken.update(range(start, end))


def _stands_alone(slot: Slot, tokens: Words, place: Place, entities: Sequence[Span]) -> bool:
    """Whether a short form is this name, and not part of another: "Anton Voss", "in Texas" for Texas Instruments."""
    if place.short not in ("first", "last"):
        return True
    marked = [entity.type for entity in entities if entity.bounds == (place.start, place.end)]
    if marked and any(entity.type == slot.kind for entity in entities):
        return slot.kind in marked
    before, after = _word_before(tokens, place.start), "".join(tokens[place.end : place.end + 1])
    if not slot.person and before in ("in", "of", "from", "the", "an", "a"):
        return False
    opens = place.start == 1 and before not in given_names()  # "But Voss", not "Anton Voss"
    return not after[:1].isupper() and (not before[:1].isupper() or before in _TITLES or opens)
