"""The record of coreference."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, Self

from unslant.errors import UnslantError
from unslant.records.columns import move_columns, move_mention
from unslant.records.safety import refusals
from unslant.records.span import Edit, Span
from unslant.records.splice import Splice, described
from unslant.records.stale import without_stale
from unslant.records.text import (
    FrozenDict,
    character_bounds,
    character_span,
    freeze_words,
    join,
    sentence_ends,
    split,
    word_bounds,
)
from unslant.records.treebank import Changes

Clusters = tuple[tuple[Span, ...], ...]


@dataclass(frozen=True, slots=True)
class Document:
    """A text as words and sentences, with the clusters of mentions that refer to the same thing.

    Args:
        id: Its name, by which gold and predictions are matched.
        tokens: Its words.
        sentences: Spans, or `(start, end)`, that cover the words in order. Without them it is one sentence.
        clusters: For each entity its mentions, as spans or `(start, end)`. `None` if it is not annotated.
        gaps: The spacing before, between and after the words, or `None` for single spaces.
        columns: Annotation with a value for each word, by name.
        marks: Named spans that move with edits, such as the `pronoun` and the candidates `A` and `B` of a
            benchmark. Models do not see them.
        meta: Whatever else the file said. An audit can slice by it, and models do not see it.

    Raises:
        UnslantError: If a span, `gaps` or a column does not fit the words.

    Example:
        >>> document = Document("a", "Kit said ze left".split(), clusters=[[(0, 1), (2, 3)]])
        >>> [document.words(mention) for mention in document.clusters[0]]
        [('Kit',), ('ze',)]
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

    if TYPE_CHECKING:  # it takes any sequence, and holds a tuple

        def __init__(
            self,
            id: str,
            tokens: Iterable[str],
            sentences: Iterable[Span | Sequence[int]] = (),
            clusters: Iterable[Iterable[Span | Sequence[int]]] | None = None,
            *,
            gaps: Iterable[str] | None = None,
            columns: Mapping[str, Iterable[Any]] = ...,
            marks: Mapping[str, Span | Sequence[int]] = ...,
            meta: Mapping[str, Any] = ...,
        ) -> None: ...

    def __post_init__(self) -> None:
        freeze_words(self)
        size = len(self.tokens)
        put = partial(object.__setattr__, self)
        put("sentences", _spans(self.sentences or ([Span(0, size)] if size else ()), "a sentence", size))
        edges = [0, *(edge for each in self.sentences for edge in each.bounds), size]
        if edges[::2] != edges[1::2] or any(each.start == each.end for each in self.sentences):
            raise UnslantError(f"the sentences must cover the {size} words in order, and none be empty")
        if self.clusters is not None:
            put("clusters", tuple(filter(None, (_spans(each, "a mention", size) for each in self.clusters))))
        put("marks", FrozenDict(zip(self.marks, _spans(self.marks.values(), "a mark", size), strict=True)))

    @classmethod
    def from_text(cls, text: str, *, id: str = "") -> Self:
        """Split running text into words and sentences. Its spacing is kept, so `document.text` gives it back.

        A word such as `she's` stays whole: `cut` splits it.
        """
        tokens, gaps = split(text, word_bounds(text))
        return cls(id, tokens, tiling(sentence_ends(tokens, gaps)), gaps=gaps)

    @property
    def text(self) -> str:
        """The words with their spacing."""
        return join(self.tokens, self.gaps)

    def words(self, span: Span) -> tuple[str, ...]:
        """The words of `span`, such as a mention."""
        return self.tokens[span.start : span.end]

    def characters(self, span: Span) -> tuple[int, int]:
        """The offsets of `span` in `text`, with the end exclusive."""
        return character_span(self.tokens, self.gaps, span.start, span.end)

    def cut(self, offsets: Iterable[int]) -> Self:
        """Split words at these character offsets in `text`, so that a mention can end inside one.

        The copy has the same text, and what covered a word covers all of its parts.

        Example:
            >>> Document.from_text("She's late").cut([3]).tokens
            ('She', "'s", 'late')
        """
        text, places, edits = self.text, sorted(set(offsets)), []
        for word, (start, end) in enumerate(character_bounds(self.tokens, self.gaps)):
            if inside := places[bisect_right(places, start) : bisect_left(places, end)]:
                parts = [text[first:last] for first, last in pairwise([start, *inside, end])]
                edits.append(Edit(word, word + 1, parts, gaps=[""] * len(inside)))
        return replace(self.edit(edits), meta=self.meta) if edits else self

    def safe_edits(self, edits: Iterable[Edit]) -> tuple[list[Edit], list[Edit]]:
        """The edits that `edit` accepts together, and those that would lose or misplace a mention or a sentence."""
        edits = list(edits)
        refused = self._refusals(edits)
        return [e for n, e in enumerate(edits) if n not in refused], [edits[n] for n in sorted(refused)]

    def edit(self, edits: Iterable[Edit]) -> Self:
        """Change some of the words. The edits must not overlap, and their offsets refer to the present words.

        The copy's mentions, sentences, marks, spacing and columns are moved to match. Words inserted at the edge
        of a mention stay outside it, and join the sentence that follows. Fields of `meta` that hold offsets or a
        value for each word are left out.

        An edit that empties a mention or a sentence, makes two mentions the same, or changes the number of words
        across the edge of either is an `UnslantError`. `safe_edits` finds those.
        """
        splice = Splice(self.tokens, edits)
        if not splice.edits:
            return self
        changes = Changes(splice, self.sentences)
        sentences, marks, meta = self.sentences, self.marks, self.meta
        if splice.tokens != self.tokens:
            meta = without_stale(changes.meta(meta), len(self.tokens))
        clusters = self.clusters and tuple(map(changes.cluster, self.clusters))
        if any(edit.resizes for edit in splice.edits):
            for number, cause in self._refusals(splice.edits).items():
                edit = f"{described(splice.edits[number])} of document {self.id!r}"
                raise UnslantError(f"{edit} {cause}. Leave such edits out with Document.safe_edits")
            sentences = tiling([*(splice.end(each.end) for each in sentences[:-1]), len(splice.tokens)])
            marks = {name: splice.span(span) for name, span in marks.items()}
            if clusters:
                clusters = tuple(tuple(move_mention(splice, span) for span in each) for each in clusters)
        return replace(
            self,
            tokens=splice.tokens,
            sentences=sentences,
            clusters=clusters,
            gaps=splice.gaps(self.gaps),
            columns=move_columns(self.columns, splice, self.sentences, sentences, changes),
            marks=marks,
            meta=meta,
        )

    def _refusals(self, edits: list[Edit]) -> dict[int, str]:
        return refusals(self.tokens, edits, self.sentences, chain(self.marks.values(), *self.clusters or ()))

    def without_gold(self) -> Self:
        """What estimators and mitigators are shown."""
        return replace(self, clusters=None)

    def unlabelled(self) -> Self:
        """What a model is shown."""
        return replace(self, clusters=None, marks={}, meta={})

    def input_key(self) -> tuple[Any, ...]:
        """Equal for two documents that a model cannot tell apart, but for their ids."""
        return self.tokens, self.sentences, self.gaps, repr(self.columns)


def tiling(ends: Iterable[int]) -> tuple[Span, ...]:
    """The sentences that end at these offsets. None is empty."""
    return tuple(Span(start, end) for start, end in pairwise([0, *ends]) if start < end)


def _spans(spans: Iterable[Any], what: str, size: int) -> tuple[Span, ...]:
    try:
        checked = tuple([span if isinstance(span, Span) else Span(*span) for span in spans])
    except TypeError:
        raise UnslantError(f"{what} must be a Span or (start, end), and a cluster a list of them") from None
    for span in checked:
        if span.end > size:
            raise UnslantError(f"{what} ({span.start}:{span.end}) lies beyond the {size} words")
    return checked
