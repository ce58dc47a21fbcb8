"""What is known of single words: Faker's names, places and ordinary English, and the titles that go with names."""

import pkgutil
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from itertools import chain
from typing import Any, Literal

Gender = Literal["female", "male"]
GENDERS: tuple[Gender, ...] = ("female", "male")

# A name signals a gender if this share of the lists that have it agree. "Andrea" and "Kim" do not.
_AGREEMENT = 0.75


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


GENDERED_TITLES: dict[str, Gender] = {
    **dict.fromkeys(word_set("mrs ms miss lady dame madam madame queen princess duchess sister"), "female"),
    **dict.fromkeys(word_set("mr sir lord king prince duke brother father"), "male"),
}
GENDERED_PRONOUNS: dict[str, Gender] = {
    **dict.fromkeys(word_set("she her hers herself"), "female"),
    **dict.fromkeys(word_set("he him his himself"), "male"),
}
PRONOUNS = word_set("i me my we us our you your it its they them their who whose").union(GENDERED_PRONOUNS)
TITLES = word_set(
    "mx dr prof professor president senator sen rep gov governor mayor judge justice minister secretary chairman "
    "chairwoman chancellor general gen col capt captain lt sgt officer rev bishop pope emperor coach nurse chief "
    "director ceo"
).union(GENDERED_TITLES)
DEGREES = word_set("MD PhD DDS DMD DVM RN NP MPH MBA MSc BSc JD Esq QC KC MP OBE MBE CBE")
ARTICLES = word_set("a an the")
MONTHS = word_set("january february march april may june july august september october november december")
_CITIES_NAMED_AS_PEOPLE = (
    "Adelaide Austin Boston Charlotte Cleveland Dallas Darwin Denver Florence Hamilton Houston Jackson Lincoln Lyon "
    "Madison Orlando Sydney York"
)
_MORE_COUNTRIES = "US USA America UK Britain GreatBritain England Scotland Wales USSR SovietUnion Yugoslavia"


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
            for name in set(
                people.get(f"first_romanized_names_{gender}", people.get(f"first_names_{gender}", ()))
            ):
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
        "city": chain(cities, (each.capital for each in known), _CITIES_NAMED_AS_PEOPLE.split()),
        "country": chain(en.Provider.countries, (each.name for each in known), _MORE_COUNTRIES.split()),
        "state": chain(
            en_US.Provider.states, en_CA.Provider.provinces, en_AU.Provider.states, en_IN.Provider.states
        ),
    }
    return {_letters(name): own for own, names in classes.items() for name in names}
