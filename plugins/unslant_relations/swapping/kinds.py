"""What kind of thing each mention is, which decides the names that may take its place."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from unslant import Document, Pair, Span, Tagger
from unslant.tasks import as_tagger, tag
from unslant_relations.swapping.given_names import given_names
from unslant_relations.swapping.names import Words, form_of

Category = Literal["person", "place", "organisation", "value"]
Basis = Literal["types", "tagger", "label", "role", "lists"]

# TACRED marks pronouns as mentions. They are not names, and a name in their place breaks the sentence.
_PRONOUNS = frozenset(
    "i me my we us our you your he him his himself she her hers herself it its they them their who whose".split()  # noqa: SIM905
)
_TYPE_SPELLINGS: dict[Category, str] = {
    "person": "per pers person peop people human patient doctor author writer politician scientist researcher "
    "artist musicalartist actor athlete personname",
    "place": "loc location gpe place city town country state province stateorprovince region fac facility geo",
    "organisation": "org organisation organization company corporation corp firm business institution university "
    "school hospital team band party politicalparty agency employer",
    "value": "date time duration age year num number cardinal ordinal quantity percent percentage money amount "
    "dosage dose strength frequency url email phone title",
}
_CATEGORIES = {word: category for category, words in _TYPE_SPELLINGS.items() for word in words.split()}
# Of a kind's names, the share that open with a given name where the kind is people. Places and firms reach 0.2.
_GIVEN_NAME_SHARE = 0.4


class Kind(NamedTuple):
    """A mention's kind, and what it was taken from."""

    name: str
    basis: Basis


def swappable(pair: Pair) -> list[tuple[str, Span]]:
    """The mentions that can be swapped, each with its role."""
    if pair.subject.overlaps(pair.object) and pair.subject.bounds != pair.object.bounds:
        return []
    return [
        (role, span)
        for role, span in (("subject", pair.subject), ("object", pair.object))
        if (name := pair.words(span))
        and (" ".join(name).lower() not in _PRONOUNS or name[0] in ("US", "WHO", "IT"))
    ]


def category_of(kind: str) -> Category | None:
    """What an entity type stands for, however it is spelt: PER, Peop, `person`, `STATE_OR_PROVINCE`."""
    letters = re.sub(r"[\W_]", "", kind).lower()
    return _CATEGORIES.get(letters) or _CATEGORIES.get(letters.removesuffix("s"))


def is_name(kind: str, words: Words) -> bool:
    """Dates, numbers and pronouns are not names."""
    text = " ".join(words)
    is_pronoun = text.lower() in _PRONOUNS and text not in ("US", "WHO", "IT")
    return category_of(kind) != "value" and any(map(str.isalpha, text)) and not is_pronoun


def is_place(kind: str) -> bool:
    return category_of(kind) == "place"


def is_people(kind: str, names: Collection[Words]) -> bool:
    """Whether a kind is people: by its name or, since types such as `politician` are endless, by its members."""
    if category := category_of(kind):
        return category == "person"
    return sum(words[0] in given_names() for words in names) > _GIVEN_NAME_SHARE * len(names) + 1


class Kinds:
    """Gives each mention its type, or else a tagger's type, or else its role. It never reads a gold label."""

    def __init__(self, tagger: str | Tagger | None = None, device: str = "cpu") -> None:
        self._given, self._device = tagger, device
        self._tagger: Tagger | None = None
        self._entities: dict[Words, Sequence[Span]] = {}

    @classmethod
    def of_option(cls, tagger: Any, device: str = "cpu") -> "Kinds":
        """Parts that are handed the same `Kinds` share one tagger and its tags."""
        return tagger if isinstance(tagger, Kinds) else cls(tagger, device)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tagger": None}  # another process loads its own

    @property
    def has_tagger(self) -> bool:
        return self._given is not None

    def prepare(self, pairs: Iterable[Pair]) -> None:
        """Tag, in one call, the new sentences that have a mention with no type."""
        if self._given is None:
            return
        untyped = {
            pair.tokens: pair
            for pair in pairs
            if not (pair.subject.type and pair.object.type) and pair.tokens not in self._entities
        }
        if untyped:
            self._tagger = self._tagger or as_tagger(self._given, self._device)
            documents = [Document(pair.id, pair.tokens, gaps=pair.gaps) for pair in untyped.values()]
            self._entities.update(zip(untyped, tag(self._tagger, documents), strict=True))

    def forget(self) -> None:
        """Free the tags of the sentences seen so far."""
        self._entities.clear()

    def entities(self, pair: Pair) -> Sequence[Span]:
        """The sentence's entities, from the data or else from the tagger."""
        return pair.entities or self._entities.get(pair.tokens, ())

    def of(self, pair: Pair, role: str, span: Span) -> Kind:
        if span.type:
            return Kind(span.type, "types")
        if self._given is not None:
            self.prepare([pair])
            covered: Counter[str] = Counter()
            for entity in self._entities[pair.tokens]:
                if entity.overlaps(span):
                    covered[str(entity.type)] += min(entity.end, span.end) - max(entity.start, span.start)
            if 2 * covered.total() >= span.end - span.start:
                return Kind(covered.most_common(1)[0][0], "tagger")
            if (form := form_of(pair.words(span))) in ("year", "number"):  # few taggers mark these
                return Kind(form, "tagger")
        return Kind(role, "role")
