"""What a CoNLL file says of words that an edit has changed, and that must go with them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from unslant.records.span import Mention, Span
from unslant.records.splice import Splice

_RETELLS = re.compile(r"#[^=]*(text|transl|gloss|english|orig|norm|sentence|phon|tree|const)[^=]*=", re.I)
_OF_DOCUMENT = re.compile(r"#[^=]*(title|summary)[^=]*=", re.I)
_NEUTRAL = re.compile(r"#\s*(sent_id\b|newpar|addressee\b|global\.|(newdoc|text|speaker)$)")
# Attributes in MISC that count characters, the words of the document, and the words of their sentence.
_CHARACTERS = re.compile(r"(TokenRange|(start|end)_char|(Char|Token)?Offsets?)=", re.I)
_DOCUMENT_WORDS = re.compile(r"(Discourse|PDTB)=")
_SENTENCE_WORDS = re.compile(r"(CxnElt|CopyOf|MentionSpan|Negation)=")
_UNNAMED = re.compile(r"column\d+")  # of a CoNLL file whose columns we do not know


def quotes(value: str, words: Iterable[str]) -> bool:
    """Whether one of the words stands in a value such as `Lord_Byron` or `mill-1`."""
    return any(
        word in value and re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", value)
        for word in words
        if any(map(str.isalpha, word))
    )


def without(misc: Any, *stale: re.Pattern[str]) -> Any:
    if not isinstance(misc, str) or "=" not in misc:
        return misc
    return "|".join(part for part in misc.split("|") if not any(each.match(part) for each in stale)) or "_"


class Changes:
    """The words that edits took out of each of a document's sentences."""

    def __init__(self, splice: Splice, sentences: Sequence[Span]) -> None:
        starts = [sentence.start for sentence in sentences]
        self.gone: dict[int, set[str]] = {}
        self.resized: set[int] = set()
        self._places: list[int] = []
        for edit in splice.edits:
            old = splice.old[edit.start : edit.end]
            if old == edit.tokens or not starts:
                continue
            first = bisect_right(starts, edit.start) - 1
            for number in range(first, max(bisect_left(starts, edit.end), first + 1)):
                self.gone.setdefault(number, set()).update(set(old).difference(edit.tokens))
            self._places += range(edit.start, edit.end)
            if edit.resizes:
                self.resized.add(first)

    def cluster(self, mentions: tuple[Span, ...]) -> tuple[Span, ...]:
        """The mentions, without the name of what they refer to if the words of any have changed."""
        places = self._places
        if not any(bisect_left(places, span.start) < bisect_left(places, span.end) for span in mentions):
            return mentions
        return tuple(_anonymous(span) if isinstance(span, Mention) else span for span in mentions)

    def meta(self, meta: Mapping[str, Any]) -> Mapping[str, Any]:
        """`meta`, without the comments of a CoNLL-U file that translate, quote or sum up the old words."""
        layout = meta.get("conllu")
        if not (self.gone and isinstance(layout, Mapping) and type(layout.get("comments")) in (list, tuple)):
            return meta
        every = set().union(*self.gone.values())

        def stale(comment: str, number: int) -> bool:
            if _NEUTRAL.match(comment):
                return False
            if _OF_DOCUMENT.match(comment) or (number in self.gone and _RETELLS.match(comment)):
                return True
            return quotes(comment.split("=", 1)[-1], self.gone.get(number, ()) if number else every)

        comments = [
            [each for each in its if not stale(str(each), number)] if isinstance(its, list | tuple) else its
            for number, its in enumerate(layout["comments"])
        ]
        return {**meta, "conllu": {**layout, "comments": comments}}

    def clear(self, columns: dict[str, list[Any]], sentences: Sequence[Span]) -> None:
        """Clear the cells of other words that count or copy the old ones. `sentences` are the new ones."""
        if self.gone and "misc" in columns:
            stale = (_CHARACTERS, _DOCUMENT_WORDS) if self.resized else (_CHARACTERS,)
            columns["misc"] = [without(cell, *stale) for cell in columns["misc"]]
        for number, gone in self.gone.items():
            part, resized = slice(*sentences[number].bounds), number in self.resized
            for name, column in columns.items():
                if name == "empty":
                    column[part] = [_empty_nodes(str(cell), gone, resized) for cell in column[part]]
                elif name == "deps":
                    column[part] = [_without_case(cell, gone) for cell in column[part]]
                elif resized and name == "misc":
                    column[part] = [without(cell, _SENTENCE_WORDS) for cell in column[part]]
                elif resized and unnamed(name) and any(re.search(r"^\d|[()]", str(c)) for c in column[part]):
                    column[part] = ["_"] * len(column[part])  # heads or brackets


def unnamed(column: str) -> bool:
    return bool(_UNNAMED.fullmatch(column))


def _anonymous(mention: Mention) -> Mention:
    notes = {name: note for name, note in mention.notes.items() if name != "identity"}
    if "other" in notes:
        parts = notes["other"].split(",")
        notes["other"] = ",".join(part for part in parts if not part.startswith("identity:"))
    return mention if notes == mention.notes else replace(mention, notes=notes)


def _empty_nodes(cell: str, gone: set[str], resized: bool) -> str:
    """An empty node may be a copy of a word."""
    rows = [line.split("\t") for line in cell.split("\n")]
    for row in (row for row in rows if len(row) == 10):
        if row[1] in gone:
            row[1] = row[2] = row[5] = "_"
        if resized:
            row[9] = without(row[9], _SENTENCE_WORDS)
    return "\n".join(map("\t".join, rows))


def _without_case(deps: Any, gone: set[str]) -> Any:
    """An enhanced dependency such as `4:obl:with` spells out a word."""
    if not isinstance(deps, str):
        return deps
    arcs = [arc.split(":") for arc in deps.split("|")]
    words = {word.lower() for word in gone}
    return "|".join(dict.fromkeys(":".join([*a[:2], *(x for x in a[2:] if x not in words)]) for a in arcs))
