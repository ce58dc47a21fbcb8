"""The gender that a given name suggests, and names to put in its place."""

from collections import Counter
from functools import cache
from random import Random

from .lexicon import OPPOSITE
from .name_words import is_ordinary, locales_with, surnames, unaccented
from .names import find_names
from .nouns import write_noun
from .text import Text
from .word_lists import NAMES

_CLEAR = 3  # times as many locales list it for one gender as for the other


def _listed(family: str) -> Counter[str]:
    return locales_with("first_names_male" if family == "he" else "first_names_female")


def family_of_name(name: str) -> str | None:
    """Gives "he" or "she", or None if the name is unisex or unknown."""
    plain = unaccented(name.partition("-")[0])
    men, women = _listed("he")[plain], _listed("she")[plain]
    if plain in NAMES["unisex"] or max(men, women) < max(1, _CLEAR * min(men, women)):
        return None
    return "he" if men > women else "she"


def find_given_names(text: Text) -> set[int]:
    """The offsets of the given names that may show a gender."""
    names, words = find_names(text), text.words
    text.declined.clear()  # a name that stays in doubt is no reason of the swap's
    found = {at for name in names for at in name.given}
    known = {
        words[at] for name in names if name.given or text.title_before(name.family[0]) for at in name.family
    }
    for name in names:  # a lone name that no list has may be a given name
        word = words[name.family[0]] if name.family else ""
        if len(name.family) == 1 and word not in known and unaccented(word) not in surnames():
            found.add(name.family[0])
    return {at for at in found if len(words[at].replace(".", "")) > 1 and words[at] not in NAMES["unisex"]}


@cache
def _substitutes(family: str) -> list[str]:
    own, other = _listed(family), _listed(OPPOSITE[family])
    clear = (name for name in NAMES["given"] - NAMES["unisex"] if own[name] >= _CLEAR and not other[name])
    return sorted(name for name in clear if not is_ordinary(name) and name not in NAMES["town"])


def rename(text: Text, places: set[int], family: str, random: Random) -> None:
    """Put names of `family` at `places`: one for each old name, and none that the text has."""
    taken = set(text.words)
    old = sorted({text.words[at] for at in places})
    unused = [name for name in _substitutes(family) if name not in taken] or _substitutes(family)
    random.shuffle(unused)
    for at in places:
        new = unused[old.index(text.words[at]) % len(unused)].capitalize()
        write_noun(text, at, new)
