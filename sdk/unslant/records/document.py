"""The record of coreference."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from itertools import chain, pairwise
from typing import Any, Self

from unslant.errors import UnslantError
from unslant.records.columns import move_columns, move_mention
from unslant.records.safety import refusals
from unslant.records.span import Edit, Span
from unslant.records.splice import Splice
from unslant.records.text import FrozenDict, freeze_words, join, sentence_ends, split, word_bounds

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
        size = len(self.tokens)
        put = partial(object.__setattr__, self)
        put("id", str(self.id))
        put("sentences", _spans(self.sentences or ([Span(0, size)] if size else ()), "a sentence", size))
        if [0, *(each.end for each in self.sentences)] != [
            *(each.start for each in self.sentences),
            size,
        ] or any(each.start == each.end for each in self.sentences):
            raise UnslantError(
                f"the sentences must cover the {size} words in order, each with a word or more"
            )
        if self.clusters is not None:
            put("clusters", tuple(filter(None, (_spans(each, "a mention", size) for each in self.clusters))))
        put("marks", FrozenDict(zip(self.marks, _spans(self.marks.values(), "a mark", size), strict=True)))

    @classmethod
    def from_text(cls, text: str, *, id: str = "") -> Self:
        """Split running text into words and sentences. Its spacing is kept."""
        tokens, gaps = split(text, word_bounds(text))
        return cls(id, tokens, tiling(sentence_ends(tokens, gaps)), gaps=gaps)

    @property
    def text(self) -> str:
        return join(self.tokens, self.gaps)

    def words(self, span: Span) -> tuple[str, ...]:
        return self.tokens[span.start : span.end]

    def characters(self, span: Span) -> tuple[int, int]:
        """The offsets of the span in `text`, end exclusive."""
        start = sum(map(len, self.tokens[: span.start]))
        length = sum(map(len, self.words(span)))
        if self.gaps is None:
            start += min(span.start, max(len(self.tokens) - 1, 0))
            return start, start + length + max(span.end - span.start - 1, 0)
        start += sum(map(len, self.gaps[: span.start + 1]))
        return start, start + length + sum(map(len, self.gaps[span.start + 1 : span.end]))

    def safe_edits(self, edits: Iterable[Edit]) -> tuple[list[Edit], list[Edit]]:
        """The edits that `edit` accepts together, and those that it refuses, each in the order given."""
        edits = list(edits)
        refused = self._refusals(edits)
        return [e for n, e in enumerate(edits) if n not in refused], [edits[n] for n in sorted(refused)]

    def edit(self, edits: Iterable[Edit]) -> Self:
        """A copy with the edits made, and its mentions, sentences, marks, spacing and columns moved to match.

        Refuses an edit that empties a mention or a sentence, makes two mentions the same, or changes the
        number of words across the edge of either. Words inserted at an edge stay outside the mention, and
        join the sentence that follows.
        """
        splice = Splice(self.tokens, edits)
        if not splice.edits:
            return self
        sentences, clusters, marks = self.sentences, self.clusters, self.marks
        if any(edit.resizes for edit in splice.edits):
            for number, cause in self._refusals(splice.edits).items():
                edit = splice.edits[number]
                who = f"rule {edit.rule!r}: " if edit.rule else ""
                raise UnslantError(
                    f"{who}the edit {edit.start}:{edit.end} of document {self.id!r} {cause}. "
                    "Leave such edits out with Document.safe_edits"
                )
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
            columns=move_columns(self.columns, splice, self.sentences, sentences),
            marks=marks,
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
