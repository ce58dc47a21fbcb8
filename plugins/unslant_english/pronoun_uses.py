"""Finds the pronouns that stand for one person, unlike those of "V used both she and they"."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

from .lexicon import PronounSet, Role
from .noun_phrases import is_thing
from .roles import role_of
from .singular_they import is_one_person, singular_uses
from .text import Text
from .verbs import FINITE, has_verb, skip_adverbs
from .word_classes import DETERMINERS, PREPOSITIONS, QUOTES, STOPS
from .word_forms import is_adverb, is_open, lemma
from .word_lists import NAMES, VERBS, WORDS
from .works import in_title

_JOINERS = frozenset({",", "and", "or", "/", "to", "not", "over", "&", "than"})
_LONGEST = 15  # words of a list of pronouns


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
        return role_of(text, self.end - 1, _shared_roles(text, self.start, self.end - 1))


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
    if before in QUOTES - {"*", "_"} and words[at + 1 + (after in (",", "."))] in QUOTES:
        signs = WORDS["about_words"] | WORDS["work"] | {"as"}
        if not signs.isdisjoint(words[at - 6 : at + 6]):
            return True
    for first, last in ((at, at + 2), (at - 2, at)):  # "she/her", but not "his/her"
        if words[first + 1] == "/" and text.roles(first) and text.roles(last):
            return not _is_pair(text, first, last) or "/" in (words[first - 1], words[last + 1])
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
    as_noun = "-" in (before, after) or before in DETERMINERS - {"that", "what"}
    if (
        as_noun
        or word in WORDS["common_homograph"]
        or _has_own_capital(text, at)
        or text.is_capitalised(at + 1)
    ):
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
            is_used = at in unclustered if cluster is None else singular(cluster)
        elif family != "neo" or word not in WORDS["homograph"]:
            is_used = not (family == "it" and cluster is None and text.clusters)
        elif cluster is None:
            is_used = _is_neopronoun(text, at, attested)
        else:
            is_used = pronoun_in(cluster, word) and not _is_other_word(text, at)
        if not is_used or (cluster is None and (at in quoted or _is_named(text, at))):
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


def spoken_of(text: Text) -> set[int]:
    found: set[int] = set()
    sentences = set()  # those that speak of a pronoun
    for at in text.find(text.lexicon.pronouns):
        if at in found or text.words[at] in WORDS["common_homograph"] or text.cluster_of(at) is not None:
            continue
        run = _listed_with(text, at)
        continued = text.sentence_number(at) in sentences and text.words[at - 1] in _JOINERS | {"say"}
        if _is_about_words(text, run) or (continued and _lacks_verb(text, run)):
            found.update(run)
            sentences.add(text.sentence_number(at))
    return found


def _listed_with(text: Text, first: int) -> list[int]:
    """The pronouns of "she, her and hers". One with a noun or a verb of its own ends the list."""
    words, run = text.words, [first]
    for at in range(first + 1, first + _LONGEST):
        if words[at] in text.lexicon.pronouns and at > run[-1] + 1:
            if _goes_on(text, at) and WORDS["about_words"].isdisjoint(words[at + 1 : at + 3]):
                break
            run.append(at)
        elif words[at] not in _JOINERS and words[at] not in QUOTES:
            break
    return run


def _goes_on(text: Text, at: int) -> bool:
    """Could a noun or a verb of the pronoun's follow it?"""
    after = text.words[skip_adverbs(text, at + 1)]
    return is_open(after) or after in FINITE


def _lacks_verb(text: Text, run: list[int]) -> bool:
    """Is there a subject form that is the subject of nothing?"""
    conjunct = len(run) == 1 and text.words[run[0] + 1] in ("and", "or")
    has_subject = any(text.roles(at) == {Role.SUBJECT} for at in run)
    return has_subject and not (conjunct or _goes_on(text, run[-1]) or has_verb(text, run[-1]))


def _is_about_words(text: Text, run: list[int]) -> bool:
    words, start = text.words, max(text.sentence_bounds(run[0])[0], run[0] - 7)
    skipped = QUOTES | {"both", "either"}
    before = ["", *(word for word in words[start : run[0]] if word not in skipped and not is_adverb(word))]
    last, after = before[-1], [word for word in words[run[-1] + 1 : run[-1] + 5] if word not in QUOTES]
    verbs, opens_with_subject = set(map(lemma, before)), text.roles(run[0]) == {Role.SUBJECT}
    if after[:1] in (["pronoun"], ["pronouns"]) or after[:2] == ["are", "pronouns"]:
        return len(run) > 1 or Role.DEPENDENT not in text.roles(run[0])
    if last in WORDS["about_words"] or (
        not is_open(last) and not WORDS["about_words"].isdisjoint(before[-2:])
    ):
        unused = _lacks_verb(text, run) if last in PREPOSITIONS else not _goes_on(text, run[-1])
        return unused or "pronoun" in after
    if last in ("a", "an"):  # "is it a he or a she?"
        return opens_with_subject and text.shown[run[0] - 1] != "A" and not has_verb(text, run[0])
    if last == "as":
        return not (
            verbs.isdisjoint(VERBS["referring"]) or _goes_on(text, run[-1]) or has_verb(text, run[-1])
        )
    one_set = len(run) > 1 and len({text.lexicon.pronouns[words[at]][0][0] for at in run}) == 1
    if one_set and (lemma(last) == "use" or (last == "(" and opens_with_subject)):  # "use him and his"
        return not _goes_on(text, run[-1])
    if last in PREPOSITIONS - {"like", "between"}:
        chosen = not verbs.isdisjoint(VERBS["choosing_word"] | {"go"})
        return (chosen or (len(run) > 1 and opens_with_subject)) and _lacks_verb(text, run)
    governed = last == "say" or lemma(last) in VERBS["choosing_word"] or "call" in map(lemma, before[-3:])
    return governed and _lacks_verb(text, run)
