"""Which of its roles an ambiguous pronoun has: "thanked her" or "her coat", "his seat" or "is his"."""

from collections.abc import Collection

from .complements import is_complement, is_nominal, is_time, modifies_noun, starts_predicate
from .lexicon import Role
from .text import Text
from .verbs import has_verb
from .word_classes import AUXILIARIES, CLOSED, CONJUNCTIONS, DETERMINERS, MODALS, PREPOSITIONS, QUOTES
from .word_forms import (
    PARTICIPLES,
    PASTS,
    PLAIN,
    drop_s,
    ends_in_s,
    is_adverb,
    is_open,
    is_participle,
    is_past,
    lemma,
)
from .word_lists import VERBS, WORDS


def role_of(text: Text, at: int, roles: Collection[Role]) -> Role:
    if len(roles) == 1:
        return next(iter(roles))
    tag = text.tag(at)
    if Role.DEPENDENT in roles and tag == "PRP$" and Role.INDEPENDENT not in roles:
        return Role.DEPENDENT
    if Role.SUBJECT in roles and has_verb(text, at):
        return Role.SUBJECT
    if Role.DEPENDENT in roles and tag != "PRP":
        # Treebanks differ on the tag of "his" in "it is his", so PRP$ does not settle that one.
        test = _has_noun if Role.INDEPENDENT in roles else _is_possessive
        if _opens_mention(text, at) or test(text, at):
            return Role.DEPENDENT
    return next((role for role in (Role.OBJECT, Role.INDEPENDENT) if role in roles), min(roles))


def _opens_mention(text: Text, at: int) -> bool:
    following = text.words[at + 1]
    longer = any(end > at + 1 for end in text.mentions.get(at, ()))
    return longer and is_open(following) and text.source[at + 1] != text.source[at]


def _next_word(text: Text, at: int) -> int:
    """The word after the pronoun, past an opening quote, a sign or a bracketed aside."""
    words, after = text.words, at + 1
    if words[after] in ("um", "uh", "er"):
        after += 1 + (words[after + 1] == ",")
        return after if is_open(words[after]) else at + 1
    if words[after] in ("$", "£", "€", "#", "@") and words[after + 1][:1].isalnum():
        return after + 1
    if (
        words[after] == "."
        and words[after + 1][:1].isdigit()
        and text.touches(after + 1)
        and not text.touches(after)
    ):
        return after + 1  # "his .38"
    if words[after] in ("(", "[", "-lrb-", "-lsb-"):
        close = next((i for i in range(after, after + 6) if words[i] in (")", "]", "-rrb-", "-rsb-")), None)
        if close and is_open(words[close + 1]) and not is_past(words[close + 1]):
            return close + 1
        return after + 1 if words[after] in ("[", "-lsb-") else after
    if words[after] in QUOTES and words[after + 1][:1].isalnum():
        if words[after - 2] == words[after]:  # emphasis round the pronoun itself
            return after + 1
        if text.record.gaps is not None:
            return after + 1 if text.touches(after + 1) else after
        earlier = words[max(0, at - 60) : at]
        sentence = earlier[len(earlier) - earlier[::-1].index("") :] if "" in earlier else earlier
        if words[after] in ("“", "``", "`") or (words[after] != "”" and not sentence.count(words[after]) % 2):
            return after + 1
    return after


def _shares_noun(text: Text, at: int) -> bool:
    """As in "his and Ana's flat" and "his or her seat"."""
    words = text.words
    if words[at + 1] not in ("and", "or", "/", "&"):
        return False
    if words[at + 2] in WORDS["personal_possessive"] and is_open(words[at + 3]) and words[at + 4] != "'s":
        return words[at + 2] != words[at]
    owner = next((i for i in range(at + 3, at + 6) if words[i] == "'s"), None)
    if owner is None or not all(is_open(w) or w in DETERMINERS for w in words[at + 2 : owner]):
        return False
    return is_open(words[owner + 1]) and not (
        words[at - 1] in AUXILIARIES and words[owner + 1] in WORDS["adjective"]
    )


def _has_noun(text: Text, at: int) -> bool:
    """For forms that are possessive either way."""
    words, after = text.words, _next_word(text, at)
    word = words[after]
    if _shares_noun(text, at) or word == "every":
        return True
    if after > at + 1 and word[:1].isalnum():
        return True
    if word in WORDS["closed_or_noun"]:
        return not (word in MODALS and (words[after + 1] in PLAIN or words[after + 1] in ("be", "not")))
    if word in WORDS["degree"] or is_adverb(word):
        return modifies_noun(text, after) or is_nominal(words[after + 1])
    if word in CLOSED:
        hyphened = words[after + 1] == "-" and is_open(words[after + 2])
        return (
            hyphened
            or word in ("several", "half", "near")
            or (word == "all" and words[at - 1] not in AUXILIARIES)
        )
    if words[at - 1] == "of" and is_open(words[at - 2]) and words[at - 3] in ("a", "an", "this", "that"):
        # "a friend of his called", but "a copy of his works"
        owned = words[at - 2] in text.lexicon.people or words[at - 3] in ("this", "that")
        if ends_in_s(word):
            sure = drop_s(word) in VERBS["verb"] and word not in VERBS["plural_noun"]
            return not (sure or (owned and drop_s(word) in PLAIN - VERBS["noun_or_verb"]))
        if is_past(word) and word not in PLAIN and word != "thought":
            return lemma(word) not in VERBS["verb"] and is_nominal(words[after + 1])
    return is_open(word)


def _is_possessive(text: Text, at: int) -> bool:
    """For forms that are either possessive or an object."""
    words, after = text.words, _next_word(text, at)
    before, word, following = words[at - 1], words[after], words[after + 1]
    verb = lemma(before)
    governed = before[:1].isalnum() and before not in CONJUNCTIONS
    if _shares_noun(text, at):
        return words[at + 1] in ("or", "/") or not governed or before in PREPOSITIONS or before in AUXILIARIES
    if not word[:1].isalnum():
        return False
    if word == "own" or (following == "-" and is_open(words[after + 2]) and text.record.gaps is None):
        return word not in ("and", "but")
    if after > at + 1 and words[at + 1] in QUOTES and verb not in VERBS["naming"] | {"tell", "ask"}:
        return word not in CLOSED or text.is_capitalised(after)
    if (
        word in DETERMINERS
        and text.is_capitalised(after)
        and text.is_capitalised(after + 1)
        and not text.is_capitalised(at)
    ):
        return before in PREPOSITIONS or not governed  # a title: "in her The Long Road"
    if word == "every":
        return following not in WORDS["time"] and following not in ("single", "other", "now", "so", "few")
    if word in ("will", "might"):
        return not (following in PLAIN or following in ("be", "not") or is_adverb(following))
    if word in WORDS["degree"] or is_adverb(word):
        return _after_adverb(text, after, verb, governed)
    if word in CLOSED:
        return (word == "all" and verb == "give" and not following[:1].isalnum()) or (
            word in ("several", "near") and not governed
        )
    if not governed:
        return not (
            before in ("but", "and", "than") and word in PASTS - PARTICIPLES and starts_predicate(text, after)
        )
    if is_time(words, after):
        dated = before in ("on", "for") and word != "next" and not text.is_capitalised(after)
        return before in WORDS["during"] or verb in ("spend", "enjoy", "serve") or dated
    if word in ("back", "home"):
        if before in PREPOSITIONS or verb not in VERBS["moving"]:
            return True
        if words[at - 2] == "she" and verb in VERBS["of_own_back"]:
            return word == "home" or verb in ("hit", "throw", "put")
        return following in AUXILIARIES or following in WORDS["after_back_or_home"]
    if word == "right":
        return verb != "serve" and following not in CLOSED - {"to", "of", "as", "and"} and following != "back"
    if word in WORDS["rank"] and not is_nominal(following):
        if word == "past":
            return following not in DETERMINERS
        return verb in VERBS["before_rank"] or before in AUXILIARIES | {"at", "of", "for", "as"}
    if before in PREPOSITIONS and before not in ("like",):
        if words[at - 2] in VERBS["giving"] or before in WORDS["particle"]:
            return True
        return not starts_predicate(text, after)
    return not (starts_predicate(text, after) or is_complement(text, after, verb))


def _after_adverb(text: Text, after: int, verb: str, governed: bool) -> bool:
    words = text.words
    word, following = words[after], words[after + 1]
    if word in WORDS["adjective_in_ly"]:
        return is_nominal(following)
    if word in ("later", "earlier"):  # "her later novels", but "saw her later Monday"
        return (
            is_nominal(following)
            and not is_time(words, after + 1)
            and not starts_predicate(text, after + 1)
            and not (following.endswith("ing") and following not in WORDS["ing_noun"])
        )
    if word in ("then", "very", "now") and following in text.lexicon.people | {
        "own",
        "first",
        "best",
        "being",
    }:
        return True
    if word in ("more", "less", "much") and verb in VERBS["giving"]:
        return False
    if not governed:
        return is_nominal(following) or following in WORDS["degree"] or is_adverb(following)
    if word in WORDS["clause_adverb"] or (word in CLOSED and word not in WORDS["degree"]):
        return False
    if word in ("very", "pretty") and is_nominal(following) and following not in WORDS["degree"]:
        described = following in WORDS["adjective"] or is_participle(following) or following == "little"
        if not described and (verb not in VERBS["finding"] or following in WORDS["body"]):
            return True  # "her very soul"
    if (
        word.endswith("ly")
        and is_nominal(following)
        and not is_time(words, after + 1)
        and following not in WORDS["adjective"] | WORDS["degree"] | WORDS["number"]
    ):
        return not (is_past(following) or following.endswith("ing")) or modifies_noun(text, after)
    return following not in WORDS["number"] and modifies_noun(text, after)
