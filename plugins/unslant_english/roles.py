"""Which of its roles an ambiguous pronoun has: "thanked her" or "her coat", "his seat" or "is his"."""

from collections.abc import Collection

from unslant_english.agreement import has_verb
from unslant_english.lexicon import Role
from unslant_english.text import Text
from unslant_english.words import (
    AUXILIARIES,
    CLOSED,
    CONJUNCTIONS,
    DETERMINERS,
    MODALS,
    PLAIN,
    PREPOSITIONS,
    PRONOUNS,
    QUOTES,
    STOPS,
    VERBS,
    WORDS,
    is_adverb,
    is_number,
    is_open,
    is_participle,
    is_past,
    is_plural,
    lemma,
)

_POSSESSIVES = frozenset({"my", "your", "his", "her", "our", "their"})
_NOUNS_TOO = frozenset({"will", "might", "can", "inside", "outside", "behind", "down", "off", "above"})
_PARTICLES = frozenset({"up", "out", "off", "down", "away", "back"})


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
    if words[after] in ("$", "£", "€", "#", "@") and words[after + 1][:1].isalnum():
        return after + 1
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
    if words[at + 2] in _POSSESSIVES and is_open(words[at + 3]) and words[at + 4] != "'s":
        return words[at + 2] != words[at]
    owner = next((i for i in range(at + 3, at + 6) if words[i] == "'s"), None)
    if owner is None or not all(is_open(w) or w in DETERMINERS for w in words[at + 2 : owner]):
        return False
    return is_open(words[owner + 1]) and not (
        words[at - 1] in AUXILIARIES and words[owner + 1] in WORDS["adjective"]
    )


def _modifies_noun(text: Text, at: int) -> bool:
    """Do the modifiers that start here lead up to a noun, as "very old car" does?"""
    words = text.words
    while words[at] in WORDS["degree"] or is_adverb(words[at]) or words[at] == "-":
        at += 1
    if not is_open(words[at]):
        return False
    following = words[at + 1]
    if following == "-":
        return is_open(words[at + 2])
    if following in (",", "and", "but") and (
        words[at + 2] in WORDS["adjective"] or is_participle(words[at + 2])
    ):
        following = words[at + 3]
    return _is_nominal(following) and following not in ("last", "next", "right", "back", "home")


def _is_nominal(word: str) -> bool:
    return is_open(word) and not is_adverb(word)


def _has_noun(text: Text, at: int) -> bool:
    """For forms that are possessive either way."""
    words, after = text.words, _next_word(text, at)
    word = words[after]
    if _shares_noun(text, at) or word == "every":
        return True
    if after > at + 1 and word[:1].isalnum():
        return True
    if word in _NOUNS_TOO:
        return not (word in MODALS and (words[after + 1] in PLAIN or words[after + 1] in ("be", "not")))
    if word in WORDS["degree"] or is_adverb(word):
        return _modifies_noun(text, after) or _is_nominal(words[after + 1])
    if word in CLOSED:
        hyphened = words[after + 1] == "-" and is_open(words[after + 2])
        return (
            hyphened
            or word in ("several", "half", "near")
            or (word == "all" and words[at - 1] not in AUXILIARIES)
        )
    if words[at - 1] == "of" and is_open(words[at - 2]) and words[at - 3] in ("a", "an", "this", "that"):
        finite = lemma(word) in VERBS["verb"] or (is_past(word) and not _is_nominal(words[after + 1]))
        if finite and word not in PLAIN and not word.endswith("ing") and word not in ("thought", "lives"):
            return False  # "a friend of his called"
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
        return True
    if _is_time(words, after):
        return (
            before in PREPOSITIONS
            and before not in ("to", "with", "at", "from", "about")
            or verb
            in (
                "spend",
                "enjoy",
                "serve",
            )
        )
    if word in ("back", "home"):
        if before in PREPOSITIONS or verb not in VERBS["moving"]:
            return True
        return following in AUXILIARIES or following in (
            "door",
            "address",
            "number",
            "pain",
            "town",
            "country",
        )
    if word == "right":
        return following not in CLOSED - {"to", "of", "as", "and"} and following != "back"
    if word in ("first", "last", "next", "best", "past") and not _is_nominal(following):
        if word == "past":
            return following not in DETERMINERS
        return verb in ("do", "try", "look", "breathe", "be") or before in AUXILIARIES | {"at", "of", "for"}
    if before in PREPOSITIONS and before not in ("like",):
        if words[at - 2] in VERBS["giving"] or before in _PARTICLES:
            return True
        return not _starts_predicate(text, after)
    return not (_starts_predicate(text, after) or _is_complement(text, after, verb))


def _after_adverb(text: Text, after: int, verb: str, governed: bool) -> bool:
    words = text.words
    word, following = words[after], words[after + 1]
    if word in ("only", "daily", "weekly", "monthly", "yearly", "elderly", "friendly", "motherly", "holy"):
        return _is_nominal(following)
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
        return _is_nominal(following) or following in WORDS["degree"] or is_adverb(following)
    if word in ("so", "too", "now", "then", "not", "never", "always", "still") or (
        word in CLOSED and word not in WORDS["degree"]
    ):
        return False
    if word == "very" and _is_nominal(following) and following not in WORDS["degree"]:
        described = following in WORDS["adjective"] or is_participle(following) or following == "little"
        if not described and verb not in VERBS["finding"]:
            return True  # "her very soul"
    if word.endswith("ly") and _is_nominal(following) and words[after - 2] in PREPOSITIONS:
        return not (is_past(following) or following.endswith("ing")) or _modifies_noun(text, after)
    return following not in WORDS["number"] and _modifies_noun(text, after)


def _is_time(words: list[str], after: int) -> bool:
    """As in "saw her last night" and "met her two years ago"."""
    word, following = words[after], words[after + 1]
    if word in ("last", "next"):
        return following in WORDS["time"] and following not in ("days", "years", "moments", "hours", "months")
    if word in WORDS["time"]:
        return following in ("ago", "later", "earlier") or (
            word.endswith("day") and len(word) > 5 and not is_open(following)
        )
    if is_number(word) and following in WORDS["time"]:
        return words[after + 2] not in ("old", "-", "of", "as", "in", "at", "with") or following == "times"
    return False


def _starts_predicate(text: Text, after: int) -> bool:
    """Is the word after the pronoun unable to be, or to begin, a noun phrase?"""
    word, following = text.words[after], text.words[after + 1]
    if text.is_capitalised(after):
        return False
    if (
        word in VERBS["verb"]
        or (is_past(word) and word not in PLAIN)
        or word in ("gone", "done", "taken", "gonna")
    ):
        if word in (
            "thought",
            "shot",
            "left",
            "beloved",
            "bit",
            "rose",
            "saw",
            "lay",
            "calm",
            "take",
            "keep",
        ):
            return following in DETERMINERS or following in PRONOUNS
        return not _modifies_noun(text, after)
    if word in WORDS["adjective"]:
        return not _modifies_noun(text, after) and word not in ("good", "cold", "fat", "dear", "young", "fit")
    if word.endswith("ing") and word not in WORDS["ing_noun"]:
        return following in (DETERMINERS | PRONOUNS) - {"that", "which", "i", "he", "she", "we", "they"}
    return False


def _is_complement(text: Text, after: int, verb: str) -> bool:
    """Does the verb before the pronoun take what follows it as a second complement?"""
    words = text.words
    word, following = words[after], words[after + 1]
    has_object = following in DETERMINERS or following in PRONOUNS
    if word in PLAIN and (verb in VERBS["causing"] or verb in VERBS["perceiving"]):
        if word in VERBS["verb"] or (
            verb == "let" and word not in ("guard", "head", "hand", "arm", "face", "voice")
        ):
            return following not in VERBS["verb"] or following in ("clean", "open")
        if word in VERBS["noun_or_verb"] or verb == "have":
            return (
                has_object and following != "that" and word not in ("face", "hand", "name", "voice", "book")
            )
        if verb == "make":
            return word not in ("escape", "move", "return", "start", "pick", "claim", "point", "plan", "bow")
        nouns = (
            "work",
            "dress",
            "head",
            "answer",
            "reply",
            "plan",
            "love",
            "show",
            "point",
            "offer",
            "mind",
            "step",
        )
        return verb == "help" or has_object or word not in nouns
    if word.endswith("ing") and word not in WORDS["ing_noun"] and not _is_nominal(following):
        return verb in VERBS["perceiving"] or verb in VERBS["finding"]
    if verb in VERBS["finding"] and not _is_nominal(following):
        adjectival = word.endswith(("ous", "ful", "less", "able", "ible", "ish", "ive"))
        if (adjectival and word not in text.lexicon.people and len(word) > 6) or word in WORDS["adjective"]:
            return True
        if word in ("company", "prisoner", "hostage") and verb in ("keep", "hold"):
            return True
    if verb in VERBS["naming"]:
        if word in WORDS["role"] and not (has_object or following == "'s"):
            return verb != "call" or word == "names"
        if text.is_capitalised(after) or words[after - 1] in QUOTES:
            return verb != "make"
    if verb == "take" and word in ("prisoner", "hostage"):
        return True
    return verb in VERBS["giving"] and _is_gift(text, after, verb)


def _is_gift(text: Text, after: int, verb: str) -> bool:
    """As in "gave her flowers", but not "gave her flowers to Jo" or "gave her son flowers"."""
    words, people = text.words, text.lexicon.people
    end = after
    while _is_nominal(words[end + 1]) and end < after + 4:
        end += 1
    phrase, following = words[after : end + 1], words[end + 1]
    if any(
        word in people or text.lexicon.singulars.get(word) in people or word[:-1] in people for word in phrase
    ):
        return False
    if (
        following in ("'s", "away", "back", "up")
        or phrase[-1] in WORDS["own"]
        or phrase[0] in ("first", "last")
    ):
        return False
    if following == "to" and words[end + 2] not in VERBS["verb"] | VERBS["verb_or_noun"]:
        return phrase[-1] in ("access", "directions")
    if verb == "ask":
        return phrase[-1] == "questions"
    if verb == "do":
        return phrase[-1] in ("good", "justice", "harm", "credit")
    if is_number(phrase[0]) and not phrase[0].endswith(("st", "nd", "rd", "th")) and len(phrase[0]) != 4:
        return True
    if verb not in VERBS["surely_giving"]:
        return verb in ("get", "earn", "win", "feed", "serve") and phrase[-1] in (
            "flowers",
            "recognition",
            "praise",
            "fame",
        )
    if (
        verb in ("show", "bring", "teach", "pay")
        and following in STOPS | PREPOSITIONS
        and phrase[-1] in ("work", "support")
    ):
        return False
    return phrase[-1] in WORDS["mass"] or is_plural(phrase[-1]) or phrase[0] in ("little", "further")
