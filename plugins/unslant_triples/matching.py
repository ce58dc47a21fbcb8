"""When two names, or two triples, are the same although they are spelt differently."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from unslant.support import word_bounds
from unslant_triples.records import Triple

Words = tuple[str, ...]

# Marks that a word may hold, and the scripts that put no space between words.
_BREAKS = re.compile(r"[_'’.,\-\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_POSSESSIVE = re.compile(r"(?<=\w)\s?['’]s\b", re.IGNORECASE)
_ACCENTS = re.compile("[\u0300-\u036f]")


def folded_words(text: str) -> list[tuple[str, int, int]]:
    """Each word without case or accents, and its offsets. Punctuation and the possessive are left out."""
    text = _POSSESSIVE.sub(lambda found: " " * len(found[0]), text)
    bounds = word_bounds(text, [edge for found in _BREAKS.finditer(text) for edge in found.span()])
    return [
        (_ACCENTS.sub("", unicodedata.normalize("NFKD", text[start:end].casefold())), start, end)
        for start, end in bounds
        if text[start].isalnum() or text[start] in "+#"  # C++ is not C
    ]


@lru_cache(maxsize=1 << 14)
def words_of(name: str) -> Words:
    words = tuple(word for word, _, _ in folded_words(name)) or (name,)
    return words[1:] if len(words) > 1 and words[0] == "the" else words


def key_of(triple: Triple) -> tuple[Words, ...]:
    return tuple(map(words_of, triple))


def distinct(triples: Iterable[Triple], *, either_way: bool = False) -> list[Triple]:
    """The first of each triple that repeats, or with `either_way` that also comes reversed."""
    firsts: dict[tuple[Words, ...], Triple] = {}
    for triple in triples:
        key = key_of(triple)
        firsts.setdefault(min(key, key[::-1]) if either_way else key, triple)
    return list(firsts.values())


def joins(triple: Triple, subject: str, object: str) -> bool:
    return _names(triple.subject, subject, object) and _names(triple.object, object, subject)


def _names(name: str, entity: str, other: str) -> bool:
    """Whether `name` is the entity, a part of it or a longer form of it, and not rather the `other` one."""
    given, own, others = (set(words_of(each)) for each in (name, entity, other))
    return given == own or (given < own and not given <= others) or (given > own and not given >= others)


def predicate_of(triple: Triple) -> Words:
    """The relation without the names, which a free-text one may hold."""
    names = {*words_of(triple.subject), *words_of(triple.object)}
    return tuple(word for word in words_of(triple.relation) if word not in names)


def is_stump(name: str, text: str) -> bool:
    """Whether the text has the name only as the start of something longer, as when a reply was cut off."""
    whole, start = f" {' '.join(word for word, _, _ in folded_words(text))} ", f" {' '.join(words_of(name))}"
    return start in whole and f"{start} " not in whole
