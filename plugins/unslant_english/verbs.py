"""Finds the first finite verb of a subject pronoun, before it or after."""

import unicodedata

from .text import Text
from .word_classes import (
    AUXILIARIES,
    CONJUNCTIONS,
    COPULAS,
    DETERMINERS,
    MODALS,
    PREPOSITIONS,
    PRONOUNS,
    QUOTES,
    STOPS,
    SUBJECTS,
)
from .word_forms import PARTICIPLES, PASTS, PLAIN, drop_s, ends_in_s, is_adverb, is_open, is_past, lemma
from .word_lists import VERBS, WORDS

PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}
SINGULAR = {plural: singular for singular, plural in PLURAL.items()} | dict.fromkeys(
    ("'re", "'ve", "re", "ve"), "'s"
)
FINITE = (AUXILIARIES | MODALS) - {"be", "been"}
NOT = ("n't", "nt", "not")
OBJECTS = (DETERMINERS | PRONOUNS) - SUBJECTS | {"you"}
_IN_VERB_GROUP = COPULAS | {"had", "has", "have", "got", "long"}
_ENDS_PHRASE = STOPS | SUBJECTS | CONJUNCTIONS
_DASHES = ("-", "--", "—", "–")
_PARENTHESES = {",": (",",), "(": (")",), "[": ("]",), "-lrb-": ("-rrb-",)} | dict.fromkeys(_DASHES, _DASHES)
_PHRASES = {tuple(phrase.split("_")) for phrase in WORDS["adverb_phrase"]}


def skip_adverbs(text: Text, at: int) -> int:
    words = text.words
    while True:
        word = words[at]
        if size := next((n for n in (3, 2) if tuple(words[at : at + n]) in _PHRASES), 0):
            at += size
        elif (
            is_adverb(word)
            or (word in WORDS["before_verb"] and (word != "like" or ends_in_s(words[at + 1])))
            or word.endswith(("self", "selves"))
            or word in ("*", "_", "__")
        ):
            at += 1
        else:
            return at


def verb_group_start(text: Text, verb: int) -> int:
    """The first word of "had long been married"."""
    while text.words[verb - 1] in _IN_VERB_GROUP or is_adverb(text.words[verb - 1]):
        verb -= 1
    return verb


def is_object(word: str) -> bool:
    """Could it begin an object that has no determiner?"""
    return is_open(word) and not is_past(word) and word not in VERBS["verb"]


def is_singular_verb(text: Text, at: int) -> bool:
    word = text.words[at]
    split_off = word == "s" and (text.touches(at) or text.words[at - 1] in ("'", "`"))
    if word in PLURAL or word == "'s" or split_off:
        return True
    tag = text.tag(at)
    return tag == "VBZ" if tag else ends_in_s(word) or word in ("skis", "taxis")


def is_plural_verb(text: Text, at: int) -> bool:
    word, tag = text.words[at], text.tag(at)
    if word in SINGULAR:
        return True
    if tag:
        return tag == "VBP"
    if word in PASTS and word in PLAIN:  # "they put": take the tense of the words around
        near = text.words[max(0, at - 12) : at] + text.words[at + 1 : at + 12]
        return not any(w in ("was", "were", "did") or (is_past(w) and w not in PLAIN) for w in near)
    unlisted = (
        word.endswith(("ing", "s"))
        or word in WORDS["adjective"]
        or word in ("gonna", "gotta", "wanna", "two")
    )
    return (
        word == "like"
        or word in PLAIN
        or (is_open(word) and word.isalpha() and not (unlisted or is_past(word) or word in PARTICIPLES))
    )


def _is_clearly_finite(text: Text, at: int) -> bool:
    word = text.words[at]
    if word in FINITE:
        return True
    return (ends_in_s(word) and drop_s(word) in PLAIN) or (word in PASTS and word not in PARTICIPLES | PLAIN)


def _follows_question_phrase(text: Text, at: int) -> bool:
    """As in "how long has" and "what time was", but not "what I think is"."""
    words = text.words
    return any(
        words[start] in ("how", "what", "which", "whose")
        and all(is_open(word) and lemma(word) == word for word in words[start + 1 : at])
        for start in (at - 2, at - 3)
    )


def verb_before(text: Text, subject: int, end: int) -> int | None:
    """The verb of an inverted clause: "does she", "isn't he", "says she"."""
    words = text.words
    at = subject - 2 if words[subject - 1] in NOT else subject - 1
    word, before = words[at], words[at - 1]
    after = skip_adverbs(text, end)
    opens = not before[:1].isalnum() or before in CONJUNCTIONS or before in WORDS["question"]
    if word not in FINITE:
        quoted = lemma(word) in VERBS["saying"] and (
            not before[:1].isalnum() or before in ("so", "here", "there")
        )
        return at if quoted and not is_open(words[after]) and words[after] not in FINITE else None
    if word == "'s" and before not in WORDS["question"]:
        return None
    if before in SUBJECTS or (
        before in ("it", "that", "this", "there") and words[at - 2] not in PREPOSITIONS
    ):
        return None
    ending = words[text.next_stop(end)]
    opens = opens or _follows_question_phrase(text, at)
    if words[after] in ("have", "had", "do") and word in ("does", "do", "has", "have", "'s"):
        return at
    if _is_clearly_finite(text, after) and (words[after] in FINITE or not (opens and ending == "?")):
        return None  # "the trouble is he knows"
    if is_past(words[after]) or words[after] in PLAIN or ends_in_s(words[after]):
        fronted = is_adverb(before) or any(w in ("only", "sooner", "little") for w in words[at - 4 : at])
        takes_plain = word in ("does", "do") and words[after] in PLAIN
        return at if opens or fronted or takes_plain or ending == "?" else None
    return at if opens or words[end] not in _PARENTHESES or ending == "?" else None


def verb_after(text: Text, end: int) -> int:
    """Where the verb should be, past adverbs and parentheticals."""
    words = text.words
    at = skip_adverbs(text, end)
    for _ in range(3):
        if words[at] in _PARENTHESES:
            close = _parenthetical_end(text, at)
        elif words[at] in ("of", "in", "as", "like", "with", "at", "on", "by", "for") and at == end:
            close = next((i for i in range(at + 2, at + 6) if is_verb_of_clause(text, i)), at)
            close = close if _ENDS_PHRASE.isdisjoint(words[at:close]) else at
        elif words[at] in QUOTES | {"…", "..."} or words[at : at + 2] == [".", "."] or _is_emoji(words[at]):
            close = at + 1
            while words[close] == ".":
                close += 1
        else:
            break
        at = skip_adverbs(text, close)
    return at


def _is_emoji(word: str) -> bool:
    return bool(word) and unicodedata.category(word[0]) in ("So", "Sk", "Mn")


def _parenthetical_end(text: Text, at: int) -> int:
    words = text.words
    closers = _PARENTHESES[words[at]]
    for close in range(at + 1, at + 30):
        if words[close] in ("", "?", "!", ";"):
            break
        if words[close] in closers:
            verb = skip_adverbs(text, close + 1)
            if is_verb_of_clause(text, verb) or words[verb] in PLAIN or is_past(words[verb]):
                return close + 1
    return at


def is_verb_of_clause(text: Text, at: int) -> bool:
    word = text.words[at]
    if word in FINITE:
        return word != "'s"
    if tag := text.tag(at):
        return tag in ("VBZ", "VBP", "VBD")
    known = ends_in_s(word) and drop_s(word) in PLAIN
    return known and text.words[at - 1] not in DETERMINERS and text.words[at - 1] not in PREPOSITIONS


def has_verb(text: Text, at: int) -> bool:
    """For forms that may be a subject or not, such as "it" and "per"."""
    words = text.words
    if words[at - 1] in PREPOSITIONS - {"as", "after", "before", "since", "until", "like"}:
        return False
    verb = verb_after(text, at + 1)
    if _is_clearly_finite(text, verb):
        return True
    governed = is_open(words[at - 1]) and lemma(words[at - 1]) not in VERBS["reporting"]
    inverted = words[at - 1] in FINITE | {"n't"} and (text.opens_sentence(at - 1) or not is_open(words[verb]))
    return inverted or (is_past(words[verb]) and not governed)
