"""Stretches of words, and changes to them."""

from dataclasses import dataclass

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


@dataclass(frozen=True, slots=True)
class Edit:
    """Put `tokens` in the place of the words `start:end`. No tokens deletes; `start == end` inserts."""

    start: int
    end: int
    tokens: tuple[str, ...]
    rule: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.tokens, str):
            raise UnslantError(f"an edit takes a sequence of words, not a string: write [{self.tokens!r}]")
        object.__setattr__(self, "tokens", tuple(self.tokens))
