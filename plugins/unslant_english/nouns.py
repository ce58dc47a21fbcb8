"""The rules that rewrite gendered nouns and terms of address."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from unslant import Edit
from unslant_english.lexicon import Lexicon, Term
from unslant_english.people import by_person, find_uses, head_of
from unslant_english.pronouns import swap
from unslant_english.text import Record, Text
from unslant_english.words import (
    CLOSED,
    DETERMINERS,
    MODALS,
    NAMES,
    PLAIN,
    SUBJECTS,
    VERBS,
    WORDS,
    drop_s,
    ends_in_s,
    is_adverb,
    is_open,
    is_past,
)

_COMPOUND = re.compile(
    r"((?:(?:ex|step|half|great|grand|co|then|foster)-)*)(\w+)(-in-law|-to-be|-of-(?:one|two|three|four|five|six))?"
)
_ALSO_VERBS = frozenset({"man", "father", "mother", "husband", "lord", "steward", "widow", "queen"})
_VOCATIVES = {"sir": "ma'am", "ma'am": "sir", "madam": "sir"}
_BEFORE_PREDICATE = frozenset(
    {"is", "was", "are", "were", "be", "been", "'s", "am", "as", "born", "assigned"}
)
_PAIRING = ("and", "or", "&", "/")

Found = tuple[int, Term]


def _term(text: Text, word: str) -> Term | None:
    nouns = text.lexicon.nouns
    if word in nouns or "-" not in word:
        return nouns.get(word)
    parts = _COMPOUND.fullmatch(word)
    if not parts or not (term := nouns.get(parts[2])):
        return None
    other, neutral = (new and parts[1] + new + (parts[3] or "") for new in (term.other, term.neutral))
    return replace(term, other=other, neutral=neutral)


def _is_name_part(text: Text, at: int) -> bool:
    """As in "Mr. King", "Father Brown" and "Isle of Man"."""
    words = text.words
    if text.shown[at].isupper() and words[at - 1 - (words[at - 1] == ".")].rstrip(".") in (
        *text.lexicon.short_titles,
        "dr",
    ):
        return True
    if not text.is_capitalised(at) or text.lexicon.singulars.get(text.shown[at], text.shown[at]).endswith(
        ("hman", "hwoman")
    ):
        return False
    if text.is_capitalised(at + 1) and words[at + 1] not in CLOSED:
        return True
    if words[at - 1].rstrip(".") in NAMES["before_surname"] or (
        words[at - 1] == "." and len(words[at - 2]) < 4 and text.shown[at - 2].istitle()
    ):
        return True
    if text.opens_sentence(at):
        return words[at] in ("king", "prince", "guy", "duke")
    term = text.lexicon.nouns.get(words[at])
    familiar = term is not None and term.kind == "relationships" and not term.plural  # "ask Mom"
    return not familiar or (text.is_capitalised(at - 1) and not text.opens_sentence(at - 1))


def _is_noun(text: Text, at: int) -> bool:
    words = text.words
    word, before, after = words[at], words[at - 1], words[at + 1]
    if text.is_kept(at) or _is_name_part(text, at) or text.tag(at).startswith(("VB", "UH")):
        return False
    if "-" in (before, after) and text.record.gaps is None:  # a compound that the file has split
        joined = "".join(words[at - 2 if before == "-" else at : at + 5 if after == "-" else at + 1])
        if not _COMPOUND.fullmatch(joined) and not joined.startswith(("old-", f"{word}-to-be")):
            return False
    if word in ("man", "boy", "dude") and after in (",", "!") and text.opens_sentence(at):
        return words[at + 2].isdigit()  # "Man, 45, held"
    if (word in _ALSO_VERBS or word[:-1] in _ALSO_VERBS) and not text.tag(at):
        if before in SUBJECTS or before in MODALS or before in ("n't", "who"):
            return False
        if after in DETERMINERS - {"that", "which", "whose"} | {"up", "it"}:
            return not (text.opens_sentence(at) or before in ("to", "and", "not") or ends_in_s(before))
    return True


def find_nouns(text: Text) -> Iterator[Found]:
    nouns = text.lexicon.nouns
    for at in text.find({word for word in set(text.words) if word in nouns or "-" in word}):
        if (term := _term(text, text.words[at])) and _is_noun(text, at):
            yield at, term


def _title_end(text: Text, at: int) -> int:
    return at + 2 if text.words[at] in text.lexicon.short_titles and text.words[at + 1] == "." else at + 1


def find_titles(text: Text) -> Iterator[Found]:
    """Terms of address before a name. Those of a couple ("Mr. and Mrs. Shah") are left out."""
    words, titles = text.words, text.lexicon.titles
    for at in text.find({*titles, *(f"{title}." for title in titles)}):
        word, end = words[at].rstrip("."), _title_end(text, at)
        partner = at - 3 if words[at - 2] == "." else at - 2
        if words[at - 1] in _PAIRING and words[partner].rstrip(".") in titles:
            continue
        named = (text.shown[end][:1].isupper() and words[end] not in CLOSED) or words[end] in NAMES[
            "particle"
        ]
        if word in ("mr", "mrs"):
            named = named or is_open(words[end])
        elif not text.shown[at][0].isupper() or (text.shown[at].isupper() and word in ("miss", "ms")):
            continue
        if named and not text.is_kept(at):
            yield at, titles[word]


def _write_title(text: Text, at: int, new: str) -> None:
    end = _title_end(text, at)
    short = new.lower() in text.lexicon.short_titles
    if end > at + 1 and not short:
        text.merge(at, end)
    new += "." if short and text.words[at].endswith(".") else ""
    text.replace(at, new if text.shown[at][0].isupper() else new.lower(), lemma=new)


def _write_noun(text: Text, at: int, new: str, end: int | None = None) -> None:
    """Replace the noun that ends at `end`, and mend its possessive: "girls'" to "children's"."""
    text.replace(at, new, lemma=text.lexicon.singulars.get(new, new))
    end = end or at + 1
    bare = new.endswith("s") and new in text.lexicon.singulars
    if text.words[end] == "'s" and bare:
        text.put(end, text.shown[end][0])
    elif (
        text.words[end] == "'"
        and not bare
        and text.words[end - 1].endswith("s")
        and _is_possessive(text, end)
    ):
        text.put(end, text.shown[end] + ("S" if text.shown[at].isupper() else "s"))


def _is_possessive(text: Text, at: int) -> bool:
    """An apostrophe after a plural may also close a quotation."""
    if tag := text.tag(at):
        return tag == "POS"
    quoted = any(
        text.words[i] in ("'", "`") and not text.words[i - 1].endswith("s")
        for i in range(max(1, at - 12), at)
    )
    return is_open(text.words[at + 1]) and not quoted


def _is_adjective(text: Text, at: int) -> bool:
    """Is "male" or "female" followed by the noun that it describes?"""
    following = text.words[at + 1]
    if tag := text.tag(at + 1):
        return tag.startswith(("NN", "JJ"))
    if not is_open(following) or is_adverb(following) or is_past(following) or following.endswith("ing"):
        return False
    if ends_in_s(following) and drop_s(following) in PLAIN:
        singular = any(word in ("a", "an", "this", "one") for word in text.words[at - 5 : at])
        return (
            drop_s(following) in VERBS["noun_or_verb"]
            and not singular
            and following not in ("states", "reports")
        )
    return following not in WORDS["adjective"] or is_open(text.words[at + 2])


def _neutralise_sex(text: Text, at: int, end: int, neutral: str) -> bool:
    """Deal with "male" and "female" as adjectives. False if the word is a noun."""
    if _is_adjective(text, end - 1):
        text.delete(at, end)
        return True
    before = at - 1
    while is_adverb(text.words[before]):
        before -= 1
    return text.words[before] in _BEFORE_PREDICATE or (
        text.tag(at) == "JJ" and neutral == "person" and text.words[before] not in DETERMINERS
    )


@dataclass(frozen=True)
class NeutralNouns:
    lexicon: Lexicon
    kinds: tuple[str, ...]

    def __call__(self, record: Record, random: Random) -> list[Edit]:
        text = Text(record, self.lexicon)
        found = {at: term for at, term in find_nouns(text) if term.kind in self.kinds}
        done = 0
        for at, term in found.items():
            if at < done or not term.neutral:
                continue
            neutral, done = term.neutral, at + 1
            partner = found.get(at + 2) if text.words[at + 1] in _PAIRING else None
            paired = partner is not None and partner.neutral == neutral and partner.family != term.family
            done = at + 3 if paired else done
            if text.words[at] in ("male", "female") and _neutralise_sex(text, at, done, neutral):
                continue
            if paired and not text.merge(at, done):
                continue
            if paired and text.words[at + 1] in ("and", "&") and not term.plural:  # "mom and dad" are two
                neutral = next((p for p, s in self.lexicon.singulars.items() if s == neutral), neutral)
            _write_noun(text, at, neutral, done)
        if "titles" in self.kinds:
            for at, term in find_titles(text):
                if term.neutral:
                    _write_title(text, at, term.neutral)
        return text.edits()


@dataclass(frozen=True)
class DropTitles:
    lexicon: Lexicon

    def __call__(self, record: Record, random: Random) -> list[Edit]:
        text = Text(record, self.lexicon)
        for at, _ in find_titles(text):
            text.delete(at, _title_end(text, at))
        return text.edits()


def _gendered(text: Text) -> dict[int, Term]:
    """Nouns and titles, with those that stand before a name ("Aunt Polly") or alone ("Yes, sir")."""
    found = dict(find_nouns(text))
    for at in text.find(NAMES["before_given"]):
        term = text.lexicon.nouns.get(text.words[at])
        named = text.words[at + 1] in text.lexicon.names and text.words[at + 2] not in NAMES["place"]
        if term and text.is_capitalised(at) and named:
            found[at] = term
    for at in text.find(_VOCATIVES):
        family = "he" if text.words[at] == "sir" else "she"
        found[at] = Term("descriptors", family, _VOCATIVES[text.words[at]], None)
    return found | dict(find_titles(text))


def _swap_terms(text: Text, found: dict[int, Term]) -> None:
    for at, term in found.items():
        if term.other:
            (_write_title if term.kind == "titles" else _write_noun)(text, at, term.other)


def swap_all(text: Text) -> None:
    _swap_terms(text, _gendered(text))
    swap(text, find_uses(text, frozenset({"he", "she"})))


def _terms_of(text: Text, cluster: int, found: dict[int, Term]) -> dict[int, Term]:
    """In "[[her] uncle's wife]" only "wife" describes the person."""
    own: dict[int, Term] = {}
    for start, end in text.clusters[cluster]:
        head = head_of(text, start, end)
        if "and" in text.words[start:head]:
            continue
        if text.words[head - 3 : head + 1] == ["-", "in", "-", "law"]:
            head -= 4
        first = max((at + 1 for at in range(start, head) if text.words[at] in ("'s", "'")), default=start)
        own |= {at: found[at] for at in range(first, head + 1) if at in found and not found[at].plural}
    return own


@dataclass(frozen=True)
class SwapGender:
    lexicon: Lexicon
    scope: Literal["all", "cluster"]

    def __call__(self, record: Record, random: Random) -> list[Edit]:
        text = Text(record, self.lexicon)
        if self.scope == "all":
            swap_all(text)
            return text.edits()
        found = _gendered(text)
        people = by_person(text, find_uses(text, frozenset({"he", "she"})))
        if text.clusters:
            uses = {group[0].cluster: group for group in people}
            choices = [(_terms_of(text, n, found), uses.get(n, [])) for n in range(len(text.clusters))]
        else:
            choices = [
                (
                    {at: term for at, term in found.items() if term.family == family},
                    [use for group in people for use in group if use.family == family],
                )
                for family in ("he", "she")
            ]
        # A person who is described comes before one who is only a pronoun.
        if choices := [c for c in choices if c[0]] or [c for c in choices if c[1]]:
            terms, pronouns = random.choice(choices)
            _swap_terms(text, terms)
            swap(text, pronouns)
        return text.edits()
