"""Writes CoNLL-U that Udapi reads. `# text`, spacing and `Entity=` are made afresh, so they follow any edit."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate
from typing import Any

from unslant import Document, Span
from unslant.plugin import Sink
from unslant.support import Mention, single_spaces, tiling
from unslant_formats.coref.brackets import cells, notes_of, one_line, own_ids
from unslant_formats.coref.losses import layout_of, note_losses, strings

TAGS = ("lemma", "upos", "xpos", "feats")
LINKS = ("Bridge", "SplitAnte")
SPACING = ("SpaceAfter", "SpacesAfter", "SpacesBefore")
COREFUD = ["eid", "etype", "head", "other"]
ID_NAMES = ("eid", "GRP")
ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}

_CELLS = (*TAGS, "deprel", "deps", "misc")
_SPACES = str.maketrans(ESCAPES)
_IN_ATTRIBUTE = str.maketrans({character: f"%{ord(character):02X}" for character in "()|\t\r\n"})


def write(documents: Iterable[Document], sink: Sink) -> None:
    used: set[str] = set()  # an eid, unlike GUM's GRP, names one entity in the whole file
    entity: list[str] = []  # Udapi reads a whole file by one declaration
    for number, document in enumerate(documents, 1):
        if not entity and document.clusters is not None:
            entity = _attributes(document)
        note_losses(document, sink, (*_CELLS, "head", "multiword", "empty", "speaker"))
        if not document.tokens:
            sink.loses("documents with no words")
        writer = _Writer(_within_sentences(document, sink), number, entity or COREFUD, used, sink)
        sink.write("".join(f"{line}\n" for line in writer.lines()))


def _attributes(document: Document) -> list[str]:
    names = [re.sub(r"\s", "_", name) for name in strings(layout_of(document, "conllu").get("entity"))]
    if names and set(names).isdisjoint(ID_NAMES):
        names[0] = "eid"
    return names or COREFUD


def _within_sentences(document: Document, sink: Sink) -> Document:
    """CorefUD has no mention across the end of a sentence.

    A treebank keeps its sentences, which must match its key's, and any other document keeps its mentions.
    """
    ends = [sentence.end for sentence in document.sentences]

    def crossed(span: Span) -> list[int]:
        return ends[bisect_right(ends, span.start) : bisect_left(ends, span.end)]

    def shortened(span: Span) -> Span:
        if not (inside := crossed(span)):
            return span
        notes = {name: note for name, note in notes_of(span).items() if name not in ("head", "minspan")}
        return Mention(span.start, inside[0], span.type, notes)

    clusters = document.clusters or ()
    if not (inside := {end for cluster in clusters for span in cluster for end in crossed(span)}):
        return document
    if layout_of(document, "conllu"):
        sink.loses("the words of a mention that lie beyond its first sentence")
        return replace(document, clusters=tuple(tuple(dict.fromkeys(map(shortened, c))) for c in clusters))
    sink.loses("the end of a sentence inside a mention")
    return replace(document, sentences=tiling(end for end in ends if end not in inside))


class _Writer:
    def __init__(
        self, document: Document, number: int, entity: list[str], used: set[str], sink: Sink
    ) -> None:
        self.document, self.number, self.entity, self.sink = document, number, entity, sink
        self.layout = layout_of(document, "conllu")
        size = len(document.tokens)
        self.words = list(one_line(document.tokens, "_", sink, spaces=True))
        self.cells = {
            name: list(one_line(document.columns.get(name, ["_"] * size), "_", sink, spaces=True))
            for name in (*_CELLS, "speaker")
        }
        if not self.layout:  # CoNLL-2012's dash for "none"
            for name in ("lemma", "xpos", "speaker"):
                pairs = zip(self.cells[name], self.words, strict=True)
                self.cells[name] = ["_" if cell == "-" != word else cell for cell, word in pairs]
        self.heads = document.columns.get("head", [None] * size)
        self.gaps = list(document.gaps or single_spaces(size))
        if size and not self.layout.get("no_space_after"):
            self.gaps[-1] = self.gaps[-1] or " "
        self.empties = [
            [line for line in str(cell).split("\n") if line.count("\t") == 9]
            for cell in document.columns.get("empty", [""] * size)
        ]
        after = (sum(not line.startswith("0.") for line in lines) for lines in self.empties)
        self.nodes = [0, *accumulate(count + 1 for count in after)]  # how many lie before each word
        self.added: dict[int, dict[str, str]] = {}
        for word, brackets in cells(document, self._mentions(used), may_touch=True).items():
            self.added.setdefault(word, {})["Entity"] = "".join(brackets)
        if self.gaps[0]:
            self.added.setdefault(0, {})["SpacesBefore"] = self.gaps[0].translate(_SPACES)

    def _mentions(self, used: set[str]) -> Iterator[tuple[Span, str, str]]:
        clusters = self.document.clusters or ()
        own = own_ids(clusters) if self.layout else None
        if own and not all(re.fullmatch(r"[\w.]+", id) for id in own):
            own = None
        place = next((n for n, name in enumerate(self.entity) if name in ID_NAMES), 0)
        ids = own or [str(n) for n in range(1, len(clusters) + 1)]
        if self.entity[place] == "eid":
            ids = own or [f"e{id}" for id in ids]
            while not used.isdisjoint(ids):
                ids = [f"d{self.number}.{id}" for id in ids]
            used.update(id for id in ids if not id.startswith(f"d{self.number}."))
        renamed = dict(zip(own or (), ids, strict=False))
        for id, cluster in zip(ids, clusters, strict=True):
            for span in cluster:
                notes = notes_of(span)
                if notes.get("id", "").endswith("*") or notes.keys() - {"id", *self.entity, *LINKS}:
                    self.sink.loses("the attributes of mentions")
                values = [notes.get(name) for name in self.entity]
                if "head" in self.entity:
                    head = self._head_of(span)
                    values[self.entity.index("head")] = str(self.nodes[head] - self.nodes[span.start] + 1)
                values[place] = id
                while values[-1] is None:
                    values.pop()
                for key in LINKS:
                    for link in filter(None, notes.get(key, "").split(",")):
                        self._link(span.start, id, key, link, renamed)
                # Only the last attribute may hold the dash that separates them.
                parts = [(value or "").translate(_IN_ATTRIBUTE) for value in values]
                last = len(self.entity) - 1
                parts[:last] = (part.replace("-", "%2D") for part in parts[:last])
                yield span, "-".join(parts), id

    def _link(self, word: int, id: str, key: str, link: str, renamed: Mapping[str, str]) -> None:
        found = re.fullmatch(r"([\w.]+)<([\w.]+)(:[^\s|]*)?", link)
        if not found or renamed.get(found[1], id) == id or renamed.get(found[2]) != id:
            self.sink.loses(f"{key}= between clusters that have changed or were left out")
            return
        link = f"{renamed[found[1]]}<{id}{found[3] or ''}"
        misc = self.added.setdefault(word, {})
        misc[key] = f"{misc.get(key, '')},{link}".lstrip(",")

    def _head_of(self, span: Span) -> int:
        """The word that the file named, or else the first of the mention whose head lies outside it."""
        inside, named = range(span.start, span.end), notes_of(span).get("head", "")
        if re.fullmatch(r"[1-9]\d{0,8}", named) and int(named) <= len(inside):
            return inside[int(named) - 1]
        return next((word for word in inside if self.heads[word] not in inside), span.start)

    def lines(self) -> Iterator[str]:
        sentences = self.document.sentences
        comments: Any = self.layout.get("comments")
        if not isinstance(comments, list | tuple) or len(comments) != len(sentences):
            if comments:
                self.sink.loses("the comments of sentences that were divided anew")
            comments = [["# sent_id", "# text"]] * len(sentences)
        for index, sentence in enumerate(sentences):
            rows, text = self._rows(sentence)
            yield from self._comments(index, sentence, strings(comments[index]), text)
            yield from rows
            yield ""

    def _comments(self, index: int, sentence: Span, comments: list[str], text: str) -> Iterator[str]:
        document, speakers = self.document, self.cells["speaker"][sentence.start : sentence.end]
        id = " ".join(document.id.split())
        own_id = "id" in self.layout and (self.layout["id"] or str(self.number)) == document.id
        if len(set(speakers)) > 1:
            self.sink.loses("a change of speaker within a sentence")
        fresh = {
            "# newdoc": "# newdoc" if own_id and not self.layout["id"] else f"# newdoc id = {id}",
            "# global.Entity": f"# global.Entity = {'-'.join(self.entity)}",
            "# sent_id": f"# sent_id = {re.sub(r'[ /]', '_', id)}-{index + 1}",
            "# speaker": f"# speaker = {speakers[0]}",
            "# text": f"# text = {text}",
        }
        if not own_id:  # a copy needs sentence ids of its own
            comments = ["# sent_id" if re.match(r"#\s*sent_id\b", each) else each for each in comments]
        if not index and "# newdoc" not in comments and not (own_id and self.number == 1):
            comments.insert(0, "# newdoc")
        if not index and document.clusters is not None and "# global.Entity" not in comments:
            place = comments.index("# newdoc") + 1 if "# newdoc" in comments else 0
            comments.insert(place, "# global.Entity")
        if speakers[0] != "_" and "# speaker" not in comments:
            comments.insert(len(comments) - ("# text" in comments[-1:]), "# speaker")
        for comment in comments:
            line = re.sub(r"[\r\n]", " ", fresh.get(comment, comment))
            yield line if line.startswith("#") else f"# {line}"

    def _rows(self, sentence: Span) -> tuple[list[str], str]:
        """The lines of a sentence, and its text."""
        columns, start = self.document.columns, sentence.start
        rows: list[str] = []
        text: list[str] = []
        covered = start  # words before it belong to a multiword token
        heads = self.heads[start : sentence.end]
        one_root = len(heads) > 1 and sum(head is None for head in heads) == 1
        for word in range(start, sentence.end):
            empties = self.empties[word]
            rows += (line for line in empties if line.startswith("0."))
            added, number = self.added.get(word, {}), word - start + 1
            multiword = str(columns["multiword"][word]).split("\t") if "multiword" in columns else []
            size = int(multiword[0]) if len(multiword) == 10 and re.fullmatch(r"\d{1,9}", multiword[0]) else 0
            if size > 1 and covered <= word <= sentence.end - size:
                covered = word + size
                form = multiword[1] or "".join(self.words[word:covered])
                misc = misc_with(multiword[9], self._spacing(covered))
                rows.append("\t".join([f"{number}-{number + size - 1}", form, *multiword[2:9], misc]))
                text += form, " " if self.gaps[covered] else ""
            elif word >= covered:
                added = {**added, **self._spacing(word + 1)}
                text += self.words[word], " " if self.gaps[word + 1] else ""
            *tags, relation, deps, misc = (self.cells[name][word] for name in _CELLS)
            if isinstance(head := self.heads[word], int) and start <= head < sentence.end:
                head = str(head - start + 1)
            else:
                is_root = head is None and (one_root or relation != "_" or self.layout.get("head_0"))
                head = "0" if is_root else "_"
            row = str(number), self.words[word], *tags, head, relation, deps, misc_with(misc, added)
            rows.append("\t".join(row))
            rows += (line for line in empties if not line.startswith("0."))
        return rows, "".join(text).rstrip(" ")

    def _spacing(self, before: int) -> dict[str, str]:
        gap = self.gaps[before]
        return {} if gap == " " else {"SpacesAfter": gap.translate(_SPACES)} if gap else {"SpaceAfter": "No"}


def misc_with(misc: str, added: Mapping[str, str]) -> str:
    """The file's attributes in their order, with each added one at its bare key or where the alphabet puts it."""
    parts = [] if misc == "_" else misc.split("|")
    for key, value in sorted(added.items()):
        if key in parts:
            parts[parts.index(key)] = f"{key}={value}"
        else:
            place = next((n for n, part in enumerate(parts) if part.lower() > key.lower()), len(parts))
            parts.insert(place, f"{key}={value}")
    return "|".join(part for part in parts if part not in ("Entity", *LINKS, *SPACING)) or "_"
