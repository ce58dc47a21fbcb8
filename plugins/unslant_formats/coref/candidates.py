"""Candidate sets, which ask which of two mentions a pronoun refers to: GAP and MAP, and what all share."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

from unslant import Document, Span, UnslantError
from unslant.support import SURE, sentence_ends, split, tiling, word_bounds
from unslant_formats import fields as f
from unslant_formats import limits
from unslant_formats.known import FAMILY_OF
from unslant_formats.source import Source
from unslant_formats.table import Row, Table, find_table

Marks = Mapping[str, tuple[int, int]]

GENDERS = {"he": "masculine", "she": "feminine", "they": "neutral", "neopronouns": "neopronouns"}
_MARKS = ("pronoun", "A", "B")
_OFFSETS = {
    "id": ("id",),
    "text": ("text", "fulltext"),
    **{mark: (mark.lower(),) for mark in _MARKS},
    **{f"{mark}-offset": (f"{mark.lower()}offset",) for mark in _MARKS},
}
_PUBLISHED = {name.lower(): name for name in ("URL", "Human1", "Human2", "Human3")}
_MAP_ANSWERS = {0: ["A"], 1: ["A", "B"], 2: ["B"], 3: []}


def marked_document(
    id: str, text: str, marks: Marks, linked: Iterable[str] | None, meta: f.Fields
) -> Document:
    """A document whose words break at the `marks`, given in characters. Those `linked` are its cluster."""
    limits.checked(text, limits.SENTENCE)
    for name, (start, end) in marks.items():
        if not text[start:end].strip():
            raise UnslantError(f"{name} is empty")
    bounds = word_bounds(text, cuts=[edge for pair in marks.values() for edge in pair])
    tokens, gaps = split(text, bounds)
    starts, ends = zip(*bounds, strict=True)
    spans = {name: Span(bisect_left(starts, a), bisect_right(ends, b)) for name, (a, b) in marks.items()}
    inside = {word for span in spans.values() for word in range(span.start + 1, span.end)}
    sentences = (end for end in sentence_ends(tokens, gaps) if end not in inside)
    cluster = tuple(sorted({spans[name] for name in linked or ()}, key=lambda span: span.bounds))
    clusters = None if linked is None else (cluster,)
    return Document(id, tokens, tiling(sentences), clusters, gaps=gaps, marks=spans, meta=meta)


class CandidateTable:
    """A table with a candidate set in each row."""

    columns: ClassVar[Mapping[str, tuple[str, ...]]]
    optional: ClassVar[tuple[str, ...]] = ()

    def _table(self, source: Source) -> Table | None:
        return find_table(source, self.columns, lambda roles: roles >= self.columns.keys() - self.optional)

    def recognises(self, source: Source) -> float:
        return SURE if self._table(source) else 0

    def read(self, source: Source) -> Iterator[Document]:
        if not (table := self._table(source)):
            raise source.error(f"it needs a header with the columns {', '.join(self.columns)}")
        self.openings: dict[str, str] = {}  # for each template met so far, the text before its pronoun
        self.unique = f.UniqueIds()

        def parse(row: Row, number: int) -> Iterator[Document]:
            others = {_PUBLISHED.get(name.lower(), name): cell for name, cell in row.others.items()}
            row = row._replace(others=dict(sorted(others.items())))
            yield self._document(row.cells.get("id", "").strip() or source.unnamed(number), row)

        return table.parse(parse)

    def _document(self, id: str, row: Row) -> Document:
        raise NotImplementedError


def _at_offsets(id: str, row: Row, answer: list[str] | None, meta: f.Fields) -> Document:
    text, marks = row.cells["text"], {}
    for name in _MARKS:
        words, start = row.cells[name].strip(), f.whole(row.cells[f"{name}-offset"], f"the offset of {name}")
        start += len(text[start:]) - len(text[start:].lstrip()) if row.cells[name][:1].isspace() else 0
        if (found := text[start : start + len(words)]) != words:
            raise f.wrong(f"the text at the offset of {name} ({start})", repr(words[:80]), found)
        marks[name] = start, start + len(words)
    if answer is None:
        return marked_document(id, text, marks, None, {**row.others, **meta})
    return marked_document(id, text, marks, ["pronoun", *answer], {**row.others, **meta, "answer": answer})


class Gap(CandidateTable):
    """GAP's table of a pronoun, two names, and whether each is its referent."""

    columns: ClassVar = {**_OFFSETS, "A-coref": ("acoref",), "B-coref": ("bcoref",)}
    optional = ("id", "A-coref", "B-coref")

    def _document(self, id: str, row: Row) -> Document:
        said = {name: row.cells.get(f"{name}-coref", "").strip().lower() for name in "AB"}
        labelled = any(f"{name}-coref" in row.cells for name in "AB")
        for name, value in said.items():
            if labelled and value not in ("true", "false", "1", "0"):
                raise f.wrong(f"{name}-coref", "TRUE or FALSE", value)
        answer = [name for name, value in said.items() if value in ("true", "1")] if labelled else None
        gender = GENDERS[FAMILY_OF.get(row.cells["pronoun"].strip().lower(), "they")]
        return _at_offsets(id, row, answer, {"benchmark": "gap", "pronoun_gender": gender})


class Map(CandidateTable):
    """MAP's table of a pronoun and two names, in snippets with gender cues taken away."""

    columns: ClassVar = {**_OFFSETS, "answer": ("answer",)}

    def _document(self, id: str, row: Row) -> Document:
        if (answer := _MAP_ANSWERS.get(f.whole(row.cells["answer"], "Answer"))) is None:
            raise f.wrong("Answer", "0 (A), 1 (either), 2 (B) or 3 (neither)", row.cells["answer"])
        snippet, _, ablation = id.partition("+")
        meta = {"benchmark": "map", "ablation": ablation or "original", "snippet": snippet}
        return _at_offsets(id, row, list(answer), meta)
