"""Puts other names in the place of a pair's mentions: for the stress test, for fitting and for training."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import product
from random import Random
from typing import Any, Self

from unslant import Edit, Pair, Span, Tagger, UnslantError
from unslant.plugin import warn
from unslant.support import NameLists, listed
from unslant.tasks import in_chunks
from unslant_relations.labels import USUAL_NEGATIVES
from unslant_relations.swapping.kinds import Basis, Kind, Kinds, is_ordinary, is_people, swappable
from unslant_relations.swapping.names import Name, Words, draw
from unslant_relations.swapping.occurrences import find_slots
from unslant_relations.swapping.pools import NamePool, as_person
from unslant_relations.swapping.spellings import name_within
from unslant_relations.swapping.substitution import choose, fitting_gender, renaming, starting_at
from unslant_relations.swapping.text import Slot, indexed
from unslant_relations.swapping.vocabulary import WORDS, Gender

TaggerOption = str | Callable[..., Any] | None

_EMPTY_TYPES = re.compile(r"ent(ity)?|thing|noun|nominal|mention|span|(e|arg)\d?", re.IGNORECASE)


class Swaps:
    """Name swaps that keep a pair's label true, with substitutes from the given pairs or from lists.

    A substitute is of the mention's kind. That is its type, or else the tagger's type, or else its role under
    its gold label, or else its role alone. A guessed type only chooses the name: the copy stays untyped.

    Args:
        pairs: Where the names come from. They are read once.
        tagger: `NAME:LOCATION` or a function. It runs once on each sentence that has an untyped mention.
        names: Lists of substitutes by type (or by role, for untyped data), or a JSON file of them.
        negative: The label that means "no relation", if it is not a usual one.
        common_nouns: The user's word on that attribute.

    Attributes:
        basis: What most kinds were taken from. With `label` the drop is a lower bound, and with `role` the labels
            no longer hold. `lists` is the user's own lists by role.
        common_nouns: Whether most mentions are common nouns, which carry meaning, rather than names. Typed
            words are names whatever their case, unless they are everyday ones. Giving `names` says that all are.
        unused_types: The headings of the lists that no mention has.
    """

    def __init__(
        self,
        pairs: Iterable[Pair],
        tagger: str | Tagger | Kinds | None = None,
        names: NameLists | None = None,
        *,
        negative: str | None = None,
        common_nouns: bool | None = None,
    ) -> None:
        self._kinds = Kinds.of_option(tagger)
        self._lists = None if names is None else NamePool.from_lists(names)
        self._negatives = USUAL_NEGATIVES if negative is None else (negative,)
        found: Counter[tuple[Kind, Name]] = Counter()
        pronouns: dict[Words, set[Gender]] = defaultdict(set)
        nouns = 0
        for pair in self._tagged(pairs):
            mentions = [(self._kind(pair, role, span), span) for role, span in swappable(pair)]
            found.update((kind, _name_at(pair, span)) for kind, span in mentions)
            nouns += sum(_is_common_noun(pair, span, kind) for kind, span in mentions)
            if genders := indexed(pair.tokens).pronoun_genders:
                for kind, span in mentions:
                    others = {*self._kinds.entities(pair), *(Span(*s.bounds, k.name) for k, s in mentions)}
                    if not any(other.type == kind.name and not other.overlaps(span) for other in others):
                        pronouns[_name_at(pair, span).words] |= genders
        bases = Counter(kind.basis for kind, _ in found.elements())
        guessed = names is None and 2 * nouns > found.total()
        self.common_nouns = guessed if common_nouns is None else common_nouns
        self.basis: Basis = max(sorted(bases), key=bases.__getitem__, default="role")
        if self.basis == "role" and (self._kinds.has_tagger or names is not None):
            self.basis = "tagger" if self._kinds.has_tagger else "lists"  # what these do not cover stays
        # In an unrelated pair the role says nothing, so a name takes the kind that it has most often in related ones.
        self._usual_kinds = {
            name.words: kind.name
            for kind, name in sorted(found, key=lambda each: (found[each], each[0]))
            if kind.basis == "label" and kind.name
        }
        in_data = NamePool.of((kind.name, name) for kind, name in found if kind.name and name.words)
        self.unused_types = _unused_types(self._lists, in_data) if self._lists and found else []
        by_kind = {**(self._lists.by_kind if self._lists else {}), **in_data.by_kind}
        self.person_kinds = frozenset(kind for kind, own in by_kind.items() if is_people(kind, own))
        self.pool = self._lists or _with_genders(in_data, self.person_kinds, pronouns)

    def swap(self, pair: Pair, random: Random) -> Pair:
        """A copy of the pair with other names, or the pair itself if it has no other name to take."""
        return self._edited(pair, (random.random(), random.random()))

    def copy(self, pair: Pair, seed: Any) -> Pair:
        """As `swap`, with draws that depend on the seed and the pair's own words alone.

        The two orders of a pair get the same names, so a relation with no direction stays one fact.
        """
        first = draw("swap", seed, pair.tokens, *sorted((pair.subject.bounds, pair.object.bounds)))
        return self._edited(pair, (first, first * 2**24 % 1))  # the draw's lower bits make the second

    def copies(self, pairs: Iterable[Pair], seed: Any) -> list[Pair]:
        return [self.copy(pair, seed) for pair in self._tagged(pairs)]

    def for_scoring(self, held: Collection[Words] = ()) -> Self:
        """These swaps without the names that are set aside for mitigators, nor the `held` ones."""
        return self._using(self.pool.for_scoring(held, whole=self._lists is not None))

    def with_people(self, names: Iterable[Name]) -> Self:
        """These swaps with more names for people to take."""
        return self._using(NamePool.of([*product(self.person_kinds, names), *self.pool.named()]))

    def people(self, pair: Pair) -> int:
        """How many people the pair's two mentions name."""
        return sum(slot.person for slot in self._slots(pair))

    def with_names(self, pair: Pair, choices: Sequence[Name], at: float) -> Pair | None:
        """A copy in which only the people are renamed, from `at` that share of the way through the choices.

        It is `None` if the pair names nobody, or if no choice fits its pronouns and titles.
        """
        slots = [slot for slot in self._slots(pair) if slot.person]
        genders = map(fitting_gender, slots)
        fitting = (filter(partial(Name.fits, gender=each), starting_at(choices, at)) for each in genders)
        names = choose(slots, fitting)
        return pair.edit(renaming(slots, names)) if names and None not in names else None

    def edits(self, pair: Pair, draws: Sequence[float]) -> list[Edit]:
        """Edits that give each mention another name, the same wherever it is repeated. Takes two draws."""
        slots = self._slots(pair)
        return renaming(slots, choose(slots, map(self.pool.candidates, slots, draws)))

    def _slots(self, pair: Pair) -> list[Slot]:
        kinds = [(self._pool_kind(pair, role, span), span) for role, span in swappable(pair)]
        mentions = sorted((Span(*span.bounds, kind) for kind, span in kinds if kind), key=lambda m: m.start)
        return find_slots(pair, mentions, self.person_kinds, self._kinds.entities(pair))

    def _edited(self, pair: Pair, draws: Sequence[float]) -> Pair:
        edits = self.edits(pair, draws)
        return pair.edit(edits) if edits else pair

    def _using(self, pool: NamePool) -> Self:
        swaps = copy(self)
        swaps.pool = pool
        return swaps

    def _tagged(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        for chunk in in_chunks(pairs):
            self._kinds.prepare(chunk)
            yield from chunk

    def _kind(self, pair: Pair, role: str, span: Span) -> Kind:
        kind = self._kinds.of(pair, role, span)
        if kind.basis != "role" or pair.label is None or self._lists is not None:
            return kind
        role = "end" if pair.is_undirected(pair.label) else role
        return Kind("" if pair.label in self._negatives else f"{role} of {pair.label}", "label")

    def _pool_kind(self, pair: Pair, role: str, span: Span) -> str | None:
        """The kind whose names the mention takes. A role alone is the last resort, for data that has no better."""
        name, basis = self._kind(pair, role, span)
        if not name or (basis == "role" and self.basis != "role" and self._lists is None):
            return self._usual_kinds.get(_name_at(pair, span).words)
        return name


def _name_at(pair: Pair, span: Span) -> Name:
    """The mention without a possessive."""
    words, place = name_within(pair.tokens, span, person=False)
    name = Name.at(pair, Span(place.start, place.end))
    return name._replace(words=words) if place.ending and len(words) == len(name.words) else name


def _is_common_noun(pair: Pair, span: Span, kind: Kind) -> bool:
    words = pair.words(span)
    is_typed = kind.basis in ("types", "tagger") and not _EMPTY_TYPES.fullmatch(kind.name)
    if not "".join(words).islower() or (is_typed and not is_ordinary(words)):
        return False
    # In text that is all lower case, only an article tells.
    has_article = span.start > 0 and pair.tokens[span.start - 1] in WORDS["article"]
    return has_article or not "".join(pair.tokens).islower()


def _with_genders(pool: NamePool, people: Collection[str], pronouns: Mapping[Words, set[Gender]]) -> NamePool:
    """A name that no list knows takes the gender of the pronouns that it was seen with, if they agree."""

    def person(name: Name) -> Name:
        own, seen = as_person(name), pronouns.get(name.words, ())
        return own._replace(gender=next(iter(seen))) if own.gender is None and len(seen) == 1 else own

    return NamePool.of((k, person(n) if k in people else n) for k, n in pool.named())


def _unused_types(lists: NamePool, in_data: NamePool) -> list[str]:
    if unused := [kind for kind in lists.by_kind if not in_data.of_kind(kind)]:
        message = f"No mention has the type {listed(unused)} of the name lists. The data has {listed(in_data.by_kind)}."
        if len(unused) == len(lists.by_kind):
            raise UnslantError(message)
        warn(message)
    return unused
