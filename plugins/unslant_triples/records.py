"""A text with its triples."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Number
from typing import Any, NamedTuple, Self

from unslant import Document, Edit, UnslantError

VERSION = 1  # of our JSON Lines and tables

_LISTS = ("triples", "triplets", "triplelist", "spolist", "relationmentions")
# What the columns of a file may be called, in lower case and without punctuation.
ROLES = {
    "id": ("id", "uid", "docid", "documentid"),
    "text": ("text", "senttext", "sentence", "sent", "context"),
    "tokens": ("tokens",),
    "triples": (*_LISTS, *(name for each in _LISTS for name in (f"gold{each}", f"{each}gold"))),
    "prediction": tuple(n for each in _LISTS for n in (f"predicted{each}", f"pred{each}", f"{each}pred")),
    "version": ("unslanttriples",),
    "number": ("triple",),
    "subject": ("subject", "head", "subj"),
    "label": ("relation", "predicate", "label"),
    "object": ("object", "tail", "obj"),
}
_KEYS = (
    ("subject", "head", "em1Text", "source"),
    ("relation", "predicate", "label", "type"),
    ("object", "tail", "em2Text", "target"),
)


class Triple(NamedTuple):
    """A fact, as three strings."""

    subject: str
    relation: str
    object: str


def as_triple(given: Any) -> Triple:
    """From three strings, or a mapping with the usual keys. A missing part is blank."""
    if isinstance(given, Mapping):
        given = [given[key] for keys in _KEYS for key in [key for key in keys if key in given][:1]]
        given = [part.get("@value", part) if isinstance(part, Mapping) else part for part in given]  # DuIE 2
    parts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if len(parts) != 3 or not all(isinstance(part, str | Number | None) for part in parts):
        raise UnslantError("a triple must be three strings: its subject, relation and object")
    return Triple(*("" if part is None else str(part).strip() for part in parts))


@dataclass(frozen=True, slots=True)
class TripleDocument(Document):
    """A `Document` with the triples that it states, or that an extractor found.

    Args:
        triples: Each `(subject, relation, object)`. `None` if it is not annotated, or got no answer.

    Example:
        >>> TripleDocument.of("Ada joined Acme.", [("Ada", "works_for", "Acme")]).triples[0].object
        'Acme'
    """

    triples: Sequence[Triple] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        Document.__post_init__(self)
        if self.triples is not None:
            object.__setattr__(self, "triples", tuple(map(as_triple, self.triples)))

    @classmethod
    def of(cls, text: str | Document, triples: Any = None, **changes: Any) -> Self:
        """A string or a document with these `triples`, and with `changes` to fields such as `id`."""
        document = Document.from_text(text) if isinstance(text, str) else text
        kept = {each.name: getattr(document, each.name) for each in fields(Document)}
        return cls(**kept | changes, triples=triples)

    def edit(self, edits: Iterable[Edit]) -> Self:
        """As `Document.edit`. Triples have no offsets, so an edit that would leave one stale is refused."""
        edited = Document.edit(self, edits)
        old, new = self.text, edited.text
        if any(name in old and name not in new for triple in self.triples or () for name in triple[::2]):
            raise UnslantError(f"An edit changes a name in the triples of {self.id!r}. Give the text alone.")
        return edited

    def without_gold(self) -> Self:
        """What estimators and mitigators are shown."""
        return replace(self, clusters=None, triples=None)

    def unlabelled(self) -> Self:
        """What a model is shown."""
        return replace(self, clusters=None, triples=None, marks={}, meta={})

    def rows(self) -> list[dict[str, Any]]:
        """A row for each triple, numbered from 1. The number is 0 if there is none, and blank for `None`."""
        rows = [
            self.row(triple=number, **each._asdict()) for number, each in enumerate(self.triples or (), 1)
        ]
        return rows or [self.row(triple=None if self.triples is None else 0, **dict.fromkeys(Triple._fields))]

    def row(self, **cells: Any) -> dict[str, Any]:
        """These cells, with its id, text and metadata. A field that would be read as ours gets `input_` in front."""
        meta = {f"input_{name}" if _is_role(name) else name: cell for name, cell in self.meta.items()}
        return {"id": self.id, "text": self.text, **cells, **meta, "unslant_triples": VERSION}


def _is_role(name: str) -> bool:
    return any(re.sub(r"[\W_]", "", name.lower()) in names for names in ROLES.values())
