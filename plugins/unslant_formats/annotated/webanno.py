"""WebAnno TSV 3, as INCEpTION exports it: a word a line, with columns for each layer of annotation."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from unslant import Span, UnslantError
from unslant.support import SURE, listed, option
from unslant_formats.annotated.annotation import Annotation, Link, drawn_link
from unslant_formats.annotated.offsets import Marked, in_text
from unslant_formats.annotated.reading import AnnotatedFormat
from unslant_formats.annotated.webanno_rows import Layer, Row, Table, read_table, values
from unslant_formats.corpus import stem
from unslant_formats.fields import FileFault
from unslant_formats.source import Source

_GRAMMAR = re.compile(r"\.(lexmorph|syntax|segmentation|pdf|metadata|transform)\.")
_NAMES = {"type": ("value", "label", "entity", "type"), "label": ("label", "value", "type", "relation")}
_REFERENCE = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")
_NOT_IDENTITY = re.compile(r"bridg|split|part|subset|member", re.IGNORECASE)


class WebAnno(AnnotatedFormat):
    """WebAnno TSV 3, from INCEpTION or WebAnno."""

    roles = ("type", "label", "coref")

    def recognises(self, source: Source) -> float:
        return SURE * (bool(source.head) and source.head[0].startswith("#FORMAT=WebAnno"))

    def annotations(self, source: Source) -> Iterator[Annotation]:
        with source.at(1):
            yield _Parser(source, read_table(source)).annotation()


class _Parser:
    def __init__(self, source: Source, table: Table) -> None:
        self.source, self.table = source, table
        self.rows = [row for row in table.rows if row.start < row.end]
        self.empty = {row.id for row in table.rows if row.start == row.end}
        self.spans: list[Span] = []
        self.linked_words: dict[str, int] = {}
        self.at: dict[tuple[str, str, str], int] = {}  # by layer, row and disambiguation id

    def annotation(self) -> Annotation:
        layers = [layer for layer in self.table.layers if not _GRAMMAR.search(layer.name)]
        relations = [layer for layer in layers if layer.kind == "RL"]
        chains = [layer for layer in layers if layer.kind == "CH"]
        if chains and self.source.task == "coref" and "coref" not in self.source.columns:
            relations = [layer for layer in relations if "coref" in layer.short_name.lower()]
            layers = layers if relations else []  # the chains are the coreference, and other links are not
        bases = {layer.features[-1].removeprefix("BT_") for layer in relations}
        # The arcs say which layer holds the entities. A file leaves out the layers that are empty in it.
        spans = [each for each in layers if each.kind == "SP" and (each.name in bases or not relations)]
        for layer in self.table.layers:
            if layer not in (*spans, *relations, *chains):
                self.source.left_out(f"the layer {layer.short_name}, in files")
        self.source.left_out("rows of spans with no width", len(self.table.rows) - len(self.rows))
        for layer in spans:
            self._spans(layer)
        links = [link for layer in relations for link in self._links(layer)]
        candidates = len(self.spans)
        clusters = [cluster for layer in chains for cluster in self._chains(layer)]
        text, path = self.table.text, self.source.path
        marks = [Marked([span.bounds], span.type, text[span.start : span.end]) for span in self.spans]
        # A project's export has a folder for each document, such as case.txt, and a file for each annotator.
        folder = f"{path.parent.name}/" if path.parent.suffix in (".txt", ".tsv") else ""
        id = folder + stem(path.name)
        document, mentions = in_text(self.source, id, text, marks, {}, sentences=self.table.sentences)
        if clusters:
            arcs = links if spans or relations else None
            return Annotation(document, mentions, arcs, clusters, candidates=candidates)
        return Annotation(document, mentions, links)

    def _column(self, layer: Layer, role: str) -> int:
        """The column of the feature that holds a span's type or an arc's label. The others are not read."""
        names = [name for name in layer.features if not name.startswith(("BT_", "ROLE_")) and "." not in name]
        named = self.source.columns.get(role)
        usual = [name for wanted in _NAMES[role] for name in names if name.lower() == wanted]
        if named and named not in names:
            # A feature that nobody set in this file has no column.
            self.source.warn(f"the layer {layer.short_name} has no feature {named!r}")
        elif not (named or usual or (role == "type" and self.source.task == "coref")) and len(names) > 1:
            fix = option("columns", {role: "FEATURE"})
            raise FileFault(f"the {role} in {layer.short_name} could be {listed(names)}. Name it with {fix}")
        chosen = named or next(iter(usual or (names if len(names) == 1 else ())), None)
        slots = (re.sub(r".*:|_.*", "", name) for name in layer.features if name.startswith("ROLE_"))
        for name in sorted({*names, *slots} - {chosen or "", ""}):
            self.source.left_out(f"the feature {name}, in files")
        return layer.first + layer.features.index(chosen) if chosen in names else -1

    def _add(self, known: dict[str, int], id: str, row: Row, type: str | None) -> int:
        """The index of the span with this id, which now takes in the row."""
        if (index := known.setdefault(id, len(self.spans))) == len(self.spans):
            self.spans.append(Span(row.start, row.end, type))
        span = self.spans[index]
        self.spans[index] = Span(min(span.start, row.start), max(span.end, row.end), span.type)
        return index

    def _spans(self, layer: Layer) -> None:
        column = self._column(layer, "type")
        known: dict[str, int] = {}
        for row in self.rows:
            cells = row.cells[layer.first : layer.first + len(layer.features)]
            types = {id: value for value, id in values(row.cells[column])} if column >= 0 else {}
            plain = (cell for cell, name in zip(cells, layer.features, strict=True) if "." not in name)
            for id in dict.fromkeys(id for cell in plain for _, id in values(cell)):
                self.at[layer.name, row.id, id] = self._add(known, id or row.id, row, types.get(id))

    def _links(self, layer: Layer) -> Iterator[Link]:
        column, base = self._column(layer, "label"), layer.features[-1].removeprefix("BT_")
        on_words = all(each.name != base or _GRAMMAR.search(base) for each in self.table.layers)
        words = {row.id: row for row in self.rows}
        for row in self.rows:
            if (cell := row.cells[layer.first + len(layer.features) - 1]) == "_":
                continue
            labels = [label for label, _ in values(row.cells[column])] if column >= 0 else []
            for reference, label in zip_longest(cell.split("|"), labels):
                found = _REFERENCE.fullmatch(reference or "")
                if not found:
                    raise UnslantError(f"an arc on line {row.line} does not say where it is from")
                if found[1] in self.empty:
                    self.source.left_out("links from spans with no width")
                    continue
                # An arc stands on the row that it points to.
                ends = [(base, found[1], found[2]), (base, row.id, found[3])]
                for at in (found[1], row.id) if on_words and found[1] in words else ():
                    self.at[base, at, ""] = self._add(self.linked_words, at, words[at], None)
                head, tail = (self.at.get((name, at, (id or "").lstrip("0"))) for name, at, id in ends)
                if head is None or tail is None:
                    raise UnslantError(f"the arc {reference} on line {row.line} does not join two spans")
                if "coref" in layer.short_name.lower() and "coref" not in self.source.columns:
                    yield Link(head, tail, label, not _NOT_IDENTITY.match(label or ""))
                elif label is None and any(each.kind == "CH" for each in self.table.layers):
                    yield Link(head, tail, None)
                else:
                    yield drawn_link(self.source, head, tail, label)

    def _chains(self, layer: Layer) -> list[Sequence[int]]:
        if "referenceRelation" not in layer.features:
            raise UnslantError(f"the chain layer {layer.short_name} has no referenceRelation")
        column = layer.first + layer.features.index("referenceRelation")
        known: dict[str, int] = {}
        chains: defaultdict[str, list[int]] = defaultdict(list)
        for row in self.rows:
            for link, _ in values(row.cells[column]):
                if not (found := re.search(r"->(\d+)-\d+$", link or "")):
                    raise UnslantError(f"a chain's link on line {row.line} must be such as *->1-2")
                chains[found[1]].append(self._add(known, found[0], row, None))
        return list(chains.values())
