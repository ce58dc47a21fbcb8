"""Tells the "they" of one person from that of several, with clusters and without."""

from collections.abc import Sequence
from typing import Literal

from .name_words import is_ordinary, places, unaccented
from .noun_phrases import described, is_thing
from .text import Text
from .verbs import FINITE
from .word_classes import CLOSED, DETERMINERS, PREPOSITIONS
from .word_forms import is_past, is_plural
from .word_lists import NAMES, WORDS

_REACH = 20  # words
_BINARY = frozenset({"he", "him", "his", "she", "her"})


def is_one_person(text: Text, cluster: int) -> bool:
    """Does anything but "they" show that the cluster is a single person?"""
    words, lexicon = text.words, text.lexicon
    single = {words[start] for start, end in text.clusters[cluster] if end == start + 1}
    if single & {"we", "us", "our", "it", "its"}:
        return False
    families = {lexicon.pronouns[word][0][0].family for word in single - {"em"} if word in lexicon.pronouns}
    if single & {"themself", "i", "me", "my"} or families - {"they"}:
        return not is_thing(text, cluster)
    person = False
    for start, head, end in described(text, cluster):
        if words[head] in lexicon.people:
            person = True
        elif (
            text.is_capitalised(head)
            and words[start] != "the"
            and words[head] not in NAMES["place"] - NAMES["place_or_surname"]
        ):
            person = person or _is_personal_name(text, start, head, single)
        elif is_plural(words[head]) or words[head] in WORDS["plural"]:
            return False
        if (
            words[head + 1] == ","
            and words[head + 2] not in ("a", "an", "the", "who")
            and "and" in words[head:end]
        ):
            return False
        if "and" in words[start:head] and not (words[start] in ("a", "an") and words[head] in lexicon.people):
            return False
    return person


def _is_personal_name(text: Text, start: int, head: int, single: set[str]) -> bool:
    first, last = text.words[start].rstrip("."), text.words[head]
    if first in text.lexicon.names or first in NAMES["given_or_word"] or first in NAMES["before_surname"]:
        return True
    if not text.shown[start][0].isupper() or first in CLOSED or first in WORDS["plural"]:
        return False
    if start < head and (last in single or len(first.partition(".")[0]) == 1):  # "K.J. Orr", later "Orr"
        return not is_ordinary(first)
    place = unaccented(" ".join(text.words[start : head + 1])) in places()
    return not (place or is_plural(last) or (is_ordinary(first) and is_ordinary(last)))


def singular_uses(text: Text, uses: Sequence[int]) -> set[int]:
    """Which of these forms of "they" mean one person, in a text with no clusters.

    A form does if the last subject was one person, whom nothing calls he or she. Where many do, the text is about
    someone who uses they, and so do all the others that have no plain sign of the plural.
    """
    subjects = _subjects(text) if uses else {}
    possible = [at for at in uses if subjects[at] != "several" and not _is_plainly_plural(text, at)]
    safe = {at for at in possible if subjects[at] == "one" and not _follows_plural(text, at)}
    chosen = set(possible) if len(safe) >= 2 and 3 * len(safe) >= len(uses) else safe
    return chosen | {at for at in uses if text.words[at] == "themself"}


def _subjects(text: Text) -> dict[int, Literal["one", "several", "other"]]:
    """For each pronoun, what the last subject was. A sentence's subject is its first noun outside a preposition."""
    words, found = text.words, {}
    subject: Literal["one", "several", "other"] = "one"
    open_ = True  # the sentence has had no subject yet
    for at, word in enumerate(words):
        if not word:
            open_ = True
        elif word in text.lexicon.pronouns:
            found[at] = subject
            open_ = open_ and word != "they"
            subject = "other" if word in _BINARY and subject == "one" else subject
        elif word in ("we", "i", "you") and open_:
            subject, open_ = "other", False
        elif open_ and PREPOSITIONS.isdisjoint(words[at - 2 : at]):
            if (
                _is_several(text, at)
                or _is_several(text, at + 1)
                or (_is_one(text, at + 1) and words[at + 2] == "and")
            ):
                subject, open_ = "several", False
            elif _is_one(text, at) and words[at + 1] != "'s":
                subject, open_ = "one", False
            elif word in FINITE or is_past(word):
                open_ = text.opens_sentence(at)
                subject = subject if open_ else "other"
    return found


def _is_plainly_plural(text: Text, at: int) -> bool:
    """As in "they both", "two of them" and "they met each other"."""
    words = text.words
    counted = words[at - 1] == "of" and (words[at - 2] in WORDS["number"] or words[at - 2] in WORDS["share"])
    mutual = words[at] == "they" and not WORDS["mutual"].isdisjoint(words[at + 1 : at + 5])
    return counted or mutual or words[at - 1] in ("between", "among") or words[at] == "themselves"


def _follows_plural(text: Text, at: int) -> bool:
    start, _ = text.sentence_bounds(at)
    if at - start < 2 and text.sentence_number(at):  # it may mean the last sentence's object
        earlier, _ = text.sentence_bounds(start - 2)
        start = at if text.words[earlier] in ("they", "their") else at - _REACH // 2
    return any(_is_several(text, word) for word in range(max(1, start, at - _REACH), at))


def _is_several(text: Text, at: int) -> bool:
    words = text.words
    word, before = words[at], words[at - 1]
    if word == "and":
        joined = text.is_capitalised(at - 1) or before in text.lexicon.people or before in ("he", "she")
        return joined and (text.is_capitalised(at + 1) or words[at + 1] in ("his", "her", "the", "he", "she"))
    if word in WORDS["plural"] or word in ("we", "us"):
        return True
    if not is_plural(word) or word in WORDS["time"] or word in text.lexicon.names:
        return False
    if text.is_capitalised(at) and text.is_capitalised(at - 1) and before not in DETERMINERS:  # a surname
        return False
    verb = (text.is_capitalised(at - 1) and before not in CLOSED) or before in text.lexicon.people
    return not (verb or before in ("he", "she", "it", "who"))


def _is_one(text: Text, at: int) -> bool:
    word = text.words[at]
    named = (
        text.is_capitalised(at)
        and word not in CLOSED
        and (word in text.lexicon.names or not is_ordinary(word))
    )
    return named or word in text.lexicon.people
