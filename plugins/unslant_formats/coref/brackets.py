"""Mentions as brackets on words, such as `(1` ... `1)`, which CoNLL-2012 and CoNLL-U share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from unslant import Document, Span, UnslantError
from unslant.plugin import Sink
from unslant.support import ON_COMMAND_LINE, Clusters, Mention, option
from unslant_formats import limits


class Opening(NamedTuple):
    """A mention being read. CoNLL-U notes in `edges` the nodes where its parts begin and end."""

    word: int
    line: int
    notes: dict[str, str]
    edges: list[int]


class Collector:
    """Makes clusters of brackets in the order of the file. A repeated span stays repeated."""

    def __init__(self) -> None:
        self.unclosed: defaultdict[str, list[Opening]] = defaultdict(list)
        self._clusters: defaultdict[str, list[Span]] = defaultdict(list)
        self._count = count(1)

    def open(self, cluster: str, word: int, line: int, notes: dict[str, str]) -> None:
        if next(self._count) > limits.MENTIONS:
            raise UnslantError(f"the document has more than {limits.MENTIONS:,} mentions")
        self.unclosed[cluster].append(Opening(word, line, notes, []))

    def close(self, cluster: str, end: int, line: int) -> Opening:
        """A mention that has no word is left out."""
        if not self.unclosed[cluster]:
            raise UnslantError(f"line {line} closes a mention of cluster {cluster} that was never opened")
        if (opening := self.unclosed[cluster].pop()).word < end:
            self._clusters[cluster].append(Mention(opening.word, end, None, opening.notes))
        return opening

    def clusters(self) -> Clusters:
        for cluster, openings in self.unclosed.items():
            for _, line, _, _ in openings:
                raise UnslantError(f"line {line} opens a mention of cluster {cluster} that is never closed")
        ordered = (tuple(sorted(each, key=lambda span: span.bounds)) for each in self._clusters.values())
        return tuple(sorted(ordered, key=lambda each: each[0].bounds))


def use_jsonl() -> str:
    return f"Use {option('to' if ON_COMMAND_LINE.get() else 'format', 'jsonl')}."


def excess(characters: int, lines: int) -> str:
    """Why a document of this size is refused, if it is."""
    if lines > limits.DOCUMENT_LINES:
        return f"the document has more than {limits.DOCUMENT_LINES:,} lines"
    return f"the document is longer than {limits.DOCUMENT:,} characters" * (characters > limits.DOCUMENT)


def check_rows(rows: Iterable[tuple[int, str]]) -> None:
    for number, line in rows:
        if len(line) > limits.ROW:
            raise UnslantError(f"line {number} is longer than {limits.ROW:,} characters")


def notes_of(span: Span) -> Mapping[str, str]:
    return span.notes if isinstance(span, Mention) else {}


def own_ids(clusters: Clusters) -> list[str] | None:
    """The ids that the clusters had in their file, if each still has one of its own."""
    found = [{notes_of(span).get("id", "").rstrip("*") for span in each} for each in clusters]
    ids = [id for each in found for id in each]
    return ids if all(ids) and len(ids) == len(set(ids)) == len(clusters) else None


def cells(
    document: Document, mentions: Iterable[tuple[Span, str, str]], *, may_touch: bool
) -> dict[int, list[str]]:
    """The brackets on each word that has any. A mention comes with the text that opens and closes it.

    With `may_touch`, a mention may begin on the last word of another of its cluster. The reference scorer
    of CoNLL-2012 opens before it closes, and so would read those as other mentions.
    """
    opens: defaultdict[int, list[str]] = defaultdict(list)
    alone: defaultdict[int, list[str]] = defaultdict(list)
    closes: defaultdict[int, list[str]] = defaultdict(list)
    around: defaultdict[str, list[Span]] = defaultdict(list)
    for span, opening, closing in sorted(mentions, key=lambda each: (each[0].start, -each[0].end)):
        if span.start == span.end:
            raise UnslantError(f"Cannot write document {document.id!r}: it has a mention with no words.")
        if span.end - span.start == 1:
            alone[span.start].append(f"({opening})")
            continue
        outer = around[closing.rstrip("*")]
        while outer and outer[-1].end <= span.start + int(may_touch):
            outer.pop()
        if outer and outer[-1].end < span.end:
            raise UnslantError(
                f"Cannot write document {document.id!r} with brackets: the mentions {outer[-1].start}:"
                f"{outer[-1].end} and {span.start}:{span.end} of one cluster cross. " + use_jsonl()
            )
        outer.append(span)
        opens[span.start].append(f"({opening}")
        closes[span.end - 1].insert(0, f"{closing})")
    return {
        word: closes[word] + opens[word] + alone[word] if opens[word] else alone[word] + closes[word]
        for word in {*opens, *alone, *closes}
    }


def one_line(values: Sequence[object], empty: str, sink: Sink, *, spaces: bool) -> Iterator[str]:
    """Values that fit in a cell, which holds no tab or line end, and no space unless `spaces`."""
    for value in values:
        text = "" if value is None else str(value)
        cell = (" " if spaces else "_").join(text.split())
        is_plain = spaces and text == text.strip() and text.replace("\xa0", " ").isprintable()
        if cell != text and not is_plain:
            sink.loses("white space inside words and values")
            text = cell
        yield text or empty
