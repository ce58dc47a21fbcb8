"""A text's words, indexed for the search of names, and what their neighbours say of them."""

from dataclasses import dataclass, field
from functools import lru_cache

from unslant import Span
from unslant_relations.swapping.kinds import Category
from unslant_relations.swapping.names import Words
from unslant_relations.swapping.spellings import Occurrence, stem, stems
from unslant_relations.swapping.vocabulary import (
    GENDERED_PRONOUNS,
    GENDERED_TITLES,
    TITLES,
    WORDS,
    Gender,
    given_names,
    ordinary_words,
)

_BESIDE_A_NAME = {*TITLES, *WORDS["suffix"], *WORDS["division"]}


class Text:
    """Indexed by position it gives a word, or "" beyond the ends."""

    def __init__(self, tokens: Words) -> None:
        self.tokens = tokens
        self.positions: dict[str, list[int]] = {}  # of each stem
        for position, word in enumerate(tokens):
            self.positions.setdefault(stem(word), []).append(position)
        self.in_capitals = "".join(tokens).isupper()
        self.has_initials = any(w[:1].isupper() and (w[1:2].isupper() or w[1:2] == ".") for w in tokens)
        self.pronoun_genders = {g for pronoun, g in GENDERED_PRONOUNS.items() if pronoun in self.positions}

    def __getitem__(self, position: int) -> str:
        return self.tokens[position] if 0 <= position < len(self.tokens) else ""

    def starts_of(self, spelling: Words) -> list[int]:
        """Where it has these stems."""
        starts = self.positions.get(spelling[0], ())
        return [start for start in starts if stems(self.tokens[start : start + len(spelling)]) == spelling]

    def before(self, start: int) -> int:
        """The position before this one, past the stop of "Mr ." or "K ."."""
        word = self[start - 2]
        is_abbreviation = word.lower() in WORDS["short_title"] or (len(word) == 1 and word.isupper())
        return start - 2 if self[start - 1] == "." and is_abbreviation else start - 1

    def stem_before(self, start: int) -> str:
        return stem(self[self.before(start)])

    def opens_sentence(self, start: int) -> bool:
        return self[self.before(start)] in ("", *WORDS["before_a_sentence"])

    def bracket_at(self, position: int) -> Span | None:
        """The few words in the brackets that open here."""
        if self[position] not in WORDS["opening_bracket"]:
            return None
        closings = (n for n in range(position + 2, position + 10) if self[n] in WORDS["closing_bracket"])
        return next((Span(position + 1, closing) for closing in closings), None)

    def is_part_of_a_name(self, position: int) -> bool:
        """Whether a word would make another name of the word beside it, as "Anton" does of "Voss"."""
        word, folded = self[position], stem(self[position])
        if not word[:1].isupper() or folded in _BESIDE_A_NAME or word in ("I", "A", *WORDS["degree"]):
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


@dataclass
class Slot:
    """One name of a text, in its fullest form, and every place that it has there."""

    text: Text
    kind: str
    words: Words
    category: Category | None
    occurrences: list[Occurrence] = field(default_factory=list)

    @property
    def person(self) -> bool:
        return self.category == "person"

    @property
    def shortened(self) -> bool:
        return any(each.form != "full" for each in self.occurrences)

    @property
    def title_genders(self) -> set[Gender]:
        titles = (self.text.stem_before(place.start) for place in self.occurrences)
        return {GENDERED_TITLES[title] for title in titles if title in GENDERED_TITLES}

    @property
    def context_gender(self) -> Gender | None:
        """For a person, that of a title such as Mrs. before the name, or else that of all the text's pronouns."""
        genders = self.title_genders or self.text.pronoun_genders if self.person else ()
        return next(iter(genders)) if len(genders) == 1 else None
