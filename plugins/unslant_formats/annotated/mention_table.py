"""The table of mentions that we write, read back as gold after someone has corrected it in a spreadsheet."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from unicodedata import normalize

from unslant import UnslantError
from unslant.support import SURE, Record
from unslant_formats import fields as f
from unslant_formats import limits, roles
from unslant_formats.annotated.annotation import Annotation, document_of
from unslant_formats.annotated.offsets import LF_AS_TWO, Bounds, Marked, counting, in_text
from unslant_formats.relations.mentions import places
from unslant_formats.source import Source
from unslant_formats.table import Table, find_table

VERSION = 2  # version 1 has no text
COLUMNS = ("id", "cluster", "mention", "start", "end", "text", "written_at", "unslant_version")

_SYNONYMS = {name: (roles.simplified(name),) for name in COLUMNS}


@dataclass
class _Rows:
    """Those of one document, each with its line."""

    meta: f.Fields
    line: int
    text: str = ""
    is_annotated: bool = False
    mentions: list[tuple[int, dict[str, str]]] = field(default_factory=list)


class MentionTable:
    """A table with a row for each mention: id, cluster, mention, start, end and the text."""

    def recognises(self, source: Source) -> float:
        return SURE if _table(source) else 0

    def read(self, source: Source) -> Iterator[Record]:
        if not (table := _table(source)):
            raise source.error(f"it needs a header with the columns {', '.join(COLUMNS[:6])}")
        has_text = "text" in table.roles
        if not has_text:
            cause = "it has no column of text, so spaces stand for all but the mentions"
            if source.options.gold and source.task:
                raise source.error(f"{cause}. For a model, run predict again, which writes the text too")
            source.warn(cause)
        for id, rows in _by_document(table).items():
            with source.at(rows.line):
                if has_text and not rows.text:
                    raise UnslantError(f"no row of {id!r} has its text. That id may be mistyped")
                yield _document(source, id, rows, rows.text if has_text else _blanks(rows))


def _table(source: Source) -> Table | None:
    return find_table(source, _SYNONYMS, lambda found: found >= {"id", "cluster", "mention"}, nested=True)


def _by_document(table: Table) -> dict[str, _Rows]:
    """The rows may have been sorted. One with no id belongs with the row above."""
    documents: dict[str, _Rows] = {}
    id = ""
    for line, given in table.rows():
        with table.source.at(line):
            row = table.row(given)
            cells = {name: f.name(row.cells.get(name), f"the {name}") or "" for name in COLUMNS}
            f.check_version(cells["unslant_version"] or 1, VERSION)
            id = cells["id"] or id
            rows = documents.setdefault(id, _Rows({}, line, is_annotated="text" not in table.roles))
            if cells["text"] and rows.text.strip() not in ("", cells["text"]):
                raise UnslantError(f"its text is not that of the other rows of {id!r}. Mend its id or text")
            rows.meta = {**row.others, **rows.meta}
            rows.text = rows.text or (str(row.cells["text"]) if cells["text"] else "")
            rows.is_annotated |= bool(cells["written_at"])
            if cells["mention"] or cells["start"] or cells["end"]:
                if not cells["cluster"]:
                    raise UnslantError("the mention has no cluster. Give it a number or a name")
                rows.mentions.append((line, cells))
    return documents


def _blanks(rows: _Rows) -> str:
    text = ""
    for _, cells in rows.mentions:
        start = min(f.whole(cells["start"], "the start"), limits.TEXT)
        text = text[:start].ljust(start) + cells["mention"] + text[start + len(cells["mention"]) :]
    return text


def _document(source: Source, id: str, rows: _Rows, text: str) -> Record:
    # Offsets were written for CRLF as two characters, and reading a table makes it one.
    ways = counting(text, ()), counting(text, [LF_AS_TWO])
    written = [(cells["mention"], *_written_at(cells)) for _, cells in rows.mentions]
    index = max(ways, key=lambda way: sum(text[way(start) : way(end)] == it for it, start, end in written))
    marks: list[Marked] = []
    owners: dict[Bounds, str] = {}
    clusters = defaultdict(list)
    for line, cells in sorted(rows.mentions, key=lambda row: not row[1]["start"]):
        with source.at(line):
            bounds = _bounds(text, cells, index, owners)
            name = normalize("NFKC", cells["cluster"]).removesuffix(".0").casefold()
            if owners.setdefault(bounds, name) != name:
                source.warn("a mention is in two clusters")
            clusters[name].append(len(marks))
            marks.append(Marked([bounds], None, text[slice(*bounds)]))
    meta = {**rows.meta, **({} if rows.text else {"mentions_only": True})}
    document, mentions = in_text(source, id, text, marks, meta)
    groups = [*clusters.values()] if rows.is_annotated or rows.mentions else None
    return document_of(Annotation(document, mentions, None, groups), source)


def _written_at(cells: dict[str, str]) -> Bounds:
    start, _, end = cells["written_at"].partition(" to ")
    return (f.whole(start, "written_at"), f.whole(end, "written_at")) if end else (0, 0)


def _bounds(
    text: str, cells: dict[str, str], index: Callable[[int], int], taken: Container[Bounds]
) -> Bounds:
    """Where a row's mention is. If its words and its offsets disagree, those that were changed are right."""
    words, was = cells["mention"], tuple(map(index, _written_at(cells)))
    start = end = -1
    if cells["start"]:
        start = index(f.whole(cells["start"], "the start"))
        end = index(f.whole(cells["end"], "the end")) if cells["end"] else start + len(words)
        found = text[start:end].strip()
        if found and end <= len(text) and words in ("", found, text[slice(*was)]):
            return start, end
        if (start, end) != was:
            said = f"{found[:60]!r}, not {words[:60]!r}"
            raise UnslantError(f"the text from {start} to {end} is {said}. Clear its words or its offsets")
    every = places(text, words, "mention")
    near = [at for at in every if at[0] < end and start < at[1]]
    choices = near or [at for at in every if at not in taken] or every
    if len(choices) != 1:
        starts = ", ".join(str(at[0]) for at in choices[:8])
        raise UnslantError(f"{words[:60]!r} could start at {starts}. Give its start, and clear its end")
    return choices[0]
