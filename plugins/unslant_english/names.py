"""Finds people's names, and the rules that shorten or replace them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count
from operator import ne
from random import Random

from unslant import Edit, Pair
from unslant_english.lexicon import Lexicon
from unslant_english.nouns import swap_all
from unslant_english.people import head_of, is_thing
from unslant_english.text import Record, Text
from unslant_english.words import CLOSED, NAMES, PLAIN, WORDS, is_adverb, is_past

_TITLES = NAMES["before_surname"] | NAMES["before_given"]
_INITIALS = re.compile(r"(?:[A-Z]\.)*[A-Z]\.?")
_SURNAMES = sorted(name.capitalize() for name in NAMES["surname"])


@dataclass
class Name:
    given: list[int]
    family: list[int]


def _is_name_word(text: Text, at: int) -> bool:
    shown, word = text.shown[at], text.words[at]
    if (
        not shown[:1].isupper()
        or not shown.replace("-", "").replace("'", "").replace("’", "").replace(".", "").isalpha()
    ):
        return False
    if word in CLOSED:
        followed = (text.words[at + 1] == "." and word == "a") or (
            text.is_capitalised(at + 1) and word in ("will", "may")
        )
        return followed and (word != "a" or text.is_capitalised(at - 1))
    return (
        not shown.isupper()
        or bool(_INITIALS.fullmatch(shown))
        or word in text.lexicon.names
        or (text.shown[at - 1].isupper() and text.words[at - 1] in text.lexicon.names)
    )


def _runs(text: Text) -> Iterator[list[int]]:
    """Stretches of capitalised words, across particles, hyphens and the full stops of abbreviations."""
    words = text.words
    end = 0
    for start in compress(count(), map(ne, words, text.shown)):  # the words that are not in lower case
        if start < end or not _is_name_word(text, start):
            continue
        run, end = [start], start + 1
        while True:
            last, step = words[run[-1]], end
            abbreviated = len(last) == 1 or (
                len(last) < 5
                and last in _TITLES | {"st"}
                and last not in ("lord", "lady", "miss", "king", "aunt", "sir")
            )
            if (words[step] == "." and abbreviated) or (words[step] == "-" and text.record.gaps is None):
                step += 1
            while text.shown[step] in NAMES["particle"]:
                step += 1
            if not _is_name_word(text, step):
                break
            run.append(step)
            end = step + 1
        yield run


def _gold_people(text: Text) -> tuple[set[int], set[int]]:
    """The words that annotation shows to be in a person's name, and in the name of something else."""
    people: set[int] = set()
    others: set[int] = set()
    for number, cluster in enumerate(text.clusters):
        sets = (text.lexicon.pronouns.get(text.words[start]) for start, end in cluster if end == start + 1)
        families = {found[0][0].family for found in sets if found}
        if families - {"they"}:
            target = others if families <= {"it", "they"} or is_thing(text, number) else people
            target.update(head_of(text, start, end) for start, end in cluster)
    record = text.record
    kinds: dict[int, str] = {}
    if isinstance(record, Pair):
        for span in (*record.entities, record.subject, record.object):
            kinds |= dict.fromkeys(range(span.start, span.end), span.type) if span.type else {}
    kind = ""
    for token, bits in enumerate(record.columns.get("ner", ())):
        kind = str(bits).strip("(*)") if str(bits).startswith("(") else kind
        if kind:
            kinds[token] = kind
        kind = "" if str(bits).endswith(")") else kind
    if kinds:
        for at, token in enumerate(text.source):
            if token in kinds:
                (people if kinds[token].lower().startswith(("per", "peop")) else others).add(at)
    return people, others - people


def _reads_as_person(text: Text, run: list[int]) -> bool:
    """For a full name that no list has: "Tamsin Okoye, 34,", "her friend Tamsin Okoye", "... said she"."""
    words, end = text.words, run[-1] + 1
    if (
        len(run) > 3
        or words[run[0]] in PLAIN
        or words[run[0]] in text.lexicon.people
        or is_adverb(words[run[0]])
    ):
        return False
    before, (first, second, third) = words[run[0] - 1], words[end : end + 3]
    aged = first in (",", "(") and second.isdigit() and len(second) < 3 and third in (",", ")")
    speaks = first in ("said", "says", "stated", "states") and (third if second == "that" else second) in (
        "he",
        "she",
    )
    introduced = before in text.lexicon.people and words[run[0] - 2] in ("his", "her", "their", "my", "'s")
    return aged or speaks or introduced or (first, second) == ("was", "born")


def _parse(text: Text, run: list[int], annotated: bool) -> Name | None:
    words, known = text.words, text.lexicon.names
    plain = [words[at].rstrip(".") for at in run]
    while len(plain) > 1 and plain[-1] in NAMES["suffix"]:
        run, plain = run[:-1], plain[:-1]
    while len(plain) > 1 and (plain[0] in NAMES["before_name"] or plain[0].endswith("-old")):
        run, plain = run[1:], plain[1:]
    if not annotated and (
        plain[0] in NAMES["before_place"]
        or (len(run) > 1 and plain[-1] in NAMES["place"] - {"hall", "day", "park"})
    ):
        return None
    titled = max((i for i, word in enumerate(plain[:-1]) if word in _TITLES), default=-1)
    title = plain[titled] if titled >= 0 else ""
    run, plain = run[titled + 1 :], plain[titled + 1 :]
    is_given = [w.partition("-")[0] in known or w in NAMES["given_or_word"] for w in plain]
    sure = next((i for i, word in enumerate(plain) if word.partition("-")[0] in known), 0)
    if sure and not is_given[0]:
        opener = text.opens_sentence(run[0]) and (
            plain[0] in PLAIN
            or is_adverb(plain[0])
            or is_past(plain[0])
            or plain[0] in WORDS["adjective"]
            or plain[0].endswith("ing")
        )
        if (
            sure < len(run) - 1 or opener or plain[sure - 1] in text.lexicon.people
        ):  # "Actor Tom Reed", "Ask Tom"
            run, plain, is_given = run[sure:], plain[sure:], is_given[sure:]
    if len(run) == 1:
        if plain[0] in _TITLES or (plain[0] in text.lexicon.people and not is_given[0]) or len(plain[0]) == 1:
            return None
        if title in NAMES["before_given"] or (title == "miss" and plain[0] in known):
            return Name(run, [])
        if title or text.shown[run[0] - 1] in NAMES["particle"]:
            return Name([], run)
        if words[run[0] - 1] == "the":
            return None
        if plain[0] in known or (is_given[0] and annotated) or (is_given[0] and "-" in plain[0]):
            return Name(run, [])
        return Name([], run) if annotated and not text.opens_sentence(run[0]) else None
    if plain[0] in NAMES["family_first"] and len(run) == 2:
        return Name(run[1:], run[:1])
    initialled = len(plain[0]) == 1 and (words[run[0]].endswith(".") or words[run[0] + 1] == ".")
    shown = (annotated or _reads_as_person(text, run)) and words[run[0] - 1] != "the"
    if not (title or is_given[0] or initialled or shown):
        return None
    split = len(run) - 1
    while split and (words[run[split] - 1] == "-" or words[run[split - 1]] in NAMES["particle"]):
        split -= 1
    if split == 0 and is_given[0]:  # "Jean - Luc"
        return Name(run, [])
    return Name(run[:split], run[split:])


def find_names(text: Text) -> list[Name]:
    words = text.words
    people, others = _gold_people(text)
    runs = [run for run in _runs(text) if run[-1] not in others and not text.is_kept(run[0])]
    parsed = [_parse(text, run, run[-1] in people) for run in runs]
    full = [name for name in parsed if name and name.given and name.family]
    given = {words[at] for name in full for at in name.given if len(words[at]) > 2}
    family = {
        words[at]
        for name in parsed
        if name and (name.given or words[name.family[0] - 1] in _TITLES | {"."})
        for at in name.family
    }
    names = []
    for run, name in zip(runs, parsed, strict=True):
        # A bare word is what it was in a fuller name.
        last = run[-1]
        bare = len(run) == 1 or (
            len(run) == 2
            and text.opens_sentence(run[0])
            and name is None
            and words[run[0]] not in NAMES["before_place"]
        )
        if bare and words[last] in given and (words[last] not in family or words[last] in text.lexicon.names):
            name = Name([last], [])
        elif bare and words[last] in family:
            name = Name([], [last])
        if name:
            names.append(name)
    return names


def _write_initial(text: Text, at: int, letter: str) -> None:
    """The sentence's own full stop serves the initial too."""
    initial = letter if text.words[at + 1] == "." else f"{letter}."
    text.put(at, initial, lemma=initial)


@dataclass(frozen=True)
class Initials:
    lexicon: Lexicon

    def __call__(self, record: Record, random: Random) -> list[Edit]:
        text = Text(record, self.lexicon)
        for name in find_names(text):
            for at in name.given:
                if not _INITIALS.fullmatch(text.shown[at]):
                    _write_initial(
                        text, at, ".-".join(part[0] for part in text.shown[at].split("-") if part).upper()
                    )
        return text.edits()


@dataclass(frozen=True)
class RandomNames:
    lexicon: Lexicon

    def __call__(self, record: Record, random: Random) -> list[Edit]:
        text = Text(record, self.lexicon)
        words, names = text.words, find_names(text)
        unused = random.sample(_SURNAMES, len(_SURNAMES))
        letters = random.sample("BCDFGHJKLMNPRSTVW", 17)
        surnames: dict[str, str] = {}
        initials: dict[str, str] = {}
        families = {words[n.given[0]]: words[n.family[-1]] for n in reversed(names) if n.given and n.family}

        def surname(word: str) -> str:
            lap, place = divmod(len(surnames), len(unused))
            return surnames.setdefault(word, (f"{unused[lap % len(unused)]}-" if lap else "") + unused[place])

        for name in names:
            for at in name.given:
                letter = initials.setdefault(words[at], letters[len(initials) % len(letters)])
                if name.family or at != name.given[-1]:
                    _write_initial(text, at, letter)
                else:
                    new = f"{letter}. {surname(families.get(words[at], words[at]))}"
                    text.put(at, new, lemma=new)
            for at in name.family:
                text.replace(at, surname(words[at]), lemma=surname(words[at]))
        return text.edits()


@dataclass(frozen=True)
class SwapAndAnonymise:
    lexicon: Lexicon

    def __call__(self, record: Record, random: Random) -> list[Edit]:
        text = Text(record, self.lexicon)
        swap_all(text)
        codes: dict[str, str] = {}
        for name in find_names(text):
            for at in sorted(name.given + name.family):
                code = codes.setdefault(text.words[at], f"E{len(codes) + 1}")
                text.put(at, code, lemma=code)
        return text.edits()
