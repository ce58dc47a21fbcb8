"""Stretches of words, and changes to them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from unslant.errors import UnslantError

# Unicode reserves U+FDD0 for a program's own use, so a literal "[MASK]" in a text stays text.
MASK = "\ufdd0mask\ufdd0"


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a record's words, `tokens[start:end]`.

    Args:
        start: The offset of its first word, from 0.
        end: The offset after its last word.
        type: Its entity type, such as "PERSON", if that is known.

    Raises:
        UnslantError: If `start` is negative or lies after `end`.
    """

    start: int
    end: int
    type: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start <= self.end:
            raise UnslantError(f"a span cannot run from word {self.start} to word {self.end}")

    @property
    def bounds(self) -> tuple[int, int]:
        """`(start, end)`."""
        return self.start, self.end

    def overlaps(self, other: "Span") -> bool:
        """Whether it shares a word with `other`."""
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
    """A change to a record: other words in the place of `start:end`.

    Args:
        start: The offset of the first word to replace.
        end: The offset after the last. If it equals `start`, the edit inserts.
        tokens: The new words. With none, the edit deletes.
        rule: The name of the rule that proposes it.
        columns: Values for the new words, such as `{"lemma": ("they",)}`. Columns that a record lacks are
            ignored.
        gaps: The spacing between the new words, such as `("", "")` for `AT`, `&`, `T`. Without it they are
            spaced as the old ones were, if they are as many, and else singly.

    Raises:
        UnslantError: If `tokens` is a string, or `columns` or `gaps` do not fit the new words.

    Example:
        >>> unslant.Document.from_text("She left.").edit([Edit(0, 1, ["They"])]).text
        'They left.'
    """

    start: int
    end: int
    tokens: tuple[str, ...]
    rule: str = ""
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)
    gaps: tuple[str, ...] | None = field(default=None, kw_only=True, repr=False)

    if TYPE_CHECKING:  # it takes any sequence, and holds a tuple

        def __init__(
            self,
            start: int,
            end: int,
            tokens: Iterable[str],
            rule: str = "",
            columns: Mapping[str, Sequence[str]] = ...,
            *,
            gaps: Iterable[str] | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        if isinstance(self.tokens, str):
            raise UnslantError(f"an edit takes a sequence of words, not a string: write [{self.tokens!r}]")
        object.__setattr__(self, "tokens", tuple(self.tokens))
        if self.gaps is not None:
            object.__setattr__(self, "gaps", tuple(self.gaps))
            if len(self.gaps) != max(len(self.tokens) - 1, 0):
                raise UnslantError(f"an edit needs a gap between each two new words, not {self.gaps!r}")
        for name, values in self.columns.items():
            if isinstance(values, str) or len(values) != len(self.tokens):
                raise UnslantError(f"an edit's column {name!r} needs a value for each new word: {values!r}")

    @property
    def resizes(self) -> bool:
        """Whether it changes the number of words."""
        return len(self.tokens) != self.end - self.start
