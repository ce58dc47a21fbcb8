"""What can follow an object pronoun without being its noun: a time, a predicate, or a second object."""

from .noun_phrases import is_person
from .text import Text
from .verbs import FINITE, OBJECTS
from .word_classes import DETERMINERS, PREPOSITIONS, PRONOUNS, QUOTES, STOPS
from .word_forms import (
    PARTICIPLES,
    PASTS,
    PLAIN,
    drop_s,
    ends_in_s,
    is_adverb,
    is_drug,
    is_number,
    is_open,
    is_participle,
    is_past,
    is_plural,
    lemma,
)
from .word_lists import VERBS, WORDS


def is_nominal(word: str) -> bool:
    return is_open(word) and not is_adverb(word)


def modifies_noun(text: Text, at: int) -> bool:
    """Do the modifiers that start here lead up to a noun, as "very old car" does?"""
    words = text.words
    while words[at] in WORDS["degree"] or is_adverb(words[at]) or words[at] == "-":
        at += 1
    if not is_open(words[at]) or is_time(words, at):
        return False
    following = words[at + 1]
    if following == "-":
        return is_open(words[at + 2])
    if following in (",", "and", "but") and _could_describe(words[at + 2]):
        following = words[at + 3]
    if following in WORDS["time"] and following.endswith("day") and len(following) > 5:
        return False  # "found her dead Monday"
    return is_nominal(following) and following not in ("last", "next", "right", "back", "home")


def _could_describe(word: str) -> bool:
    return (
        word in WORDS["adjective"]
        or is_participle(word)
        or (is_nominal(word) and lemma(word) == word and word not in VERBS["verb"])
    )


def is_time(words: list[str], after: int) -> bool:
    """As in "saw her last night" and "met her two years ago"."""
    word, following = words[after], words[after + 1]
    if word in ("last", "next"):
        return following in WORDS["time"] and following not in WORDS["period"]
    if word in WORDS["time"]:
        weekday = word.endswith("day") and len(word) > 5
        ends = not is_nominal(words[after + 1 + (following in WORDS["time"])])
        return (weekday and ends) or (word.endswith("s") and following in ("ago", "later", "earlier"))
    if is_number(word) and following in WORDS["time"] and not word.endswith(("st", "nd", "rd", "th")):
        return words[after + 2] not in ("old", "-", "of", "as", "in", "at", "with") or following == "times"
    return False


def starts_predicate(text: Text, after: int) -> bool:
    """Is the word after the pronoun unable to be, or to begin, a noun phrase?"""
    words = text.words
    word, following = words[after], words[after + 1]
    if text.is_capitalised(after):
        return False
    if (
        word in VERBS["verb"]
        or (is_past(word) and word not in PLAIN)
        or word in ("gone", "done", "taken", "gonna")
    ):
        if word == "say":
            return lemma(words[after - 2]) not in ("have", "get", "say")
        if word in WORDS["verbal_noun"]:
            return following in DETERMINERS or following in PRONOUNS or _is_caused(words, after)
        if word in PASTS and word not in PARTICIPLES:
            return True
        if following in ("up", "out") and is_nominal(words[after + 2]) and not _is_caused(words, after):
            return word not in PLAIN and not modifies_noun(text, after + 1)  # "her follow up visit"
        return not modifies_noun(text, after)
    if ends_in_s(word) and drop_s(word) in VERBS["verb"] and words[after - 2] in PREPOSITIONS:
        return word not in VERBS["plural_noun"] and word not in VERBS["noun_after_preposition"]
    if word in WORDS["adjective"] or word == "little":
        if following in ("home", "back"):  # "her humble home", but "sent her straight home"
            return lemma(words[after - 2]) in VERBS["moving"] and word in ("straight", "safe", "quick")
        return not modifies_noun(text, after) and word not in WORDS["adjectival_noun"]
    if word.endswith("ing") and word not in WORDS["ing_noun"]:
        return following in (DETERMINERS | PRONOUNS) - {"that", "which", "i", "he", "she", "we", "they"}
    if following == "to" and words[after + 2] == word:  # "face to face"
        return True
    return words[after - 2] in PREPOSITIONS and _is_only_verb(text, after)


def _is_caused(words: list[str], after: int) -> bool:
    verb = lemma(words[after - 2])
    return (
        words[after] in PLAIN and verb != "have" and (verb in VERBS["causing"] or verb in VERBS["perceiving"])
    )


def _is_only_verb(text: Text, after: int) -> bool:
    """In "The man behind her coughs" the sentence has no other verb."""
    words = text.words
    word = words[after]
    if lemma(word) not in VERBS["verb_or_noun"] or word.endswith("ing") or words[after - 2] == "of":
        return False
    start = next((i for i in range(after - 3, after - 7, -1) if words[i - 1] in STOPS), None)
    if start is None or words[start] not in DETERMINERS or is_plural(word) == is_plural(words[after - 3]):
        return False
    others = words[start : after - 2] + words[after + 1 : text.next_stop(after)]
    return not any(w in FINITE or is_past(w) or lemma(w) in VERBS["verb"] for w in others)


def is_complement(text: Text, after: int, verb: str) -> bool:
    """Does the verb before the pronoun take what follows it as a second complement?"""
    words = text.words
    word, following = words[after], words[after + 1]
    if word in PLAIN and (verb in VERBS["causing"] or verb in VERBS["perceiving"]):
        return _is_infinitive(word, following, verb)
    if verb in ("let", "help") and following in ("it", "them", "the", "a", "an"):
        return not is_person(text, word)
    doing = word.endswith("ing") and word not in WORDS["ing_noun"] and following != "of"
    if doing and not is_nominal(following) and verb in VERBS["perceiving"] | VERBS["finding"] | {"take"}:
        return True
    if word in WORDS["greeting"] and verb in VERBS["greeting"]:
        return True
    if verb in VERBS["informing"] and _is_clause(text, after):
        return True
    if verb in VERBS["finding"] and not is_nominal(following):
        adjectival = word.endswith(("ous", "ful", "less", "able", "ible", "ish"))
        if adjectival and len(word) > 6 and not word.endswith(("table", "handful", "mouthful")):
            return True
        if word in WORDS["adjective"]:
            return not (word in WORDS["adjectival_noun"] and _has_female_subject(text, after - 2))
        if word in ("company", "prisoner", "hostage") and verb in ("keep", "hold"):
            return True
    if verb in VERBS["naming"]:
        if word in WORDS["role"] and not (following in OBJECTS or following == "'s"):
            return verb != "call" or word == "names"
        if text.is_capitalised(after) or words[after - 1] in QUOTES:
            return verb != "make" and not (verb == "call" and word in text.lexicon.nouns)
    if verb == "take":
        lasts = word in WORDS["time"] | {"ages"} and word.endswith("s") and not is_nominal(following)
        return lasts or word in ("prisoner", "hostage")
    return verb in VERBS["giving"] and _is_gift(text, after, verb)


def _is_infinitive(word: str, following: str, verb: str) -> bool:
    """As in "let her work", but not "saw her work" or "made her head spin"."""
    has_object = following in OBJECTS and following not in ("that", "which")
    if word in WORDS["body"]:
        return has_object and verb in VERBS["causing"]
    if word in VERBS["verb"]:
        if verb == "have" and word in WORDS["verbal_noun"]:
            return has_object
        return following not in VERBS["verb"] or following in ("clean", "open")
    if verb == "let":
        return following not in VERBS["verb"]
    if word in VERBS["noun_or_verb"] or verb == "have":
        return has_object or (verb == "help" and following not in PREPOSITIONS)
    return verb == "help" or has_object or word not in (WORDS["made"] if verb == "make" else WORDS["seen"])


def _noun_phrase_end(text: Text, start: int) -> int:
    end = start + 1
    while is_nominal(text.words[end]) and end < start + 5:
        end += 1
    return end


def _is_clause(text: Text, after: int) -> bool:
    """As in "told her help was coming", but not "was told her son was ill" or "told her son Jo had left"."""
    words = text.words
    if any(word in ("was", "were", "been", "is", "are", "being") for word in words[after - 4 : after - 2]):
        return words[after - 2].endswith("ing") and words[after + 1] in FINITE
    end = _noun_phrase_end(text, after)
    if any(is_person(text, word) for word in words[after:end]):
        return False
    if text.is_capitalised(after) and is_past(words[after + 1]):
        return True
    return words[end] in FINITE and words[end] != "'s" and lemma(words[after - 2]) != "show"


def _has_female_subject(text: Text, verb: int) -> bool:
    """Then "her" is more likely her own than another person."""
    at = verb - 1
    while text.words[at] in FINITE or is_adverb(text.words[at]):
        at -= 1
    return text.words[at] == "she"


def _is_gift(text: Text, after: int, verb: str) -> bool:
    """As in "gave her flowers", but not "gave her flowers to Jo" or "gave her son flowers"."""
    words = text.words
    end = _noun_phrase_end(text, after)
    phrase, following = words[after:end], words[end]
    if any(is_person(text, word) for word in phrase):
        return False
    if (
        following in ("'s", "away", "back", "up")
        or phrase[-1] in WORDS["own"]
        or phrase[0] in ("first", "last")
    ):
        return False
    if verb in ("wish", "bid"):
        return following not in FINITE
    if following == "to" and words[end + 1] not in PLAIN - VERBS["noun_or_verb"] | {"be"}:
        return phrase[-1] in ("access", "directions")
    if following in OBJECTS - {"that", "which", "every", "all", "each", "this"}:
        return False  # "gave her plants some water"
    # A brand, like a mass noun, needs no determiner: "gave her Tylenol".
    branded = (
        text.shown[end - 1][0].isupper() and text.shown[after - 1].islower() and verb in VERBS["handing"]
    )
    if verb == "prescribe" or (verb in VERBS["handing"] and (branded or any(map(is_drug, phrase)))):
        return True
    if verb == "ask":
        return phrase[-1] == "questions"
    if verb == "do":
        return phrase[-1] in WORDS["done_to"]
    if verb not in VERBS["giving_to_another"] and _has_female_subject(text, after - 2):
        return False
    if is_number(phrase[0]) and not phrase[0].endswith(("st", "nd", "rd", "th")) and len(phrase[0]) != 4:
        return True
    if verb not in VERBS["surely_giving"]:
        meal = phrase[-1] in WORDS["meal"]
        if verb in VERBS["cooking"]:
            return meal
        return verb in ("get", "earn", "win") and phrase[-1] in WORDS["earned"]
    if verb in VERBS["showing"] and phrase[-1] in ("work", "support"):
        return False
    if verb in ("deny", "allow", "grant"):  # "denied her bail", but "denied her claims"
        return phrase[-1] in WORDS["mass"]
    return phrase[-1] in WORDS["mass"] or is_plural(phrase[-1]) or phrase[0] in ("little", "further")
