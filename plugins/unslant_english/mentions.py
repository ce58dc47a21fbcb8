"""Reads what gold mentions say of a cluster."""

from collections.abc import Iterable

from unslant_english.text import Text
from unslant_english.word_lists import CLOSED, POSSESSIVES, PREPOSITIONS, WORDS

_AFTER_HEAD = PREPOSITIONS | {",", "who", "whom", "whose", "which", "that", "(", "where"}


def head_of(text: Text, start: int, end: int) -> int:
    """The last word of a mention before any modifier that follows its noun."""
    words = text.words
    stop = next((at for at in range(start + 1, end) if words[at] in _AFTER_HEAD), end)
    while stop > start + 1 and not words[stop - 1][:1].isalnum():
        stop -= 1
    return stop - 1


def own_words(text: Text, start: int, end: int) -> range:
    """The words of a mention that are about its own referent: in "her uncle's first wife", the last two."""
    words, head = text.words, head_of(text, start, end)
    if words[head] == "'s" and head > start:  # "V's", or "she's"
        head -= 1
    if "and" in words[start:head]:
        return range(0)
    if words[head - 3 : head + 1] == ["-", "in", "-", "law"]:
        head -= 4
    owners = (at + 1 for at in range(start, head) if words[at] in POSSESSIVES or words[at] == "'")
    return range(max(owners, default=start), head + 1)


def described(text: Text, cluster: int) -> Iterable[tuple[int, int, int]]:
    """The start, head and end of each mention that is more than a pronoun."""
    for start, end in text.clusters[cluster]:
        if end > start + 1 or (
            text.words[start] not in CLOSED and text.words[start] not in text.lexicon.pronouns
        ):
            yield start, head_of(text, start, end), end


def is_thing(text: Text, cluster: int) -> bool:
    """A ship or a country, though it may be called "she"."""
    heads = [head for _, head, _ in described(text, cluster)]
    things = sum(text.words[head] in WORDS["thing"] and text.shown[head] != "Church" for head in heads)
    return things > 0 and not any(text.words[head] in text.lexicon.people for head in heads)
