"""Finds the further verbs of one subject: "she cooks and sings", but not "she sells books and records"."""

from collections.abc import Iterator

from .matrix import (
    belongs_to_matrix,
    interrupts_clause,
    is_comment,
    modifies_outer_noun,
    opens_with_subordinator,
    reports,
)
from .text import Text
from .verbs import FINITE, NOT, OBJECTS, PLURAL, SINGULAR, is_object, is_verb_of_clause, skip_adverbs
from .word_classes import AUXILIARIES, DETERMINERS, MODALS, PREPOSITIONS, PRONOUNS, QUOTES, SUBJECTS
from .word_forms import PLAIN, drop_s, ends_in_s, is_adverb, is_open, is_past, is_plural, lemma
from .word_lists import VERBS, WORDS

_LINKS = frozenset({"and", "but", "or", "nor", "yet", "then", "so", "&", ",", "/"})
_CLOSERS = {"(": ")", "[": "]", "-lrb-": "-rrb-", "“": "”", "``": "''", '"': '"'}
_SURE_OBJECTS = OBJECTS - {"that", "which", "whose", "every", "all", "each", "this", "both"}
_VERB_ENDINGS = ("izes", "ifies")


def further_verbs(text: Text, subject: int, first: int, plural: bool) -> list[int]:
    """The verbs of `subject` that are coordinated with its first one."""
    words, found = text.words, list(_coordinated_verbs(text, subject, first, plural))
    after_comma = [words[link] == "," and words[link + 1] not in _LINKS for link, _ in found]
    own = len(found)
    if any(after_comma) and interrupts_clause(text, subject, first):
        # The outer clause goes on after a bare comma: the first, or the one that follows "eats, drinks and sleeps".
        after_list = (n for n in range(1, own) if after_comma[n] and not after_comma[n - 1])
        own = next(after_list, after_comma.index(True))
    if not plural:
        in_list = any(after_comma[:1]) and own == len(found)
        outer = (n for n in range(own) if not in_list and belongs_to_matrix(text, subject, *found[n]))
        own = next(outer, own)
    return [verb for _, verb in found[:own]]


def has_ambiguous_verb(text: Text, subject: int, first: int) -> bool:
    """As in "Jo says he drinks, but has never left", where either may be the one who never left."""
    found = _coordinated_verbs(text, subject, first, plural=False)
    return any(belongs_to_matrix(text, subject, link, verb) is None for link, verb in found)


def _coordinated_verbs(text: Text, subject: int, first: int, plural: bool) -> Iterator[tuple[int, int]]:
    """Each link with the verb after it, up to a later subject that the verb could belong to instead."""
    words = text.words
    # "they will come and see": a plain form after an auxiliary or "to" is not finite.
    infinitive = words[first] in MODALS or (words[first] == "do" and words[first + 1] in NOT)
    # An inner clause has a subject of the same number. In "the drug he takes causes", the outer one has.
    has_other_subject = not plural and _is_matrix_verb(text, first + 1) and modifies_outer_noun(text, subject)
    in_parenthetical = False  # a comma has come, and no verb of ours after it
    subordinate = opens_with_subordinator(text, subject)
    at, stop = first + 1, text.next_stop(first + 1)
    while at < stop:
        word = words[at]
        if word in _LINKS:
            verb = at + 1
            while words[verb] in _LINKS:
                verb += 1
            verb = _skip_adverbials(text, verb)
            if _is_coordinated(text, verb, at - 1, first, plural):
                closes = in_parenthetical and word == "," and words[at + 1] not in _LINKS
                if not plural and _has_inner_subject(text, first, at, closes):
                    return
                contrasts = word == "but" and words[verb] in AUXILIARIES
                comments = reports(words[first]) and is_comment(text, at, verb)
                if has_other_subject and not (word == "," or contrasts or comments):
                    return
                if not (plural and infinitive and words[verb] not in ("are", "were")):
                    yield at, verb
                first, at, has_other_subject, in_parenthetical = verb, verb, False, False
            elif word == ",":
                main_clause = subordinate and words[at + 1] in DETERMINERS and not _is_listed(text, at + 1)
                if (
                    main_clause
                    or words[verb] in SUBJECTS | {"it", "there"}
                    or (subordinate and _starts_clause(text, verb))
                ):
                    return
                in_parenthetical = True
            elif word not in ("/", "so") and _starts_clause(text, verb):
                return
        elif word in _CLOSERS and _CLOSERS[word] in words[at + 1 : stop] and words[at + 1][:1].isalnum():
            if word == '"' and text.touches(at):
                return  # the subject was inside the quotation
            at = words.index(_CLOSERS[word], at + 1)
        elif word == "”" or (word in ('"', "“", "``", "''") and words[at - 1] in (",", ":")):
            return
        elif word == "to" or word in MODALS:
            infinitive = infinitive or words[at + 1] in PLAIN
        elif plural:
            has_other_subject = has_other_subject or word in ("i", "we", "they", "are", "were")
        elif word in ("he", "she") or _is_inner_verb(text, at, first):
            has_other_subject = True
        at += 1


def _is_matrix_verb(text: Text, at: int) -> bool:
    return is_verb_of_clause(text, at) and text.words[at + 1] not in _LINKS


def _is_listed(text: Text, determiner: int) -> bool:
    """As "the bus" is in "if he takes the car, the bus or the train"."""
    return text.words[determiner + 2] in _LINKS


def _has_inner_subject(text: Text, first: int, link: int, closes_parenthetical: bool) -> bool:
    """Has a clause opened that the next verb belongs to: "he said the driver, 41, was", "... Jo left and is"?"""
    words = text.words
    if words[link] == "but" or words[link + 1] == "but":
        return False
    for at in range(first, link - 1):
        governs = lemma(words[at]) in VERBS["reporting"] and words[at - 1] not in DETERMINERS
        if not (governs or (closes_parenthetical and words[at] in WORDS["clause_opener"])):
            continue
        start = at + 1 + (words[at + 1] in ("me", "us", "him", "them", "police"))
        start += words[start] == "that"
        if words[start] in DETERMINERS or text.is_capitalised(start) or words[start] in text.lexicon.people:
            inner = (i for i in range(start + 1, link) if words[i - 1] not in DETERMINERS)
            verb = next((i for i in inner if words[i] in FINITE - {"'s"} or is_past(words[i])), None)
            if closes_parenthetical or (
                verb and SUBJECTS.isdisjoint(words[start:verb]) and "who" not in words[start:verb]
            ):
                return True
    return False


def _skip_adverbials(text: Text, at: int) -> int:
    """Past adverbs, and a date as in "and in 1990 was". It stops at the "there" of "and there was"."""
    words = text.words
    if words[at] in ("in", "by", "since", "on", "at", "from"):
        end = at + 1
        while words[end][:1].isdigit() or words[end] in WORDS["time"] or words[end] in WORDS["month"]:
            end += 1
        at = end if end > at + 1 else at
    verb = skip_adverbs(text, at)
    return verb - 1 if verb > at and words[verb - 1] in ("there", "here") else verb


def _is_coordinated(text: Text, at: int, previous: int, first: int, plural: bool) -> bool:
    """Is the word after a conjunction another verb of the same subject? `previous` precedes the conjunction."""
    words = text.words
    word, following = words[at], words[at + 1]
    if word in (SINGULAR if plural else PLURAL):
        after = words[at + 2] if following in NOT else following
        asked = after in ("it", "there", "that", "this") and words[text.next_stop(at)] == "?"
        return after not in SUBJECTS and not asked
    if tag := text.tag(at):
        return tag == ("VBP" if plural else "VBZ") and following not in SUBJECTS - {"you"}
    if not (word in PLAIN if plural else ends_in_s(word)):
        return False
    if text.is_capitalised(at) and not (previous == first and text.is_capitalised(first)):
        return False
    plain = word if plural else drop_s(word)
    sure = (plain in VERBS["verb"] and word not in VERBS["plural_noun"]) or word.endswith(_VERB_ENDINGS)
    if not sure and (following in FINITE or (following == "of" and plain != "dream")):
        return False  # it is the subject of a new clause
    if words[at - 1] in QUOTES - {'"', "”", "''", "*", "_"}:
        return False
    if previous == first or sure:
        return True
    return _is_verb_not_noun(text, at, plain, previous, is_past(words[first]) and words[first] not in PLAIN)


def _is_verb_not_noun(text: Text, at: int, plain: str, previous: int, after_past: bool) -> bool:
    """For a word that could be either. A noun needs a noun like it before the conjunction."""
    words = text.words
    following, last = words[at + 1], words[previous]
    after_noun = is_open(last) and not (is_adverb(last) or last in WORDS["adjective"] or last[0].isdigit())
    after_noun = after_noun and not text.is_capitalised(previous) and last not in ("home", "night")
    after_plural = after_noun and is_plural(last)
    if following in _SURE_OBJECTS:
        return not (after_past and (after_plural or plain not in PLAIN))  # "gave the boys and girls a talk"
    if plain not in PLAIN:
        return False
    takes_more = (is_object(following) and not is_adverb(following)) or following in WORDS["particle"]
    if plain in VERBS["noun_or_verb"]:
        return not after_past and (
            takes_more
            or (not after_plural and following == "that")
            or (not after_noun and last[:1].isalpha() and not text.is_capitalised(previous))
        )
    if after_past:
        return not after_plural and (
            following in ("as", "in", "at", "with", "for", "to")
            and (plain in ("work", "live") or not after_noun)
        )
    if takes_more or not after_noun or following in ("to", "like", "as") or following.endswith("ly"):
        return True
    determined = words[previous - 1] in DETERMINERS or (
        words[previous - 2] in DETERMINERS and is_open(words[previous - 1])
    )
    if words[at] in VERBS["plural_noun"]:
        return not after_plural and (determined or following in PREPOSITIONS or is_adverb(following))
    return determined or not after_plural


def _is_inner_verb(text: Text, at: int, first: int) -> bool:
    word, before = text.words[at], text.words[at - 1]
    if word in PLURAL or text.tag(at) == "VBZ":
        return True
    if word == "'s":
        return before in ("it", "that", "there", "who")
    if not ends_in_s(word):
        return before == "who" and is_past(word)
    if text.tag(at):
        return False
    if before in ("who", "which", "that") or (before == "it" and drop_s(word) in PLAIN):
        return True
    if at == first + 1:  # "the man she loves lives here", but "she saves lives and ..."
        return drop_s(word) in VERBS["verb"] and text.words[at + 1] not in _LINKS
    if not is_open(before) or before in WORDS["adjective"]:
        return False
    if drop_s(word) in VERBS["verb"] and word not in VERBS["plural_noun"]:
        return True
    named = text.is_capitalised(at - 1) or before in text.lexicon.people
    opened = not WORDS["subordinator"].isdisjoint((text.words[at - 3], text.words[first - 2]))
    reported = lemma(text.words[first]) in VERBS["opining"] or (opened and text.words[at - 2] == "the")
    return (named or reported) and drop_s(word) in PLAIN - VERBS["noun_or_verb"]


def _starts_clause(text: Text, at: int) -> bool:
    words = text.words
    if words[at] in SUBJECTS:
        return True
    if not (words[at] in DETERMINERS or words[at] in PRONOUNS or text.is_capitalised(at)):
        return False
    for verb in range(at + 1, at + 5):
        if is_verb_of_clause(text, verb) or (is_past(words[verb]) and words[verb - 1] not in DETERMINERS):
            return True
        if not (is_open(words[verb]) or words[verb] == "'s" or is_adverb(words[verb])):
            return False
    return False
