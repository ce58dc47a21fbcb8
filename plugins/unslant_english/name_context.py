"""What shows whose name a run of capitalised words is: annotation, a tagger, or the words round it."""

from collections.abc import Callable, Iterable, Sequence

from unslant import Document, Pair, Span

from .name_words import (
    INITIALS,
    TITLES,
    is_given,
    is_jargon,
    is_ordinary,
    is_other_word,
    places,
    surname_start,
    surnames,
    unaccented,
)
from .noun_phrases import head_of, is_thing
from .text import Text
from .verbs import FINITE, is_verb_of_clause, skip_adverbs
from .word_classes import CLOSED, DETERMINERS, POSSESSIVES, PREPOSITIONS
from .word_forms import PLAIN, is_past, lemma
from .word_lists import NAMES, WORDS

Tagger = Callable[[Sequence[Document]], Sequence[Sequence[Span]]]

_BEFORE_THING = (WORDS["work"] | NAMES["place"] | DETERMINERS) - {"called", "that", "which", "both", "either"}


def tagged(text: Text, tagger: Tagger) -> dict[int, bool]:
    """For each word in which the tagger finds a name, whether that is a person's."""
    record = text.record
    sentences = record.sentences if isinstance(record, Document) else ()
    [spans] = tagger([Document(record.id, record.tokens, sentences, gaps=record.gaps)])
    return _by_word(text, spans)


def annotated(text: Text) -> dict[int, bool]:
    """The same from the file's entity types, and from clusters that have a pronoun."""
    record = text.record
    spans = [*record.entities, record.subject, record.object] if isinstance(record, Pair) else []
    kind = ""
    for token, bits in enumerate(map(str, record.columns.get("ner", ()))):
        kind = bits.strip("(*)") if bits.startswith("(") else kind
        spans.append(Span(token, token + 1, kind))
        kind = "" if bits.endswith(")") else kind
    found = _by_word(text, spans)
    for number, cluster in enumerate(text.clusters):
        sets = (text.lexicon.pronouns.get(text.words[start]) for start, end in cluster if end == start + 1)
        families = {known[0][0].family for known in sets if known}
        if families - {"they"}:
            person = not (families <= {"it", "they"} or is_thing(text, number))
            for head in (head_of(text, start, end) for start, end in cluster):
                found[head] = person or found.get(head, False)
    return found


def _by_word(text: Text, spans: Iterable[Span]) -> dict[int, bool]:
    people = text.lexicon.people
    tokens = {
        token: span.type.lower().startswith(("per", "peop")) or span.type.lower() in people
        for span in spans
        if span.type
        for token in range(span.start, span.end)
    }
    return {at: tokens[token] for at, token in enumerate(text.source) if token in tokens} if tokens else {}


def reads_as_person(text: Text, run: list[int]) -> bool:
    """As in "Tamsin Okoye, 34,", "her friend Tamsin Okoye", "Tamsin said" and "Tamsin's brother"."""
    words, end = text.words, run[-1] + 1
    before, (first, second, third) = words[run[0] - 1], words[end : end + 3]
    aged = first in (",", "(") and second.isdigit() and len(second) < 3 and third in (",", ")")
    quoted = third if second == "that" else second
    speaks = first in ("said", "says", "stated", "states") and quoted in ("he", "she")
    introduced = before in text.lexicon.people and words[run[0] - 2] in POSSESSIVES
    relative = text.lexicon.nouns.get(second)
    related = first == "'s" and relative is not None and relative.kind == "relationships" and third != "city"
    return aged or speaks or introduced or related or (first, second) in (("was", "born"), ("(", "born"))


def is_addressed(text: Text, run: list[int]) -> bool:
    """Does it do, or have done to it, what only a person can: "Sofia smiled", "we spoke to Sofia"?"""
    words = text.words
    earlier, before, after = words[run[0] - 2], words[run[0] - 1], words[run[-1] + 1]
    if before in PREPOSITIONS:
        return before in ("to", "with") and lemma(earlier) in NAMES["person_to"]
    acts = lemma(after) in NAMES["human_verb"] and after != lemma(after) and not after.endswith("ing")
    return acts or lemma(before) in NAMES["human_object"] or before in text.lexicon.people


def stands_as_person(text: Text, at: int) -> bool:
    """Is a lone word a subject, an owner or a companion, as a person more often is than a product?"""
    before, after = text.words[at - 1], text.words[at + 1]
    if may_be_thing(text, [at]) or before == "of":
        return False
    return (
        after == "'s"
        or is_past(after)
        or is_verb_of_clause(text, at + 1)
        or before in ("to", "with", "by", "and")
    )


def reads_as_place(text: Text, run: list[int]) -> bool:
    """As in "in Charlotte", "moved to Charlotte", "the city of Charlotte" and "Charlotte, North Carolina"."""
    words, start, end = text.words, run[0], run[-1] + 1
    if words[end] == "'s":
        return False
    before = words[start - 1]
    earlier = [lemma(word) for word in words[start - 4 : start - 1] if word not in ("back", "up", "down")]
    governor = earlier[-1] if earlier else ""
    familiar = len(run) > 1 and words[start] in text.lexicon.names  # "in Thomas Hardy"
    if before == "in":
        return governor in NAMES["dwell"] if familiar else governor not in NAMES["person_in"]
    if before in ("to", "from", "through", "via", "into") and governor in NAMES["travel"]:
        return len(run) == 1 or governor not in ("go", "come", "run", "return")
    if before == "of" and governor in NAMES["place_of"]:
        return True
    if familiar:
        return False
    if before in ("downtown", "rural", "suburban") or (before == "from" and governor in FINITE):
        return True
    second = before in ("and", "or", "to") and text.is_capitalised(start - 2)  # "in Leeds and Gary"
    if second and not is_verb_of_clause(text, end) and not is_past(words[end]):
        return words[start - 3] in PREPOSITIONS and reads_as_place(text, [start - 2])
    if words[end] == ",":
        regions = (" ".join(words[end + 1 : end + 1 + size]) for size in (1, 2))
        return "'s" not in words[end + 2 : end + 4] and any(_is_only_place(text, name) for name in regions)
    defined = words[end] in ("is", "was") and words[end + 1] in ("a", "the")
    return defined and not NAMES["settlement"].isdisjoint(words[end + 2 : end + 4])


def _is_only_place(text: Text, name: str) -> bool:
    return name in places() and name not in text.lexicon.names


def may_be_thing(text: Text, run: list[int]) -> bool:
    """Does it stand where a place or a product more often does: "at Ain Jalut", "the band Mobb Deep"?"""
    before, earlier = text.words[run[0] - 1], text.words[run[0] - 2]
    if text.words[run[-1] + 1] == "'s" or is_addressed(text, run):
        return False
    if before in NAMES["locative"]:
        return lemma(earlier) not in NAMES["gaze"]
    return before in _BEFORE_THING or (before[:1].isdigit() and len(before) < 4)


def is_eponym(text: Text, run: list[int]) -> bool:
    """As in "Bell's palsy", "Lou Gehrig disease" and "Foley Catheter", but not "saw Maria sign"."""
    last, after, later = text.words[run[-1] : run[-1] + 3]
    if after == "'s":
        return later in NAMES["eponym"]
    nouns = NAMES["eponym"] | NAMES["after_eponym"]
    return (after in nouns and after not in PLAIN) or (last in nouns and last not in surnames())


def names_a_finding(text: Text, run: list[int]) -> bool:
    """Does it stand where a note has a diagnosis or a drug: "Hx of Tinea Pedis", "treated for Tinea Pedis"?"""
    before = range(max(text.sentence_bounds(run[0])[0], run[0] - 12), run[0])
    if (
        is_addressed(text, run)
        or text.words[run[0] - 1] in ("by", "pt", "vic")
        or is_past(text.words[run[-1] + 1])
    ):
        return False
    clinical = any(is_jargon(text, at) and not text.shown[at].islower() for at in (*before, run[-1] + 1))
    return clinical or any(text.words[at] in NAMES["before_finding"] for at in before[-4:])


def is_listed_place(text: Text, run: list[int]) -> bool:
    return unaccented(" ".join(text.words[run[0] : run[-1] + 1])) in places()


def surname_before(text: Text, given: list[int]) -> list[int]:
    """The surname before the comma, if the words at `given` are the rest of its name."""
    words, last = text.words, given[0] - 2
    word = unaccented(words[last])
    if words[last + 1] != "," or not text.shown[last][:1].isupper() or len(word) < 2 or len(given) > 3:
        return []
    earlier = words[last - 1]  # as in "Garcia Lopez" and "Van Dyke"
    first_name = is_given(text, earlier) or earlier in NAMES["given_or_word"]
    double = (earlier in surnames() and not first_name) or earlier in NAMES["particle"]
    start = surname_start(text, last - (double and text.is_capitalised(last - 1)))
    labelled = _is_labelled(text, start)
    if word in CLOSED or is_jargon(text, last) or reads_as_place(text, [start]):
        return []
    if word.rpartition("-")[2] not in surnames() and (is_other_word(text, word) or not labelled):
        return []
    ends_name = text.is_capitalised(start - 1) and not (
        is_ordinary(words[start - 1]) and text.opens_sentence(start - 1)
    )
    if not labelled and (ends_name or word in text.lexicon.names or word in places() or word in TITLES):
        return []
    if not all(_is_given(text, at, sure=labelled and len(given) == 1) for at in given):
        return []
    end = given[-1] + 1 + (words[given[-1] + 1] == "." and text.is_initial(given[-1]))
    verb = skip_adverbs(text, end)
    if is_verb_of_clause(text, verb) or is_past(words[verb]):  # not "According to Reed, Helen left"
        opens = text.opens_sentence(start - labelled) or words[start - 1] == ":"
        fits = words[start - 1] != "by" and (
            opens or (labelled and word in surnames() and words[start - 1] == "and")
        )
    else:  # not "Smith, Helen and Tom"
        fits = not (
            words[end] in ("and", ",")
            and text.is_capitalised(end + 1)
            and "," not in words[end + 2 : end + 4]
        )
    return list(range(start, last + 1)) if fits else []


def _is_labelled(text: Text, start: int) -> bool:
    """Is a name to be expected, as after "Attending:", "signed by" and "Marsh, Helen and"?"""
    words = text.words
    earlier, before = words[start - 2 : start]
    if before == ":":
        return (
            earlier in ("pt", "vic", "decedent", "victim")
            or earlier not in NAMES["jargon"] | NAMES["before_finding"]
        )
    another = before in ("and", ";") and "," in words[start - 4 : start - 2]
    return (
        another or before in ("by", "pt", "vic") or before in text.lexicon.people or text.title_before(start)
    )


def _is_given(text: Text, at: int, sure: bool) -> bool:
    word = text.words[at]
    if INITIALS.fullmatch(text.shown[at]):
        return word.endswith(".") or text.words[at + 1] == "." or text.words[at - 1] != ","
    if word in text.lexicon.names or word in NAMES["given_or_word"]:
        return True
    another_surname = word in surnames() and text.words[at + 1] == ","  # "Feng, Spence, and Pratt"
    return not another_surname and (is_given(text, word) or (sure and not is_other_word(text, word)))
