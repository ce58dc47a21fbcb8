"""Finds the finite verbs of a subject pronoun, and changes their number."""

from collections.abc import Iterator

from unslant_english.text import Text, with_features
from unslant_english.words import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    MODALS,
    PARTICIPLES,
    PASTS,
    PLAIN,
    PREPOSITIONS,
    PRONOUNS,
    QUOTES,
    STOPS,
    SUBJECTS,
    VERBS,
    WORDS,
    add_s,
    drop_s,
    ends_in_s,
    is_adverb,
    is_open,
    is_participle,
    is_past,
    is_plural,
    lemma,
)

_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}
_SINGULAR = {plural: singular for singular, plural in _PLURAL.items()} | {"'re": "'s", "'ve": "'s"}
_FINITE = (AUXILIARIES | MODALS) - {"be", "been"}
_NOT = ("n't", "nt", "not")
_DASHES = ("-", "--", "—", "–")
_ASIDES = {",": (",",), "(": (")",), "[": ("]",), "-lrb-": ("-rrb-",)} | dict.fromkeys(_DASHES, _DASHES)
_LINKS = frozenset({"and", "but", "or", "nor", "yet", "then", "so", "&", ",", "/"})
_OBJECTS = (DETERMINERS | PRONOUNS) - SUBJECTS | {"you"}
_REACH = 60  # words searched for a further verb of one subject


def _skip_adverbs(text: Text, at: int) -> int:
    words = text.words
    while True:
        word = words[at]
        if (word, words[at + 1]) in _ADVERB_PAIRS:
            at += 2
        elif (
            is_adverb(word)
            or word in WORDS["before_verb"]
            and (word != "like" or ends_in_s(words[at + 1]))
            or word.endswith(("self", "selves"))
            or word in ("*", "_")
        ):
            at += 1
        else:
            return at


_ADVERB_PAIRS = frozenset(
    tuple(pair.split())
    for pair in (
        *("no longer", "no doubt", "kind of", "sort of", "of course", "in fact", "in turn", "at least"),
        *("at last", "at once", "at first", "at times", "for one", "as well", "after all", "as usual"),
        *("straight up", "low key", "by now", "right now", "in particular", "for example", "for instance"),
    )
)


def _is_singular_verb(text: Text, at: int) -> bool:
    word = text.words[at]
    if word in _PLURAL or word == "'s" or (word == "s" and text.touches(at)):
        return True
    tag = text.tag(at)
    return tag == "VBZ" if tag else ends_in_s(word) or word == "skis"


def _is_plural_verb(text: Text, at: int) -> bool:
    word, tag = text.words[at], text.tag(at)
    if word in _SINGULAR:
        return True
    if tag:
        return tag == "VBP"
    if word in PASTS and word in PLAIN:  # "they put": take the tense of the words around
        near = text.words[max(0, at - 12) : at] + text.words[at + 1 : at + 12]
        return not any(w in ("was", "were", "did") or (is_past(w) and w not in PLAIN) for w in near)
    unlisted = (
        word.endswith(("ing", "s"))
        or word in WORDS["adjective"]
        or word in ("gonna", "gotta", "wanna", "two")
    )
    return (
        word == "like"
        or word in PLAIN
        or (is_open(word) and word.isalpha() and not (unlisted or is_past(word) or word in PARTICIPLES))
    )


def _is_clearly_finite(text: Text, at: int) -> bool:
    word = text.words[at]
    if word in _FINITE:
        return True
    return (ends_in_s(word) and drop_s(word) in PLAIN) or (word in PASTS and word not in PARTICIPLES | PLAIN)


def _verb_before(text: Text, subject: int, end: int) -> int | None:
    """The verb of an inverted clause: "does she", "isn't he", "says she"."""
    words = text.words
    at = subject - 2 if words[subject - 1] in _NOT else subject - 1
    word, before = words[at], words[at - 1]
    after = _skip_adverbs(text, end)
    opens = not before[:1].isalnum() or before in CONJUNCTIONS or before in WORDS["question"]
    if word not in _FINITE:
        quoted = lemma(word) in VERBS["saying"] and (
            not before[:1].isalnum() or before in ("so", "here", "there")
        )
        return at if quoted and not is_open(words[after]) and words[after] not in _FINITE else None
    if word == "'s" and before not in WORDS["question"]:
        return None
    if before in SUBJECTS or (
        before in ("it", "that", "this", "there") and words[at - 2] not in PREPOSITIONS
    ):
        return None
    ending = next((w for w in words[end : end + _REACH] if w in STOPS), "")
    if words[after] in ("have", "had", "do") and word in ("does", "do", "has", "have", "'s"):
        return at
    if _is_clearly_finite(text, after) and (words[after] in _FINITE or not (opens and ending == "?")):
        return None  # "the trouble is he knows"
    if is_past(words[after]) or words[after] in PLAIN or ends_in_s(words[after]):
        fronted = is_adverb(before) or any(w in ("only", "sooner", "little") for w in words[at - 4 : at])
        takes_plain = word in ("does", "do") and words[after] in PLAIN
        return at if opens or fronted or takes_plain or ending == "?" else None
    return at if opens or words[end] not in _ASIDES or ending == "?" else None


def _verb_after(text: Text, end: int) -> int:
    """Where the verb should be, past adverbs and asides."""
    words = text.words
    at = _skip_adverbs(text, end)
    for _ in range(3):
        if words[at] in _ASIDES:
            close = _aside_end(text, at)
        elif words[at] in ("of", "in", "as", "like", "with", "at", "on", "by") and at == end:
            close = next((i for i in range(at + 2, at + 6) if _is_verb_of_clause(text, i)), at)
            close = (
                at
                if any(w in STOPS or w in SUBJECTS or w in CONJUNCTIONS for w in words[at:close])
                else close
            )
        elif words[at] in QUOTES or words[at] in ("…", "...") or words[at : at + 2] == [".", "."]:
            close = at + 1
            while words[close] == ".":
                close += 1
        else:
            break
        at = _skip_adverbs(text, close)
    return at


def _aside_end(text: Text, at: int) -> int:
    words = text.words
    closers = _ASIDES[words[at]]
    for close in range(at + 1, at + 30):
        if words[close] in ("", "?", "!", ";"):
            break
        if words[close] in closers:
            verb = _skip_adverbs(text, close + 1)
            if _is_verb_of_clause(text, verb) or words[verb] in PLAIN or is_past(words[verb]):
                return close + 1
    return at


def _is_verb_of_clause(text: Text, at: int) -> bool:
    word = text.words[at]
    if word in _FINITE:
        return word != "'s"
    if tag := text.tag(at):
        return tag in ("VBZ", "VBP", "VBD")
    known = ends_in_s(word) and drop_s(word) in PLAIN
    return known and text.words[at - 1] not in DETERMINERS and text.words[at - 1] not in PREPOSITIONS


def has_verb(text: Text, at: int) -> bool:
    """For forms that may be a subject or not, such as "it" and "per"."""
    words = text.words
    if words[at - 1] in PREPOSITIONS - {"as", "after", "before", "since", "until", "like"}:
        return False
    verb = _verb_after(text, at + 1)
    if _is_clearly_finite(text, verb):
        return True
    governed = is_open(words[at - 1]) and lemma(words[at - 1]) not in VERBS["reporting"]
    inverted = words[at - 1] in _FINITE | {"n't"} and (
        text.opens_sentence(at - 1) or not is_open(words[verb])
    )
    return inverted or (is_past(words[verb]) and not governed)


def _is_coordinated(text: Text, at: int, previous: int, first: int, plural: bool) -> bool:
    """Is the word after a conjunction another verb of the same subject? `previous` precedes the conjunction."""
    words = text.words
    word, following = words[at], words[at + 1]
    if word in (_SINGULAR if plural else _PLURAL):
        after = words[at + 2] if following in _NOT else following
        return (
            after not in SUBJECTS and after != "there" and not (after == "it" and words[previous + 1] == ",")
        )
    if tag := text.tag(at):
        return tag == ("VBP" if plural else "VBZ") and following not in SUBJECTS - {"you"}
    if text.is_capitalised(at) or not (word in PLAIN if plural else ends_in_s(word)):
        return False
    plain = word if plural else drop_s(word)
    if following in _FINITE or following == "of" and plain not in ("think", "speak", "dream", "die", "hear"):
        return False  # it is the subject of a new clause
    if words[previous] in QUOTES or words[at - 1] in QUOTES:
        return False
    if previous == first:
        return True
    if plain in VERBS["verb"]:
        return word not in ("lives", "thanks") or not is_plural(words[previous]) and following[:1].isalnum()
    if is_past(words[first]) and words[first] not in PLAIN:
        return False
    if following in _OBJECTS - {"that", "which", "every", "all", "each", "this"}:
        return True
    if plain not in PLAIN:
        return False
    if is_plural(words[previous]) and not text.is_capitalised(previous):
        if plain not in VERBS["verb_or_noun"]:
            return False
        return _is_object(following) or following in (
            "to",
            "up",
            "out",
            "off",
            "away",
            "down",
            "back",
            "like",
        )
    if plain in VERBS["noun_or_verb"]:
        return _is_object(following) or following in ("up", "out", "off", "that")
    return True


def _is_object(word: str) -> bool:
    return is_open(word) and not is_past(word) and word not in VERBS["verb"]


def _further_verbs(text: Text, first: int, plural: bool) -> Iterator[int]:
    """Verbs coordinated with the first one, up to a subject that they could belong to instead."""
    words = text.words
    # "they will come and see": a plain form after an auxiliary or "to" is not finite.
    infinitive = words[first] in MODALS or (words[first] == "do" and words[first + 1] in _NOT)
    rival = False  # an inner clause has a subject of the same number
    at = first + 1
    while at < first + _REACH and words[at] not in STOPS:
        word = words[at]
        if word in _LINKS:
            verb = at + 1
            while words[verb] in _LINKS:
                verb += 1
            verb = _skip_adverbs(text, verb)
            if _is_coordinated(text, verb, at - 1, first, plural):
                if rival and word != "," and not (word == "but" and words[verb] in AUXILIARIES):
                    return
                if not (plural and infinitive and words[verb] not in ("are", "were")):
                    yield verb
                first, at, rival = verb, verb, False
            elif word not in (",", "/", "so") and _starts_clause(text, verb):
                return
            elif word == "," and words[verb] in SUBJECTS | {"it", "there"}:
                return
        elif word in ('"', "“", "``") and words[at - 1] in (",", ":"):
            return
        elif word == "to" or word in MODALS:
            infinitive = infinitive or words[at + 1] in PLAIN
        elif plural:
            rival = rival or word in ("i", "we", "they", "are", "were")
        elif word in ("he", "she") or _is_inner_verb(text, at):
            rival = True
        at += 1


def _is_inner_verb(text: Text, at: int) -> bool:
    word, before = text.words[at], text.words[at - 1]
    if word in _PLURAL or text.tag(at) == "VBZ":
        return True
    if word == "'s":
        return before in ("it", "that", "there", "who")
    if not ends_in_s(word):
        return before == "who" and is_past(word)
    if before in ("who", "which", "that") or (before == "it" and drop_s(word) in PLAIN):
        return True
    named = text.is_capitalised(at - 1) or before in text.lexicon.people
    return (
        drop_s(word) in VERBS["verb"] and is_open(before) or (named and drop_s(word) in VERBS["verb_or_noun"])
    )


def _starts_clause(text: Text, at: int) -> bool:
    words = text.words
    if words[at] in SUBJECTS:
        return True
    if not (words[at] in DETERMINERS or words[at] in PRONOUNS or text.is_capitalised(at)):
        return False
    for verb in range(at + 1, at + 5):
        if _is_verb_of_clause(text, verb) or (is_past(words[verb]) and words[verb - 1] not in DETERMINERS):
            return True
        if not (is_open(words[verb]) or words[verb] == "'s" or is_adverb(words[verb])):
            return False
    return False


def verbs_of(text: Text, subject: int, end: int, plural: bool) -> Iterator[int]:
    """The verbs that agree with the subject at `subject:end`, which is now plural or singular."""
    words = text.words
    agrees = _is_plural_verb if plural else _is_singular_verb
    inverted = _verb_before(text, subject, end)
    if inverted is not None:
        if agrees(text, inverted):
            yield inverted
        return
    verb = _verb_after(text, end)
    relative = verb + (words[verb] == ",")
    if words[relative] in ("who", "that", "whom", "whose"):
        inner = _skip_adverbs(text, relative + 1)
        if words[relative] in ("who", "that") and agrees(text, inner):
            yield inner
        if words[subject - 1] in AUXILIARIES or words[subject - 1] in PREPOSITIONS:
            yield from _further_verbs(text, inner, plural)  # "it is he who cooks and sings"
            return
        for verb in range(inner + 1, inner + 20):
            if words[verb] in STOPS:
                return
            plain = plural and words[verb] in VERBS["verb"] and words[verb - 1] not in _FINITE | {"to", "n't"}
            if (plain or _is_verb_of_clause(text, verb)) and words[verb - 1] not in SUBJECTS:
                if words[verb - 1] not in _LINKS - {","}:
                    break
                if agrees(text, verb):
                    yield verb
        else:
            return
    if agrees(text, verb):
        yield verb
    elif not (words[verb] in _FINITE or is_past(words[verb])):
        return
    yield from _further_verbs(text, verb, plural)


def _means_has(text: Text, at: int) -> bool:
    """Is the 's before the word at `at` a perfect's "has"?"""
    words = text.words
    at = _skip_adverbs(text, at)
    word, following = words[at], words[at + 1]
    if word in ("been", "got", "gotta", "had", "gotten"):
        return True
    if not is_participle(word) or following in ("by", "-") or text.is_capitalised(at):
        return False
    has_object = following in _OBJECTS and words[at + 2] not in WORDS["time"] and following != "that"
    if word in VERBS["state"]:
        return following in ("me", "him", "us", "them", "you", "it") and word not in (
            "worried",
            "convinced",
            "scared",
            "surprised",
        )
    if word == "used":
        return following != "to"
    if word in ("known", "seen", "thought", "said", "set", "done", "lost", "finished", "left"):
        passive = ("as", "for", "with", "to") if word != "left" else ("with", "handed", "alone")
        if following in passive or (word in ("done", "lost", "finished") and not following[:1].isalnum()):
            return False
        return word not in ("lost", "set") or following not in PREPOSITIONS
    if word == "gone":
        return following in PREPOSITIONS or _is_object(following)
    if word in VERBS["perfect"] or lemma(word) in VERBS["perfect"] or has_object or following == "that":
        return True
    if following in ("up", "out", "down", "off"):
        return words[at + 2] in _OBJECTS or word in ("given", "woken", "found", "figured")
    return _is_object(following) and not is_adverb(following)


def _plural_of(text: Text, at: int, subject: int, end: int) -> str:
    word = text.words[at]
    if word not in ("'s", "s"):
        return _PLURAL.get(word) or drop_s(word)
    inverted = at < subject
    after = end if inverted else at + 1
    gold = text.column("lemma", at)
    main = text.words[_skip_adverbs(text, after)]
    if inverted and (
        gold == "do"
        or (gold not in ("be", "have") and main in PLAIN - PARTICIPLES - WORDS["adjective"] - {"like"})
    ):
        return " do"
    has = gold == "have" or (gold != "be" and (_means_has(text, after) or (inverted and main == "done")))
    if inverted:
        return " have" if has else " are"
    return "'ve" if has else "'re"


def agree(text: Text, subject: int, end: int, plural: bool) -> None:
    """Make the verbs of the subject at `subject:end` plural, or singular."""
    for at in list(verbs_of(text, subject, end, not plural)):
        word = text.words[at]
        new = _plural_of(text, at, subject, end) if plural else _SINGULAR.get(word) or add_s(word)
        columns = {"feats": with_features(text.column("feats", at), Number="Plur" if plural else "Sing")}
        if word not in ("was", "were"):
            columns["xpos"] = "VBP" if plural else "VBZ"
        if new[0] == " " and text.touches(at) and text.source[at] != text.source[at - 1]:
            new = {" are": "'re", " have": "'ve", " do": "'d"}[
                new
            ]  # a rule cannot add a space between tokens
        text.replace(at, new, **columns)
