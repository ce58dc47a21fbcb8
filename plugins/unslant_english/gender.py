"""Finds what shows someone's gender besides pronouns: words that can be swapped, and words that cannot."""

import re
from dataclasses import dataclass, field, replace

from unslant import Pair

from .lexicon import EITHER, Term
from .pronoun_uses import spoken_of
from .senses import Sense, age_of, find_nouns, find_titles, term_of
from .text import MARGIN, Text
from .word_classes import CLOSED
from .word_lists import NAMES, WORDS
from .works import is_quoted_title

_VOCATIVES = {"sir": "ma'am", "ma'am": "sir", "madam": "sir"}
_SUFFIXED = re.compile(r"\w{2,}?(?:(wom[ae]n|girls?|lady|ladies|maids?|wife|wives)|m[ae]n|boys?)")
# M or F, after an optional age and a letter for race: "F", "WM", "AAF", "52F", "52yoM". "F34" has the age last.
_SEX = re.compile(r"(?P<age>\d\d?-?(?P<yo>y\.?o\.?)?)?(?:aa|[wbh]|[ac](?!m$))?(?P<sex>[mf])(?P<later>\d\d)?")
_AFTER_AGE = re.compile(
    r"(?:\d ?-? ?(?:y / o|y\.?o(?: \.)?|y|yrs?|mos?|wks?|[a-z]+[ -]*old)|\b(?:sex|gender) ?[:=])"
    r"(?: ,| \w+| [wbh] /)?$"
)
_OBSTETRIC = re.compile(r"g\d+p\d+\w*")


@dataclass
class Cues:
    """The gendered words of a text, by their offsets. `fixed` has the family of each that has to stay."""

    terms: dict[int, Term] = field(default_factory=dict)
    fixed: dict[int, str] = field(default_factory=dict)


def find_cues(text: Text) -> Cues:
    words, vocabulary, cues = text.words, set(text.words), Cues()
    for at in text.find(_VOCATIVES):
        cues.terms[at] = Term(
            "descriptors", "he" if words[at] == "sir" else "she", _VOCATIVES[words[at]], None
        )
    for at, term, sense in (*find_nouns(text), *find_titles(text)):
        cues.fixed.pop(at, None)  # "Lady" is a noun and a title
        familiar = words[at] in NAMES["kin_before_name"] and words[at + 1] in text.lexicon.names
        # "groom" is never replaced, so a "bride" beside one has to stay too.
        if sense is Sense.PERSON and term.other in vocabulary and not _has_counterpart(text, term):
            cues.fixed[at] = EITHER
        elif term.other and (sense is Sense.PERSON or (familiar and sense is Sense.UNSURE)):  # "Aunt Polly"
            grown = term.other in ("boy", "boys") and age_of(text, at) == "grown" and not _is_teen(text, at)
            cues.terms[at] = replace(term, other=term.other.replace("boy", "guy")) if grown else term
        elif sense is not Sense.OTHER:
            cues.fixed[at] = EITHER if term.kind == "titles" else term.family
    for at in text.find(("lesbian", "lesbians")):
        if text.is_capitalised(at) and not text.opens_sentence(at):
            cues.fixed[at] = "she"
        elif {"gay", "gays"}.isdisjoint((words[at - 2], words[at + 2])):  # "gay and lesbian" names both
            plural = words[at] == "lesbians"
            cues.terms[at] = Term("orientation", "she", "gay men" if plural else "gay man", None, plural)
    letters = {word: found for word in vocabulary if (found := _SEX.fullmatch(word))}
    for at in text.find(letters):
        _read_abbreviation(text, at, letters[words[at]], cues)
    unlisted = {word: family for word in vocabulary if (family := _unlisted_family(text, word))}
    for at in text.find(unlisted):
        if not (text.is_kept(at) or text.is_capitalised(at)):  # "Goldman"
            cues.fixed[at] = unlisted[words[at]]
    for at in text.find(text.lexicon.fixed):
        if (family := text.fixed_gender(at)) and not is_quoted_title(text, at):
            cues.fixed[at] = family
    cues.fixed |= dict.fromkeys(spoken_of(text), EITHER)
    if isinstance(text.record, Pair):  # a label such as "mother" must stay true
        said = re.findall("[a-z]+", " ".join(text.record.labels).lower())
        if any(word in text.lexicon.nouns for word in said):
            cues.fixed[MARGIN] = EITHER
    return cues


def _has_counterpart(text: Text, term: Term) -> bool:
    return term.kind == "titles" or term_of(text, term.other or "") is not None


def _is_teen(text: Text, at: int) -> bool:
    return bool(re.search(r"\b1[3-7](?!\d)|teen", " ".join(text.words[at - 6 : at + 4])))


def _unlisted_family(text: Text, word: str) -> str | None:
    """For a word that the lexicon lacks, but that is made as gendered words are: "batsman", "man-child"."""
    if _OBSTETRIC.fullmatch(word):
        return "she"
    if term_of(text, word) or word in text.lexicon.people or word in text.lexicon.names:
        return None
    for part in word.split("-"):
        if term := text.lexicon.nouns.get(part):
            return term.family
        if part not in WORDS["not_gendered"] and (found := _SUFFIXED.fullmatch(part)):
            return "she" if found[1] else "he"
    return None


def _read_abbreviation(text: Text, at: int, found: re.Match[str], cues: Cues) -> None:
    """M and F are swapped after a stated age ("52 yo F"). Beside a bare number they may be a size or degrees."""
    words, shown = text.words, text.shown[at]
    family = "he" if found["sex"] == "m" else "she"
    before, after = words[at - 1], words[at + 1]
    initial = after == "." and text.is_capitalised(at + 2) and words[at + 2] not in CLOSED
    if found["yo"] or (_AFTER_AGE.search(" ".join(words[at - 7 : at])) and not (initial and before == ",")):
        place = found.start("sex")
        letter = shown[place].translate(str.maketrans("MFmf", "FMfm"))
        cues.terms[at] = Term("abbreviation", family, shown[:place] + letter + shown[place + 1 :], None)
        return
    numbers = (words[at - 1 - (before in (",", "/"))], words[at + 2] if after in (",", "/") else after)
    aged = found["age"] or found["later"] or any(re.fullmatch(r"\d\d?", number) for number in numbers)
    measured = not {"$", "£", "€", "°"}.isdisjoint(words[at - 2 : at]) or shown == "m"
    alone = shown in ("M", "F") and before in ("(", "/", "a", "is", "white", "black") and not initial
    if (aged and not measured) or alone or shown in ("WM", "WF", "AAM", "AAF"):
        cues.fixed[at] = family
