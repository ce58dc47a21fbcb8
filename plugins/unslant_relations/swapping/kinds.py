"""What kind of thing each mention is, which decides the names that may take its place."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

from unslant import Document, Pair, Span, Tagger
from unslant.support import Record
from unslant.tasks import as_tagger, tag
from unslant_relations.swapping.names import Name, Words, form_of
from unslant_relations.swapping.vocabulary import PRONOUNS, WORDS, given_names, ordinary_words

Category = Literal["person", "place", "organisation", "value"]
Basis = Literal["types", "tagger", "label", "role", "lists"]

_BROAD_TYPES, _NARROW_TYPES = (
    {word: category for category in get_args(Category) for word in WORDS.get(f"{width}_{category}", ())}
    for width in ("broad", "narrow")
)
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
    mentions = ("subject", pair.subject), ("object", pair.object)
    return [(role, span) for role, span in mentions if not _is_pronoun_or_blank(pair.words(span))]


def _is_pronoun_or_blank(words: Words) -> bool:
    """TACRED marks pronouns as mentions. A name in their place breaks the sentence."""
    text = " ".join(words)
    return not text.strip() or (text.lower() in PRONOUNS and text not in ("US", "WHO", "IT"))


@lru_cache(maxsize=1024)
def common_spelling(kind: str) -> str:
    """The same for PER, Peop and `/people/person`, and for DRUG and `drug_name`."""
    parts = [kind] if " " in kind else re.split(r"[\W_]", kind)
    letters = re.sub(r"[\W_]", "", kind).lower()
    letters = letters if letters in _NARROW_TYPES else letters.removesuffix("name")
    broad = (_BROAD_TYPES.get(part.lower().removesuffix("s")) for part in (letters, *parts))
    return next(filter(None, broad), letters)


@lru_cache(maxsize=1024)
def category_of(kind: str) -> Category | None:
    """What an entity type stands for, if it is a usual one."""
    spelling = common_spelling(kind)
    return _BROAD_TYPES.get(spelling) or _NARROW_TYPES.get(spelling)


def is_ordinary(words: Words) -> bool:
    """Whether these are everyday words in lower case, such as "the company"."""
    return all(word in ordinary_words() or word.removesuffix("s") in ordinary_words() for word in words)


def is_name(kind: str, words: Words) -> bool:
    """Dates, numbers and pronouns are not names, nor is "the company"."""
    category, text = category_of(kind), "".join(words)
    if category == "value" or _is_pronoun_or_blank(words) or not any(map(str.isalpha, text)):
        return False
    is_date = any(word.lower() in WORDS["month"] for word in words) and any(map(str.isdigit, text))
    return not (is_ordinary(words) if category else is_date)


def is_place(kind: str) -> bool:
    return category_of(kind) == "place"


def looks_like_a_person(record: Record, mention: Span) -> bool:
    """For a mention whose type does not say."""
    words = record.words(mention)
    if category_of(mention.type or "") or not 1 < len(words) < 4 or not all(map(str.istitle, words)):
        return False
    return words[0] in given_names() and not is_ordinary((words[-1].lower(),))


def is_people(kind: str, names: Collection[Name]) -> bool:
    """Whether a kind is people: by its name or, since types such as `politician` are endless, by its members."""
    if category := category_of(kind):
        return category == "person"
    return sum(name.words[0] in given_names() for name in names) > _GIVEN_NAME_SHARE * len(names) + 1


class Kinds:
    """Gives each mention its type, or else a tagger's type, or else its role. It never reads a gold label."""

    def __init__(self, tagger: str | Tagger | None = None) -> None:
        self._given = tagger
        self._tagger: Tagger | None = None
        self._entities: dict[Words, Sequence[Span]] = {}

    @classmethod
    def of_option(cls, tagger: Any) -> "Kinds":
        """Parts that are handed the same `Kinds` share one tagger and its tags."""
        return tagger if isinstance(tagger, Kinds) else cls(tagger)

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
            self._tagger = self._tagger or as_tagger(self._given)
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
