"""Finds people's names, and tells given names from surnames.

Annotation decides first, then a tagger. Without either, a name is known by lists or by its shape: a few
capitalised words that are neither English nor a place.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .name_context import (
    Tagger,
    annotated,
    is_addressed,
    is_eponym,
    is_listed_place,
    may_be_thing,
    names_a_finding,
    reads_as_person,
    reads_as_place,
    stands_as_person,
    surname_before,
    tagged,
)
from .name_words import (
    TITLES,
    could_be_surname,
    find_runs,
    given_names,
    is_given,
    is_ordinary,
    is_other_word,
    places,
    surnames,
    unaccented,
)
from .text import Text
from .word_lists import NAMES
from .works import is_named_work

_PLURAL = re.compile(r"(?:[bdgkmptwy]|[eo]r|on)s$")
_PINYIN = (
    r"(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])(?:[iu]?(?:ang?|ao|ai|a|ong|o)|u?(?:ei|eng?|e)|ou|ing?|i[eu]?|u[in]?)"
)
_ONE_SYLLABLE = re.compile("[^aeiou]{0,3}[aeiou]{1,3}(?:ng|[nmkp])?")
_TWO_SYLLABLES = re.compile(f"(?:{_PINYIN}){{2}}|[a-z]{{1,6}}-[a-z]{{1,6}}")
_LONGEST = 5  # words of a name that only its shape shows


@dataclass
class Name:
    """The offsets of one person's given names and surnames."""

    given: list[int]
    family: list[int]


def _without_description(text: Text, run: list[int]) -> tuple[str, list[int]]:
    """The title, if any, and the name itself: as in "Yesterday Detective Omar Haddad Jr"."""
    words = text.words
    while len(run) > 1 and words[run[-1]].rstrip(".") in NAMES["suffix"]:
        run = run[:-1]
    plain = [words[at].rstrip(".") for at in run]
    start = max((i + 1 for i, word in enumerate(plain[:-1]) if word in TITLES), default=0)
    title = plain[start - 1] if start else ""
    for i in range(start, len(run) - 1):
        word = plain[i]
        if is_given(text, word) or word in NAMES["given_or_word"] or _is_family_first(text, run[i:]):
            break
        full = len(run) - i == 2 and unaccented(word) in given_names() and unaccented(plain[-1]) in surnames()
        opener = i == 0 and text.opens_sentence(run[0]) and is_ordinary(word) and not full
        before_name = i + 2 < len(run) and is_other_word(text, word) and is_given(text, plain[i + 1])
        described = word in NAMES["before_name"] or word in text.lexicon.people or word.endswith("-old")
        if opener or before_name or described:
            start = i + 1
    return title, run[start:]


def _names_a_thing(text: Text, run: list[int]) -> bool:
    """As "San Diego", "John Lennon Airport" and the "Charlotte" of "moved to Charlotte" do."""
    first, last = text.words[run[0]].rstrip("."), text.words[run[-1]]
    if is_eponym(text, run):
        return True
    if reads_as_person(text, run) and first not in NAMES["before_place"]:
        return False
    if len(run) == 1:
        return reads_as_place(text, run)
    if first in NAMES["before_place"] or is_listed_place(text, run):
        return True
    if last in NAMES["place"]:
        surname = last in NAMES["place_or_surname"] and len(run) == 2 and not may_be_thing(text, run)
        return not (surname and (last == "park" or is_given(text, first))) or reads_as_place(text, run)
    return reads_as_place(text, run)


def _one_word(text: Text, at: int, title: str, known: bool) -> Name | None:
    """A lone word: a given name, a surname, or neither. `known` says that it is a person's."""
    word = text.words[at].rstrip(".")
    listed = word in text.lexicon.names
    if word in TITLES or len(word) == 1 or (word in text.lexicon.people and not listed):
        return None
    if title in NAMES["before_given"] or (title == "miss" and listed):
        return Name([at], [])
    if title or text.shown[at - 1] in NAMES["particle"]:
        return Name([], [at])
    if text.words[at - 1] in ("the", "a", "an"):
        return None
    personal = known or reads_as_person(text, [at]) or is_addressed(text, [at])
    if is_listed_place(text, [at]) and not personal:
        if listed:
            text.decline(at, "a name may be a place's")
        return None
    if listed or (word in NAMES["given_or_word"] and (known or (personal and not text.opens_sentence(at)))):
        return Name([at], [])
    if is_ordinary(word) and (not known or text.opens_sentence(at)):
        return None
    plain = unaccented(word.partition("-")[0])
    usually_given = len(plain) > 2 and given_names()[plain] > 2 * surnames()[plain]
    if usually_given and (personal or stands_as_person(text, at)):
        return Name([at], [])
    relative = text.lexicon.nouns.get(text.words[at - 1])
    if relative and relative.kind == "relationships":  # "her son Cillian"
        return Name([at], [])
    if personal and plain not in surnames():
        text.decline(at, "a lone name may be a given name or a surname")
    return Name([], [at]) if known else None


def _has_shape_of_name(text: Text, run: list[int], guess: bool) -> bool:
    """For two words or more. `guess` allows a name that no list has."""
    first, *rest = (text.words[at].rstrip(".") for at in run)
    if first.partition("-")[0] in text.lexicon.names:
        return len(run) == 2 or could_be_surname(rest[-1]) or reads_as_person(text, run)
    if text.words[run[0] - 1] in ("the", "a", "an") or len(run) > _LONGEST:
        return False
    if len(rest[-1]) == 1 and len(first) > 1:  # "Tamsin O.", but "Factor V"
        return is_given(text, first) or reads_as_person(text, run)
    guess = guess and not names_a_finding(text, run)
    initialled = len(first) == 1 and (text.words[run[0]].endswith(".") or text.words[run[0] + 1] == ".")
    if initialled or (reads_as_person(text, run) and not is_ordinary(first)):
        return True
    if may_be_thing(text, run):
        return False
    if _is_family_first(text, run):
        return guess or could_be_surname(rest[-1])
    if not all(len(word) == 1 or could_be_surname(word) or is_given(text, word) for word in rest):
        return guess and not is_ordinary(first) and is_addressed(text, run)
    if unaccented(rest[-1]) in places() and unaccented(rest[-1]) not in surnames():
        return is_addressed(text, run)
    if is_given(text, first) or first in NAMES["given_or_word"] | NAMES["also_closed"]:
        return True
    if is_other_word(text, first):  # "Blessing Okafor"
        return guess and unaccented(first) in given_names() and not is_ordinary(rest[-1])
    if rest[-1] in NAMES["family_first_or_given"] or surnames()[rest[-1]] > 1:  # "Park", "Baker"
        return guess
    english = is_ordinary(rest[-1]) or (_PLURAL.search(rest[-1]) and unaccented(rest[-1]) not in surnames())
    return guess and (not english or is_addressed(text, run))


def _is_family_first(text: Text, run: list[int]) -> bool:
    """As in "Mao Zedong" and "Kim Min-jun", but not "Kim Novak" or "Lee Harvey Oswald"."""
    first, *rest = (unaccented(text.words[at]) for at in run)
    if text.words[run[0] + 1] == "-" or first in NAMES["european_particle"]:
        return False
    if first in NAMES["family_first"]:
        return True
    if first not in NAMES["family_first_or_given"]:  # a Chinese surname has one syllable, a given name two
        short = _ONE_SYLLABLE.fullmatch(first) and first not in text.lexicon.names and first in surnames()
        return bool(
            short and len(rest) == 1 and _TWO_SYLLABLES.fullmatch(rest[0]) and rest[0] not in surnames()
        )
    if len(rest) == 1 and "-" not in rest[0]:  # "Le Duan", but "Tan Nguyen"
        return first not in NAMES["given_or_word"] and rest[0] not in surnames() and not is_ordinary(rest[0])
    syllables = [part for word in rest for part in word.split("-")]
    short = all(len(part) < 7 and part not in text.lexicon.names for part in syllables)
    return short and len(syllables) == 2 and not (len(rest) == 2 and all(map(is_ordinary, rest)))


def _split(text: Text, run: list[int]) -> Name:
    words = text.words
    if _is_family_first(text, run):
        return Name(run[1:], run[:1])
    split = next((i for i in range(1, len(run)) if text.shown[run[i] - 1] in NAMES["particle"]), len(run) - 1)
    while split and (words[run[split] - 1] == "-" or words[run[split - 1]] in NAMES["particle"]):
        split -= 1
    if split == 0 and words[run[0] + 1] == "-" and is_given(text, words[run[0]]):  # "Jean - Luc"
        return Name(run, [])
    split = split or int(words[run[0]] in text.lexicon.names)  # "Al Gore", but "De Niro"
    return Name(run[:split], run[split:])


def _parse(text: Text, whole: list[int], known: bool, guess: bool) -> Name | None:
    title, run = _without_description(text, whole)
    if not known and (title or text.words[whole[0]].rstrip(".")) in NAMES["before_place"]:
        return None
    if not known and _names_a_thing(text, run):
        return None
    if len(run) == 1:
        return _one_word(text, run[0], title, known)
    known = known and text.words[run[0] - 1] != "the"
    return _split(text, run) if title or known or _has_shape_of_name(text, run, guess) else None


def find_names(text: Text, tagger: Tagger | None = None) -> list[Name]:
    words = text.words
    found = tagged(text, tagger) if tagger else {}
    kinds = found | annotated(text)
    runs = []
    for run in find_runs(text, {at for at, person in found.items() if person and kinds[at]}):
        while found.get(run[-1]) and not (found.get(run[0]) or words[run[0]].rstrip(".") in TITLES):
            del run[0]  # the tagger knows where the name starts
        if kinds.get(run[-1], True) and not (text.is_kept(run[0]) or is_named_work(text, run[0])):
            runs.append(run)
    inverted = {run[0]: Name(run, family) for run in runs if (family := surname_before(text, run))}
    taken = {name.family[-1] for name in inverted.values()}
    runs = [run for run in runs if run[-1] not in taken]
    parsed = [
        inverted.get(run[0]) or _parse(text, run, run[-1] in kinds, guess=tagger is None) for run in runs
    ]
    return list(_settled(text, runs, parsed))


def _settled(text: Text, runs: list[list[int]], parsed: list[Name | None]) -> Iterator[Name]:
    """The names, with each lone word read as it was in a fuller name."""
    words = text.words
    full = [name for name in parsed if name and name.given and name.family]
    given = {words[at] for name in full for at in name.given if len(words[at]) > 2}
    family = {
        words[at]
        for name in parsed
        if name and (name.given or words[name.family[0] - 1] in TITLES | {"."})
        for at in name.family
    }
    for run, name in zip(runs, parsed, strict=True):
        last = run[-1]
        bare = len(run) == 1 or (
            len(run) == 2
            and text.opens_sentence(run[0])
            and (name is None or (not name.given and len(name.family) == 1))
            and words[run[0]] not in NAMES["before_place"]
        )
        bare = bare and not (name and name.family and name.family[0] < run[0])
        if bare and name is None and reads_as_place(text, [last]):
            continue
        if bare and words[last] in given and (words[last] not in family or words[last] in text.lexicon.names):
            name = Name([last], [])
        elif (bare or (name and name.given == [last] and not name.family)) and words[last] in family:
            name = Name([], [last])
        if name:
            yield name
