"""A language model as a resolver: it copies the text with tags round the mentions, and the copy is aligned."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Literal

from unslant import Document
from unslant.support import character_bounds
from unslant_chat.model import ChatModel
from unslant_chat.prompts import as_text

Bounds = tuple[int, int]
_TAG = re.compile(r"<e(\d+)>|</e(\d*)>")
_WORD = re.compile(r"[^\W_\u0e00-\U0010ffff]+|\S")  # in scripts without spaces, each character
_LEAST_COPIED = 0.9
_NO_COPY = "not a copy of the text with tags round its mentions"


class Aligned(list[list[Bounds]]):
    """A document's clusters, and the number of mentions in the reply that did not fit its text."""

    def __init__(self, clusters: Iterable[list[Bounds]] = (), unaligned: int = 0) -> None:
        super().__init__(clusters)
        self.unaligned = unaligned


class ChatResolver(ChatModel):
    """For each document its clusters, or `None` where the reply is no answer."""

    task: Literal["coref"] = "coref"

    def __call__(self, documents: Sequence[Document], /) -> list[Aligned | None]:
        found = zip(documents, self.in_characters(documents), strict=True)
        return [clusters and _in_words(document, clusters) for document, clusters in found]

    def in_characters(self, documents: Sequence[Document], /) -> list[Aligned | None]:
        return self._answers(documents, _aligned, _NO_COPY)

    def _longest_reply(self, record: Document) -> int:
        return min(256 + len(record.text.encode(errors="replace")), 8192)  # the copy, and room for its tags


def _tagged(answer: str) -> tuple[list[str], list[tuple[str, int, int]], int]:
    """An answer's words; each mention's entity and bounds among them; and the tags that have no partner."""
    words: list[str] = []
    mentions, opened, stray, position = [], [], 0, 0
    for tag in _TAG.finditer(answer):
        words += _WORD.findall(answer[position : tag.start()])
        position = tag.end()
        if tag[1]:
            opened.append((tag[1], len(words)))
        elif partners := [each for each in opened if tag[2] in ("", each[0])]:
            opened.remove(partners[-1])
            mentions.append((*partners[-1], len(words)))
        else:
            stray += 1
    return words + _WORD.findall(answer[position:]), mentions, stray + len(opened)


def _aligned(document: Document, answer: str) -> Aligned | None:
    """A mention fits if the text has its words at that place. A copy that lacks much of the text is none."""
    copied, mentions, unaligned = _tagged(answer)
    words = list(_WORD.finditer(as_text(document.text)))
    matcher = SequenceMatcher(None, [*map(_folded, copied)], [_folded(word[0]) for word in words], False)
    places = {a + n: b + n for a, b, size in matcher.get_matching_blocks() for n in range(size)}
    if len(places) < _LEAST_COPIED * len(words):
        return None
    entities: dict[Bounds, str] = {}
    for entity, start, end in mentions:
        found = [places.get(word, -1) for word in range(start, end)]
        if found and -1 not in found and found[-1] - found[0] == len(found) - 1:
            entities.setdefault((words[found[0]].start(), words[found[-1]].end()), entity)
        else:
            unaligned += 1
    clusters = defaultdict(list)
    for bounds in sorted(entities):
        clusters[entities[bounds]].append(bounds)
    return Aligned(clusters.values(), unaligned)


def _folded(word: str) -> str:
    """Models change case and straighten quotes."""
    return "'" if word in '"‘’“”`' else word.casefold()


def _in_words(document: Document, clusters: Aligned) -> Aligned:
    """A mention takes each word that it touches. Of two that then have the same words, the first stays."""
    starts, ends = zip(*character_bounds(document.tokens, document.gaps), strict=True)
    owners: dict[Bounds, int] = {}
    for number, cluster in enumerate(clusters):
        for start, end in cluster:
            owners.setdefault((bisect_right(ends, start), bisect_left(starts, end)), number)
    found = ([bounds for bounds, owner in owners.items() if owner == n] for n in range(len(clusters)))
    return Aligned(filter(None, found), clusters.unaligned)
