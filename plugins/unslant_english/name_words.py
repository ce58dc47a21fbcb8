"""Finds the runs of words that may be names, with the broad lists of Faker: names, places and English words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from itertools import compress, count
from operator import ne
from pkgutil import iter_modules

from .text import Text
from .word_classes import CLOSED, DETERMINERS
from .word_forms import PLAIN, drop_s, ends_in_s, is_drug, lemma
from .word_lists import NAMES, WORDS

INITIALS = re.compile(r"(?:[A-Z]\.)*[A-Z]\.?")
TITLES = NAMES["before_surname"] | NAMES["before_given"]
_PREFIX = re.compile(r"^(?:[ae][dlnrstz]-|d['’]|[ʻʿ'’])")  # as in "al-Rashid" and "d'Souza"
_JARGON = re.compile(
    r"^[b-df-hj-np-tv-xz]{2,}$|..(?:itis|a?emia|osis|ectomy|[oa]tomy|scopy|pathy|algia|plasty|noma|cardia)$"
)
_MARKS = str.maketrans("", "", "-'’.")
_ENGLISH_ENDING = re.compile(
    r"...(?:[ts]ion|ment|ness|ity|[tgmph]ic|ism|[a-z]{2}ist|logy|graphy|[cnrtu]al|ive|ous|ship|hood|ies|ance|ence|ture|ory|ary|"
    r"able|less|ful|ware|ese|ally|ely|[a-z]{3}ial|[a-z]{3}ed|land|ville|burg|shire|stan|grad|polis)s?$"
)


def _is_name_word(text: Text, at: int, found: Container[int]) -> bool:
    shown, word = _PREFIX.sub("", text.shown[at]), text.words[at]
    if not unaccented(shown).translate(_MARKS).isalpha() or not (shown[0].isupper() or at in found):
        return False
    if is_jargon(text, at) and at not in found:
        return False
    if word in CLOSED:
        if word == "a":
            return text.words[at + 1] == "." and text.is_capitalised(at - 1)
        return text.is_capitalised(at) and (at in found or _is_name_too(text, at))
    if (
        not shown.isupper()
        or word in NAMES["suffix"]
        or INITIALS.fullmatch(shown)
        or at in found
        or word in text.lexicon.names
    ):
        return True
    # Capitals do not show which words are names.
    follows = text.shown[at - 1].isupper() and is_given(text, text.words[at - 1])
    return text.is_in_capitals(at) and (is_given(text, word) or (follows and could_be_surname(word)))


def is_jargon(text: Text, at: int) -> bool:
    """Shorthand, a drug, a diagnosis or a new pronoun: "Hx", "Hep", "Zoloft", "Zir", but not "Ng" or "Vic Reeves"."""
    word, following = text.words[at], text.words[at + 1]
    if word in TITLES or word in NAMES["suffix"] or word in text.lexicon.names or len(word) < 2:
        return False
    pronoun = word in text.lexicon.pronouns and word not in CLOSED and word not in NAMES["family_first"]
    if not (pronoun or word in NAMES["jargon"] or _JARGON.search(word) or is_drug(word)):
        return False
    is_surname = word in surnames() or word in NAMES["family_first"]
    follows_name = text.is_capitalised(at - 1) and is_given(text, text.words[at - 1])
    if text.title_before(at) or (is_surname and (follows_name or not (pronoun or word in NAMES["jargon"]))):
        return False
    other = following in text.lexicon.names or following in NAMES["jargon"]
    has_surname = text.is_capitalised(at + 1) and following in surnames() and not other
    return not (word in given_names() and (has_surname or _is_own_name(text, at)))


def _is_own_name(text: Text, at: int) -> bool:
    """As "Fae" is in the middle of a sentence, and any listed name that only ends as a drug does."""
    if text.words[at] in text.lexicon.pronouns:
        return not text.opens_sentence(at)
    return text.words[at] not in NAMES["jargon"]


def surname_start(text: Text, at: int) -> int:
    """Before the particles of "de la Cruz". Those that are English words count only after another part of the name."""
    start = at
    while text.shown[start - 1] in NAMES["particle"]:
        start -= 1
    inside = text.shown[start - 1][:1].isupper() or text.words[start - 1] == "."
    english = text.words[start] in ("do", "ten", "e", "y") or text.words[start - 1] in DETERMINERS
    return at if english and not (inside and text.words[start - 1] not in CLOSED) else start


def _is_name_too(text: Text, at: int) -> bool:
    """As the first words of "Will Smith" and "An Nguyen" are, but not of "Will Maria come?"."""
    word = text.words[at]
    if word not in NAMES["also_closed"]:
        return False
    if text.opens_sentence(at):
        asks = text.words[text.next_stop(at)] == "?"
        return word in NAMES["given_or_word"] and text.is_capitalised(at + 1) and not asks
    beside = (i for i in (at - 1, at + 1) if text.is_capitalised(i))
    return (word in NAMES["given_or_word"] and text.is_capitalised(at + 1)) or any(
        not is_ordinary(text.words[i]) for i in beside
    )


def find_runs(text: Text, found: Collection[int]) -> Iterator[list[int]]:
    """Stretches of capitalised or `found` words, across particles, hyphens and the stops of abbreviations."""
    words = text.words
    end = 0
    capitals = compress(count(), map(ne, words, text.shown))
    for start in sorted({*capitals, *found}):
        if start < end or not _is_name_word(text, start, found):
            continue
        run, end = [start], start + 1
        while True:
            last, step = words[run[-1]], end
            abbreviated = len(last) == 1 or (
                len(last) < 5 and last in TITLES and last not in NAMES["unabbreviated"]
            )
            if (words[step] == "." and abbreviated) or (words[step] == "-" and text.record.gaps is None):
                step += 1
            while text.shown[step] in NAMES["particle"]:
                step += 1
            if not _is_name_word(text, step, found):
                break
            run.append(step)
            end = step + 1
        yield run


def is_given(text: Text, word: str) -> bool:
    """Is it a given name, and nothing more common?"""
    first, _, rest = word.partition("-")
    broad = len(first) > 2 and unaccented(first) in given_names()
    return first in text.lexicon.names or (broad and not (is_other_word(text, first) or is_ordinary(rest)))


def is_other_word(text: Text, word: str) -> bool:
    return is_ordinary(word) or word in text.lexicon.people or word in TITLES or unaccented(word) in places()


def could_be_surname(word: str) -> bool:
    return unaccented(word) in surnames() or word in NAMES["family_first_or_given"] or not is_ordinary(word)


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
