"""Finds every place where a text has a name."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from unslant import Pair, Span
from unslant.support import Record
from unslant_relations.swapping import namesakes
from unslant_relations.swapping.kinds import Category, category_of
from unslant_relations.swapping.names import Words
from unslant_relations.swapping.spellings import (
    Form,
    Occurrence,
    abbreviates,
    affixes,
    name_within,
    spellings,
    stem,
    stems,
)
from unslant_relations.swapping.text import Slot, indexed
from unslant_relations.swapping.vocabulary import WORDS

_FIRST_UNSPACED_LETTER = "\u2e80"  # from here on are the scripts of Chinese, Japanese and Korean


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


class _Search:
    """Gives the words of one text to the names that they belong to."""

    def __init__(
        self, record: Record, mentions: Sequence[Span], people: Collection[str], entities: Sequence[Span]
    ) -> None:
        self._tokens, self._people, self._entities = record.tokens, people, entities
        self._text = indexed(record.tokens)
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
        slot = Slot(self._text, mention.type or "", words, self.category(mention))
        if self._stands_once(own):
            self._take(slot, own)
            return slot
        for occurrence in self._lengthened(slot, own) or [own]:
            self._take(slot, occurrence)
        forms = dict(spellings(slot.words, slot.category))
        forms.setdefault(stems(words), slot.occurrences[0].form)
        for start in self._text.starts_of(stems(slot.words)):
            bracket = self._text.bracket_at(start + len(slot.words))
            if bracket and abbreviates(short := self._tokens[slice(*bracket.bounds)], slot.words):
                forms.setdefault(stems(short), "initials")
                self._defined.add(stems(short))
        sure = [self._take_all(slot, spelling, form) for spelling, form in forms.items()]
        if slot.person and len(slot.words) == 1 and len(slot.title_genders) > 1:
            # "Mr. Voss and Mrs. Voss" share no more than a surname.
            slot.occurrences = [each._replace(form="last") for each in slot.occurrences]
        return slot if all(sure) and not self._is_inside_a_word(words) else None

    def _stands_once(self, own: Occurrence) -> bool:
        """A quick test that most names pass: the text has no other word that could belong to them."""
        positions, words = self._text.positions, self._tokens[own.start : own.end]
        beside = self._text[own.start - 1], self._text[own.end]
        if any(word[:1].isupper() or word in WORDS["opening_bracket"] for word in beside):
            return False
        is_once = all(len(positions[each]) == 1 for each in stems(words))
        return is_once and words[0] < _FIRST_UNSPACED_LETTER and not self._text.has_initials

    def _name_within(self, span: Span) -> tuple[Words, Occurrence]:
        return name_within(self._tokens, span, self.category(span) == "person")

    def _take(self, slot: Slot, occurrence: Occurrence) -> None:
        slot.occurrences.append(occurrence)
        self._taken.update(range(occurrence.start, occurrence.end))

    def _is_inside_a_word(self, name: Words) -> bool:
        """In a script without spaces, a repeat may lie anywhere in a run of letters."""
        text = "".join(name)
        return text >= _FIRST_UNSPACED_LETTER and any(text in word and text != word for word in self._tokens)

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
            ending = affixes(self._text[end - 1])[2] if slot.person else ""
            if not start <= own.start < end:
                found = Occurrence(start, end, ending=ending)
            elif form == "last":  # only half of the name is marked
                found = Occurrence(start, start + 1, "first")
            else:
                found = Occurrence(end - 1, end, "last", ending=ending)
            if not any(n in self._taken or n in self._mention_at for n in range(found.start, found.end)):
                slot.words = (*self._tokens[start : end - 1], self._text[end - 1].removesuffix(ending))
                return [own._replace(form=form), found]
        return []

    def _longer_names(self, slot: Slot, own: Occurrence) -> Iterator[tuple[int, int, Form]]:
        """Names that the mention may be short for, the likeliest first."""
        tokens, short = self._tokens, stems(slot.words)
        for start in self._text.starts_of(short):
            beside = [bracket.bounds] if (bracket := self._text.bracket_at(start + len(short))) else []
            if self._text[start - 1] in WORDS["opening_bracket"] and self._text.bracket_at(start - 1):
                beside += [(first, start - 1) for first in range(start - 2, max(start - 10, -1), -1)]
            fitting = [(a, b) for a, b in beside if abbreviates(slot.words, tokens[a:b])]
            # In "Sun Steel Works (SSW)" the letters also fit the last two words.
            fitting.sort(key=lambda bounds: short not in spellings(tokens[slice(*bounds)], slot.category))
            for first, end in fitting:
                self._defined.add(short)
                yield first, end, "initials"
        if len(short) > 1 or not slot.words[0][:1].isupper():
            return
        starts = self._text.positions.get(short[0], ())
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
                candidates += [(n, n + 2) for n in (position - 1, position) if self._text.is_full_name(n)]
        for start, end in sorted(candidates, key=lambda bounds: (bounds[0] > own.start, -bounds[0])):
            form = spellings(tokens[start:end], slot.category).get(short, "full")
            is_later_namesake = form != "initials" and start > own.start  # "Ilse left, and Ilse Rask did not"
            can_split = not start <= own.start < end or (slot.person and end - start == 2)
            if form != "full" and can_split and not is_later_namesake:
                yield start, end, form

    def _take_all(self, slot: Slot, spelling: Words, form: Form) -> bool:
        """Take the places where these stems are the slot's name. It is false if any is unsure."""
        sure = True
        for start in self._text.starts_of(spelling):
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
            if stem(word := self._text[position]) == stem(slot.words[-1]):
                return position + 1
            if not (word[:1].isupper() or (word == "." and len(self._text[position - 1]) == 1)):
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
        if not all(self._may_claim(slot, found, mention) for mention in mentions):
            return False
        if mentions and found.form == "full":
            return True
        is_marked = bool(mentions)
        for entity in {entity for word in inside for entity in self._entities_at[word]}:
            _, within = self._name_within(entity)
            if within.start < found.start or within.end > found.end or self._differs(slot, found, entity):
                return False
            is_marked |= within[:2] == found[:2] and (entity.type == slot.kind or bool(self.category(entity)))
        if found.form in ("initials", "dotted"):
            defined = stems(self._tokens[found.start : found.end]) in self._defined
            return namesakes.are_initials(slot, found, defined=defined)
        if namesakes.has_other_bearer(slot, found):
            return False
        if is_marked:
            return True
        if namesakes.is_in_a_longer_name(slot, found):
            return False
        return len(inside) > 1 or namesakes.is_name_by_context(slot, found)

    def _may_claim(self, slot: Slot, found: Occurrence, mention: Span) -> bool:
        """Whether another mention can be the same name."""
        if self._name_within(mention)[1][:2] != found[:2] or self._differs(slot, found, mention):
            return False
        # A pair of firms that share a word, such as Square and Square Enix, is often two firms.
        is_alike = self.category(mention) == slot.category and (slot.person or not self._own)
        return is_alike or found.form in ("full", "initials", "dotted")

    def _differs(self, slot: Slot, found: Occurrence, marked: Span) -> bool:
        """Whether a type shows another thing. Taggers mix up firms and places, so a whole name needs more."""
        categories = {slot.category, self.category(marked)}
        if None in categories or len(categories) == 1:
            return False
        is_word = found.end - found.start == 1
        return found.form != "full" or (is_word and not categories.isdisjoint(("person", "value")))
