"""Finds names written as in a register: "Marsh, Helen"."""

from unslant_english.name_context import reads_as_place
from unslant_english.name_lists import is_ordinary, places, surnames, unaccented
from unslant_english.name_words import INITIALS, TITLES, is_given, is_jargon, is_other_word, surname_start
from unslant_english.text import Text
from unslant_english.verbs import is_verb_of_clause, skip_adverbs
from unslant_english.words import CLOSED, NAMES, is_past


def surname_before(text: Text, given: list[int]) -> list[int]:
    """The surname before the comma, if the words at `given` are the rest of its name."""
    words, last = text.words, given[0] - 2
    word = unaccented(words[last])
    if words[last + 1] != "," or not text.shown[last][:1].isupper() or len(word) < 2 or len(given) > 3:
        return []
    if (
        word in CLOSED
        or word in TITLES
        or is_jargon(text, last)
        or (is_other_word(text, word) and word not in surnames())
    ):
        return []
    double = (
        text.is_capitalised(last - 1)
        and words[last - 1] in surnames()
        and not is_given(text, words[last - 1])
    )
    start = surname_start(text, last - double)
    before, end = words[start - 1], given[-1] + 1 + (words[given[-1] + 1] == ".")
    label = before == ":" and (
        words[start - 2] not in NAMES["jargon"] or words[start - 2] in ("vic", "decedent")
    )
    another = before in ("and", ";") and "," in words[start - 4 : start - 2]  # "Marsh, Helen and Reed, John"
    labelled = label or another or before in ("by", "pt", "vic") or before in text.lexicon.people
    if (text.is_capitalised(start - 1) and not labelled) or reads_as_place(text, [start]):
        return []
    if not labelled and (
        word in text.lexicon.names or word in places() or (before == "," and word not in surnames())
    ):
        return []
    if not all(_is_given(text, at, sure=labelled and word in surnames() and len(given) == 1) for at in given):
        return []
    verb = skip_adverbs(text, end)
    is_subject = is_verb_of_clause(text, verb) or is_past(words[verb])  # "According to Reed, Helen left"
    in_list = words[end] in ("and", ",") and text.is_capitalised(end + 1) and words[end + 2] != ","
    if (is_subject and (before == "by" or not (labelled or before == ""))) or (
        in_list and end == given[-1] + 1
    ):
        return []
    return list(range(start, last + 1))


def _is_given(text: Text, at: int, sure: bool) -> bool:
    word = text.words[at]
    if INITIALS.fullmatch(text.shown[at]):
        return word.endswith(".") or text.words[at + 1] == "." or text.words[at - 1] != ","
    return is_given(text, word) or word in NAMES["given_or_word"] or (sure and not is_ordinary(word))
