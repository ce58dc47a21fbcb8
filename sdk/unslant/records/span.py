"""Stretches of words, and changes to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from unslant.errors import UnslantError

# Unicode reserves U+FDD0 for a program's own use, so a literal "[MASK]" in a text stays text.
MASK = "\ufdd0mask\ufdd0"


@dataclass(frozen=True, slots=True)
class Span:
    """The words `tokens[start:end]`, with their entity type if it is known."""

    start: int
    end: int
    type: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start <= self.end:
            raise UnslantError(f"a span cannot run from word {self.start} to word {self.end}")

    @property
    def bounds(self) -> tuple[int, int]:
        return self.start, self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True, eq=False)
class Mention(Span):
    """A span with what its file said of it, which is written back. It equals the plain `Span`.

    `notes` has the file's own `id` of the cluster, and in CoNLL-U the attributes and links.
    """

    notes: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Span) and (self.bounds, self.type) == (other.bounds, other.type)

    def __repr__(self) -> str:
        return repr(Span(self.start, self.end, self.type))

    __hash__ = Span.__hash__


@dataclass(frozen=True, slots=True)
class Edit:
    """Put `tokens` in the place of the words `start:end`. No tokens deletes; `start == end` inserts.

    `columns` has values for the new words, such as `{"lemma": ("they",)}`. Columns that a record lacks are
    ignored.
    """

    start: int
    end: int
    tokens: tuple[str, ...]
    rule: str = ""
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if isinstance(self.tokens, str):
            raise UnslantError(f"an edit takes a sequence of words, not a string: write [{self.tokens!r}]")
        object.__setattr__(self, "tokens", tuple(self.tokens))
        for name, values in self.columns.items():
            if isinstance(values, str) or len(values) != len(self.tokens):
                raise UnslantError(
                    f"an edit's column {name!r} needs a value for each new word, not {values!r}"
                )

    @property
    def resizes(self) -> bool:
        return len(self.tokens) != self.end - self.start
