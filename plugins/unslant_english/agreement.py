"""Makes the verbs of a subject pronoun agree with it."""

from collections.abc import Iterator

from .coordination import further_verbs
from .text import Text, with_features
from .verbs import (
    FINITE,
    OBJECTS,
    PLURAL,
    SINGULAR,
    is_object,
    is_plural_verb,
    is_singular_verb,
    is_verb_of_clause,
    skip_adverbs,
    verb_after,
    verb_before,
)
from .word_classes import AUXILIARIES, PREPOSITIONS, QUOTES, STOPS, SUBJECTS
from .word_forms import PARTICIPLES, PLAIN, add_s, drop_s, is_adverb, is_open, is_participle, is_past, lemma
from .word_lists import VERBS, WORDS


def verbs_of(text: Text, subject: int, end: int, plural: bool) -> Iterator[int]:
    """The verbs that agree with the subject at `subject:end`, which is now plural or singular."""
    words = text.words
    agrees = is_plural_verb if plural else is_singular_verb
    inverted = verb_before(text, subject, end)
    if inverted is not None:
        if agrees(text, inverted):
            yield inverted
        return
    verb = verb_after(text, end)
    relative = verb + (words[verb] == ",")
    if words[relative] in ("who", "that", "whom", "whose"):
        inner = skip_adverbs(text, relative + 1)
        if words[relative] in ("who", "that") and agrees(text, inner):
            yield inner
        if words[subject - 1] in AUXILIARIES or words[subject - 1] in PREPOSITIONS:
            yield from further_verbs(text, subject, inner, plural)  # "it is he who cooks and sings"
            return
        for verb in range(inner + 1, inner + 20):
            if words[verb] in STOPS:
                return
            plain = plural and words[verb] in VERBS["verb"] and words[verb - 1] not in FINITE | {"to", "n't"}
            if (plain or is_verb_of_clause(text, verb)) and words[verb - 1] not in SUBJECTS:
                if words[verb - 1] not in ("and", "but", "or"):
                    break
                if agrees(text, verb):
                    yield verb
        else:
            return
    if agrees(text, verb):
        yield verb
    elif not (words[verb] in FINITE or is_past(words[verb]) or _is_abbreviated(text, verb)):
        return
    yield from further_verbs(text, subject, verb, plural)


def _is_abbreviated(text: Text, at: int) -> bool:
    """As the verbs of "he c/o pain", "she OD'd" and "he dx with asthma" are."""
    word = text.words[at]
    short = len(word) < 5 and word.isalpha() and is_open(word) and word not in PLAIN
    return text.words[at + 1] in ("/", "'d") or short or "." in word.strip(".")


def _means_has(text: Text, at: int) -> bool:
    """Is the 's before the word at `at` a perfect's "has"?"""
    words = text.words
    at = skip_adverbs(text, at)
    word, following = words[at], words[at + 1]
    if word in VERBS["only_perfect"]:
        return True
    if not is_participle(word) or following in ("by", "-") or text.is_capitalised(at):
        return False
    has_object = following in OBJECTS and words[at + 2] not in WORDS["time"] and following != "that"
    if word in VERBS["state"]:
        return (
            following in ("me", "him", "us", "them", "you", "it") and word not in VERBS["state_with_clause"]
        )
    if word == "called":
        return not (text.is_capitalised(at + 1) or following in QUOTES or following in ("a", "an", "that"))
    if word == "wanted":
        return following not in ("for", "in", "on") and following[:1].isalnum()
    if word == "used":
        return following != "to"
    if word in VERBS["perfect_or_passive"]:
        passive = ("as", "for", "with", "to") if word != "left" else ("with", "handed", "alone")
        if following in passive or (word in ("done", "lost", "finished") and not following[:1].isalnum()):
            return False
        return word not in ("lost", "set") or following not in PREPOSITIONS
    if word == "gone":
        return following in PREPOSITIONS or is_object(following)
    if word in VERBS["perfect"] or lemma(word) in VERBS["perfect"] or has_object or following == "that":
        return True
    if words[at - 1] in WORDS["perfect_adverb"]:
        return True
    if following in ("up", "out", "down", "off", "on"):
        has_object = following != "on" and words[at + 2] in OBJECTS
        return has_object or word in VERBS["perfect_with_particle"] or (word, following) == ("put", "on")
    return is_object(following) and not is_adverb(following)


def _plural_of(text: Text, at: int, subject: int, end: int) -> str:
    word = text.words[at]
    if word not in ("'s", "s"):
        return PLURAL.get(word) or drop_s(word)
    inverted = at < subject
    after = end if inverted else at + 1
    gold = text.column("lemma", at)
    main = text.words[skip_adverbs(text, after)]
    if inverted and (
        gold == "do"
        or (gold not in ("be", "have") and main in PLAIN - PARTICIPLES - WORDS["adjective"] - {"like"})
    ):
        return " do"
    has = gold == "have" or (gold != "be" and (_means_has(text, after) or (inverted and main == "done")))
    if inverted:
        return " have" if has else " are"
    marked = text.words[at - 1] in ("'", "`")  # the apostrophe is a token of its own
    return ("" if marked else "'") + ("ve" if has else "re")


def agree(text: Text, subject: int, end: int, plural: bool) -> None:
    """Make the verbs of the subject at `subject:end` plural, or singular."""
    for at in list(verbs_of(text, subject, end, not plural)):
        word = text.words[at]
        new = _plural_of(text, at, subject, end) if plural else SINGULAR.get(word) or add_s(word)
        columns = {"feats": with_features(text.column("feats", at), Number="Plur" if plural else "Sing")}
        if stem := text.column("lemma", at):
            columns["lemma"] = stem
        if word not in ("was", "were"):
            columns["xpos"] = "VBP" if plural else "VBZ"
        if new[0] == " " and text.touches(at) and text.source[at] != text.source[at - 1]:
            # A rule cannot add a space between tokens.
            new = {" are": "'re", " have": "'ve", " do": "'d"}[new]
        text.replace(at, new, **columns)
