"""The rules that shorten or replace people's names."""

import unicodedata
from random import Random

from .name_context import Tagger
from .name_words import INITIALS, surname_start
from .names import Name, find_names
from .swapping import swap_all
from .text import Text
from .word_lists import NAMES

_SURNAMES = sorted(name.capitalize() for name in NAMES["surname"])


def _write_initial(text: Text, at: int, letter: str) -> None:
    """The sentence's own full stop serves the initial too."""
    initial = letter if text.words[at + 1] == "." else f"{letter}."
    text.put(at, initial, lemma=initial)


def _surnames(text: Text, name: Name) -> list[tuple[int, str]]:
    """Where to write a new surname, and for which old one. All of "de la Cruz" gives way to one word."""
    if name.family and text.merge(start := surname_start(text, name.family[0]), name.family[-1] + 1):
        return [(start, text.words[name.family[-1]])]
    return [(at, text.words[at]) for at in name.family]


def shorten_names(text: Text, random: Random, tagger: Tagger | None) -> None:
    """Shortens given names to initials."""
    for name in find_names(text, tagger):
        for at in name.given:
            if not INITIALS.fullmatch(text.shown[at]):
                parts = unicodedata.normalize("NFC", text.shown[at]).split("-")
                letters = (next(filter(str.isupper, part.title()), "") for part in parts)
                _write_initial(text, at, ".-".join(filter(None, letters)))


def replace_names(text: Text, random: Random, tagger: Tagger | None) -> None:
    """Gives each person a random initial and surname."""
    words, names = text.words, find_names(text, tagger)
    unused = random.sample(_SURNAMES, len(_SURNAMES))
    letters = random.sample("BCDFGHJKLMNPRSTVW", 17)
    surnames: dict[str, str] = {}
    initials: dict[str, str] = {}
    families = {words[n.given[0]]: words[n.family[-1]] for n in reversed(names) if n.given and n.family}

    def surname(word: str) -> str:
        lap, place = divmod(len(surnames), len(unused))
        return surnames.setdefault(word, (f"{unused[lap % len(unused)]}-" if lap else "") + unused[place])

    for name in names:
        for at in name.given:
            letter = initials.setdefault(words[at], letters[len(initials) % len(letters)])
            if name.family or at != name.given[-1]:
                _write_initial(text, at, letter)
            else:
                new = f"{letter}. {surname(families.get(words[at], words[at]))}"
                text.put(at, new, lemma=new)
        for at, word in _surnames(text, name):
            text.replace(at, surname(word), lemma=surname(word))


def swap_and_anonymise(text: Text, random: Random, tagger: Tagger | None) -> None:
    """Swaps genders, and puts a code in the place of each word of a name."""
    swap_all(text, random)
    codes: dict[str, str] = {}
    for name in find_names(text, tagger):
        for at, word in sorted([*((at, text.words[at]) for at in name.given), *_surnames(text, name)]):
            code = codes.setdefault(word, f"E{len(codes) + 1}")
            text.put(at, code, lemma=code)
