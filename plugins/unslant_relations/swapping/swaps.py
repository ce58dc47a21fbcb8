"""Puts other names in the place of a pair's mentions: for the stress test, for fitting and for training."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, Self

from unslant import Edit, Pair, Span, Tagger, UnslantError
from unslant.plugin import warn
from unslant.support import NameLists, listed
from unslant_relations.labels import USUAL_NEGATIVES
from unslant_relations.swapping.given_names import Gender
from unslant_relations.swapping.kinds import Basis, Kind, Kinds, is_people, swappable
from unslant_relations.swapping.names import Name, NamePool, Words, draw, form_of, pick, read_lists
from unslant_relations.swapping.occurrences import (
    Slot,
    find_slots,
    name_gender,
    reads_well,
    renaming,
    sentence_genders,
    title_gender,
)

TaggerOption = str | Callable[..., Any] | None

_TAGGED_AT_ONCE = 4096


class Swaps:
    """Name swaps that keep a pair's label true, with substitutes from the given pairs or from lists.

    A substitute is of the mention's kind. That is its type, or else the tagger's type, or else its role under
    its gold label, or else its role alone. A guessed type only chooses the name: the copy stays untyped.

    Args:
        pairs: Where the names come from. They are read once.
        tagger: `NAME:LOCATION` or a function. It runs once on each sentence that has an untyped mention.
        names: Lists of substitutes by type (or by role, for untyped data), or a JSON file of them.
        negative: The label that means "no relation", if it is not a usual one.
        device: Where a tagger that is given by name runs.

    Attributes:
        basis: What most kinds were taken from. With `label` the drop is a lower bound, and with `role` the labels
            no longer hold. `lists` is the user's own lists by role.
        common_nouns: Whether most mentions are common nouns, which carry meaning, rather than names.
    """

    def __init__(
        self,
        pairs: Iterable[Pair],
        tagger: str | Tagger | Kinds | None = None,
        names: NameLists | None = None,
        *,
        negative: str | None = None,
        device: str = "cpu",
    ) -> None:
        self._kinds = Kinds.of_option(tagger, device)
        self._lists = None if names is None else NamePool.from_lists(names)
        self._negatives = USUAL_NEGATIVES if negative is None else (negative,)
        found: Counter[tuple[Kind, Name]] = Counter()
        pronouns: dict[Words, set[Gender]] = defaultdict(set)
        common = 0
        for pair in self._tagged(pairs):
            mentions = [(self._kind(pair, role, span), span) for role, span in swappable(pair)]
            found.update((kind, Name.at(pair, span)) for kind, span in mentions)
            common += sum(_is_common_noun(pair, span) for _, span in mentions)
            if genders := sentence_genders(pair.tokens):
                for kind, span in mentions:
                    others = {*self._kinds.entities(pair), *(Span(*s.bounds, k.name) for k, s in mentions)}
                    if not any(other.type == kind.name and not other.overlaps(span) for other in others):
                        pronouns[pair.words(span)] |= genders
        bases: Counter[Basis] = Counter()
        for (kind, _), count in found.items():
            bases[kind.basis] += count
        self.common_nouns = 2 * common > found.total()
        self.basis: Basis = max(sorted(bases), key=bases.__getitem__, default="role")
        if self.basis == "role" and self._kinds.has_tagger:
            self.basis = "tagger"  # what it does not take for a name stays
        if self.basis == "role" and names is not None:
            self.basis = "lists"
        # In an unrelated pair the role says nothing, so a name takes the kind that it has most often in related ones.
        self._usual_kinds = {
            name.words: kind.name
            for kind, name in sorted(found, key=lambda each: (found[each], each[0]))
            if kind.basis == "label" and kind.name
        }
        in_data = NamePool.of((kind.name, name) for kind, name in found if kind.name and name.words)
        if self._lists is not None and found:
            _check_kinds(self._lists, in_data)
        by_kind = {**(self._lists.by_kind if self._lists else {}), **in_data.by_kind}
        self.person_kinds = frozenset(
            k for k, own in by_kind.items() if is_people(k, [name.words for name in own])
        )
        self.pool = _with_genders(self._lists or in_data, self.person_kinds, pronouns)

    def swap(self, pair: Pair, random: Random) -> Pair:
        """A copy of the pair with other names, or the pair itself if it has no other name to take."""
        return self._edited(pair, (random.random(), random.random()))

    def copy(self, pair: Pair, seed: Any) -> Pair:
        """As `swap`, with draws that depend on the seed and the pair's own words alone."""
        first = draw("swap", seed, pair.tokens, pair.subject.bounds, pair.object.bounds)
        return self._edited(pair, (first, first * 2**24 % 1))  # the draw's lower bits make the second

    def copies(self, pairs: Iterable[Pair], seed: Any) -> list[Pair]:
        return [self.copy(pair, seed) for pair in self._tagged(pairs)]

    def for_scoring(self, held: Collection[Words] = ()) -> Self:
        """These swaps without the names that are set aside for mitigators, nor the `held` ones."""
        pool = self.pool.without(held)
        return self._using(pool.for_scoring() if self._lists is None else pool)

    def with_people(self, names: Iterable[Name]) -> Self:
        """These swaps with more names for people to take."""
        more = [(kind, name) for name in names for kind in self.person_kinds]
        return self._using(
            NamePool.of([*more, *((k, n) for k, own in self.pool.by_kind.items() for n in own)])
        )

    def people(self, pair: Pair) -> int:
        """How many people the pair's two mentions name."""
        return sum(slot.person for slot in self._slots(pair))

    def with_names(self, pair: Pair, choices: Sequence[Name], at: float) -> Pair | None:
        """A copy in which only the people are renamed, from `at` that share of the way through the choices.

        It is `None` if the pair names nobody, or if no choice fits its pronouns and titles.
        """
        slots = [slot for slot in self._slots(pair) if slot.person]
        genders = [_gender(pair, slot) for slot in slots]
        names = self._picked(pair, slots, [choices] * len(slots), [at] * len(slots), genders)
        return pair.edit(renaming(slots, names)) if names and None not in names else None

    def edits(self, pair: Pair, draws: Sequence[float]) -> list[Edit]:
        """Edits that give each mention another name, the same wherever it is repeated. Takes two draws."""
        slots = self._slots(pair)
        choices = [
            self.pool.fitting(s.kind, _gender(pair, s), None if s.person else form_of(s.words), s.shortened)
            for s in slots
        ]
        return renaming(slots, self._picked(pair, slots, choices, draws, [None, None]))

    def _slots(self, pair: Pair) -> list[Slot]:
        mentions = [
            (kind, span) for role, span in swappable(pair) if (kind := self._pool_kind(pair, role, span))
        ]
        return find_slots(pair, mentions, self.person_kinds, self._kinds.entities(pair))

    def _picked(
        self,
        pair: Pair,
        slots: Sequence[Slot],
        choices: Sequence[Sequence[Name]],
        draws: Sequence[float],
        genders: Sequence[Gender | None],
    ) -> list[Name | None]:
        """A name for each slot that has one to take. None is in the sentence already, and no two are the same."""
        avoid = {*map(pair.words, self._kinds.entities(pair)), *(slot.words for slot in slots)}
        avoid.update(Name.at(pair, span).words for span in (pair.subject, pair.object))
        names = []
        for slot, own, at, gender in zip(slots, choices, draws, genders, strict=False):
            if name := pick(own, at, avoid, gender, partial(reads_well, pair.tokens, slot)):
                avoid.add(name.words)
            names.append(name)
        return names

    def _edited(self, pair: Pair, draws: Sequence[float]) -> Pair:
        edits = self.edits(pair, draws)
        return pair.edit(edits) if edits else pair

    def _using(self, pool: NamePool) -> Self:
        swaps = copy(self)
        swaps.pool = pool
        return swaps

    def _tagged(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        waiting = iter(pairs)
        while some := list(islice(waiting, _TAGGED_AT_ONCE)):
            self._kinds.prepare(some)
            yield from some

    def _kind(self, pair: Pair, role: str, span: Span) -> Kind:
        kind = self._kinds.of(pair, role, span)
        if kind.basis != "role" or pair.label is None or self._lists is not None:
            return kind
        return Kind("" if pair.label in self._negatives else f"{role} of {pair.label}", "label")

    def _pool_kind(self, pair: Pair, role: str, span: Span) -> str | None:
        """The kind whose names the mention takes. A role alone is the last resort, for data that has no better."""
        name, basis = self._kind(pair, role, span)
        if not name or (basis == "role" and self.basis != "role" and self._lists is None):
            return self._usual_kinds.get(pair.words(span))
        return name


def _is_common_noun(pair: Pair, span: Span) -> bool:
    if not "".join(pair.words(span)).islower():
        return False
    # In text that is all lower case, only an article tells.
    article = span.start > 0 and pair.tokens[span.start - 1] in ("a", "an", "the")
    return article or not "".join(pair.tokens).islower()


def _gender(pair: Pair, slot: Slot) -> Gender | None:
    """The gender that the sentence asks of a substitute: that of its title or its pronouns."""
    if not slot.person:
        return None
    if titled := title_gender(pair.tokens, slot):
        return titled
    pronouns = sentence_genders(pair.tokens)
    if not pronouns:
        return None
    # In "Ann said he left", a man's name for Ann would change who left.
    return name_gender(slot.words) or (pronouns.pop() if len(pronouns) == 1 else None)


def _with_genders(pool: NamePool, people: Collection[str], pronouns: Mapping[Words, set[Gender]]) -> NamePool:
    """A name that no list knows takes the gender of the pronouns that it was seen with, if they agree."""

    def gendered(name: Name) -> Name:
        seen = pronouns.get(name.words, ())
        return name._replace(gender=name_gender(name.words) or (next(iter(seen)) if len(seen) == 1 else None))

    return NamePool({k: list(map(gendered, own)) if k in people else own for k, own in pool.by_kind.items()})


def _check_kinds(lists: NamePool, in_data: NamePool) -> None:
    if unused := sorted(lists.by_kind.keys() - in_data.by_kind.keys()):
        message = f"No mention has the type {listed(unused)} of the name lists. The data has {listed(in_data.by_kind)}."
        if len(unused) == len(lists.by_kind):
            raise UnslantError(message)
        warn(message)


class SwapNames:
    """Replace both mentions of a pair by other names of their kinds, from the data or from a JSON file."""

    def __init__(
        self,
        names: Path | dict[str, list[str]] | None = None,
        tagger: TaggerOption = None,
        negative: str | None = None,
    ) -> None:
        self._lists = None if names is None else read_lists(names)
        self._tagger, self._negative = tagger, negative
        self._swaps = None if names is None else Swaps((), tagger, self._lists)

    def fit(self, records: Iterable[Any]) -> None:
        self._swaps = Swaps(map(_as_pair, records), self._tagger, self._lists, negative=self._negative)
        if self._swaps.basis == "role" and self._swaps.pool.by_kind:
            warn(
                "The pairs have neither entity types nor labels, so swap-names may put a person in the place of a "
                "city. Give it a tagger, as in swap-names:tagger=hf:dslim/bert-base-NER."
            )

    def __call__(self, record: Pair, random: Random) -> list[Edit]:
        if self._swaps is None:
            raise UnslantError("swap-names has no names yet: call its fit(records), or give it names=FILE.")
        return self._swaps.edits(_as_pair(record), (random.random(), random.random()))


def _as_pair(record: Any) -> Pair:
    if not isinstance(record, Pair):
        raise UnslantError(
            "swap-names is for relation pairs. For documents, see the rules r5, zhao and map-names."
        )
    return record
