"""Broad lists from Faker: given names and surnames of many countries, places, and ordinary English words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module
from pkgutil import iter_modules

from unslant_english.word_forms import drop_s, ends_in_s, lemma
from unslant_english.word_lists import CLOSED, NAMES, PLAIN, WORDS

_ENGLISH_ENDING = re.compile(
    r"...(?:[ts]ion|ment|ness|ity|[tgmph]ic|ism|[a-z]{2}ist|logy|graphy|[cnrtu]al|ive|ous|ship|hood|ies|ance|ence|ture|ory|ary|"
    r"able|less|ful|ware|ese|ally|ely|[a-z]{3}ial|[a-z]{3}ed|land|ville|burg|shire|stan|grad|polis)s?$"
)


@lru_cache(maxsize=2**14)
def unaccented(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(c))


@cache
def locales_with(*attributes: str) -> Counter[str]:
    """For each name in Latin letters in these lists, the number of locales that have it."""
    from faker.providers import person

    found: Counter[str] = Counter()
    for locale in iter_modules(person.__path__):
        own = vars(import_module(f"{person.__name__}.{locale.name}").Provider)
        lists = (own[name] for name in attributes if isinstance(own.get(name), Iterable))
        found.update(_folded(name for names in lists for name in names if name < "\u0250"))
    return found


def _folded(entries: Iterable[str]) -> frozenset[str]:
    return frozenset(entry.lower() if entry.isascii() else unaccented(entry) for entry in entries)


def given_names() -> Counter[str]:
    return locales_with("first_names", "first_names_female", "first_names_male", "first_romanized_names")


def surnames() -> Counter[str]:
    return locales_with("last_names", "last_romanized_names")


@cache
def places() -> frozenset[str]:
    """Countries, their capitals, large cities and some states, with spaces between their words."""
    from faker.providers import date_time, geo
    from faker.providers.address import en_AU, en_CA, en_IN, en_US

    countries = date_time.Provider.countries
    zones = (zone for country in countries for zone in country.timezones)
    return _folded(
        (
            *(name for country in countries for name in (country.name, country.capital)),
            *(zone.rpartition("/")[2].replace("_", " ") for zone in zones),
            *(city[2] for city in geo.Provider.land_coords),
            *(*en_US.Provider.countries, *en_US.Provider.states, *en_CA.Provider.provinces),
            *(*en_AU.Provider.states, *en_IN.Provider.states, *en_IN.Provider.cities),
            *(name.replace("_", " ") for name in NAMES["town"]),
        )
    )


@cache
def _english() -> frozenset[str]:
    from faker.providers.color import Provider as Colours
    from faker.providers.job import en_US as jobs
    from faker.providers.lorem import en_US as lorem

    common = (word for words in lorem.Provider.parts_of_speech.values() for word in words)
    trades = re.findall("[a-z]{3,}", " ".join(jobs.Provider.jobs).lower())
    ours = (CLOSED, PLAIN, WORDS["adjective"], WORDS["number"], WORDS["time"], WORDS["month"])
    return _folded((*lorem.Provider.word_list, *common, *trades, *Colours.safe_colors)).union(
        *ours, NAMES["place"], NAMES["not_name"]
    )


@lru_cache(maxsize=2**14)
def is_ordinary(word: str) -> bool:
    """Is it an English word, or made like one? Such a word is a name only where something else shows it."""
    forms = {
        word,
        lemma(word),
        word.removesuffix("s"),
        word.removesuffix("ly"),
        drop_s(word) if ends_in_s(word) else word,
    }
    listed = unaccented(word) in given_names() or unaccented(word) in surnames()
    return not _english().isdisjoint(forms) or (not listed and bool(_ENGLISH_ENDING.search(word)))
