"""Whether a "boy", a "girl", a "son" or a "daughter" is a child. No rule may change how old someone seems."""

import re
from typing import Literal

from unslant_english.noun_phrases import determiner_of
from unslant_english.text import Text
from unslant_english.word_forms import is_number
from unslant_english.word_lists import POSSESSIVES, WORDS

Age = Literal["child", "grown"]

_CHILD_YEARS = r"\d|1[0-2]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_OLD = r"[ -]*(?:years?[ -]*old|yrs?[ -]*old|y / o|y\.?o\b)"
_CHILD = re.compile(rf"(?<!\w)(?<!ty[ -])(?<!ty - )(?:{_CHILD_YEARS}){_OLD}|(?:month|week|day)s?[ -]*old")
_STATED = re.compile(rf"\w{_OLD}")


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
