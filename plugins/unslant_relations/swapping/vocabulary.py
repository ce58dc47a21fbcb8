"""What is known of single words: Faker's names, places and ordinary English, and the titles that go with names."""

import pkgutil
import tomllib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, Literal

Gender = Literal["female", "male"]
GENDERS: tuple[Gender, ...] = ("female", "male")

# A name signals a gender if this share of the lists that have it agree. "Andrea" and "Kim" do not.
_AGREEMENT = 0.75
# Each list is a dictionary, which keeps its order and is quick to search.
WORDS: Mapping[str, Collection[str]] = {
    name: dict.fromkeys(words.split())
    for name, words in tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8")).items()
}
GENDERED_TITLES, GENDERED_PRONOUNS = (
    {word: gender for gender in GENDERS for word in WORDS[f"{gender}_{kind}"]}
    for kind in ("title", "pronoun")
)
TITLES = {*GENDERED_TITLES, *WORDS["other_title"]}
PRONOUNS = {*GENDERED_PRONOUNS, *WORDS["other_pronoun"]}


def faker_people(locale: str) -> Any:
    """Faker's class of names for a locale."""
    return import_module(f"faker.providers.person.{locale}").Provider


@cache
def given_names() -> Mapping[str, Gender | None]:
    """Each given name, with its usual gender or `None`."""
    from faker.providers import person

    votes: dict[str, Counter[Gender]] = defaultdict(Counter)
    for locale in pkgutil.iter_modules(person.__path__):
        people = vars(faker_people(locale.name))  # its own lists: inherited ones would vote twice
        for gender in GENDERS:
            listed = people.get(f"first_romanized_names_{gender}", people.get(f"first_names_{gender}", ()))
            for name in set(listed):
                votes[name.capitalize() if name.isupper() else name][gender] += 1
    return {
        name: next((gender for gender in GENDERS if own[gender] >= _AGREEMENT * own.total()), None)
        for name, own in votes.items()
    }


@cache
def ordinary_words() -> frozenset[str]:
    """About 2,000 of the commonest English words, in lower case."""
    from faker.providers.lorem.en_US import Provider

    return frozenset(map(str.lower, chain(Provider.word_list, *Provider.parts_of_speech.values())))


@cache
def plain_names(attribute: str) -> list[str]:
    """One of Faker's American lists, without the names that also read as a word or a place, such as Young."""
    names = filter(str.isalpha, getattr(faker_people("en_US"), attribute))
    return sorted(name for name in names if name.lower() not in ordinary_words() and not place_class(name))


def place_class(name: str) -> str | None:
    """Whether a well-known place is a "country", a "state" or a "city"."""
    return _places().get(_letters(name))


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.removeprefix("the").lower()))


@cache
def _places() -> dict[str, str]:
    from faker.providers import date_time, geo
    from faker.providers.address import en, en_AU, en_CA, en_IN, en_US

    known = date_time.Provider.countries
    cities = (city[2] for city in geo.Provider.land_coords)
    classes = {
        "city": chain(cities, (each.capital for each in known), WORDS["more_cities"]),
        "country": chain(en.Provider.countries, (each.name for each in known), WORDS["more_countries"]),
        "state": chain(en_CA.Provider.provinces, *(each.Provider.states for each in (en_US, en_AU, en_IN))),
    }
    return {_letters(name): own for own, names in classes.items() for name in names}
