"""Finds every place where a text has a name, and tells it from words and other names that are spelt the same."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from unslant import Pair, Span
from unslant.support import Record
from unslant_relations.swapping.kinds import Category, category_of
from unslant_relations.swapping.names import Words
from unslant_relations.swapping.spellings import (
    SUFFIXES,
    Form,
    Occurrence,
    abbreviates,
    affixes,
    is_verb,
    name_within,
    spellings,
    stem,
    stems,
)
from unslant_relations.swapping.vocabulary import (
    ARTICLES,
    DEGREES,
    GENDERED_TITLES,
    MONTHS,
    PRONOUNS,
    TITLES,
    given_names,
    ordinary_words,
    place_class,
    word_set,
)

_OPENING_BRACKETS, _CLOSING_BRACKETS = word_set("( [ -LRB-"), word_set(") ] -RRB- , ;")
_BEFORE_A_SENTENCE = word_set(". ! ? : \" “ `` '' ”") | {""}
_BEFORE_A_PLACE_OR_TIME = word_set(
    "in near outside across throughout since until during last next early late"
)
_BEFORE_ANYTHING = word_set("to from at of on by for into through around toward towards visit visited left")
_EVERYDAY_ABBREVIATIONS = word_set("US U.S UK U.K TV AM PM OK IT ID CEO DNA") | DEGREES
_SHORT_TITLES = word_set("mr mrs ms mx dr prof sen rep gov gen col capt lt sgt rev st")
_BESIDE_A_NAME = TITLES | SUFFIXES | word_set("province county district region")
_FIRST_UNSPACED_LETTER = "\u2e80"  # from here on are the scripts of Chinese, Japanese and Korean


@dataclass
class Slot:
    """One name of a text, in its fullest form, and every place that it has there."""

    kind: str
    words: Words
    category: Category | None
    occurrences: list[Occurrence] = field(default_factory=list)

    @property
    def person(self) -> bool:
        return self.category == "person"

    @property
    def shortened(self) -> bool:
        return any(each.form != "full" for each in self.occurrences)


def find_slots(
    record: Record, mentions: Sequence[Span], people: Collection[str], entities: Sequence[Span]
) -> list[Slot]:
    """The names of the mentions, in their order. "Mira Voss ... Voss" is one, whichever is the mention.

    A name is left out if the text has a word that may or may not be that name, since no swap is then sure.

    Args:
        record: The text.
        mentions: Spans that do not overlap in part, with their kinds as types.
        people: The kinds that are people, beside the usual ones.
        entities: All that is marked in the text. "York" inside the entity "New York" is not the mention "York".
    """
    search = _Search(record, mentions, people, entities)
    # People and long names come first, so that they claim their short forms.
    order = sorted(mentions, key=lambda m: (search.category(m) != "person", m.start - m.end, m.start))
    slots = {mention: search.slot(mention) for mention in dict.fromkeys(order)}
    return [slot for mention in dict.fromkeys(mentions) if (slot := slots[mention])]


@lru_cache(maxsize=64)  # a sentence often has many pairs
def positions_of_stems(tokens: Words) -> Mapping[str, Sequence[int]]:
    positions: dict[str, list[int]] = {}
    for position, each in enumerate(map(stem, tokens)):
        positions.setdefault(each, []).append(position)
    return positions


@lru_cache(maxsize=64)
def _has_initials(tokens: Words) -> bool:
    return any(word[:1].isupper() and (word[1:2].isupper() or word[1:2] == ".") for word in tokens)


def starts_of(spelling: Words, tokens: Words) -> list[int]:
    """Where the text has these stems."""
    starts = positions_of_stems(tokens).get(spelling[0], ())
    return [start for start in starts if stems(tokens[start : start + len(spelling)]) == spelling]


def word_before(tokens: Words, start: int) -> str:
    """The word before a place, past the stop of "Mr ." or "K ."."""
    if start > 1 and tokens[start - 1] == ".":
        word = tokens[start - 2]
        return word if word.lower() in _SHORT_TITLES or (len(word) == 1 and word.isupper()) else "."
    return tokens[start - 1] if start else ""


def opens_sentence(tokens: Words, start: int) -> bool:
    return word_before(tokens, start) in _BEFORE_A_SENTENCE


class _Search:
    """Gives the words of one text to the names that they belong to."""

    def __init__(
        self, record: Record, mentions: Sequence[Span], people: Collection[str], entities: Sequence[Span]
    ) -> None:
        self._tokens, self._people, self._entities = record.tokens, people, entities
        self._own = [record.subject, record.object] if isinstance(record, Pair) else []
        self._names = {mention: self._name_within(mention) for mention in mentions}
        self._mention_at = {word: m for m in (*self._own, *mentions) for word in range(*m.bounds)}
        self._taken: set[int] = set()
        self._defined: set[Words] = set()  # abbreviations that brackets explain

    def category(self, span: Span) -> Category | None:
        return "person" if span.type in self._people else category_of(span.type or "")

    def slot(self, mention: Span) -> Slot | None:
        """`None` if the mention belongs to an earlier slot, or if some word's meaning is unsure."""
        words, own = self._names[mention]
        if not self._taken.isdisjoint(range(own.start, own.end)):
            return None
        slot = Slot(mention.type or "", words, self.category(mention))
        if self._stands_once(own):
            self._take(slot, own)
            return slot
        for occurrence in self._lengthened(slot, own) or [own]:
            self._take(slot, occurrence)
        forms = dict(spellings(slot.words, slot.category))
        forms.setdefault(stems(words), slot.occurrences[0].form)
        for start in starts_of(stems(slot.words), self._tokens):
            bracket = self._bracket_after(start + len(slot.words))
            if bracket and abbreviates(short := self._tokens[slice(*bracket.bounds)], slot.words):
                forms.setdefault(stems(short), "initials")
                self._defined.add(stems(short))
        sure = [self._take_all(slot, spelling, form) for spelling, form in forms.items()]
        return slot if all(sure) and not self._is_inside_a_word(words) else None

    def _stands_once(self, own: Occurrence) -> bool:
        """A quick test that most names pass: the text has no other word that could belong to them."""
        positions, words = positions_of_stems(self._tokens), self._tokens[own.start : own.end]
        beside = self._word(own.start - 1), self._word(own.end)
        if any(word[:1].isupper() or word in _OPENING_BRACKETS for word in beside):
            return False
        is_once = all(len(positions[each]) == 1 for each in stems(words))
        return is_once and words[0] < _FIRST_UNSPACED_LETTER and not _has_initials(self._tokens)

    def _name_within(self, span: Span) -> tuple[Words, Occurrence]:
        return name_within(self._tokens, span, self.category(span) == "person")

    def _word(self, position: int) -> str:
        return self._tokens[position] if 0 <= position < len(self._tokens) else ""

    def _take(self, slot: Slot, occurrence: Occurrence) -> None:
        slot.occurrences.append(occurrence)
        self._taken.update(range(occurrence.start, occurrence.end))

    def _is_free(self, start: int, end: int) -> bool:
        return not any(word in self._taken or word in self._mention_at for word in range(start, end))

    def _is_inside_a_word(self, name: Words) -> bool:
        """In a script without spaces, a repeat may lie anywhere in a run of letters."""
        text = "".join(name)
        return text >= _FIRST_UNSPACED_LETTER and any(text in word and text != word for word in self._tokens)

    def _bracket_after(self, end: int) -> Span | None:
        """The few words in the brackets that open at `end`."""
        if self._word(end) not in _OPENING_BRACKETS:
            return None
        closings = (n for n in range(end + 2, end + 10) if self._word(n) in _CLOSING_BRACKETS)
        return next((Span(end + 1, closing) for closing in closings), None)

    @cached_property
    def _entities_at(self) -> Mapping[int, list[Span]]:
        found = defaultdict(list)
        for entity in self._entities:
            for word in range(*entity.bounds):
                found[word].append(entity)
        return found

    def _lengthened(self, slot: Slot, own: Occurrence) -> list[Occurrence]:
        """If the mention is short for a name in the text, make that the slot's name, and give both places."""
        for start, end, form in self._longer_names(slot, own):
            if start <= own.start < end:  # only half of the name is marked
                other = (
                    Occurrence(start, start + 1, "first")
                    if form == "last"
                    else Occurrence(end - 1, end, "last")
                )
                found = other._replace(ending=affixes(self._tokens[other.start])[2])
            else:
                found = Occurrence(
                    start, end, ending=affixes(self._tokens[end - 1])[2] if slot.person else ""
                )
            if self._is_free(found.start, found.end):
                slot.words = (
                    *self._tokens[start : end - 1],
                    self._tokens[end - 1].removesuffix(found.ending),
                )
                return [own._replace(form=form), found]
        return []

    def _longer_names(self, slot: Slot, own: Occurrence) -> Iterator[tuple[int, int, Form]]:
        """Names that the mention may be short for, the likeliest first."""
        tokens, short = self._tokens, stems(slot.words)
        for start in starts_of(short, tokens):
            beside = [bracket.bounds] if (bracket := self._bracket_after(start + len(short))) else []
            if self._word(start - 1) in _OPENING_BRACKETS and self._bracket_after(start - 1):
                beside += [(first, start - 1) for first in range(start - 2, max(start - 10, -1), -1)]
            fitting = [(a, b) for a, b in beside if abbreviates(slot.words, tokens[a:b])]
            # In "Sun Steel Works (SSW)" the letters also fit the last two words.
            fitting.sort(key=lambda bounds: short not in spellings(tokens[slice(*bounds)], slot.category))
            for first, end in fitting:
                self._defined.add(short)
                yield first, end, "initials"
        if len(short) > 1 or not slot.words[0][:1].isupper():
            return
        starts = positions_of_stems(tokens).get(short[0], ())
        marked = (
            self._entities if slot.words[0].isupper() else [e for n in starts for e in self._entities_at[n]]
        )
        candidates = [
            self._name_within(entity)[1][:2]
            for entity in marked
            if self.category(entity) == slot.category and (slot.category or entity.type == slot.kind)
        ]
        for position in starts if slot.person else ():
            if all(entity.end - entity.start == 1 for entity in self._entities_at[position]):
                candidates += [(n, n + 2) for n in (position - 1, position) if self._is_full_name(n)]
        for start, end in sorted(candidates, key=lambda bounds: (bounds[0] > own.start, -bounds[0])):
            form = spellings(tokens[start:end], slot.category).get(short, "full")
            is_later_namesake = form != "initials" and start > own.start  # "Ilse left, and Ilse Rask did not"
            can_split = not start <= own.start < end or (slot.person and end - start == 2)
            if form != "full" and can_split and not is_later_namesake:
                yield start, end, form

    def _is_full_name(self, start: int) -> bool:
        """Whether a given name and a surname begin here."""
        given, surname = self._word(start), self._word(start + 1)
        is_given = given in given_names() and self._is_part_of_a_name(start)
        return is_given and len(stem(surname)) > 1 and self._is_part_of_a_name(start + 1)

    def _is_part_of_a_name(self, position: int) -> bool:
        """Whether a word would make another name of the word beside it, as "Anton" does of "Voss"."""
        word = self._word(position)
        folded = stem(word)
        if not word[:1].isupper() or folded in _BESIDE_A_NAME or word in ("I", "A", *DEGREES):
            return False
        is_given = word.capitalize() in given_names()
        if opens_sentence(self._tokens, position) or (
            word.isupper() and len(folded) > 1
        ):  # capitals say nothing
            return folded == "new" or (is_given and folded not in ordinary_words())
        return not folded.endswith("day") or is_given  # "Voss Monday said"

    def _take_all(self, slot: Slot, spelling: Words, form: Form) -> bool:
        """Take the places where these stems are the slot's name. It is false if any is unsure."""
        sure = True
        for start in starts_of(spelling, self._tokens):
            end = start + len(spelling)
            if slot.person and form == "first":
                end = self._end_of_surname(slot, start) or end
            if self._taken.isdisjoint(range(start, end)):
                found = self._occurrence(slot, start, end, form if end - start == len(spelling) else "full")
                if is_same := self._is_same_name(slot, found):
                    self._take(slot, found)
                sure &= is_same is not None
        return sure

    def _end_of_surname(self, slot: Slot, start: int) -> int | None:
        """Where the name ends, if it has a middle name here that the mention lacks: "Ilse K. Varga"."""
        for position in range(start + 1, start + 4):
            if stem(word := self._word(position)) == stem(slot.words[-1]):
                return position + 1
            if not (word[:1].isupper() or (word == "." and len(self._word(position - 1)) == 1)):
                break
        return None

    def _occurrence(self, slot: Slot, start: int, end: int, form: Form) -> Occurrence:
        """The affixes of a place are those that the name itself lacks."""
        prefix = affixes(self._tokens[start])[0].removeprefix(affixes(slot.words[0])[0])
        ending = affixes(self._tokens[end - 1])[2].removeprefix(affixes(slot.words[-1])[2])
        return Occurrence(start, end, form, prefix, ending)

    def _is_same_name(self, slot: Slot, found: Occurrence) -> bool | None:
        """Whether words that are spelt like a form of the name are that name. `None` is unsure."""
        inside = range(found.start, found.end)
        mentions = {self._mention_at[word] for word in inside if word in self._mention_at}
        if mentions:
            return len(mentions) == 1 and self._claims(slot, found, mentions.pop())
        is_marked = False
        for entity in {entity for word in inside for entity in self._entities_at[word]}:
            _, within = self._name_within(entity)
            if within.start < found.start or within.end > found.end or self._differs(slot, found, entity):
                return False
            is_marked |= within[:2] == found[:2] and (entity.type == slot.kind or bool(self.category(entity)))
        if found.form in ("initials", "dotted"):
            return self._is_abbreviation(slot, found)
        if self._has_other_bearer(slot, found):
            return False
        if is_marked:
            return True
        if self._is_in_a_longer_name(slot, found):
            return False
        return len(inside) > 1 or self._is_name_by_context(slot, found)

    def _claims(self, slot: Slot, found: Occurrence, mention: Span) -> bool:
        """Whether another mention is the same name."""
        if self._name_within(mention)[1][:2] != found[:2] or self._differs(slot, found, mention):
            return False
        if found.form in ("initials", "dotted"):
            return self._is_abbreviation(slot, found)
        if found.form == "full":
            return True
        # A pair of firms that share a word, such as Square and Square Enix, is often two firms.
        is_alike = self.category(mention) == slot.category and (slot.person or not self._own)
        return is_alike and not self._has_other_bearer(slot, found)

    def _differs(self, slot: Slot, found: Occurrence, marked: Span) -> bool:
        """Whether a type shows another thing. Taggers mix up firms and places, so a whole name needs more."""
        categories = {slot.category, self.category(marked)}
        if None in categories or len(categories) == 1:
            return False
        is_word = found.end - found.start == 1
        return found.form != "full" or (is_word and not categories.isdisjoint(("person", "value")))

    def _is_abbreviation(self, slot: Slot, found: Occurrence) -> bool:
        """Initials count with care: "Uma Singh" is not "the US", nor "Ilse Nagy" the "IN" of a headline."""
        words = self._tokens[found.start : found.end]
        written = "".join(words).removeprefix(found.prefix).removesuffix(found.ending)
        if stems(words) in self._defined:
            return not written.islower()
        in_headline = any(len(w := self._word(n)) > 1 and w.isupper() for n in (found.start - 1, found.end))
        is_everyday = written in _EVERYDAY_ABBREVIATIONS and slot.category != "place"
        return written.isupper() and not (in_headline or is_everyday)

    def _has_other_bearer(self, slot: Slot, found: Occurrence) -> bool:
        """After "Mira Voss and Anton Voss", a bare "Voss" is Anton. So is "Mr. Voss"."""
        if not slot.person or found.form != "last":
            return False
        titled = GENDERED_TITLES.get(stem(word_before(self._tokens, found.start)))
        if titled and (gender := given_names().get(slot.words[0])):
            return titled != gender
        own = {each.end - 1 for each in slot.occurrences}
        for position in reversed(positions_of_stems(self._tokens)[stem(self._tokens[found.end - 1])]):
            if position < found.start and (position in own or self._is_full_name(position - 1)):
                return position not in own
        return False

    def _is_in_a_longer_name(self, slot: Slot, found: Occurrence) -> bool:
        """As "Voss" is in "Anton Voss", and "New York" in "New York Times"."""
        if not self._tokens[found.start][:1].isupper() or (slot.category is None and found.form == "full"):
            return False
        if not found.ending and self._is_part_of_a_name(found.end):
            return not (slot.person and found.end - found.start > 1)
        before = found.start - 1 - (word_before(self._tokens, found.start) != self._word(found.start - 1))
        return found.end - found.start == 1 and self._is_part_of_a_name(before)

    def _is_name_by_context(self, slot: Slot, found: Occurrence) -> bool | None:
        """For one word, which may also be an ordinary word, a month or a place."""
        word, name = self._tokens[found.start].removeprefix(found.prefix), "".join(slot.words)
        folded, before, after = (
            stem(word),
            stem(word_before(self._tokens, found.start)),
            self._word(found.end),
        )
        is_ordinary, is_place_or_month = folded in ordinary_words(), folded in MONTHS or place_class(folded)
        if word.islower() and not name.islower():
            if slot.category is None:  # "Digoxin", at the start of a sentence, is "digoxin"
                return found.form == "full" and name[1:].islower()
            is_word = is_ordinary or before in ARTICLES or len(folded) < 4
            return False if is_word or (found.form != "full" and not slot.person) else is_verb(after) or None
        if before in TITLES and slot.category:
            return slot.person
        if found.form == "full" and not slot.person:
            return not (is_ordinary and name.isupper() and not word.isupper())  # "Who" is not the WHO
        if before in _BEFORE_A_PLACE_OR_TIME:
            return False if is_place_or_month or not slot.person else None
        if folded in MONTHS and (before[:1].isdigit() or after[:1].isdigit()):
            return False
        if not slot.person and (is_place_or_month or before in ("of", "from")):
            return is_verb(after)
        if is_place_or_month and (before in _BEFORE_ANYTHING or before in ARTICLES) and not found.ending:
            return None
        if is_ordinary and (opens_sentence(self._tokens, found.start) or not word.istitle()):
            if after in ARTICLES or after in PRONOUNS:  # "Will the firm recover?"
                return False
            return is_verb(after) or after in (",", "is", "was") or bool(found.ending) or None
        return True
