"""CoNLL-2012 and its dialects: a word a line, with coreference brackets in the last column.

`meta["conll"]` keeps the layout: the `begin` line, the `cells` of a row (names of columns, or `=` and a
constant), and whether the last column is `-`, `_` or empty where there is `no_mention`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar

from unslant.errors import UnslantError
from unslant.formats import fields as f
from unslant.formats.coref.brackets import Collector, cells, check_rows, excess, notes_of, one_line, own_ids
from unslant.formats.coref.losses import layout_of, note_losses, strings
from unslant.formats.coref.winobias import meta_of_name
from unslant.formats.protocol import LIKELY, SURE, Sink
from unslant.formats.source import Source
from unslant.records import Document, Span
from unslant.records.document import tiling

Lines = list[tuple[int, str]]

_UNDELIMITED = (LIKELY + SURE) / 2  # two columns of words and brackets also look like ids and labels
_BEGIN = re.compile(r"#\s*begin\s+document\b(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_NAME = re.compile(r"\((.*)\)(?:;\s*(?:part\s+(\d{1,9}))?)?", re.IGNORECASE)
_ID = r"[A-Za-z_]*+\d++\*?+"
_BRACKET = re.compile(rf"\(({_ID})(\))?|({_ID})\)")
_BRACKETS = re.compile(rf"(?:(?:\({_ID}\)?+|{_ID}\))\|?+)++")
_SPACES = re.compile(r"[ \t]+")
_FULL = ("document", "part", "index", "word", "xpos", "parse", "lemma", "frameset", "sense", "speaker", "ner")
_STARRED = ("parse", "ner")


class Conll2012:
    """CoNLL-2012, as in OntoNotes, LitBank, GICoref, OntoGUM and WinoBias."""

    writes: ClassVar = {Document: (".conll", ".v4_gold_conll", ".v4_auto_conll", ".gold_conll")}

    def recognises(self, source: Source) -> float:
        if any(map(_BEGIN.match, source.head)):
            return SURE
        rows = [line.split() for line in source.head if not line.startswith("#")]
        ends = [row[-1] for row in rows if len(row) > 1]
        empty, marked = sum(end in ("-", "_") for end in ends), sum(map(_has_brackets, ends))
        before_any_mention = empty == len(rows) > 20 and all(len(row) < 4 for row in rows)
        alike = before_any_mention or (empty and marked and empty + marked > 0.8 * len(rows))
        return _UNDELIMITED * bool(alike or any(map(_END.match, source.head)))

    def read(self, source: Source) -> Iterator[Document]:
        for number, (line, begin, lines, fault) in enumerate(_documents(source), 1):
            with source.at(line):
                if fault:
                    raise UnslantError(fault)
                yield _parse(begin, lines, source.unnamed(number))

    def write(self, documents: Iterable[Document], sink: Sink) -> None:
        for number, document in enumerate(documents, 1):
            sink.write("".join(f"{line}\n" for line in _render(document, number, sink)))


def _has_brackets(cell: str) -> bool:
    return bool(_BRACKETS.fullmatch(cell))


def _documents(source: Source) -> Iterator[tuple[int, str | None, Lines, str]]:
    """The first line's number, the `begin` line, the lines within and any fault, for each document."""
    first, begin, delimited, size = 0, None, False, 0
    lines: Lines = []
    unended, unbegun = "the document has no #end document", "the words here follow no #begin document"
    for number, line in source.lines():
        bare = line.strip()
        if (opens := bare[:1] == "#" and _BEGIN.match(bare)) or (bare[:1] == "#" and _END.match(bare)):
            if begin is not None:
                yield first, begin, lines, unended if opens else ""
            elif lines or not opens:
                yield first if lines else number, None, lines, unbegun
            first, begin, lines, delimited, size = number, bare if opens else None, [], True, 0
        elif lines or (bare and (begin is not None or not _is_comment(bare))):
            first = first if lines or begin is not None else number
            lines.append((number, line))
            if cause := excess(size := size + len(line) + 1, len(lines)):
                raise source.error(f"{cause}. Divide it with #begin document and #end document", first)
    if begin is not None or lines:
        yield first, begin, lines, unended if begin is not None else unbegun * delimited


def _is_comment(line: str) -> bool:
    """`#` and hashtags are words too, where the word comes first."""
    if not line.startswith("#"):
        return False
    row = line.split()
    return not (1 < len(row) < 4 and (row[-1] in ("-", "_") or _has_brackets(row[-1])))


def _rows(lines: Lines, ends: Sequence[int]) -> tuple[list[list[str]], str]:
    """Cells, the last of which is coreference, and what that is where there is no mention."""
    by_tabs = [[cell.strip(" ") or "-" for cell in line.strip(" \t").split("\t")] for _, line in lines]
    attempts = [by_tabs]
    if any(" " in line or "\t\t" in line for _, line in lines):
        by_spaces = [_SPACES.split(line.strip(" \t")) for _, line in lines]
        spaced = sum(any(" " in cell for cell in (*row[:4], row[-1])) for row in by_tabs)
        tabbed = all("\t" in line and "\t\t" not in line for _, line in lines)
        attempts = [by_tabs, by_spaces] if tabbed and 2 * spaced <= len(lines) else [by_spaces, by_tabs]
    faults = []
    for rows in attempts:
        marked = [_has_brackets(row[-1]) and len(row) > 1 for row in rows]
        plain = {len(row) + 1 for row, its in zip(rows, marked, strict=True) if not its}
        wide = {len(row) for row, its in zip(rows, marked, strict=True) if its}
        # LitBank leaves the last column empty, and an editor may have trimmed the tab before it.
        if len(plain) == 1 and (plain == wide if wide else all(x.endswith("_\t") for _, x in lines)):
            return [row if its else [*row, ""] for row, its in zip(rows, marked, strict=True)], ""
        if fault := next(_faults(lines, rows, marked, ends), None):
            faults.append(fault)
        else:
            return rows, next((row[-1] for row, its in zip(rows, marked, strict=True) if not its), "-")
    raise faults[0]


def _faults(
    lines: Lines, rows: list[list[str]], marked: list[bool], ends: Sequence[int]
) -> Iterator[UnslantError]:
    for start, end in pairwise([0, *ends]):
        for word in range(start, end):
            number, row = lines[word][0], rows[word]
            # Only the semantic roles, from the twelfth column on, differ in number between sentences.
            other = start if min(len(row), len(rows[0])) > len(_FULL) else 0
            if len(row) != len(rows[other]):
                theirs = f"line {lines[other][0]} has {len(rows[other])}"
                yield UnslantError(f"line {number} has {len(row)} columns where {theirs}")
            if len(row) < 2 or not (marked[word] or row[-1] in ("-", "_")):
                yield f.wrong(f"the last column of line {number}", "brackets such as (1) or a dash", row[-1])


def _names(rows: Sequence[Sequence[str]]) -> list[str]:
    """What the cells before the last hold."""
    width = min(len(rows[0]) - 1, len(_FULL))
    numeric = [all(row[n].isdecimal() for row in rows) for n in range(min(width, 3))]
    if width > 3 and numeric[2]:
        return list(_FULL[:width])
    if width > 1 and numeric[0] and not (width > 2 and numeric[1]):
        names = ["index", "word"]
    elif width > 2 and numeric[1]:
        names = ["document", "index", "word"]
    elif width < 3:
        names = ["word"]
    else:
        raise UnslantError("its columns must begin with the document, part, word number and word")
    return names + [f"column{n + 1}" for n in range(len(names), width)]


def _identify(begin: str) -> tuple[str, str]:
    """The name and the id in a `begin` line. A part after the first adds its number to the id."""
    name = found[1].strip() if (found := _BEGIN.match(begin)) else ""
    if not (parts := _NAME.fullmatch(name)):
        return name, name
    return parts[1], f"{parts[1]}_{int(parts[2])}" if int(parts[2] or 0) else parts[1]


def _parse(begin: str | None, within: Lines, unnamed: str) -> Document:
    lines: Lines = []
    ends = []
    for number, line in within:
        if not (bare := line.strip()):
            ends.append(len(lines))
        elif not _is_comment(bare):
            lines.append((number, line))
    ends.append(len(lines))
    name, id = _identify(begin or "")
    if not lines:
        return Document(id or unnamed, (), (), ())
    check_rows(lines)
    rows, no_mention = _rows(lines, ends)
    names = _names(rows)
    columns = {column: tuple([row[n] for row in rows]) for n, column in enumerate(names)}
    if any(len(row) > len(names) + 1 for row in rows):
        names.append("arguments")
        columns["arguments"] = tuple(["\t".join(row[len(_FULL) : -1]) for row in rows])
    tokens, numbers = columns.pop("word"), columns.pop("index", ("0",))
    for n, column in enumerate(names):
        values = set(columns.get(column, ()))
        if len(values) == 1 and (column in ("document", "part") or values <= {"-", "_"}):
            del columns[column]
            names[n] = column if column == "document" and values == {name} else f"={values.pop()}"
    collector = Collector()
    for word, row in enumerate(rows):
        for bracket in _BRACKET.finditer(row[-1]) if len(row[-1]) > 1 else ():
            opening, alone, closing = bracket.groups("")
            if opening:
                collector.open(opening.rstrip("*"), word, lines[word][0], {"id": opening})
            if alone or closing:
                collector.close((opening or closing).rstrip("*"), word + 1, lines[word][0])
    sentences = tiling(ends)
    layout: dict[str, Any] = {"begin": begin or "#begin document", "cells": names, "no_mention": no_mention}
    if numbers[0] == "1":
        layout["first_number"] = 1
    if len(sentences) > 1 and "index" in names and numbers[sentences[1].start] != numbers[0]:
        layout["numbers_run_on"] = True
    meta = {**meta_of_name(id), "conll": layout}
    return Document(id or unnamed, tokens, sentences, collector.clusters(), columns=columns, meta=meta)


def _delimiters(document: Document, layout: Mapping[str, Any], number: int) -> tuple[str, str]:
    """The document's own `begin` line while that still names it, and the line that ends it."""
    begin = str(layout.get("begin", ""))
    name, id = _identify(begin)
    if not (_BEGIN.fullmatch(begin) and begin.isprintable() and (id or str(number)) == document.id):
        return f"#begin document ({' '.join(document.id.split())}); part 000", "#end document"
    end = "# end document" if begin.startswith("# ") else "#end document"
    return begin, f"{end} {name}" if name and begin.endswith(name) else end


def _render(document: Document, number: int, sink: Sink) -> Iterator[str]:
    layout = layout_of(document, "conll")
    begin, end = _delimiters(document, layout, number)
    names = strings(layout.get("cells"))
    if "word" not in names:
        names = ["document", "=0", *_FULL[2:], *(["arguments"] * ("arguments" in document.columns))]
    elif begin != layout.get("begin") and names[2:3] == ["index"]:
        names[:2] = "document", "=0"
    note_losses(document, sink, names)
    if document.gaps is not None:
        sink.loses("the spacing between words")
    size = len(document.tokens)
    starts = [0] if layout.get("numbers_run_on") else [sentence.start for sentence in document.sentences]
    first = int(layout.get("first_number") == 1)
    given: dict[str, Sequence[Any]] = {
        "document": ["_".join(_identify(begin)[0].split()).lstrip("#") or str(number)] * size,
        **document.columns,
        "word": document.tokens,
        "index": [n + first for start, stop in pairwise([*starts, size]) for n in range(stop - start)],
    }
    columns: list[Iterable[str]] = []
    for name in names:
        if name == "arguments" and name in given:
            columns.append("\t".join(str(cell).split()) for cell in given[name])
        elif name in given:
            columns.append(one_line(given[name], "-", sink, spaces=False))
        else:
            constant = "_".join(name[1:].split()) if name.startswith("=") else "*" * (name in _STARRED)
            columns.append([constant or "-"] * size)
    brackets = cells(document, _mentions(document, sink))
    no_mention = layout["no_mention"] if layout.get("no_mention") in ("_", "") else "-"
    columns.append("|".join(brackets.get(word, ())) or no_mention for word in range(size))
    rows = ["\t".join(row) for row in zip(*columns, strict=True)]
    yield begin
    for sentence in document.sentences:
        if len({row.count("\t") for row in rows[sentence.start : sentence.end]}) > 1:
            raise UnslantError(
                f"Cannot write document {document.id!r}: the words of a sentence differ in their number of "
                "semantic roles (the column arguments). Use --to jsonl."
            )
        yield from rows[sentence.start : sentence.end]
        yield ""
    yield end


def _mentions(document: Document, sink: Sink) -> Iterator[tuple[Span, str, str]]:
    clusters = document.clusters or ()
    numbered = all(id.isdecimal() and id.isascii() for id in own_ids(clusters) or ["none"])
    for number, cluster in enumerate(clusters):
        for span in cluster:
            notes = notes_of(span)
            if len(notes) > 1:
                sink.loses("the attributes of mentions")
            id = notes["id"].rstrip("*") + "*" * notes["id"].endswith("*") if numbered else str(number)
            yield span, id, id
