"""The rules that make gendered nouns and terms of address neutral."""

from random import Random

from .lexicon import Term
from .noun_phrases import SEXES, determiner_of, is_person, modified_noun
from .senses import PAIRING, Sense, age_of, find_nouns, find_titles, reads_as_offspring, title_end
from .text import Text
from .word_classes import DETERMINERS
from .word_forms import is_adverb, is_number, is_open, plural_noun
from .word_lists import WORDS

_NO_CERTAIN_WORD = "a gendered word is part of a term or a name"
_AGE = "a neutral word could change how old someone seems"
_MEANING = "a neutral word would lose the meaning"


def write_title(text: Text, at: int, new: str) -> None:
    end = title_end(text, at)
    short = new.lower() in text.lexicon.short_titles
    if end > at + 1 and not short:
        text.merge(at, end)
    new += "." if short and text.words[at].endswith(".") else ""
    text.replace(at, new if text.shown[at][0].isupper() else new.lower(), lemma=new)


def write_noun(text: Text, at: int, new: str, end: int | None = None) -> None:
    """Replace the noun that ends at `end`, and mend its possessive: "sons'" to "children's"."""
    text.replace(at, new, lemma=text.lexicon.singulars.get(new, new))
    end = end or at + 1
    bare = new.endswith("s") and new in text.lexicon.singulars
    if text.words[end] == "'s" and bare:
        text.put(end, text.shown[end][0])
    elif text.words[end] == "'" and not bare and text.words[end - 1].endswith("s") and _owns(text, end - 1):
        text.put(end, text.shown[end] + ("S" if text.shown[at].isupper() else "s"))


def _owns(text: Text, at: int) -> bool:
    """Is the plural at `at` a possessive? An apostrophe after one may also close a quotation."""
    if text.words[at + 1] != "'":
        return text.words[at + 1] == "'s"
    if tag := text.tag(at + 1):
        return tag == "POS"
    quoted = any(
        text.words[i] in ("'", "`") and not text.words[i - 1].endswith("s")
        for i in range(max(1, at - 11), at + 1)
    )
    return is_open(text.words[at + 2]) and not quoted


def _is_predicate(text: Text, at: int) -> bool:
    """As "female" is in "the victim was female", which no neutral word can say."""
    before = at - 1
    while is_adverb(text.words[before]):
        before -= 1
    return text.words[before] in WORDS["before_sex"] or (
        text.tag(at) == "JJ" and text.words[determiner_of(text, at)] not in DETERMINERS
    )


def _carries_meaning(text: Text, at: int, end: int, term: Term) -> bool:
    """As in "women's boots", "the first woman on the board" and "violence against women"."""
    words = text.words
    opener = determiner_of(text, at)
    if not text.sentence(at).isdisjoint(WORDS["about_gender"]) or words[at - 1] in WORDS["ordinal"]:
        return True
    if not term.plural:
        return (words[opener - 1] in ("born", "as") and opener == at - 1) or (
            words[at] in SEXES and _is_predicate(text, at) and end == at + 1
        )
    if _owns(text, end - 1):
        owned = words[end + 1]
        return not (
            words[opener] in DETERMINERS
            and (is_person(text, owned) or owned.removesuffix("s") in WORDS["body"])
        )
    counted = words[opener] in DETERMINERS or any(map(is_number, words[opener:at]))
    contrasted = term.other in text.sentence(at)
    return end == at + 1 and (contrasted or not counted)


def _neutralise(text: Text, at: int, end: int, term: Term, neutral: str) -> str | None:
    """Rewrite the noun, or the pair such as "men and women", at `at:end`. Returns the reason if it must stay."""
    words = text.words
    if term.kind == "relationships":
        offspring = neutral in ("child", "children", "stepchild") and end == at + 1
        if offspring and not reads_as_offspring(text, at):
            return _AGE
    elif neutral in WORDS["of_gender_alone"] or neutral.startswith("youngster"):
        noun = modified_noun(text, end - 1)
        if words[at] in SEXES and noun and words[at - 1] not in WORDS["ordinal"]:
            text.delete(at, end)
            return None
        if noun or _carries_meaning(text, at, end, term):
            return _MEANING
        grown = "people" if term.plural else "person"
        if neutral.startswith(("child", "youngster")):
            if words[at - 1] == "baby" or not (age := age_of(text, at)):
                return _AGE
            neutral = neutral if age == "child" else grown
        elif words[at - 1] == "little":
            return _AGE
        elif neutral.startswith("adult") and determiner_of(text, at) < at - 1:  # a "young lady" may be six
            neutral = grown
    if end > at + 1:
        if not text.merge(at, end):
            return None
        two = words[at + 1] in ("and", "&") and words[at - 1] not in ("each", "every")
        if two and not term.plural:  # "mom and dad"
            plurals = (plural for plural, one in text.lexicon.singulars.items() if one == neutral)
            neutral = next(plurals, plural_noun(neutral))
    write_noun(text, at, neutral, end)
    return None


def neutralise_nouns(text: Text, random: Random, *kinds: str) -> None:
    """Makes the nouns of some `kinds` of the lexicon neutral."""
    titles = list(find_titles(text))
    addressed = {at for at, _, _ in titles}
    found = {}
    for at, term, sense in find_nouns(text):
        if term.kind in kinds and at not in addressed:
            if sense is Sense.PERSON:
                found[at] = term
            elif sense is Sense.UNSURE:
                text.decline(at, _NO_CERTAIN_WORD)
    done = 0
    for at, term in found.items():
        if at < done or term.neutral in (None, text.words[at]):
            continue
        partner = found.get(at + 2) if text.words[at + 1] in PAIRING else None
        paired = partner is not None and partner.neutral == term.neutral and partner.family != term.family
        done = at + 3 if paired else at + 1
        if reason := _neutralise(text, at, done, term, term.neutral or ""):
            text.decline(at, reason)
    for at, term, sense in titles if "titles" in kinds else ():
        if sense is Sense.UNSURE:
            text.decline(at, _NO_CERTAIN_WORD)
        elif term.neutral:
            write_title(text, at, term.neutral)


def drop_titles(text: Text, random: Random) -> None:
    """Removes terms of address."""
    for at, _, sense in find_titles(text):
        if sense is Sense.PERSON:
            text.delete(at, title_end(text, at))
