"""Finds the pronouns that are spoken of, and stand for no one: "V used both she and they"."""

from unslant_english.lexicon import Role
from unslant_english.text import Text
from unslant_english.verbs import FINITE, has_verb
from unslant_english.word_forms import is_adverb, is_open, is_past, lemma
from unslant_english.word_lists import PREPOSITIONS, QUOTES, VERBS, WORDS

_JOINERS = frozenset({",", "and", "or", "/", "to", "not", "over", "&", "than"})
_LONGEST = 15  # words of a list of pronouns


def spoken_of(text: Text) -> set[int]:
    found: set[int] = set()
    sentences = set()  # those that speak of a pronoun
    for at in text.find(text.lexicon.pronouns):
        if at in found or text.words[at] in WORDS["common_homograph"] or text.cluster_of(at) is not None:
            continue
        run = _listed_with(text, at)
        goes_on = text.sentence_number(at) in sentences and text.words[at - 1] in _JOINERS | {"say"}
        if _is_about_words(text, run) or (goes_on and _lacks_verb(text, run)):
            found.update(run)
            sentences.add(text.sentence_number(at))
    return found


def _listed_with(text: Text, first: int) -> list[int]:
    """The pronouns of "she, her and hers". One with a noun or a verb of its own ends the list."""
    words, run = text.words, [first]
    for at in range(first + 1, first + _LONGEST):
        if words[at] in text.lexicon.pronouns and at > run[-1] + 1:
            used = is_open(words[at + 1]) or words[at + 1] in FINITE
            if (
                used
                and WORDS["about_words"].isdisjoint(words[at + 1 : at + 3])
                and not is_adverb(words[at + 1])
            ):
                break
            run.append(at)
        elif words[at] not in _JOINERS and words[at] not in QUOTES:
            break
    return run


def _lacks_verb(text: Text, run: list[int]) -> bool:
    """Is there a subject form that is the subject of nothing?"""
    after = text.words[run[-1] + 1]
    shares_verb = after in ("and", "or") and text.words[run[-1] + 2] not in text.lexicon.pronouns
    verb = after in FINITE or (is_open(after) and not is_adverb(after)) or has_verb(text, run[-1])
    return any(text.roles(at) == {Role.SUBJECT} for at in run) and not (
        verb or (shares_verb and len(run) == 1)
    )


def _is_about_words(text: Text, run: list[int]) -> bool:
    words = text.words
    before = [word for word in words[run[0] - 7 : run[0]] if word not in QUOTES]
    while len(before) > 2 and (before[-1] in ("both", "either", "only") or is_adverb(before[-1])):
        before.pop()
    before = ["", "", *before[len(before) - before[::-1].index("") :]] if "" in before else ["", "", *before]
    last, after = (
        before[-1],
        next((word for word in words[run[-1] + 1 : run[-1] + 4] if word not in QUOTES), ""),
    )
    if after in ("pronoun", "pronouns") or (after, words[run[-1] + 2]) == ("are", "pronouns"):
        return len(run) > 1 or Role.DEPENDENT not in text.roles(run[0])
    if last in WORDS["about_words"] and "pronoun" in words[run[-1] + 1 : run[-1] + 5]:
        return True
    if not WORDS["about_words"].isdisjoint(before[-2:]) and (
        last in FINITE or not is_open(last) or last in WORDS["about_words"]
    ):
        return _lacks_verb(text, run) or (
            not is_open(after) and last not in PREPOSITIONS and after not in FINITE
        )
    if last in ("a", "an"):  # "is it a he or a she?"
        return (
            text.roles(run[0]) == {Role.SUBJECT}
            and text.shown[run[0] - 1] != "A"
            and not has_verb(text, run[0])
        )
    verbs = {lemma(word) for word in before}
    if last == "as" and not verbs.isdisjoint(VERBS["referring"]):
        return not (is_open(after) or after in FINITE or is_past(after) or has_verb(text, run[-1]))
    if len(run) > 1 and lemma(last) == "use" and not is_open(after):  # "use him and his"
        return len({text.lexicon.pronouns[words[at]][0][0] for at in run}) == 1 or _lacks_verb(text, run)
    listed = len(run) > 1 and (
        last in PREPOSITIONS - {"as", "like", "between"} or (last, words[run[0] + 1]) == ("(", ",")
    )
    governed = (
        listed
        or last == "say"
        or lemma(last) in VERBS["choosing_word"]
        or (last in PREPOSITIONS - {"as", "like"} and not verbs.isdisjoint(VERBS["choosing_word"] | {"go"}))
        or "call" in map(lemma, before[-3:])
    )
    return governed and _lacks_verb(text, run)
