"""What stands before a clause: the subject of an outer (matrix) clause may own a verb that follows it."""

from .text import Text
from .verbs import FINITE, NOT, PLURAL, is_verb_of_clause
from .word_classes import DETERMINERS, SUBJECTS
from .word_forms import ends_in_s, is_adverb, is_open, is_past, is_plural, lemma
from .word_lists import VERBS, WORDS

_REACH = 20  # words


def _segment_start(text: Text, at: int) -> int:
    """After the last comma or stop."""
    before = (i for i in range(at - 1, at - _REACH, -1) if text.words[i] == "," or text.is_stop(i))
    return next(before, at - _REACH) + 1


def opens_with_subordinator(text: Text, subject: int) -> bool:
    """As in "when he calls, ..."."""
    return text.words[subject - 1] in WORDS["subordinator"] and subject - _segment_start(text, subject) < 3


def interrupts_clause(text: Text, subject: int, verb: int) -> bool:
    """Is it set off between another subject and its verb: "his brother, as he knows, is"?"""
    words, start = text.words, _segment_start(text, subject)
    if words[start - 1] != ",":
        return False
    comment = start == subject and lemma(words[verb]) in VERBS["reporting"] and "," in words[verb : verb + 4]
    if not (comment or not WORDS["subordinator"].isdisjoint(words[start:subject][:3])):
        return False
    if words[start] in ("who", "whom", "whose", "which"):
        return True
    earlier = range(start - 2, _segment_start(text, start - 1) - 1, -1)
    for at in earlier:
        if at < start - 2 and (words[at] in ("that", "and", "but") or lemma(words[at]) in VERBS["reporting"]):
            return True
        if _is_finite(text, at):  # "the man who came, as he knows, is"
            return not {"who", "that", "which"}.isdisjoint(words[earlier[-1] : at])
    return not all(is_adverb(words[at]) for at in earlier)


def modifies_outer_noun(text: Text, subject: int) -> bool:
    """As in "the drug he takes" and "the drug that he takes"."""
    noun = subject - 1 - (text.words[subject - 1] in ("that", "which", "whom"))
    return is_open(text.words[noun]) and not DETERMINERS.isdisjoint(text.words[noun - 2 : noun])


def _is_finite(text: Text, at: int) -> bool:
    word, before = text.words[at], text.words[at - 1]
    if word in FINITE or text.tag(at):
        return is_verb_of_clause(text, at)
    return is_verb_of_clause(text, at) or (
        is_past(word) and before not in DETERMINERS and not text.is_capitalised(at)
    )


def is_comment(text: Text, link: int, verb: int) -> bool:
    """Does a speaker's view follow the link, as in "and denies", ", but thinks" and "but is not sure"?"""
    words, main = text.words, verb
    if words[verb] in PLURAL:
        main += 1
        while is_adverb(words[main]):
            main += 1
    if words[verb] in ("is", "was") and not words[main].endswith("ing"):
        return words[main] in VERBS["attitude_state"] and "but" in words[link : link + 2]
    set_off = words[link] == "," or (words[link] == "but" and words[verb + 1] in (*NOT, "never"))
    return lemma(words[main]) in VERBS["commenting"] or (set_off and lemma(words[main]) in VERBS["attitude"])


def reports(word: str) -> bool:
    return any(
        lemma(word) in VERBS[kind] for kind in ("reporting", "commenting", "attitude", "attitude_state")
    )


def belongs_to_matrix(text: Text, subject: int, link: int, verb: int) -> bool | None:
    """Is the singular `verb`, after the conjunction at `link`, that of the outer clause's subject?

    Both readings are grammatical. The outer one is taken for a comment ("Jo says he is ill but denies it"), for a verb
    whose object is the inner subject ("... and visits him"), and after a clause of time or a question. For any
    other verb after a comma, only meaning can tell: that gives None.
    """
    words = text.words
    opener, start = words[subject - 1], _segment_start(text, subject)
    timed = opener in WORDS["time_subordinator"]
    for at in range(start + 1, subject):
        governs = (
            _is_finite(text, at) or ends_in_s(words[at]) if timed else reports(words[at]) and subject - at < 5
        )
        if words[at - 1] in DETERMINERS or not governs:
            continue
        outer = next((w for w in words[at - 1 : start - 1 : -1] if not is_adverb(w) and w not in FINITE), "")
        if outer in ("it", "there", "this", "that", "we", "they", "you", "to", "and", "but"):
            return False
        finite = next((w for w in words[at - 2 : at] if w in PLURAL), words[at])
        present = finite != "was" and (finite in PLURAL or ends_in_s(finite))
        if present == (words[verb] == "was") or is_plural(outer) or outer in WORDS["plural"]:
            return False
        closed = (present and (timed or opener in ("if", "whether"))) or _has_as_object(text, verb, subject)
        if is_comment(text, link, verb) or (closed and outer not in SUBJECTS):
            return True
        set_off = (
            words[link] == "," and words[link + 1] in ("and", "but", "yet") and "," not in words[subject:link]
        )
        return None if present and set_off and outer not in SUBJECTS else False
    return False


def _has_as_object(text: Text, verb: int, subject: int) -> bool:
    """With that subject, the object would be "himself"."""
    words, form = text.words, {"he": "him", "she": "her"}.get(text.words[subject])
    near = range(verb + 1, min(verb + 5, text.next_stop(verb)))
    return any(words[at] == form and (form == "him" or not is_open(words[at + 1])) for at in near)
