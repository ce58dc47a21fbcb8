"""The layers, rows and text of a WebAnno TSV file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from unslant import UnslantError
from unslant_formats import limits
from unslant_formats.annotated.offsets import Bounds, counting
from unslant_formats.coref.brackets import excess
from unslant_formats.source import Source

_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_ROW = re.compile(r"(\d+-\d+(\.\d+)?)\t(\d{1,9})-(\d{1,9})\t(.*)")
_VALUE = re.compile(r"(?:\\.|[^\\|])+")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}


class Layer(NamedTuple):
    """A span, chain or relation layer. Its features have a column each, from `first`."""

    kind: str
    name: str
    features: list[str]
    first: int

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Row(NamedTuple):
    """A word, or a part of one that has annotation of its own."""

    line: int
    id: str
    start: int
    end: int
    word: str
    cells: list[str]


@dataclass
class Table:
    """A file's content, with Python's offsets into `text`."""

    layers: list[Layer] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    sentences: list[list[Bounds]] = field(default_factory=list)
    text: str = ""


def values(cell: str) -> Iterator[tuple[str | None, str]]:
    """The stacked values of a cell, each with the id that ties it to other rows, if it has one."""
    for value in _VALUE.findall(cell) if cell != "_" else ():
        found = re.search(r"(?<!\\)\[(\d+)\]$", value)
        text = value[: found.start()] if found else value
        yield None if text == "*" else _unescaped(text).strip() or None, found[1] if found else ""


def read_table(source: Source) -> Table:
    table, width, size = Table(), 0, 0
    sentences: list[tuple[list[str], list[Row]]] = []
    for number, line in source.lines():
        if cause := excess(size := size + len(line) + 1, number):
            raise source.error(cause)
        if line.startswith("#FORMAT=") and (sentences or not line.startswith("#FORMAT=WebAnno TSV 3")):
            raise source.error("a file must hold one document, in version 3 of WebAnno TSV", number)
        if found := _LAYER.match(line):
            name, *features = found[2].strip().split("|")
            table.layers.append(Layer(found[1], name, features or [""], width))
            width += len(features) or 1
        elif line.startswith("#Text="):
            if not sentences or sentences[-1][1]:
                sentences.append(([], []))
            sentences[-1][0].append(_unescaped(line.removeprefix("#Text=")))
        elif line.strip() and not line.startswith("#"):
            if not (sentences and (found := _ROW.fullmatch(line.strip(" \t")))):
                raise UnslantError(f"line {number} is no word of a sentence, such as 1-1<TAB>0-3<TAB>Kit")
            word, *cells = (cell.strip(" ") for cell in found[5].split("\t"))
            if len(cells) != width:
                raise UnslantError(f"line {number} has {len(cells)} columns of annotation, not {width}")
            sentences[-1][1].append(Row(number, found[1], int(found[3]), int(found[4]), word, cells))
    _lay_out(table, [("\n".join(lines), rows) for lines, rows in sentences if rows])
    return table


def _lay_out(table: Table, sentences: list[tuple[str, list[Row]]]) -> None:
    """Join the sentences. Only the length of the space between them is on file, in UTF-16 units."""
    pieces: list[str] = []
    size = units = 0
    for text, rows in sentences:
        text, first = text.strip(), rows[0].start
        pieces.append(" " * min(max(first - units, int(bool(pieces) and first < units)), limits.ROW))
        size += len(pieces[-1])
        index = counting(text)
        words: list[Bounds] = []
        done = 0
        for row in rows:
            start, end = index(row.start - first), index(row.end - first)
            if "." not in row.id:
                if start < done or text[start:end] not in (row.word, _unescaped(row.word)):
                    start, end = _next_word(text, done, row)
                words.append((size + start, size + end))
                done = end
            table.rows.append(row._replace(start=size + start, end=size + end))
        if text[done:].strip():
            raise UnslantError(f"the sentence at line {rows[0].line} lacks words, as if cut short")
        table.sentences.append(words)
        pieces.append(text)
        size, units = size + len(text), max(row.end for row in rows)
    table.text = "".join(pieces)


def _next_word(text: str, done: int, row: Row) -> Bounds:
    """Scripts that write this format often miscount, so the word itself decides."""
    for word in (row.word, _unescaped(row.word)):
        if (start := text.find(word, done)) >= 0 and not text[done:start].strip():
            return start, start + len(word)
    raise UnslantError(f"the word {row.word[:40]!r} on line {row.line} is not next in the #Text above it")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text)
