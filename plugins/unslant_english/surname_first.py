"""Finds names written as in a register: "Marsh, Helen"."""

from unslant_english.name_context import reads_as_place
from unslant_english.name_lists import is_ordinary, places, surnames, unaccented
from unslant_english.name_words import INITIALS, TITLES, is_given, is_jargon, is_other_word, surname_start
from unslant_english.text import Text
from unslant_english.verbs import is_verb_of_clause, skip_adverbs
from unslant_english.word_forms import is_past
from unslant_english.word_lists import CLOSED, NAMES


def surname_before(text: Text, given: list[int]) -> list[int]:
    """The surname before the comma, if the words at `given` are the rest of its name."""
    words, last = text.words, given[0] - 2
    word = unaccented(words[last])
    if words[last + 1] != "," or not text.shown[last][:1].isupper() or len(word) < 2 or len(given) > 3:
        return []
    earlier = words[last - 1]  # as in "Garcia Lopez" and "Van Dyke"
    double = (earlier in surnames() and not is_given(text, earlier)) or earlier in NAMES["particle"]
    start = surname_start(text, last - (double and text.is_capitalised(last - 1)))
    labelled = _is_labelled(text, start)
    if word in CLOSED or is_jargon(text, last) or reads_as_place(text, [start]):
        return []
    if word not in surnames() and (is_other_word(text, word) or not (labelled or "-" in word)):
        return []
    ends_name = text.is_capitalised(start - 1) and not is_ordinary(words[start - 1])
    if not labelled and (ends_name or word in text.lexicon.names or word in places() or word in TITLES):
        return []
    if not all(_is_given(text, at, sure=labelled and len(given) == 1) for at in given):
        return []
    end = given[-1] + 1 + (words[given[-1] + 1] == "." and text.is_initial(given[-1]))
    verb = skip_adverbs(text, end)
    if is_verb_of_clause(text, verb) or is_past(words[verb]):  # not "According to Reed, Helen left"
        fits = words[start - 1] != "by" and (labelled or not words[start - 1])
    else:  # not "Smith, Helen and Tom"
        fits = not (
            words[end] in ("and", ",")
            and text.is_capitalised(end + 1)
            and "," not in words[end + 2 : end + 4]
        )
    return list(range(start, last + 1)) if fits else []


def _is_labelled(text: Text, start: int) -> bool:
    """Is a name to be expected, as after "Attending:", "signed by" and "Marsh, Helen and"?"""
    words = text.words
    earlier, before = words[start - 2 : start]
    if before == ":":
        return (
            earlier in ("pt", "vic", "decedent", "victim")
            or earlier not in NAMES["jargon"] | NAMES["before_finding"]
        )
    another = before in ("and", ";") and "," in words[start - 4 : start - 2]
    return (
        another or before in ("by", "pt", "vic") or before in text.lexicon.people or text.title_before(start)
    )


def _is_given(text: Text, at: int, sure: bool) -> bool:
    word = text.words[at]
    if INITIALS.fullmatch(text.shown[at]):
        return word.endswith(".") or text.words[at + 1] == "." or text.words[at - 1] != ","
    return is_given(text, word) or word in NAMES["given_or_word"] or (sure and not is_other_word(text, word))
