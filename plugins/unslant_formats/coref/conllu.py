"""Reads CoNLL-U, with coreference in `Entity=` as in CorefUD and GUM.

`meta["conllu"]` keeps each sentence's `comments`. Those that are written afresh from the document stand there
as their bare key, such as `# text`. `entity` is the list of a mention's attributes. `zero_mentions` counts
the mentions that were left out, and `discontinuous_mentions` those that were filled in.

In the column `misc`, a bare key such as `SpaceAfter` holds the place of an attribute that is written afresh,
where that place is not the alphabet's. A mention's `head` counts its words, without empty nodes.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain, islice
from typing import Any, ClassVar

from unslant import Document, UnslantError
from unslant.support import DAMAGED, SURE, tiling
from unslant_formats import fields as f
from unslant_formats import limits
from unslant_formats.coref import conllu_writing
from unslant_formats.coref.brackets import Collector, check_rows, excess
from unslant_formats.coref.conllu_writing import COREFUD, ESCAPES, ID_NAMES, LINKS, SPACING, TAGS, misc_with
from unslant_formats.source import Source

Lines = list[tuple[int, str]]

_NEWDOC = re.compile(r"#\s*newdoc\b(?:\s*(?:id)?\s*=\s*(.*))?")
_KEYED = re.compile(r"#\s*(text|speaker|global\.Entity)\s*=\s*(.*)")
_NODE = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_BRACKET = re.compile(r"\(([^()]++)(\))?|([^()]++)\)")
_PART = re.compile(r"(.*)\[(\d{1,9})/(\d{1,9})\]")
_TYPE_FIRST = re.compile(r"\([^\d()-]+-\d+(?![^-()])")
_UNESCAPED = {escape: character for character, escape in ESCAPES.items()}


class Conllu:
    """CoNLL-U, with coreference in Entity= as in CorefUD and GUM."""

    writes: ClassVar = {Document: (".conllu",)}
    write = staticmethod(conllu_writing.write)

    def recognises(self, source: Source) -> float:
        rows = [line for line in source.head if not line.startswith("#")]
        if rows and all(_is_row(_cells(line)) for line in rows):
            return SURE
        headed = any(re.match(r"#\s*(newdoc\b|sent_id\s*=|global\.\w+\s*=)", line) for line in source.head)
        return DAMAGED * (headed or any(re.match(r"\d+(\t[^\t]+){9}$", line) for line in rows))

    def read(self, source: Source) -> Iterator[Document]:
        entity: list[str] = []  # declared once, it holds for the rest of the file
        for number, lines in enumerate(_documents(source), 1):
            with source.at(lines[0][0]):
                yield _Parser(source, entity).parse(lines, source.unnamed(number))


def _cells(line: str) -> list[str]:
    by_tabs = [cell.strip(" ") or "_" for cell in line.split("\t")]
    return by_tabs if len(by_tabs) == 10 else line.split()


def _is_row(row: list[str]) -> bool:
    """Its head tells a row from a numbered sentence of nine words."""
    return len(row) == 10 and bool(_NODE.fullmatch(row[0])) and (row[6] == "_" or row[6].isdecimal())


def _documents(source: Source) -> Iterator[Lines]:
    lines: Lines = []
    words_end, size, named = 0, 0, False  # comments after the last word belong to the next document
    for number, line in source.lines():
        line = line.strip(" \t") if line.strip() else ""
        if line[:1] == "#" and _NEWDOC.match(line):
            if words_end or named:
                cut = words_end or len(lines)
                yield lines[:cut]
                lines = [each for each in lines[cut:] if each[1]]
            words_end, size, named = 0, 0, True
        if line or lines:
            lines.append((number, line))
        if line and line[0] != "#":
            words_end = len(lines)
        if cause := excess(size := size + len(line) + 1, len(lines)):
            raise source.error(f"{cause}. Divide it with # newdoc", number)
    if words_end or named:
        yield lines


class _Parser:
    def __init__(self, source: Source, entity: list[str]) -> None:
        self.source, self.entity = source, entity
        self.id = ""
        self.tokens: list[str] = []
        self.gaps = [""]
        self.ends: list[int] = []
        self.comments: list[list[str]] = []
        names = (*TAGS, "head", "deprel", "deps", "misc", "multiword", "empty", "speaker")
        self.columns: dict[str, list[Any]] = {name: [] for name in names}
        self.collector = Collector()
        self.annotated = False
        self.counts: Counter[str] = Counter()
        self.roots: set[str] = set()  # how the head is written where a word has no relation
        self.types: dict[str, str] = {}
        self.nodes: list[int | None] = []  # each word's offset, and None for each empty node

    def parse(self, lines: Lines, unnamed: str) -> Document:
        comments: list[str] = []
        rows: Lines = []
        for number, line in [*lines, (0, "")]:
            if rows and line[:1] in ("", "#"):
                self._sentence(rows, comments)
                rows, comments = [], []
            if line.startswith("#"):
                comments.append(line)
                if found := _NEWDOC.match(line):
                    self.id = found[1] or ""
            elif line:
                rows.append((number, line))
        layout: dict[str, Any] = {"id": self.id, "entity": list(self.entity), "comments": self.comments}
        layout.update(self.counts)
        if self.roots - {""} == {"0"}:
            layout["head_0"] = True
        if self.tokens and not self.gaps[-1]:
            layout["no_space_after"] = True
        if self.gaps[-1] == " ":
            self.gaps[-1] = ""
        return Document(
            self.id or unnamed,
            tuple(self.tokens),
            tiling(self.ends),
            self.collector.clusters() if self.annotated or self.entity else None,
            gaps=tuple(self.gaps),
            columns={k: tuple(v) for k, v in self.columns.items() if not {"_", None}.issuperset(v)},
            meta={"conllu": layout},
        )

    def _sentence(self, rows: Lines, comments: list[str]) -> None:
        check_rows(rows)
        said: dict[str, str] = {}
        for index, comment in enumerate(comments):
            if _NEWDOC.match(comment):
                comments[index] = "# newdoc"
            elif found := _KEYED.fullmatch(comment):
                said[found[1]], comments[index] = found[2], f"# {found[1]}"
        if "global.Entity" in said:
            self.entity[:] = said["global.Entity"].split("-")
        self.comments.append(comments)
        start, columns = len(self.tokens), self.columns
        multiwords = []
        empties: dict[int, list[str]] = {}
        for number, line in rows:
            row, done = _cells(line), len(self.tokens) - start
            if len(row) != 10:
                raise UnslantError(f"line {number} has {len(row)} columns, and CoNLL-U has 10")
            node = _NODE.fullmatch(row[0])
            if not node or int(node[1]) != done + (node[2] != "."):
                raise f.wrong(f"the word number on line {number}", str(done + 1), row[0])
            if node[2] != "-":
                self.nodes.append(None if node[2] else len(self.tokens))
            row[9], gap = self._misc(row[9], number, node[2] or "")
            if node[2] == "-":
                multiwords.append((number, start + done, int(node[3]) - done, row, gap))
            elif node[2] == ".":
                empties.setdefault(start + max(done - 1, 0), []).append("\t".join(row))
            else:
                self.roots.add(row[6] if row[6] in ("0", "_") and row[7] == "_" else "")
                head = 0 if row[6] == "_" else f.whole(row[6], f"the head on line {number}")
                speaker = said.get("speaker") or "_"
                values = *row[2:6], start + head - 1 if head else None, *row[7:], "_", "_", speaker
                for column, value in zip(columns.values(), values, strict=True):
                    column.append(value)
                self.tokens.append(row[1])
                self.gaps.append(gap)
        end = len(self.tokens)
        if start == end:
            raise UnslantError(f"the sentence at line {rows[0][0]} has no words")
        if any(head is not None and head >= end for head in columns["head"][start:]):
            raise UnslantError(f"a head in the sentence at line {rows[0][0]} lies beyond its words")
        for word, nodes in empties.items():
            columns["empty"][word] = "\n".join(nodes)
        for number, word, size, row, gap in multiwords:
            if size < 2 or word + size > end:
                raise UnslantError(f"the multiword token on line {number} does not fit its sentence")
            joined = row[1] == "".join(self.tokens[word : word + size])
            columns["multiword"][word] = "\t".join([str(size), "" if joined else row[1], *row[2:]])
            self.gaps[word + 1 : word + size] = ["" if joined else " "] * (size - 1)
            if gap != " ":
                self.gaps[word + size] = gap
        self._space_as(said.get("text", ""), start)
        self.ends.append(end)

    def _space_as(self, text: str, start: int) -> None:
        """Some files show only in `# text` which words have no space between them."""
        if "".join(text.split()) == "".join(self.tokens[start:]):
            spaces = set(accumulate(map(len, text.split())))
            for gap, end in enumerate(accumulate(map(len, self.tokens[start:])), start + 1):
                if end not in spaces:
                    self.gaps[gap] = ""

    def _misc(self, misc: str, line: int, kind: str) -> tuple[str, str]:
        """MISC without coreference and spacing, and the gap after the word."""
        if misc == "_":
            return misc, " "
        placed, taken = [], {}
        for part in misc.split("|"):
            key, _, value = part.partition("=")
            key = "SplitAnte" if key == "Split" and "<" in value else key  # its name before CorefUD 1.0
            if key == "ClusterId":
                self.source.left_out("mentions in the layout of CorefUD 0 (ClusterId=)")
            if key in ("Entity", *LINKS, *SPACING) and not (key == "SpacesBefore" and self.tokens):
                if key in taken:
                    raise UnslantError(f"line {line} has {key}= twice")
                taken[key] = value
                placed.append(key)
            else:
                placed.append(part)
        if "SpacesBefore" in taken:
            self.gaps[0] = _unescaped(taken["SpacesBefore"])
        if not taken.keys().isdisjoint(("Entity", *LINKS)):
            if kind == "-":
                raise UnslantError(f"line {line} has coreference on a multiword token, not on its words")
            self._entity(taken, line, empty=kind == ".")
        gap = "" if taken.get("SpaceAfter") == "No" else _unescaped(taken.get("SpacesAfter", " "))
        plain, whole = "|".join(part for part in placed if part not in taken) or "_", "|".join(placed)
        usual = len(placed) < 2 or kind == "." or misc_with(plain, taken) == misc_with(whole, taken)
        return plain if usual else whole, gap

    def _entity(self, taken: dict[str, str], line: int, *, empty: bool) -> None:
        self.annotated = True
        word, value, unclosed = len(self.tokens), taken.get("Entity", ""), self.collector.unclosed
        if not self.entity and not unclosed and _TYPE_FIRST.match(value):
            self.entity[:] = "entity", "GRP", "identity"  # GUM, before files declared their attributes
        names = self.entity or COREFUD
        place = next((n for n, name in enumerate(names) if name in ID_NAMES), 0)
        opened, done = [], 0
        while done < len(value):
            if not (bracket := _BRACKET.match(value, done)):
                raise f.wrong(f"Entity= on line {line}", "brackets such as (e1-person)", value)
            done = bracket.end()
            parts = (bracket[1] or bracket[3]).split("-", len(names) - 1)
            if bracket[1] and len(parts) <= place:
                raise UnslantError(f"a mention on line {line} has no {names[place]}")
            id, first, last = parts[place if place < len(parts) else 0], True, True
            if part := _PART.fullmatch(id):
                id, first, last = part[1], part[2] == "1", part[2] == part[3]
            if bracket[1] and first:
                notes = {**dict(zip(names, parts, strict=False)), "id": id}
                if names[place] != "id":
                    del notes[names[place]]
                opened.append(notes)
                self.collector.open(id, word, line, notes)
                if "entity" in notes and self.types.setdefault(id, notes["entity"]) != notes["entity"]:
                    self.source.warn("mentions of different types have the same number, and are one cluster")
            if bracket[1] and unclosed[id]:
                unclosed[id][-1].edges.append(len(self.nodes) - 1)
            if (bracket[2] or bracket[3]) and unclosed[id]:
                unclosed[id][-1].edges.append(len(self.nodes))
            if (bracket[2] or bracket[3]) and last:
                self._close(id, word if empty else word + 1, line)
        for key in LINKS:
            for link in filter(None, taken.get(key, "").split(",")):
                target = link.partition("<")[2].partition(":")[0]
                for notes in [each for each in opened if each["id"] == target][:1] or opened[:1]:
                    notes[key] = f"{notes.get(key, '')},{link}".lstrip(",")
                if not opened:
                    self.source.warn(f"{key}= on a word that opens no mention is left out")

    def _close(self, id: str, end: int, line: int) -> None:
        start, _, notes, edges = self.collector.close(id, end, line)
        if start >= end:
            self.counts["zero_mentions"] += 1
            self.source.warn("a mention of an empty node has no words, and is left out")
            return
        if len(edges) > 2:
            self.counts["discontinuous_mentions"] += 1
            self.source.warn("a discontinuous mention is read from its first word to its last")
        if not re.fullmatch(r"[1-9]\d{0,8}", notes.get("head", "")):
            return
        # The file counts the head among the nodes of the mention's parts.
        nodes = chain.from_iterable(map(range, edges[::2], edges[1::2]))
        node = next(islice(nodes, min(int(notes["head"]), limits.ROW) - 1, None), None)
        if node is None or (head := self.nodes[node]) is None:
            del notes["head"]
            self.source.warn("the head of a mention is none of its words, and is found anew")
        else:
            notes["head"] = str(head - start + 1)


def _unescaped(spaces: str) -> str:
    return re.sub(r"\\.", lambda found: _UNESCAPED.get(found[0], found[0]), spaces)
