"""Finds the pronouns that stand for one person, and groups them by person."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

from unslant_english.lexicon import PronounSet, Role
from unslant_english.mentions import is_thing
from unslant_english.quoted_pronouns import spoken_of
from unslant_english.roles import role_of
from unslant_english.singular_they import is_one_person, singular_uses
from unslant_english.text import Text
from unslant_english.verbs import has_verb
from unslant_english.word_forms import is_open
from unslant_english.word_lists import DETERMINERS, NAMES, QUOTES, STOPS, WORDS
from unslant_english.works import in_title


@dataclass(slots=True)
class Use:
    """A pronoun in the text, or a generic pair such as "he or she" at `start:end`."""

    start: int
    end: int
    sets: list[PronounSet]  # those that have this form
    cluster: int | None

    @property
    def family(self) -> str:
        return self.sets[0].family

    def role(self, text: Text) -> Role:
        if self.end == self.start + 1:
            return role_of(text, self.start, text.roles(self.start))
        shared = _shared_roles(text, self.start, self.end - 1)
        return role_of(text, self.end - 1, shared)


def _shared_roles(text: Text, first: int, last: int) -> set[Role]:
    return text.roles(last) & (text.roles(first) or {Role.SUBJECT})


def _is_named(text: Text, at: int) -> bool:
    """Is the word talked about, or part of a name or title, instead of being used as a pronoun?"""
    words, shown = text.words, text.shown
    before, after = words[at - 1], words[at + 1]
    if text.is_kept(at) or in_title(text, at) or text.tag(at) in ("NNP", "FW", "UH"):
        return True
    if text.fixed_gender(at) and (after == "-" or text.is_capitalised(at + 1)):  # "Her Majesty", "he - man"
        return True
    if (
        before in QUOTES
        and before not in ("*", "_")
        and (after in QUOTES or (after in (",", ".") and words[at + 2] in QUOTES))
    ):
        near = words[at - 6 : at + 6]
        if any(word in WORDS["about_words"] or word in WORDS["work"] or word == "as" for word in near):
            return True
    for step in (1, -1):
        if words[at + step] == "/" and words[at + 2 * step] in text.lexicon.pronouns:
            first, last = sorted((at, at + 2 * step))
            if (
                not _is_pair(text, first, last)
                or words[last + 1] in ("/", "pronouns")
                or words[first - 1] == "/"
            ):
                return True  # "she/her"
    if text.is_capitalised(at) and not text.opens_sentence(at):
        if before in WORDS["work"] and not is_open(after):
            return True
        if words[at] == "he" and (before in NAMES["before_surname"] or before in ("element", "liquid")):
            return True
    if words[at] == "he":
        return (text.title_before(at) and "." in before) or (before, after) == ("(", ")")
    return shown[at] == "HER" and after in ("2", "-") and words[at + 1 : at + 3].count("2") > 0


def _is_pair(text: Text, first: int, last: int) -> bool:
    pronouns = text.lexicon.pronouns
    if text.words[first] not in pronouns or text.words[last] not in pronouns:
        return False
    families = {pronouns[text.words[at]][0][0].family for at in (first, last)}
    return families == {"he", "she"} and bool(_shared_roles(text, first, last))


def _extent(text: Text, at: int) -> tuple[int, int]:
    words = text.words
    if words[at] == "he" and words[at - 2 : at] == ["s", "/"]:
        return at - 2, at + 1
    if words[at] == "he" and words[at - 3 : at] == ["(", "s", ")"]:
        return at - 3, at + 1
    if words[at + 1] in ("or", "/") and _is_pair(text, at, at + 2):
        # "him or her mother" is two people.
        second_owns = role_of(text, at + 2, text.roles(at + 2)) == Role.DEPENDENT
        if not second_owns or Role.DEPENDENT in _shared_roles(text, at, at + 2):
            return at, at + 3
    return at, at + 1


def _has_own_capital(text: Text, at: int) -> bool:
    """As a name or an acronym has. The start of a sentence and text in capitals explain one otherwise."""
    stressed = text.shown[at] in ("ZE", "XE", "HIR")
    return text.shown[at][0].isupper() and not (
        text.opens_sentence(at) or text.is_in_capitals(at) or stressed
    )


def _is_neopronoun(text: Text, at: int, attested: set[str]) -> bool:
    """For a form that is also another word, outside any gold mention."""
    words = text.words
    word, before, after = words[at], words[at - 1], words[at + 1]
    if (
        word in WORDS["common_homograph"]
        or "-" in (before, after)
        or before in DETERMINERS - {"that", "what"}
    ):
        return False
    if _has_own_capital(text, at) or text.is_capitalised(at + 1):
        return False
    sets = text.lexicon.pronouns[word]
    if any(form != word and form in attested for known, _ in sets for role in known.forms for form in role):
        return True
    if word == "hir":
        return True
    return word in ("ze", "xe", "ey") and after not in STOPS and has_verb(text, at) and text.shown[at] != "Xe"


def find_uses(text: Text, sources: frozenset[str] | None = None) -> list[Use]:
    """The pronouns of single people, of the sets named in `sources` if it is given."""
    words, pronouns = text.words, text.lexicon.pronouns
    places = text.find(pronouns)
    attested = {words[at] for at in places} - WORDS["common_homograph"]
    # Each reads a whole cluster, so it is asked once for a cluster and not for each of its mentions.
    singular = cache(partial(is_one_person, text))
    pronoun_in = cache(partial(_is_pronoun_in, text))
    unclustered: set[int] = set()
    if sources and "they" in sources and not text.clusters:
        unclustered = singular_uses(text, [at for at in places if pronouns[words[at]][0][0].family == "they"])
    quoted = spoken_of(text)
    uses: list[Use] = []
    for at in places:
        word = words[at]
        sets = [known for known, _ in pronouns[word] if sources is None or known.name in sources]
        if not sets or (uses and at < uses[-1].end) or (sets[0].family == "it" and sources is None):
            continue
        family, cluster = sets[0].family, text.cluster_of(at)
        if family == "they":
            if cluster is not None:
                if not singular(cluster):
                    continue
            elif at not in unclustered:
                continue
        elif family == "neo" and word in WORDS["homograph"]:
            if cluster is None:
                if not _is_neopronoun(text, at, attested):
                    continue
            elif not pronoun_in(cluster, word) or _is_other_word(text, at):
                continue
        elif family == "it" and cluster is None and text.clusters:
            continue
        if cluster is None and (at in quoted or _is_named(text, at)):
            continue
        start, end = _extent(text, at) if family in ("he", "she") else (at, at + 1)
        if end > start + 1:
            cluster = text.mentions.get(start, {}).get(end, cluster)
        uses.append(Use(start, end, sets, cluster))
    return uses


def _is_pronoun_in(text: Text, cluster: int, word: str) -> bool:
    """A whole mention may still be a name ("Per", "Fae") or "em" for "them"."""
    words = text.words
    for start, end in text.clusters[cluster]:
        if words[start] == word and _has_own_capital(text, start):
            return False
        opens_name = words[start] == word and text.is_capitalised(start + 1)
        if end > start + 1 and (opens_name or words[end - 1] == word):
            return False
    if word != "em":
        return True
    others = {words[start] for start, _ in text.clusters[cluster]}
    return bool(others & {"e", "ey", "eir", "emself"}) or (
        "they" not in others and is_one_person(text, cluster)
    )


def _is_other_word(text: Text, at: int) -> bool:
    if text.words[at] == "em":
        return text.words[at - 1] == "'"
    return text.tag(at) in ("NNP", "NN") and not text.shown[at].islower()


def by_person(text: Text, uses: Iterable[Use]) -> list[list[Use]]:
    """By gold cluster. Without clusters, all pronouns of one family count as one person."""
    groups: dict[int | str, list[Use]] = {}
    for use in uses:
        if not text.clusters:
            groups.setdefault(use.family, []).append(use)
        elif use.cluster is not None:
            groups.setdefault(use.cluster, []).append(use)
    return [group for key, group in groups.items() if isinstance(key, str) or not is_thing(text, key)]
