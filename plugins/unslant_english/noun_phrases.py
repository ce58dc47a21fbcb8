"""Reads noun phrases: their edges and heads, and what gold mentions say of a cluster."""

from collections.abc import Iterable

from .text import Text
from .word_classes import CLOSED, COPULAS, DETERMINERS, POSSESSIVES, PREPOSITIONS, SUBJECTS
from .word_forms import PLAIN, drop_s, ends_in_s, is_adverb, is_number, is_open, is_participle, is_past, lemma
from .word_lists import VERBS, WORDS

SEXES = ("male", "female")
_AFTER_NOUNS = WORDS["adjective"] | WORDS["time"] | WORDS["after_noun"]
_AFTER_HEAD = PREPOSITIONS | {",", "who", "whom", "whose", "which", "that", "(", "where"}


def determiner_of(text: Text, at: int) -> int:
    """Where the determiner or owner of a noun is: the first word before its adjectives."""
    before = at - 1
    while before > at - 5 and (is_open(text.words[before]) or text.words[before] == "-"):
        word = text.words[before]
        if lemma(word) != word and text.words[before - 1] not in DETERMINERS:  # a verb
            break
        before -= 1
    return before


def modified_noun(text: Text, at: int) -> int | None:
    """The last noun of a compound that this word opens, as in "king bed" and "female police officer"."""
    words = text.words
    end = at
    while end < at + 3 and _continues_compound(text, at, end + 1):
        end += 1
    giving = lemma(words[determiner_of(text, at) - 1]) in VERBS["giving"] and words[at] not in SEXES
    return end if end > at and not (giving and words[end] in WORDS["mass"]) else None


def _continues_compound(text: Text, first: int, at: int) -> bool:
    words = text.words
    word = words[at]
    if tag := text.tag(at):
        return tag in ("NN", "NNS") or (tag == "JJ" and words[first] in SEXES and is_open(words[at + 1]))
    if not is_open(word) or words[at - 2] == "/" or is_number(word) or is_adverb(word):
        return False
    if is_person(text, word):
        return word not in PLAIN or words[first] in SEXES
    if text.is_capitalised(at) or word in _AFTER_NOUNS or word.endswith(("ible", "able", "ent", "ous")):
        return words[first] in SEXES and word not in WORDS["time"] and is_person(text, words[at + 1])
    if is_past(word) or is_participle(word) or word.endswith("ing"):
        return False
    plural = words[first] in text.lexicon.singulars
    if not ends_in_s(word):
        return not plural and (word not in PLAIN or word in VERBS["noun_or_verb"])
    bare = words[determiner_of(text, first)] not in DETERMINERS | {"'s"} and not text.opens_sentence(first)
    if drop_s(word) in PLAIN:  # "tells dad jokes", but "the man shops"
        return bare and drop_s(word) in VERBS["noun_or_verb"]
    return bare or plural or words[first] in SEXES


def is_person(text: Text, word: str) -> bool:
    """Is it a noun for a person, or for several?"""
    people = text.lexicon.people
    return word in people or text.lexicon.singulars.get(word, word.removesuffix("s")) in people


def describes_person(text: Text, noun: int) -> bool:
    return is_person(text, text.words[noun]) or (
        is_person(text, text.words[noun - 1]) and (text.words[noun - 1] not in text.lexicon.nouns)
    )


def phrase_start(text: Text, noun: int) -> int:
    """The first word of "a 33 y/o Black man" or of "the victim's wife"."""
    words, start = text.words, determiner_of(text, noun)
    while noun - start < 9 and words[start] not in COPULAS - {"'s"}:
        owned = words[start] == "'s" and words[start - 1] not in SUBJECTS
        if not (owned or words[start] == "/" or (is_open(words[start]) and not is_past(words[start]))):
            break
        start = determiner_of(text, start)
    return start if words[start] in DETERMINERS else start + 1


def is_predicate(text: Text, noun: int) -> bool:
    """As in "she is a woman". Some corpora leave such a noun out of the person's cluster."""
    verb = phrase_start(text, noun) - 1
    while is_adverb(text.words[verb]):
        verb -= 1
    return (text.words[verb] in COPULAS or text.words[verb] == "as") and text.words[noun + 1] != "'s"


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
