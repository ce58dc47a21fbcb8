"""SemEval-2010 Task 8 and KBP37: a line `id<TAB>"tagged sentence"`, then its label and perhaps a comment."""

import re
import reprlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import ClassVar

from unslant import Pair, UnslantError
from unslant.plugin import Sink
from unslant.support import DAMAGED, LIKELY
from unslant_formats.relations.mentions import lose_columns, pair_in_text, writable
from unslant_formats.relations.tags import TAG, is_tagged, tag, untag
from unslant_formats.source import Source

_QUOTED = re.compile(r'(?:([^\t"]+)\t\s*|([^\s"]*\d)\s+)?"(.*)"')
_NUMBERED = re.compile(r'\d+\s*\t|\d+\s+"')
_COMMENT = re.compile(r"comment\s*:", re.IGNORECASE)


class SemEval:
    """SemEval-2010 Task 8 text, with <e1> and <e2> tags."""

    writes: ClassVar[dict[type, tuple[str, ...]]] = {Pair: (".txt",)}
    spaced = False

    def recognises(self, source: Source) -> float:
        # In a table without a header, the other cells would pass for part of the sentence.
        if source.keys or (source.extension == ".csv" and not any(map(_NUMBERED.match, source.head))):
            return 0
        if any(map(is_tagged, source.head)):
            return LIKELY
        return DAMAGED if any(re.match(r'\d+\t".*"$', line) for line in source.head) else 0

    def read(self, source: Source) -> Iterator[Pair]:
        labelled = any(_labels(lines[1:]) for _, lines in islice(_records(source), 50))
        for number, (line, lines) in enumerate(_records(source), 1):
            with source.at(line):
                pair = _parse(lines, number)
                if labelled and pair.label is None:
                    raise UnslantError("no label follows the sentence, though other sentences have one")
                yield pair

    def write(self, pairs: Iterable[Pair], sink: Sink) -> None:
        labelled = set()
        for number, pair in enumerate(writable(pairs), 1):
            labelled.add(pair.label is not None)
            if len(labelled) > 1:
                raise _unwritable(pair, "some pairs have a label and some have none")
            lines = self._render(replace(pair, id=pair.id or str(number)), sink)
            sink.write("\n".join(lines) + ("\n" if pair.label is None else "\n\n"))

    def _render(self, pair: Pair, sink: Sink) -> list[str]:
        if pair.more_labels:
            raise _unwritable(pair, "it has several labels")
        if TAG.search(pair.text):
            raise _unwritable(pair, "its text already holds an <e1> or <e2> tag")
        sentence, breaks = re.subn(r"\r\n|[\r\n]", " ", tag(pair, spaced=self.spaced))
        lines = [f'{pair.id}\t"{sentence}"']
        comment = " ".join(re.split(r"[\r\n]+", str(pair.meta.get("comment") or "")))
        if pair.label is not None:
            lines.append(pair.label)
        if comment or pair.label is not None:
            lines.append(f"Comment: {comment}".strip() if comment or not self.spaced else "")
        try:
            back = _parse([line.strip() for line in lines if line], 0)
        except UnslantError as error:
            raise _unwritable(pair, f"it would not read back ({error})") from None
        on_its_lines = not any(re.search(r"[\r\n\0]", line) for line in lines)
        if (back.id, back.label) != (pair.id, pair.label) or not on_its_lines or _begins(pair.label or ""):
            raise _unwritable(pair, "its id, label or text would not read back the same")
        lose_columns(pair, sink)
        if pair.subject.type or pair.object.type:
            sink.loses("entity types")
        if pair.undirected_labels:
            sink.loses("which labels have no direction")
        if back.tokens != pair.tokens:
            sink.loses("how the text was split into words")
        if breaks:
            sink.loses("line breaks in a sentence")
        return lines


class Kbp37(SemEval):
    """KBP37 text: as SemEval's, with spaces round every word and tag."""

    writes: ClassVar[dict[type, tuple[str, ...]]] = {Pair: ()}
    spaced = True


def _unwritable(pair: Pair, cause: str) -> UnslantError:
    return UnslantError(f"Cannot write the pair {pair.id!r} as tagged text: {cause}. Write JSON Lines.")


def _begins(line: str) -> bool:
    """Whether this is a sentence, however faulty, and not a label or a comment."""
    if _COMMENT.match(line):
        return False
    ends_as_sentence = " " in line and line.endswith((".", "!", "?"))
    return bool(is_tagged(line) or _NUMBERED.match(line) or line.endswith('"') or ends_as_sentence)


def _records(source: Source) -> Iterator[tuple[int, list[str]]]:
    start = 0
    lines: list[str] = []
    for number, raw in source.lines():
        if not (line := raw.strip()):
            continue
        if lines and _begins(line):
            yield start, lines
            lines = []
        if not lines:
            start = number
        if len(lines) < 10:  # enough to show that the record is faulty
            lines.append(line)
    if lines:
        yield start, lines


def _labels(lines: list[str]) -> list[str]:
    return [line for line in lines if not _COMMENT.match(line)]


def _parse(lines: list[str], number: int) -> Pair:
    first, *rest = lines
    if quoted := _QUOTED.fullmatch(first):
        id, sentence = (quoted[1] or quoted[2] or str(number)).strip(), quoted[3]
    elif _NUMBERED.match(first):
        id, sentence = [*first.split(maxsplit=1), ""][:2]
        is_closed = sentence.count('"') % 2 == 0 and TAG.search(sentence.rpartition('"')[2])
        if sentence.startswith('"') and not is_closed:
            raise UnslantError("the line does not end with the sentence's closing quotation mark")
    else:
        id, sentence = str(number), first
    if "\t" in sentence and not quoted:
        raise UnslantError('a sentence is written id<TAB>"text". If this is a table, give it a header row')
    text, subject, object = untag(sentence)
    labels = _labels(rest)
    if len(labels) > 1:
        raise UnslantError(f"after the label comes {reprlib.repr(labels[1])}, which is no tagged sentence")
    if len(rest) - len(labels) > 1:
        raise UnslantError("the sentence has more than one comment")
    pair = pair_in_text(text, subject, object, labels[0] if labels else None, id)
    comment = "".join(line.partition(":")[2].strip() for line in rest if _COMMENT.match(line))
    return replace(pair, meta={"comment": comment}) if comment else pair
