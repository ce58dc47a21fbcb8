"""Writes CoNLL-2012, in the dialect that a document was read in and as the reference scorer reads it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from unslant import Document, Span, UnslantError
from unslant.plugin import Sink, warn
from unslant_formats.coref.brackets import cells, notes_of, one_line, own_ids, use_jsonl
from unslant_formats.coref.losses import layout_of, note_losses, strings

BEGIN = re.compile(r"#\s*begin\s+document\b(.*)", re.IGNORECASE)
FULL = ("document", "part", "index", "word", "xpos", "parse", "lemma", "frameset", "sense", "speaker", "ner")

_NAME = re.compile(r"\((.*)\)(?:;\s*(?:part\s+(\d{1,9}))?)?", re.IGNORECASE)
_STARRED = ("parse", "ner")


def write(documents: Iterable[Document], sink: Sink) -> None:
    begins: set[str] = set()
    count = 0
    for count, document in enumerate(documents, 1):
        lines = list(_render(document, count, sink))
        begins.add(lines[0])
        sink.write("".join(f"{line}\n" for line in lines))
    if len(begins) < count:
        warn("Some documents have the same id, and the reference scorer reads only the last of them.")


def identify(begin: str) -> tuple[str, str]:
    """The name and the id in a `begin` line. A part after the first adds its number to the id."""
    name = found[1].strip() if (found := BEGIN.match(begin)) else ""
    if not (parts := _NAME.fullmatch(name)):
        return name, name
    return parts[1], f"{parts[1]}_{int(parts[2])}" if int(parts[2] or 0) else parts[1]


def _delimiters(document: Document, layout: Mapping[str, Any], number: int) -> tuple[str, str]:
    """The document's own `begin` line while that still names it, and the line that ends it."""
    begin = str(layout.get("begin", ""))
    name, id = identify(begin)
    its_own = id == document.id if id else document.id == "1" and number == 1
    if not (BEGIN.fullmatch(begin) and begin.isprintable() and its_own):
        return f"#begin document ({' '.join(document.id.split())}); part 000", "#end document"
    mark, rest = "# " if begin.startswith("# ") else "#", BEGIN.sub(r"\1", begin).strip()
    end = f"{mark}end document {name}" if name and begin.endswith(name) else f"{mark}end document"
    return f"{mark}begin document {rest}", end  # the scorer needs the space even where no name follows


def _render(document: Document, number: int, sink: Sink) -> Iterator[str]:
    layout = layout_of(document, "conll")
    begin, end = _delimiters(document, layout, number)
    names = strings(layout.get("cells"))
    if "word" not in names:
        names = ["document", "=0", *FULL[2:], *(["arguments"] * ("arguments" in document.columns))]
    elif identify(begin) != identify(str(layout.get("begin", ""))) and names[2:3] == ["index"]:
        names[:2] = "document", "=0"
    multiwords = document.columns.get("multiword", ()) if layout.get("multiword") else ()
    note_losses(document, sink, [*names, "multiword"] if multiwords else names)
    if document.gaps is not None:
        sink.loses("the spacing between words")
    size = len(document.tokens)
    starts = [0] if layout.get("numbers_run_on") else [sentence.start for sentence in document.sentences]
    first = int(layout.get("first_number") == 1)
    given: dict[str, Sequence[Any]] = {
        "document": ["_".join(identify(begin)[0].split()).lstrip("#") or str(number)] * size,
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
            blank = "*" if name in _STARRED else ""
            constant = "_".join(name[1:].split()) if name.startswith("=") else blank
            columns.append([constant or "-"] * size)
    brackets = cells(document, _mentions(document, sink), may_touch=False)
    no_mention = layout["no_mention"] if layout.get("no_mention") in ("_", "") else "-"
    if not no_mention:  # the scorer would look for brackets in the column before an empty one
        columns[-1] = before = list(columns[-1])
        no_mention = "-" if re.search(r"\(\d|\d\)", " ".join(before)) else ""
    columns.append("|".join(brackets.get(word, ())) or no_mention for word in range(size))
    rows = ["\t".join(row) for row in zip(*columns, strict=True)]
    yield begin
    for sentence in document.sentences:
        if len({row.count("\t") for row in rows[sentence.start : sentence.end]}) > 1:
            raise UnslantError(
                f"Cannot write document {document.id!r}: the words of a sentence differ in their number of "
                "semantic roles (the column arguments). " + use_jsonl()
            )
        for word in range(sentence.start, sentence.end):
            if multiwords and (found := re.fullmatch(r"(\d{1,3})\t(.+)", str(multiwords[word]))):
                start = given["index"][word]
                yield f"{start}-{start + int(found[1]) - 1}\t{found[2]}\t{no_mention}"
            yield rows[word]
        yield ""
    yield end


def _mentions(document: Document, sink: Sink) -> Iterator[tuple[Span, str, str]]:
    clusters = document.clusters or ()
    numbered = all(id.isdecimal() and id.isascii() for id in own_ids(clusters) or ["none"])
    for number, cluster in enumerate(clusters):
        for span in cluster:
            notes = notes_of(span)
            if notes.keys() - {"id"}:
                sink.loses("the attributes of mentions")
            id = notes["id"].rstrip("*") + "*" * notes["id"].endswith("*") if numbered else str(number)
            yield span, id, id
