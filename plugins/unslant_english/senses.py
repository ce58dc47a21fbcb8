"""Finds gendered nouns and terms of address, and tells those that describe a person from the rest."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

from unslant_english.lexicon import Term
from unslant_english.name_lists import places
from unslant_english.noun_phrases import describes_person, determiner_of, modified_noun
from unslant_english.text import Text
from unslant_english.verbs import FINITE
from unslant_english.word_forms import ends_in_s, is_open, is_past
from unslant_english.word_lists import (
    CLOSED,
    DETERMINERS,
    MODALS,
    NAMES,
    PLAIN,
    POSSESSIVES,
    PREPOSITIONS,
    SUBJECTS,
    WORDS,
)
from unslant_english.works import is_headline, is_named_work, is_quoted_title

PAIRING = ("and", "or", "&", "/")
_COMPOUND = re.compile(
    r"((?:(?:ex|step|half|great|grand|co|then|foster)-)*)(\w+)(-in-law|-to-be|-of-(?:one|two|three|four|five|six))?"
)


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
    piece = word.removesuffix("s") in ("king", "queen") and not text.sentence(at).isdisjoint(
        WORDS["not_royal"]
    )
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
        stage_name = word == "miss" and words[at - 1] == "as"
        yield (
            at,
            titles[word],
            Sense.UNSURE if couple or stage_name or text.fixed_gender(at) else Sense.PERSON,
        )
