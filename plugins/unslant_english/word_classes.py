"""The closed classes of words, and punctuation."""

from .word_lists import WORDS

DETERMINERS, PRONOUNS, PREPOSITIONS = WORDS["determiner"], WORDS["pronoun"], WORDS["preposition"]
CONJUNCTIONS, MODALS, AUXILIARIES = WORDS["conjunction"], WORDS["modal"], WORDS["auxiliary"]
CLOSED = DETERMINERS | PRONOUNS | PREPOSITIONS | CONJUNCTIONS | MODALS | AUXILIARIES | WORDS["adverb"]
COPULAS = WORDS["copula"]
SUBJECTS = WORDS["subject"]
POSSESSIVES = WORDS["possessive"]
QUOTES = frozenset({'"', "'", "“", "”", "``", "''", "`", "«", "»", "*", "_", "__"})
STOPS = frozenset({"", ".", "!", "?", ";", ":", "...", "…"})
