"""Names that no model knows anything about: people, firms and towns from Faker's lists, and made-up words."""

import re
from functools import partial
from random import Random

from unslant_relations.swapping.kinds import Category
from unslant_relations.swapping.names import Name, form_of
from unslant_relations.swapping.vocabulary import WORDS, Gender, given_names, plain_names

_CONSONANTS, _VOWELS = "bdfgklmnprstvz", "aeiou"
_PIECE = re.compile(r"\d+|[^\W\d_]+")


def invent(
    old: Name, category: Category | None, gender: Gender | None, random: Random, *, real_regions: bool
) -> Name:
    """A name of the category, about as long as the old one. With no category it only has the old one's shape."""
    size = sum(word[:1].isalpha() for word in old.words)
    if category == "person":
        return _person(old, size, gender, random)
    form = form_of(old.words)
    is_region = category == "place" and form in ("country", "state")
    if form == "nationality" or (is_region and real_regions):
        return Name.spaced((_one_of(form, random),))
    if category is None or (size == 1 and old.text.isupper() and len(old.text) < 6 and not is_region):
        return _of_like_shape(old, random)
    if category == "place":
        town = random.choice(plain_names("last_names")) + _one_of("town_ending", random)
        return Name.spaced((_one_of("town_opening", random), town) if size > 1 else (town,))
    founders = random.sample(plain_names("last_names"), 2 if size > 2 else 1)
    if size == 1:  # a bare surname would read as a person
        return Name.spaced((founders[0] + random.choice(("corp", "tech", "co")),))
    return Name.spaced((*founders, _one_of("firm_ending", random)))


def _one_of(words: str, random: Random) -> str:
    return random.choice(list(WORDS[words]))


def _person(old: Name, size: int, gender: Gender | None, random: Random) -> Name:
    gender = gender or random.choice(("female", "male"))
    given = random.sample(plain_names(f"first_names_{gender}"), 2 if size > 2 else 1)
    surname = random.choice(plain_names("last_names"))
    if size > 1:
        return Name.spaced((*given, surname))._replace(gender=gender)
    word = old.words[0]
    is_given_name = word.capitalize() in given_names() and word not in plain_names("last_names")
    return Name((given[0] if is_given_name else surname,), (), gender)


def _of_like_shape(old: Name, random: Random) -> Name:
    """ "IL-2 receptor" may become "KD-7 tamoveri": capitals, digits and hyphens stay where they were."""
    kept = [word for word in old.words if _PIECE.search(word) or word in "-/"]
    made_up = partial(_PIECE.sub, lambda piece: _made_up(piece[0], random))
    words = tuple(word if word.lower() in WORDS["small_word"] else made_up(word) for word in kept)
    return Name(words, old.gaps) if len(kept) == len(old.words) else Name.spaced(words)


def _made_up(old: str, random: Random) -> str:
    if old.isdigit():
        return "".join(random.choices("123456789", k=len(old)))
    if len(old) < 4 or (old.isupper() and len(old) < 6):  # short syllables would spell real words
        letters = random.choices(_CONSONANTS, k=len(old))
    else:
        letters = [random.choice(_VOWELS if n % 2 else _CONSONANTS) for n in range(max(len(old), 6))]
    cases = old.ljust(len(letters), old[-1])
    return "".join(new.upper() if was.isupper() else new for new, was in zip(letters, cases, strict=True))
