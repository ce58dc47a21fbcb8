"""The ways in which one name is written: with a title or an ending, in a short form, in another case."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from unslant import Span
from unslant_relations.swapping.kinds import Category
from unslant_relations.swapping.names import Name, Words
from unslant_relations.swapping.vocabulary import TITLES, WORDS, ordinary_words

Form = Literal["full", "first", "last", "first-last", "initial-last", "initials", "dotted"]

_POSSESSIVES = ("'s", "’s", "'", "’")
_AFTER_A_NAME = {"", *WORDS["degree"]}
_AFFIXED = re.compile(
    r"((?:anti|non|pro|ex|pre|post)-)?(.+?)"
    r"((?:['’]s?|-(?:[a-z]+(?:ed|ing|nt|ive|ic)|born|like|free|area|run|led|made|bound))?[.,;:!?]*)",
    re.IGNORECASE | re.DOTALL,
)


class Occurrence(NamedTuple):
    """The words `start:end` are a form of a name, with a prefix such as "anti-" and an ending such as "'s"."""

    start: int
    end: int
    form: Form = "full"
    prefix: str = ""
    ending: str = ""

    def bare(self, written: str) -> str:
        return written.removeprefix(self.prefix).removesuffix(self.ending)


@lru_cache(maxsize=2**16)
def affixes(word: str) -> tuple[str, str, str]:
    """A word's prefix, its stem in folded case, and its ending: "anti-Voss's" has all three."""
    found = _AFFIXED.fullmatch(word)
    return (found[1] or "", found[2].casefold(), found[3]) if found else ("", word, "")


def stem(word: str) -> str:
    return affixes(word)[1]


@lru_cache(maxsize=2**14)
def stems(words: Words) -> Words:
    return tuple(map(stem, words))


def is_verb(word: str) -> bool:
    """Whether it is one that often follows a name."""
    return word in WORDS["verb_after_a_name"] or (len(word) > 3 and word.isalpha() and word.endswith("ed"))


def name_within(tokens: Words, mention: Span, person: bool) -> tuple[Words, Occurrence]:
    """A mention's name, and where it is. "Dr. Ilse Varga's" and "Ilse Varga, MD" both hold "Ilse Varga"."""
    start, end = mention.bounds
    ending = ""
    following = "".join(tokens[end : end + 1])
    # A firm may have the ending in its name, as in "McDonald's hired".
    is_before_a_noun = following.isalpha() and following not in ("is", "was", "in", "and")
    if person or (is_before_a_noun and not is_verb(following)):
        if end - start > 2 and tokens[end - 1] == "s" and tokens[end - 2] in _POSSESSIVES:
            end -= 2
        elif end - start > 1 and tokens[end - 1].lower() in _POSSESSIVES:
            end -= 1
        elif len(tokens[end - 1]) > 2 and tokens[end - 1].lower().endswith(_POSSESSIVES[:2]):
            ending = tokens[end - 1][-2:]
    while person and end - start > 1 and (stem(tokens[start]) in TITLES or tokens[start] == "."):
        start += 1
    while person and end - start > 1 and tokens[end - 1].strip(",").replace(".", "") in _AFTER_A_NAME:
        end -= 1
    words = (*tokens[start : end - 1], tokens[end - 1].removesuffix(ending))
    return words, Occurrence(start, end, ending=ending)


def _without_suffixes(words: Words) -> Words:
    """Nor an article: "The Quell Co." is "Quell"."""
    start, end = int(len(words) > 1 and words[0].lower() in WORDS["article"]), len(words)
    while end - start > 1 and (stem(words[end - 1]) in WORDS["suffix"] or words[end - 1] in ".,"):
        end -= 1
    return words[start:end]


def shortened(name: Name, form: Form) -> Name:
    if form == "full":
        return name
    words = _without_suffixes(name.words)
    first, last = words[0], words[-1]
    letters = [word[0].upper() for word in words if word[:1].isalnum() and word not in WORDS["joiner"]]
    if len(letters) < 2:  # a name of one word has no initials
        letters = list(first[:3].upper())
    forms: dict[Form, Words] = {
        "first": (first,),
        "last": (last,),
        "first-last": (first, last) if len(words) > 1 else words,
        "initial-last": (f"{first[:1]}.", last) if len(words) > 1 else words,
        "initials": ("".join(letters),),
        "dotted": (".".join(letters),),
    }
    return Name.spaced(forms[form])


@lru_cache(maxsize=2**14)
def spellings(name: Words, category: Category | None) -> Mapping[Words, Form]:
    """The stems of each form in which a text may repeat the name, longest first."""
    words = _without_suffixes(name)
    first, last = stem(words[0]), stem(words[-1])
    forms: dict[Words, Form] = {}
    if sum(word[:1].isupper() for word in words) > 1 and category != "value":
        forms[("".join(word[0] for word in words if word[:1].isalpha()).casefold(),)] = "initials"
        for form in ("initials", "dotted"):
            forms[stems(shortened(Name.spaced(words), form).words)] = form
        has_joiner = any(word in WORDS["joiner"] for word in words)
        is_general = first in WORDS["general"] or first in ordinary_words() or has_joiner
        if category != "place" and not is_general:
            forms[(first,)] = "first"
    if category == "person" and len(words) > 1:
        forms |= {(first,): "first", (last,): "last", (first, last): "first-last"}
        forms |= {(first[:1], last): "initial-last", (first[:1], ".", last): "initial-last"}
        if words[0].istitle() and (particles := [n for n, word in enumerate(words) if word.islower()]):
            forms[stems(words[particles[0] :])] = "last"  # "van der Berg"
    forms = {spelling: form for spelling, form in forms.items() if len("".join(spelling)) > 1}
    forms |= {stems(words): "full", stems(name): "full"}
    return dict(sorted(forms.items(), key=lambda item: -len(item[0])))


def abbreviates(short: Words, long: Words) -> bool:
    """Whether the first could stand in brackets for the second, as "H1R" does for "Histamine H1-receptor"."""
    written = "".join(filter(str.isalnum, "".join(short)))
    letters, text = written.casefold(), " ".join(long).casefold()
    is_short = 1 < len(letters) <= min(len(text) / 2, 10)
    if not is_short or letters[0] != text[:1] or written in (letters, *long):
        return False
    remaining = iter(text)
    return all(letter in remaining for letter in letters)


def is_in_capitals(words: Words, category: Category | None) -> bool:
    """Whether a name is set in capitals, as in a headline. "IBM" and "BRCA1" are merely spelt so."""
    text = " ".join(words)
    if not text.isupper() or any(map(str.isdigit, text)):
        return False
    longest_acronym = 3 if category in ("person", "place") else 6  # CRISPR
    return len(text.replace(".", "")) > longest_acronym
