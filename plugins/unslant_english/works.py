"""Tells the title of a song, a book or a film from the words round it."""

from .text import Text
from .verbs import FINITE
from .word_classes import PRONOUNS, QUOTES
from .word_forms import is_open
from .word_lists import WORDS

_LONGEST = 12  # words


def in_title(text: Text, at: int) -> bool:
    """As in `the song "Her Old Coat"` and "we watched Death Becomes Her"."""
    if is_quoted_title(text, at):
        return True
    if not text.is_capitalised(at) or text.opens_sentence(at) or is_headline(text, at):
        return False
    following = at + 1 + (text.words[at + 1] == "'s")
    ends_title = text.is_capitalised(at - 1) and text.words[at] not in ("he", "she")
    return ends_title or text.is_capitalised(following)


def is_quoted_title(text: Text, at: int) -> bool:
    quoted = _quotation(text, at)
    return quoted is not None and (
        text.words[quoted[0] - 2] in WORDS["work"] or _is_title_case(text, *quoted)
    )


def is_named_work(text: Text, at: int) -> bool:
    """As in "the novel Anna Karenina". Capitals alone say nothing of a name in quotation marks."""
    quoted = _quotation(text, at)
    if quoted is None:
        return text.words[at - 1] in WORDS["always_work"] and text.is_capitalised(at)
    return text.words[quoted[0] - 2] in WORDS["work"] - {"called"}


def is_headline(text: Text, at: int) -> bool:
    """Has every word of its sentence a capital, so that capitals mark no name?"""
    start, end = text.sentence_bounds(at)
    near = text.shown[max(start, at - _LONGEST) : min(end, at + _LONGEST)]
    return not any(word.islower() and is_open(word) for word in near)


def _quotation(text: Text, at: int) -> tuple[int, int] | None:
    """The words between the nearest quotation marks, if they are few."""
    start, end = text.sentence_bounds(at)
    before = (i for i in range(at - 1, max(start, at - _LONGEST) - 1, -1) if text.words[i] in QUOTES)
    after = (i for i in range(at + 1, min(end, at + _LONGEST)) if text.words[i] in QUOTES)
    opening, closing = next(before, None), next(after, None)
    if opening is None or closing is None or (text.words[opening] == "'" and text.touches(opening)):
        return None
    return opening + 1, closing


def _is_title_case(text: Text, start: int, end: int) -> bool:
    words = text.words
    small = [word for word in text.shown[start:end] if word[0].islower()]
    if any(is_open(word) or word in FINITE or word in PRONOUNS for word in small):
        return False
    spoken = not words[end - 1][0].isalnum() and not words[start - 2][:1].isalnum()  # "She's Irish," he said
    if end == start + 1:
        return text.is_capitalised(start) and words[start - 2][:1].isalnum()
    return not spoken and any(map(text.is_capitalised, range(start + 1, end)))
