"""Finds gendered nouns and terms of address, and reads whether each describes a person, and of what age."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Literal

from .lexicon import Term
from .name_words import places
from .noun_phrases import describes_person, determiner_of, modified_noun
from .text import Text
from .verbs import FINITE
from .word_classes import CLOSED, DETERMINERS, MODALS, POSSESSIVES, PREPOSITIONS, SUBJECTS
from .word_forms import PLAIN, ends_in_s, is_number, is_open, is_past
from .word_lists import NAMES, WORDS
from .works import is_headline, is_named_work, is_quoted_title

PAIRING = ("and", "or", "&", "/")
_COMPOUND = re.compile(
    r"((?:(?:ex|step|half|great|grand|co|then|foster)-)*)(\w+)(-in-law|-to-be|-of-(?:one|two|three|four|five|six))?"
)
Age = Literal["child", "grown"]

_CHILD_YEARS = r"\d|1[0-2]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_OLD = r"[ -]*(?:years?[ -]*old|yrs?[ -]*old|y / o|y\.?o\b)"
_CHILD = re.compile(rf"(?<!\w)(?<!ty[ -])(?<!ty - )(?:{_CHILD_YEARS}){_OLD}|(?:month|week|day)s?[ -]*old")
_STATED = re.compile(rf"\w{_OLD}")


class Sense(Enum):
    """What a gendered word means where it stands."""

    PERSON = auto()
    OTHER = auto()  # an idiom, a verb, a title or part of a name
    UNSURE = auto()  # it may describe a person, but no rewrite is certain


def term_of(text: Text, word: str) -> Term | None:
    nouns = text.lexicon.nouns
    if word in nouns or "-" not in word:
        return nouns.get(word)
    parts = _COMPOUND.fullmatch(word)
    if not parts or not (term := nouns.get(parts[2])):
        return None
    other, neutral = (new and parts[1] + new + (parts[3] or "") for new in (term.other, term.neutral))
    return replace(term, other=other, neutral=neutral)


def find_nouns(text: Text) -> Iterator[tuple[int, Term, Sense]]:
    nouns = text.lexicon.nouns
    for at in text.find({word for word in set(text.words) if word in nouns or "-" in word}):
        if term := term_of(text, text.words[at]):
            yield at, term, _sense(text, at, term)


def _sense(text: Text, at: int, term: Term) -> Sense:
    words = text.words
    word, before, after = words[at], words[at - 1], words[at + 1]
    if text.is_kept(at) or _is_verb_or_cry(text, at) or is_quoted_title(text, at):
        return Sense.OTHER
    if text.fixed_gender(at):
        return Sense.UNSURE
    if (named := _as_name(text, at, term)) is not None:
        return named
    if "-" in (before, after) and text.record.gaps is None:  # a compound that the file has split
        joined = "".join(words[at - 2 if before == "-" else at : at + 5 if after == "-" else at + 1])
        if not _COMPOUND.fullmatch(joined) and not joined.startswith(("old-", f"{word}-to-be")):
            return Sense.UNSURE
    opener = words[determiner_of(text, at)]
    if word.removesuffix("s") in ("bf", "gf"):  # also a line in geometry, gluten-free and body fat
        counted = before in ("a", "the") and (is_past(after) or not (is_open(after) or after == "of"))
        owned = opener in POSSESSIVES or before == "ex" or counted or text.ends_mention(at)
        return Sense.PERSON if owned and not modified_noun(text, at) else Sense.OTHER
    if opener == "its" and term.kind == "relationships" and modified_noun(text, at):
        return Sense.OTHER
    royal = word.removesuffix("s") in ("king", "queen")
    piece = royal and not text.sentence(at).isdisjoint(WORDS["not_royal"])
    if piece or (word in ("man", "woman") and _is_generic(text, at)):
        return Sense.UNSURE
    kin = term.kind == "relationships" and (opener in POSSESSIVES or text.is_capitalised(at))
    noun = None if kin else modified_noun(text, at)
    return Sense.UNSURE if noun and not describes_person(text, noun) else Sense.PERSON


def _is_generic(text: Text, at: int) -> bool:
    """As in "known to man". A headline ("Woman, 45, held") has no determiner either."""
    before, after = text.words[at - 1], text.words[at + 1]
    if after in PAIRING or before in PAIRING or (after == "," and text.words[at + 2].isdigit()):
        return False
    bare = text.words[determiner_of(text, at)] not in DETERMINERS | {"'s", '"', "“"}
    return (
        before in PREPOSITIONS or (bare and before in PLAIN) or (text.opens_sentence(at) and after in FINITE)
    )


def _is_verb_or_cry(text: Text, at: int) -> bool:
    words = text.words
    word, before, after = words[at], words[at - 1], words[at + 1]
    if text.tag(at).startswith(("VB", "UH")):
        return True
    if word in WORDS["gendered_cry"] and (
        text.opens_sentence(at) or before in (",", "hey", "oh", "aw", "thanks")
    ):
        listed = before == "," and after == "," and term_of(text, words[at + 2])  # "man, boy, girl"
        if after in (",", "!", "?", ".", "", "i", "it", "that", "what") and not listed:
            return not words[at + 2].isdigit()  # "Man, 45, held"
    if (word in WORDS["gendered_verb"] or word[:-1] in WORDS["gendered_verb"]) and not text.tag(at):
        if before in SUBJECTS or before in MODALS or before in ("n't", "who"):
            return True
        if after in DETERMINERS - {"that", "which", "whose"} | {"up", "it"}:
            return text.opens_sentence(at) or before in ("to", "and", "not") or ends_in_s(before)
    return False


def _as_name(text: Text, at: int, term: Term) -> Sense | None:
    """For "Mr. King" and "Isle of Man", and for "Father Brown", whose gender it shows. None if it is no name."""
    words = text.words
    before = words[at - 1 - (words[at - 1] == "." and len(words[at - 2]) < 5)].rstrip(".")
    if text.shown[at][0].isupper() and before in (*text.lexicon.short_titles, "dr", "prof"):
        return Sense.OTHER
    if not text.is_capitalised(at) or words[at].endswith(("hman", "hwoman", "hmen", "hwomen")):
        return None
    opens = text.opens_sentence(at) and not text.is_initial(at - 2)
    named = text.is_capitalised(at + 1) and words[at + 1] not in CLOSED
    among_capitals = sum(map(text.is_capitalised, range(at - 3, at + 4))) > 3
    if among_capitals and (named or not opens) and is_headline(text, at):
        return Sense.UNSURE
    follows_name = text.is_capitalised(at - 1) and words[at - 1] not in CLOSED
    if named:
        thing = not NAMES["place"].isdisjoint(words[at + 1 : at + 3]) or words[at] == "guy"
        return Sense.OTHER if thing else Sense.UNSURE
    if words[at + 1] == "'s" and text.is_capitalised(at + 2) and not opens:  # "Dad's Army"
        return Sense.UNSURE
    if opens:
        return Sense.OTHER if words[at] in WORDS["gendered_name"] and words[at + 1] != "of" else None
    ends_name = follows_name and not text.opens_sentence(at - 1)
    if term.kind == "relationships" and not (term.plural or ends_name):
        return None  # "ask Mom"
    office = words[at - 1] in DETERMINERS or words[at + 1] in ("of", "'s", "'") or words[at - 1] == "as"
    proper = follows_name or words[at] in WORDS["gendered_name"] or before == "of"
    return Sense.OTHER if proper and not office else Sense.UNSURE


def title_end(text: Text, at: int) -> int:
    return at + 2 if text.words[at] in text.lexicon.short_titles and text.words[at + 1] == "." else at + 1


def find_titles(text: Text) -> Iterator[tuple[int, Term, Sense]]:
    """Terms of address before a name. Those of a couple ("Mr. and Mrs. Shah") have no certain rewrite."""
    words, titles = text.words, text.lexicon.titles
    for at in text.find({*titles, *(f"{title}." for title in titles)}):
        word, end = words[at].rstrip("."), title_end(text, at)
        capital = text.shown[end][:1].isupper() and words[end] not in CLOSED
        named = capital or words[end] in NAMES["particle"]
        if word in ("mr", "mrs"):
            named = named or is_open(words[end])
        elif not text.shown[at][0].isupper() or (text.shown[at].isupper() and word in ("miss", "ms")):
            continue
        if not named or text.is_kept(at) or is_quoted_title(text, at) or is_named_work(text, at):
            continue
        place = words[end] in places() and words[end] not in text.lexicon.names
        if word == "miss" and (words[at - 1] == "the" or place):
            continue  # a pageant
        partner = at - 3 if words[at - 2] == "." else at - 2
        couple = words[at - 1] in PAIRING and words[partner].rstrip(".") in titles
        unsure = couple or (word, words[at - 1]) == ("miss", "as") or text.fixed_gender(at)  # "as Miss Bo"
        yield at, titles[word], Sense.UNSURE if unsure else Sense.PERSON


def age_of(text: Text, at: int) -> Age | None:
    """What the sentence shows of the age of the boy or girl at `at`. From 13, a stated age counts as grown."""
    words = text.words
    opener = determiner_of(text, at)
    phrase = " ".join(words[opener - 3 if words[opener] == "/" else opener : at])
    if _STATED.search(phrase) or _CHILD.search(phrase):
        return "child" if _CHILD.search(phrase) else "grown"
    years = words[at + 2 + (words[at + 2] in ("age", "aged"))]
    if words[at + 1] in (",", "(", "age", "aged") and re.fullmatch("[0-9]{1,2}", years):
        return "child" if int(years) < 13 else "grown"
    sentence = text.sentence(at)
    young = words[at - 1] in WORDS["small"] or not sentence.isdisjoint(WORDS["childhood"])
    if _is_courted(text, at) or (words[at + 1] in ("who", "that") and words[at + 2] in WORDS["working"]):
        return None if young or not sentence.isdisjoint(WORDS["schooldays"]) else "grown"
    return "child" if young and sentence.isdisjoint(WORDS["sexual"] | WORDS["courting"]) else None


def reads_as_offspring(text: Text, at: int) -> bool:
    """Would "child" for this son or daughter say whose they are, and nothing of their age?"""
    words = text.words
    opener = determiner_of(text, at)
    related = (
        words[opener] in POSSESSIVES | {"a", "an", "no", "'", "and", "or"}
        or words[at + 1] == "of"
        or "-" in words[at] + words[at + 1]
        or any(map(is_number, words[opener:at]))
        or words[at].endswith("s")
    )
    return related and not _is_courted(text, at) and text.sentence(at).isdisjoint(WORDS["sexual"])


def _is_courted(text: Text, at: int) -> bool:
    """As in "is dating the girl", "engaged to a girl" and "the girl he married"."""
    words = text.words
    opener = determiner_of(text, at)
    verb = determiner_of(text, opener) - 1 if words[opener] == "'s" else opener - 1
    verb -= words[verb] in ("to", "with")
    following = words[at + 1 : at + 4]
    after = following[0] in ("he", "she", "i", "they", "is", "was") and following[1:]
    return words[verb] in WORDS["courting"] or not WORDS["courting"].isdisjoint(after or ())
