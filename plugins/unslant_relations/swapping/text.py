"""A text's words, indexed for the search of names, and what their neighbours say of them."""

from functools import lru_cache

from unslant import Span
from unslant_relations.swapping.names import Words
from unslant_relations.swapping.spellings import SUFFIXES, stem, stems
from unslant_relations.swapping.vocabulary import DEGREES, TITLES, given_names, ordinary_words, word_set

OPENING_BRACKETS, _CLOSING_BRACKETS = word_set("( [ -LRB-"), word_set(") ] -RRB- , ;")
_BEFORE_A_SENTENCE = word_set(". ! ? : \" “ `` '' ”") | {""}
_SHORT_TITLES = word_set("mr mrs ms mx dr prof sen rep gov gen col capt lt sgt rev st")
_BESIDE_A_NAME = TITLES | SUFFIXES | word_set("province county district region")


class Text:
    """Indexed by position it gives a word, or "" beyond the ends."""

    def __init__(self, tokens: Words) -> None:
        self.tokens = tokens
        self.positions: dict[str, list[int]] = {}  # of each stem
        for position, word in enumerate(tokens):
            self.positions.setdefault(stem(word), []).append(position)
        self.in_capitals = "".join(tokens).isupper()
        self.has_initials = any(w[:1].isupper() and (w[1:2].isupper() or w[1:2] == ".") for w in tokens)

    def __getitem__(self, position: int) -> str:
        return self.tokens[position] if 0 <= position < len(self.tokens) else ""

    def starts_of(self, spelling: Words) -> list[int]:
        """Where it has these stems."""
        starts = self.positions.get(spelling[0], ())
        return [start for start in starts if stems(self.tokens[start : start + len(spelling)]) == spelling]

    def before(self, start: int) -> int:
        """The position before this one, past the stop of "Mr ." or "K ."."""
        word = self[start - 2]
        is_abbreviation = word.lower() in _SHORT_TITLES or (len(word) == 1 and word.isupper())
        return start - 2 if self[start - 1] == "." and is_abbreviation else start - 1

    def stem_before(self, start: int) -> str:
        return stem(self[self.before(start)])

    def opens_sentence(self, start: int) -> bool:
        return self[self.before(start)] in _BEFORE_A_SENTENCE

    def bracket_at(self, position: int) -> Span | None:
        """The few words in the brackets that open here."""
        if self[position] not in OPENING_BRACKETS:
            return None
        closings = (n for n in range(position + 2, position + 10) if self[n] in _CLOSING_BRACKETS)
        return next((Span(position + 1, closing) for closing in closings), None)

    def is_part_of_a_name(self, position: int) -> bool:
        """Whether a word would make another name of the word beside it, as "Anton" does of "Voss"."""
        word, folded = self[position], stem(self[position])
        if not word[:1].isupper() or folded in _BESIDE_A_NAME or word in ("I", "A", *DEGREES):
            return False
        is_given = word.capitalize() in given_names()
        if self.opens_sentence(position) or (word.isupper() and len(folded) > 1):
            return folded == "new" or (is_given and folded not in ordinary_words())  # capitals say nothing
        return is_given or not folded.endswith("day")  # "Voss Monday said"

    def is_full_name(self, start: int) -> bool:
        """Whether a given name and a surname begin here."""
        is_given = self[start] in given_names() and self.is_part_of_a_name(start)
        return is_given and len(stem(self[start + 1])) > 1 and self.is_part_of_a_name(start + 1)


indexed = lru_cache(maxsize=64)(Text)  # a sentence often has many pairs
