"""The record of coreference."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

from unslant.records.span import Span
from unslant.records.text import freeze_words, join

Clusters = tuple[tuple[Span, ...], ...]


@dataclass(frozen=True, slots=True)
class Document:
    """Words, their sentences, and the clusters of mentions that corefer (`None` if not annotated).

    `gaps`, `columns` and `meta` are as in `Pair`. `marks` are named spans that move with edits, such as the
    `pronoun` and the candidates `A` and `B` of a candidate set. Models see neither `meta` nor `marks`.
    """

    id: str
    tokens: tuple[str, ...]
    sentences: tuple[Span, ...] = ()
    clusters: Clusters | None = None
    _: KW_ONLY
    gaps: tuple[str, ...] | None = None
    columns: Mapping[str, tuple[Any, ...]] = field(default_factory=dict, hash=False)
    marks: Mapping[str, Span] = field(default_factory=dict, hash=False)
    meta: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        freeze_words(self)

    @property
    def text(self) -> str:
        return join(self.tokens, self.gaps)

    def words(self, span: Span) -> tuple[str, ...]:
        return self.tokens[span.start : span.end]

    def without_gold(self) -> Self:
        """What estimators and mitigators are shown."""
        return replace(self, clusters=None)

    def unlabelled(self) -> Self:
        """What a model is shown."""
        return replace(self, clusters=None, marks={}, meta={})

    def input_key(self) -> tuple[Any, ...]:
        """Equal for two documents that a model cannot tell apart, but for their ids."""
        return self.tokens, self.sentences, self.gaps, repr(self.columns)
