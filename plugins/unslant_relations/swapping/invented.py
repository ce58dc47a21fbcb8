"""Names that no model knows anything about: people, firms and towns from Faker's lists, and made-up words."""

import re
from collections.abc import Sequence
from functools import cache
from random import Random

from unslant_relations.swapping.kinds import Category
from unslant_relations.swapping.names import Name, form_of
from unslant_relations.swapping.vocabulary import (
    Gender,
    faker_people,
    given_names,
    ordinary_words,
    place_class,
)

_FIRM_ENDINGS = ("Group", "Company", "Partners", "Holdings", "Industries", "Associates", "Corporation")
_TOWN_OPENINGS = ("North", "East", "West", "South", "New", "Lake", "Port")
_TOWN_ENDINGS = ("town", "ton", "ville", "berg", "burgh", "borough", "bury", "port", "mouth", "stad", "haven")
# Labels such as `nationality` hold only of these, so they take real names of their own class.
_REGIONS = {
    "country": "Bolivia Botswana Bulgaria Denmark Ecuador Estonia Ghana Honduras Latvia Malawi Mongolia Namibia "
    "Nepal Paraguay Portugal Senegal Slovenia Tunisia Uruguay Zambia",
    "state": "Alabama Arkansas Delaware Idaho Iowa Kansas Kentucky Maine Montana Nebraska Nevada Oklahoma Oregon "
    "Tennessee Utah Vermont Wisconsin Wyoming",
    "nationality": "Bolivian Bulgarian Danish Ecuadorian Estonian Ghanaian Latvian Malawian Mongolian Namibian "
    "Nepalese Portuguese Senegalese Slovenian Tunisian Zambian",
}
_SMALL_WORDS = frozenset(("a", "an", "and", "at", "for", "in", "of", "on", "the", "to"))
_CONSONANTS, _VOWELS = "bdfgklmnprstvz", "aeiou"
_PIECE = re.compile(r"\d+|[^\W\d_]+")


def invent(old: Name, category: Category | None, gender: Gender | None, random: Random) -> Name:
    """A name of the category, about as long as the old one. With no category it only has the old one's shape."""
    size = sum(word[:1].isalpha() for word in old.words)
    if category == "person":
        return _person(old, size, gender, random)
    form = form_of(old.words)
    if form in _REGIONS and (category == "place" or form == "nationality"):
        return Name.spaced((random.choice(_REGIONS[form].split()),))
    if category is None or (size == 1 and old.text.isupper() and len(old.text) < 6):
        return _of_like_shape(old, random)
    if category == "place":
        town = random.choice(_listed("last_names")) + random.choice(_TOWN_ENDINGS)
        return Name.spaced((random.choice(_TOWN_OPENINGS), town) if size > 1 else (town,))
    founders = random.sample(_listed("last_names"), 2 if size > 2 else 1)
    if size == 1:  # a bare surname would read as a person
        return Name.spaced((founders[0] + random.choice(("corp", "tech", "co")),))
    return Name.spaced((*founders, random.choice(_FIRM_ENDINGS)))


def _person(old: Name, size: int, gender: Gender | None, random: Random) -> Name:
    gender = gender or random.choice(("female", "male"))
    given = random.sample(_listed(f"first_names_{gender}"), 2 if size > 2 else 1)
    surname = random.choice(_listed("last_names"))
    if size > 1:
        return Name.spaced((*given, surname))._replace(gender=gender)
    is_given_name = old.words[0].capitalize() in given_names() and old.words[0] not in _listed("last_names")
    return Name((given[0] if is_given_name else surname,), (), gender)


@cache
def _listed(attribute: str) -> Sequence[str]:
    """Without the names that also read as a word or a place, such as Young and Jordan."""
    names = filter(str.isalpha, getattr(faker_people("en_US"), attribute))
    return sorted(name for name in names if name.lower() not in ordinary_words() and not place_class(name))


def _of_like_shape(old: Name, random: Random) -> Name:
    """ "IL-2 receptor" may become "KD-7 tamoveri": capitals, digits and hyphens stay where they were."""
    kept = [n for n, word in enumerate(old.words) if _PIECE.search(word) or word in "-/"]
    words = (
        word if word in _SMALL_WORDS else _PIECE.sub(lambda piece: _made_up(piece[0], random), word)
        for word in (old.words[n] for n in kept)
    )
    return Name(tuple(words), old.gaps) if len(kept) == len(old.words) else Name.spaced(tuple(words))


def _made_up(old: str, random: Random) -> str:
    if old.isdigit():
        return "".join(random.choices("123456789", k=len(old)))
    if len(old) < 4 or (old.isupper() and len(old) < 6):  # short syllables would spell real words
        letters = random.choices(_CONSONANTS, k=len(old))
    else:
        letters = [random.choice(_VOWELS if n % 2 else _CONSONANTS) for n in range(max(len(old), 6))]
    cases = old.ljust(len(letters), old[-1])
    return "".join(new.upper() if was.isupper() else new for new, was in zip(letters, cases, strict=True))
