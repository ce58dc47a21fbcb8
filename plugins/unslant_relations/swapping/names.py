"""A name, and its class within its type."""

import json
import re
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple, Self

from unslant import Span
from unslant.support import Record, join, split
from unslant_relations.swapping.vocabulary import Gender, place_class

Words = tuple[str, ...]

# Only punctuation at the edge of a word is a word itself, so "AT&T" and the marks of any script stay whole.
_WORD = re.compile(r"""[^\s,.;:!?()"“”](?:\S*[^\s,.;:!?()"“”])?|\S""")
_NATIONALITY = re.compile(
    r"\w{2,}(ian|ican|ean|ish|ese)s?|French|Dutch|Greek|Swiss|German|Soviet|Czech|Welsh|Thai|Roman|Cuban|Arab"
    r"|Israeli|Iraqi|Pakistani|Saudi"
)


def draw(*key: Any) -> float:
    """A number from 0 up to 1 that depends on the key alone, in every process and every release."""
    return int.from_bytes(blake2b(json.dumps(key).encode(), digest_size=6).digest()) / 2**48


class Name(NamedTuple):
    """A name's words, the spacing between them, and the gender that it signals if that is known."""

    words: Words
    gaps: Words
    gender: Gender | None = None

    @classmethod
    def spaced(cls, words: Words) -> Self:
        return cls(words, (" ",) * (len(words) - 1))

    @classmethod
    def from_text(cls, text: str, gender: Gender | None = None) -> Self:
        text = " ".join(text.split())
        words, gaps = split(text, [word.span() for word in _WORD.finditer(text)])
        return cls(words, gaps[1:-1], gender)

    @property
    def text(self) -> str:
        return join(self.words, ("", *self.gaps, ""))

    def fits(self, gender: Gender | None) -> bool:
        return gender is None or self.gender in (None, gender)

    @classmethod
    def at(cls, record: Record, span: Span) -> Self:
        words = record.words(span)
        if record.gaps is None or not all(map(str.strip, words)):  # some corpora have blank words
            return cls.spaced(tuple(filter(str.strip, words)))
        return cls(words, tuple(gap and " " for gap in record.gaps[span.start + 1 : span.end]))


@lru_cache(maxsize=65536)
def form_of(words: Words) -> str:
    """A name's class within its type: "1998", "jazz", "Polish" and "Ohio" cannot stand for "Poland"."""
    text = "".join(words)
    if text.isdigit():
        return "year" if len(text) == 4 else "number"
    if any(word[:1].isdigit() for word in words):
        return "numbered"
    if text.islower():
        return "common"
    # Labels such as `country_of_birth` tell countries from states, where types seldom do.
    if (region := place_class(text)) in ("country", "state"):
        return region
    return "nationality" if len(words) < 3 and _NATIONALITY.fullmatch(words[-1]) else "proper"
