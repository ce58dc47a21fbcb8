"""CoNLL-2012 and its dialects: a word a line, with coreference brackets in the last column.

`meta["conll"]` keeps the layout: the `begin` line, the `cells` of a row (names of columns, or `=` and a
constant), and whether the last column is `-`, `_` or empty where there is `no_mention`. Rows such as
`3-4`, of `multiword` tokens, are no words.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, ClassVar

from unslant import Document, UnslantError
from unslant.support import LIKELY, SURE, Clusters, tiling
from unslant_formats import fields as f
from unslant_formats.coref import conll2012_writing
from unslant_formats.coref.brackets import Collector, check_rows, excess
from unslant_formats.coref.conll2012_writing import BEGIN, FULL, identify
from unslant_formats.coref.winograd import meta_of_name
from unslant_formats.source import Source

Lines = list[tuple[int, str]]

_UNDELIMITED = (LIKELY + SURE) / 2  # two columns of words and brackets also look like ids and labels
_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_NUMBERED = r"(?:[A-Za-z][A-Za-z_]*+)?+\d++\*?+"
# Such as 4, e4, 4* or person-4, or as in GUM with the entity's name: place-4-New_York.
_ID = rf"(?:[A-Za-z][A-Za-z_]*+-{_NUMBERED}(?:-[^\s()|]++)?+|{_NUMBERED})"
_BRACKETS = re.compile(rf"(?:(?:\({_ID}\)?+|{_ID}\))[|_]?+)++")
_PART = re.compile(rf"\(\d++\+\d++\)|(\()?+({_ID})(\))?+")
_CELL = re.compile(rf"(?:(?:{_PART.pattern}|[-_*O])\|?+)++")  # the scorer passes over all but brackets
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})\s")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_OUTSIDE = "lines outside any document"
_SPACES = re.compile(r"[ \t]+")


class Conll2012:
    """CoNLL-2012, as in OntoNotes, LitBank, GICoref, OntoGUM and WinoBias."""

    writes: ClassVar = {Document: (".conll", ".v4_gold_conll", ".v4_auto_conll", ".gold_conll")}
    write = staticmethod(conll2012_writing.write)

    def recognises(self, source: Source) -> float:
        if any(map(BEGIN.match, source.head)):
            return SURE
        rows = [line.split() for line in source.head if not line.startswith("#")]
        ends = [row[-1] for row in rows if len(row) > 1]
        empty, marked = sum(end in ("-", "_") for end in ends), sum(map(_has_brackets, ends))
        before_any_mention = empty == len(rows) > 20 and all(len(row) < 4 for row in rows)
        alike = before_any_mention or (empty and marked and empty + marked > 0.8 * len(rows))
        return _UNDELIMITED if alike or any(map(_END.match, source.head)) else 0

    def read(self, source: Source) -> Iterator[Document]:
        for number, (line, begin, lines, fault) in enumerate(_documents(source), 1):
            with source.at(line):
                if fault and begin is None:
                    raise UnslantError(fault)
                document = _parse(source, begin, lines, source.unnamed(number))
                if fault:
                    source.warn(fault)
                yield document


def _has_brackets(cell: str) -> bool:
    return bool(_BRACKETS.fullmatch(cell))


def _documents(source: Source) -> Iterator[tuple[int, str | None, Lines, str]]:
    """The first line's number, the `begin` line, the lines within and any fault, for each document."""
    first, begin, delimited, size = 0, None, False, 0
    lines: Lines = []
    unended = "the document has no #end document, and may be cut short"
    unbegun = "the words here follow no #begin document"
    for number, line in source.lines():
        bare = line.strip()
        if (opens := bare[:1] == "#" and BEGIN.match(bare)) or (bare[:1] == "#" and _END.match(bare)):
            if begin is not None:
                yield first, begin, lines, unended if opens else ""
            elif not opens or any(_ends_as_a_word(text) for _, text in lines):
                yield first if lines else number, None, lines, unbegun
            else:
                source.left_out(_OUTSIDE, sum(bool(text.strip()) for _, text in lines))
            first, begin, lines, delimited, size = number, bare if opens else None, [], True, 0
        elif lines or (bare and (begin is not None or not _is_comment(bare))):
            first = first if lines or begin is not None else number
            lines.append((number, line))
            if cause := excess(size := size + len(line) + 1, len(lines)):
                raise source.error(f"{cause}. Divide it with #begin document and #end document", first)
    if begin is not None:
        yield first, begin, lines, unended
    elif delimited and not any(_ends_as_a_word(text) for _, text in lines):
        source.left_out(_OUTSIDE, sum(bool(text.strip()) for _, text in lines))
    elif lines:
        yield first, None, lines, unbegun if delimited else ""


def _ends_as_a_word(line: str) -> bool:
    """Whether its last column is one of coreference, as that of a word that has lost its `begin` line."""
    row = line.split()
    return len(row) > 1 and (row[-1] in ("-", "_") or _has_brackets(row[-1]))


def _is_comment(line: str) -> bool:
    """`#` and hashtags are words too, where the word comes first."""
    return line.startswith("#") and not (len(line.split()) < 4 and _ends_as_a_word(line))


def _rows(source: Source, lines: Lines, ends: Sequence[int]) -> tuple[list[list[str]], str]:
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
        marked = [len(row) > 1 and row[-1] not in "-_" and bool(_CELL.fullmatch(row[-1])) for row in rows]
        plain = {len(row) + 1 for row, its in zip(rows, marked, strict=True) if not its}
        wide = {len(row) for row, its in zip(rows, marked, strict=True) if its}
        # LitBank leaves the last column empty, and an editor may have trimmed the tab before it.
        if len(plain) == 1 and (plain == wide if wide else all(x.endswith("_\t") for _, x in lines)):
            return [row if its else [*row, ""] for row, its in zip(rows, marked, strict=True)], ""
        if fault := next(_faults(lines, rows, marked, ends), None):
            faults.append(fault)
        else:
            return rows, next((row[-1] for row, its in zip(rows, marked, strict=True) if not its), "-")
    # The scorer looks only at the last column, so rows may differ in the columns after the word.
    for kept, index in ((4, 2), (2, 0)):
        if all(len(row) > kept and row[index].isdecimal() and _CELL.fullmatch(row[-1]) for row in by_tabs):
            if all(row[kept - 1].isdecimal() for row in by_tabs):
                break
            source.warn("its rows differ in their number of columns, so only words and coreference are read")
            return [[*row[:kept], row[-1]] for row in by_tabs], "-"
    raise faults[0]


def _faults(
    lines: Lines, rows: list[list[str]], marked: list[bool], ends: Sequence[int]
) -> Iterator[UnslantError]:
    for start, end in pairwise([0, *ends]):
        for word in range(start, end):
            number, row = lines[word][0], rows[word]
            # Only the semantic roles, from the twelfth column on, differ in number between sentences.
            other = start if min(len(row), len(rows[0])) > len(FULL) else 0
            if len(row) != len(rows[other]):
                theirs = f"line {lines[other][0]} has {len(rows[other])}"
                yield UnslantError(f"line {number} has {len(row)} columns where {theirs}")
            if len(row) < 2 or not (marked[word] or row[-1] in ("-", "_")):
                yield f.wrong(f"the last column of line {number}", "brackets such as (1) or a dash", row[-1])


def _names(rows: Sequence[Sequence[str]]) -> list[str]:
    """What the cells before the last hold."""
    width = min(len(rows[0]) - 1, len(FULL))
    numeric = [all(_NUMBER.fullmatch(row[n]) for row in rows) for n in range(min(width, 3))]
    if width > 3 and numeric[2]:
        return list(FULL[:width])
    if width > 1 and numeric[0] and not (width > 2 and numeric[1]):
        names = ["index", "word"]
    elif width > 2 and numeric[1]:
        names = ["document", "index", "word"]
    elif width < 3:
        names = ["word"]
    else:
        raise UnslantError("its columns must begin with the document, part, word number and word")
    return names + [f"column{n + 1}" for n in range(len(names), width)]


def _clusters(source: Source, cells: Sequence[str], lines: Lines) -> Clusters:
    """As in the reference scorer, the mentions that begin on a word are opened before any is closed."""
    collector = Collector()
    for word, cell in enumerate(cells):
        if cell in ("-", "_", ""):
            continue
        parts = [(opens, "-".join(id.split("-")[:2]), closes) for opens, id, closes in _PART.findall(cell)]
        line = lines[word][0]
        closed = set()
        for opens, id, closes in parts:
            cluster, type = id.rstrip("*"), id.rpartition("-")[0]
            if not id:
                source.left_out("mentions with two antecedents, such as (1+2)")
            elif opens:
                if cluster in closed and not closes:
                    source.warn("1)|(1 is a mention of one word, as in the reference scorer")
                collector.open(cluster, word, line, {"id": id, "etype": type} if type else {"id": id})
                if closes:
                    collector.close(cluster, word + 1, line)
            elif closes:
                closed.add(cluster)
            elif not collector.unclosed.get(cluster):
                source.warn("an id without a bracket marks no mention")
        for opens, id, closes in parts:
            if closes and not opens:
                collector.close(id.rstrip("*"), word + 1, line)
    return collector.clusters()


def _multiword_column(ranges: dict[int, tuple[int, str]], cells: list[str]) -> tuple[str, ...]:
    """The rows of multiword tokens, each on its first word. Their brackets move to their words in `cells`."""
    column = ["_"] * len(cells)
    for word, (size, line) in ranges.items():
        _, *kept, brackets = line.split()
        column[word] = "\t".join([str(size), *kept])
        last = min(word + size, len(cells)) - 1
        for opens, id, closes in _PART.findall(brackets):
            cells[word] += f"|({id}" if opens else ""
            cells[last] += f"|{id})" if closes else ""
    return tuple(column)


def _parse(source: Source, begin: str | None, within: Lines, unnamed: str) -> Document:
    lines: Lines = []
    ends = []
    ranges: dict[int, tuple[int, str]] = {}
    for (number, line), (_, following) in pairwise([*within, (0, "")]):
        if not (bare := line.strip()):
            ends.append(len(lines))
        elif (found := _RANGE.match(bare)) and following.split()[:1] == [found[1]]:
            ranges[len(lines)] = max(int(found[2]) - int(found[1]), 0) + 1, line
        elif not _is_comment(bare):
            lines.append((number, line))
    ends.append(len(lines))
    name, id = identify(begin or "")
    if not lines:
        return Document(id or unnamed, (), (), ())
    check_rows(lines)
    rows, no_mention = _rows(source, lines, ends)
    names = _names(rows)
    columns = {column: tuple([row[n] for row in rows]) for n, column in enumerate(names)}
    if any(len(row) > len(names) + 1 for row in rows):
        names.append("arguments")
        columns["arguments"] = tuple(["\t".join(row[len(FULL) : -1]) for row in rows])
    tokens, numbers = columns.pop("word"), columns.pop("index", ("0",))
    for n, column in enumerate(names):
        values = set(columns.get(column, ()))
        if len(values) == 1 and (column in ("document", "part") or values <= {"-", "_"}):
            del columns[column]
            names[n] = column if column == "document" and values == {name} else f"={values.pop()}"
    sentences = tiling(ends)
    layout: dict[str, Any] = {"begin": begin or "", "cells": names, "no_mention": no_mention}
    if numbers[0] == "1":
        layout["first_number"] = 1
    if len(sentences) > 1 and "index" in names and numbers[sentences[1].start] != numbers[0]:
        layout["numbers_run_on"] = True
    cells = [row[-1] for row in rows]
    if ranges:
        columns["multiword"], layout["multiword"] = _multiword_column(ranges, cells), True
    clusters = _clusters(source, cells, lines)
    meta = {**meta_of_name(id), "conll": layout}
    return Document(id or unnamed, tokens, sentences, clusters, columns=columns, meta=meta)
