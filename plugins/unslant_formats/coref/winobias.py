"""WinoBias: what its names say about a sentence, and its bracketed text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from unslant import Document, UnslantError
from unslant.support import LIKELY
from unslant_formats.coref.candidates import marked_document
from unslant_formats.source import Source

_DOCUMENT = re.compile(r"nw/(dev|test)_type([12])/(not_)?stereotype//(\d+)(?:_0)?")
_FILE = re.compile(r"(pro|anti)_stereotyped_type([12])\.txt\.(dev|test)", re.IGNORECASE)
_LINE = re.compile(r"(\d{1,9})\s+(.*)")
_MENTION = re.compile(r"\[([^][]*)\]")


def _meta(split: str, type: str, stereotype: str, number: str) -> dict[str, str]:
    snippet = f"{split}_type{type}/{number}"
    return {"benchmark": "winobias", "stereotype": stereotype, "type": type, "snippet": snippet}


def meta_of_name(name: str) -> dict[str, str]:
    """Empty unless `name` is that of a document in WinoBias's CoNLL files."""
    found = _DOCUMENT.fullmatch(name)
    return _meta(found[1], found[2], "anti" if found[3] else "pro", found[4]) if found else {}


class WinoBiasText:
    """WinoBias's numbered sentences, with the mentions of one cluster in [brackets]."""

    def recognises(self, source: Source) -> float:
        alike = sum(
            bool(_LINE.match(line) and re.search(r"\[(?:s?he|h[ei][rms]|they|their|them)\]", line))
            and line.count("[") > 1
            for line in source.head
        )
        return LIKELY if 2 * alike > len(source.head) else 0

    def read(self, source: Source) -> Iterator[Document]:
        # Only its name says whether a file is pro or anti. One that is read alone is known by its content.
        named = _FILE.search(source.path.name.lower()) if source.stem else None
        for number, line in source.lines():
            if line.strip():
                with source.at(number):
                    if not (found := _LINE.fullmatch(line.strip())):
                        raise UnslantError("the line does not begin with its number")
                    pieces = _MENTION.split(found[2])
                    text = "".join(pieces)
                    if len(pieces) == 1 or re.search(r"[][]", text):
                        raise UnslantError("its [brackets] are missing or do not pair up")
                    edges = list(accumulate(map(len, pieces)))
                    mentions = {
                        f"mention {n // 2 + 1}": (edges[n], edges[n + 1]) for n in range(0, len(edges) - 1, 2)
                    }
                    meta = _meta(named[3], named[2], named[1], found[1]) if named else {}
                    id = f"{named[1]}/{meta['snippet']}" if named else source.unnamed(int(found[1]))
                    yield replace(marked_document(id, text, mentions, mentions, meta), marks={})
