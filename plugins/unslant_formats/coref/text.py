"""Text with no annotation: a document a line, or a document a file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar

from unslant import Document
from unslant.plugin import Sink
from unslant.support import option
from unslant_formats import limits
from unslant_formats.coref.losses import layout_of, note_losses
from unslant_formats.corpus import stem
from unslant_formats.relations.tags import TAG
from unslant_formats.source import Source

_LAST_RESORT = 0.1
_EXTENSIONS = ("", ".txt", ".text", ".source", ".target", ".src", ".tgt", ".md")
_ANNOTATED = re.compile(
    rf"{TAG.pattern}|^#\s*(begin\s+document|end\s+document|newdoc)\b|<COREF |^<\?xml |^-DOCSTART-",
    re.IGNORECASE,
)
# A row of three cells or more, or a word with its tag.
_ROW = re.compile(r"[^\t]+\t+[^\t]+\t.*|(\S+\s+){1,4}(O|[BIESLU]-[A-Z][\w\-]+)")


class PlainText:
    """Text with no annotation, a document a line."""

    writes: ClassVar = {Document: (".txt",)}

    def recognises(self, source: Source) -> float:
        tabs = {line.count("\t") for line in source.head}
        tabular = len(source.head) > 2 and len(tabs) == 1 and tabs != {0}
        tabular |= 2 * sum(bool(_ROW.fullmatch(line[:1000])) for line in source.head) > len(source.head)
        extension = source.extension
        is_text = extension in _EXTENSIONS or extension[1:].isdecimal()  # such as notes-2021.03
        return _LAST_RESORT if is_text and not (tabular or source.file.rendered) else 0

    def read(self, source: Source) -> Iterator[Document]:
        # Blank lines are no documents. They go with one, so that a rewritten file stays in step line by line.
        held: Document | None = None
        blank: list[str] = []
        count = 0
        for number, line in source.lines():
            if not line.strip():
                blank.append(line)
                continue
            _check_plain(source, line, number)
            with source.at(number):
                document = of_text(line, source.unnamed(count := count + 1))
                if held:
                    yield held
                held, blank = _with_blank(document, "before", blank), []
        if held:
            yield _with_blank(held, "after", blank)

    def write(self, documents: Iterable[Document], sink: Sink) -> None:
        for document in documents:
            note_losses(document, sink, ())
            if document.clusters:
                sink.loses("clusters")
            text = re.sub(r"\r\n?|\n", " ", document.text)
            if text != document.text:
                sink.loses("line breaks within a document")
            blank = layout_of(document, "blank_lines")
            sink.write(f"{blank.get('before', '')}{text}\n{blank.get('after', '')}")


class TextFile:
    """Text with no annotation, the whole file as one document. The text files of a folder are read so."""

    def recognises(self, source: Source) -> float:
        sure = PlainText().recognises(source)
        return 2 * sure if source.stem else sure / 2

    def read(self, source: Source) -> Iterator[Document]:
        lines, size = [], 0
        for number, line in source.lines():
            _check_plain(source, line, number)
            lines.append(line)
            if (size := size + len(line) + 1) > limits.TEXT + 1:
                break
        with source.at(1):
            yield of_text("\n".join(lines), source.stem or stem(source.path.name))


def _check_plain(source: Source, line: str, number: int) -> None:
    if source.guessed and (found := _ANNOTATED.search(line)):
        fix = f"Name its format, or use {option('format', 'text')} if that is only part of the text"
        raise source.error(f"{found[0]} marks an annotated file, but it begins as plain text. {fix}", number)


def of_text(text: str, id: str) -> Document:
    return Document.from_text(limits.checked(text, limits.TEXT), id=id)


def _with_blank(document: Document, side: str, lines: list[str]) -> Document:
    if not lines:
        return document
    blank = {**layout_of(document, "blank_lines"), side: "".join(f"{line}\n" for line in lines)}
    return replace(document, meta={"blank_lines": blank})
