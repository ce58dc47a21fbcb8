"""The records of relation extraction."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

from unslant.errors import UnslantError
from unslant.records.columns import refresh
from unslant.records.span import Edit, Span
from unslant.records.splice import Splice
from unslant.records.stale import without_stale
from unslant.records.text import (
    EMPTY,
    FrozenDict,
    character_span,
    freeze_words,
    join,
    split,
    unless_single,
    word_bounds,
)

# TACRED's dependency heads: word numbers from 1, with 0 for the root.
HEAD_COLUMN = "stanford_head"


@dataclass(frozen=True, slots=True)
class Pair:
    """A sentence with two mentions, and the relation from subject to object if it is known.

    Args:
        id: What its prediction is matched by.
        tokens: The words of the sentence.
        subject: The first mention, in word offsets.
        object: The second mention.
        label: The gold relation, or `None` if it is not annotated.
        more_labels: Further gold relations, where several hold.
        entities: All mentions of the sentence, where the file gives them. Models do not see them.
        gaps: The spacing before, between and after the words, or `None` for single spaces.
        columns: Annotation with a value for each word, by name.
        meta: Whatever else the file said. Models do not see it.

    Raises:
        UnslantError: If a mention, `gaps` or a column does not fit the words.
    """

    id: str
    tokens: tuple[str, ...]
    subject: Span
    object: Span
    label: str | None = None
    _: KW_ONLY
    more_labels: tuple[str, ...] = ()
    entities: tuple[Span, ...] = ()
    gaps: tuple[str, ...] | None = None
    columns: Mapping[str, tuple[Any, ...]] = field(default_factory=lambda: EMPTY, hash=False)
    meta: Mapping[str, Any] = field(default_factory=lambda: EMPTY, hash=False)

    if TYPE_CHECKING:  # it takes any sequence, and holds a tuple

        def __init__(
            self,
            id: str,
            tokens: Iterable[str],
            subject: Span,
            object: Span,
            label: str | None = None,
            *,
            more_labels: Iterable[str] = (),
            entities: Iterable[Span] = (),
            gaps: Iterable[str] | None = None,
            columns: Mapping[str, Iterable[Any]] = ...,
            meta: Mapping[str, Any] = ...,
        ) -> None: ...

    def __post_init__(self) -> None:
        freeze_words(self)
        _freeze_labels(self)
        object.__setattr__(self, "entities", tuple(self.entities))
        size = len(self.tokens)
        entities = [("entity", span) for span in self.entities]
        for role, span in ("subject", self.subject), ("object", self.object), *entities:
            if not isinstance(span, Span):
                raise UnslantError(f"the {role} must be a Span, such as Span(0, 2), not {span!r}")
            if span.end > size:
                raise UnslantError(f"the {role} ({span.start}:{span.end}) lies beyond the {size} words")

    def _with(self, **changes: Any) -> Self:
        """`replace` without the checks, for counterfactuals made by the thousand. Give tuples that fit."""
        if type(self) is not Pair:
            return replace(self, **changes)
        if "gaps" in changes:
            changes["gaps"] = unless_single(changes["gaps"])
        copy = object.__new__(type(self))
        for name, put in _SLOTS:
            put(copy, changes[name] if name in changes else getattr(self, name))
        return copy

    @classmethod
    def from_text(
        cls,
        text: str,
        subject: Span | Sequence[Any],
        object: Span | Sequence[Any],
        label: str | None = None,
        *,
        id: str = "",
    ) -> Self:
        """Make a pair from running text. Its spacing is kept, and words are also split at the mentions' edges.

        A mention is `(start, end)` or `(start, end, type)`, in characters, with the end exclusive. One that is
        empty or lies beyond the text is an `UnslantError`.

        Example:
            >>> Pair.from_text("Ann's firm, Acme.", (0, 3), (12, 16)).tokens
            ('Ann', "'", 's', 'firm', ',', 'Acme', '.')
        """
        mentions = [m if isinstance(m, Span) else Span(*m) for m in (subject, object)]
        for role, mention in zip(("subject", "object"), mentions, strict=True):
            if mention.end > len(text):
                raise UnslantError(f"the {role} ends at character {mention.end} of a text of {len(text)}")
            if not text[mention.start : mention.end].strip():
                raise UnslantError(f"the {role} is empty")
        bounds = word_bounds(text, cuts=[edge for mention in mentions for edge in mention.bounds])
        tokens, gaps = split(text, bounds)
        first, second = (
            Span(sum(start < m.start for start, _ in bounds), sum(end <= m.end for _, end in bounds), m.type)
            for m in mentions
        )
        return cls(id, tokens, first, second, label, gaps=gaps)

    @property
    def text(self) -> str:
        """The words with their spacing."""
        return join(self.tokens, self.gaps)

    @property
    def labels(self) -> tuple[str, ...]:
        """Every label: `label`, then `more_labels`."""
        return () if self.label is None else (self.label, *self.more_labels)

    @property
    def undirected_labels(self) -> tuple[str, ...]:
        """The labels of its data that have no direction, from `meta["undirected"]`. "all" stands for every one."""
        labels = self.meta.get("undirected")
        return tuple(labels) if isinstance(labels, list | tuple) else ()

    def is_undirected(self, label: str) -> bool:
        """Whether `label` says the same with the subject and the object exchanged."""
        return label in (labels := self.undirected_labels) or "all" in labels

    def words(self, span: Span) -> tuple[str, ...]:
        """The words of `span`, such as the subject."""
        return self.tokens[span.start : span.end]

    def characters(self, span: Span) -> tuple[int, int]:
        """The offsets of `span` in `text`, with the end exclusive."""
        return character_span(self.tokens, self.gaps, span.start, span.end)

    def edit(self, edits: Iterable[Edit]) -> Self:
        """Change some of the words. The edits must not overlap, and their offsets refer to the present words.

        The copy's mentions, spacing and columns are moved to match. Fields of `meta` that hold offsets, or that
        describe a mention whose words changed (such as `head_id`), are left out.
        """
        splice = Splice(self.tokens, edits)
        subject, object = splice.span(self.subject), splice.span(self.object)
        new, meta = splice.tokens, self.meta
        if meta and new != self.tokens:
            moves = ("subject", self.subject, subject), ("object", self.object, object)
            changed = [role for role, was, now in moves if self.words(was) != new[now.start : now.end]]
            meta = without_stale(meta, len(self.tokens), changed)
        return self._with(
            tokens=new,
            subject=subject,
            object=object,
            entities=tuple([span for span in map(splice.span, self.entities) if span.start < span.end]),
            gaps=splice.gaps(self.gaps),
            columns=_move_columns(self.columns, splice) if self.columns else EMPTY,
            meta=meta,
        )

    def without_gold(self) -> Self:
        """What estimators and mitigators are shown."""
        return self if self.label is None else self._with(label=None, more_labels=())

    def unlabelled(self) -> Self:
        """What a model is shown."""
        if self.label is None and not (self.entities or self.meta):
            return self
        return self._with(label=None, more_labels=(), entities=(), meta=EMPTY)

    def input_key(self) -> tuple[Any, ...]:
        """Equal for two pairs that a model cannot tell apart, but for their ids."""
        subject, object = self.subject, self.object
        mentions = subject.start, subject.end, subject.type, object.start, object.end, object.type
        return self.tokens, mentions, self.gaps, repr(self.columns)


_SLOTS = [(each.name, vars(Pair)[each.name].__set__) for each in fields(Pair)]


def _move_columns(old: Mapping[str, tuple[Any, ...]], splice: Splice) -> Mapping[str, tuple[Any, ...]]:
    columns = {name: list(splice.column(values, name)) for name, values in old.items()}
    for edit, first in splice.placed():
        refresh(columns, splice.old, edit, first)
    heads = old.get(HEAD_COLUMN, ())
    if heads and all(isinstance(head, int) for head in heads):
        moved = splice.heads([head - 1 if head else None for head in heads])
        columns[HEAD_COLUMN] = [0 if head is None else head + 1 for head in moved]
    return FrozenDict({name: tuple(values) for name, values in columns.items()})


def _freeze_labels(record: "Pair | Prediction") -> None:
    if isinstance(record.more_labels, str):
        raise UnslantError(f"more_labels takes a sequence, not a string: write [{record.more_labels!r}]")
    object.__setattr__(record, "more_labels", tuple(record.more_labels))


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's answer for one pair.

    Args:
        id: The id of the pair.
        label: The relation chosen.
        score: That label's share of the (debiased) scores, from 0 to 1, if it is known.
        more_labels: Further relations, from a model that can give several.
    """

    id: str
    label: str
    score: float | None = None
    _: KW_ONLY
    more_labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _freeze_labels(self)

    @property
    def labels(self) -> tuple[str, ...]:
        """Every label: `label`, then `more_labels`."""
        return (self.label, *self.more_labels)
