"""The one place where edits move spans, spacing and per-word columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from unslant.errors import UnslantError
from unslant.records.span import Edit, Span
from unslant.records.text import single_spaces


def described(edit: Edit) -> str:
    who = f"rule {edit.rule!r}: " if edit.rule else ""
    return f"{who}the edit {edit.start}:{edit.end}"


class Splice:
    """Edits applied together to a sequence of words. Every offset in them refers to the words before."""

    def __init__(self, tokens: Sequence[str], edits: Iterable[Edit]) -> None:
        effective = (edit for edit in edits if edit.tokens or edit.start != edit.end)
        self.edits = sorted(effective, key=lambda edit: (edit.start, edit.end))
        self._starts = [edit.start for edit in self.edits]
        self._ends = [edit.end for edit in self.edits]
        self._shifts = [0]  # _shifts[i]: how far the first i edits move the words after them
        self.old = tokens
        words: list[str] = []
        done = 0
        for edit in self.edits:
            if not 0 <= edit.start <= edit.end <= len(tokens):
                raise UnslantError(f"{described(edit)} lies outside the {len(tokens)} words")
            if edit.start < done:
                raise UnslantError(f"{described(edit)} overlaps the one before it")
            words += tokens[done : edit.start]
            words += edit.tokens
            done = edit.end
            self._shifts.append(len(words) - done)
        self.tokens = (*words, *tokens[done:])

    def placed(self) -> Iterator[tuple[Edit, int]]:
        """Each edit with the new offset of its first word."""
        return ((edit, edit.start + shift) for edit, shift in zip(self.edits, self._shifts, strict=False))

    def start(self, offset: int) -> int:
        """Where a span that began at `offset` begins now. Words inserted at that point stay outside it."""
        before = bisect_right(self._ends, offset)
        if before < len(self.edits) and (edit := self.edits[before]).start < offset:
            offset = edit.start + min(offset - edit.start, max(len(edit.tokens) - 1, 0))
        return offset + self._shifts[before]

    def end(self, offset: int) -> int:
        """Where a span that ended at `offset` ends now. Words inserted at that point stay outside it."""
        before = bisect_left(self._starts, offset)
        if before and offset < (edit := self.edits[before - 1]).end:
            return edit.start + self._shifts[before - 1] + min(offset - edit.start, len(edit.tokens))
        return offset + self._shifts[before]

    def span(self, span: Span) -> Span:
        """The span in the new words. It is empty if all of its words were deleted."""
        start = self.start(span.start)
        end = max(start, self.end(span.end))
        unmoved = start == span.start and end == span.end and type(span) is Span
        return span if unmoved else Span(start, end, span.type)

    def column(self, values: Sequence[Any], name: str = "") -> tuple[Any, ...]:
        """A new word takes the edit's value, or that of the word it replaces; further ones repeat the last."""
        moved: list[Any] = []
        done = 0
        for edit in self.edits:
            moved += values[done : edit.start]
            old = edit.columns.get(name) or values[edit.start : edit.end] or ("_",)
            moved += (old[min(i, len(old) - 1)] for i in range(len(edit.tokens)))
            done = edit.end
        return (*moved, *values[done:])

    def places(self) -> list[int | None]:
        """The new word that stands for each old one, or `None` for a deleted one."""
        places: list[int | None] = [self.start(word) for word in range(len(self.old))]
        for edit, first in self.placed():
            if edit.resizes:
                last = first + len(edit.tokens) - 1 if edit.tokens else None
                places[edit.start : edit.end] = [last] * (edit.end - edit.start)
        return places

    def heads(self, heads: Sequence[int | None]) -> tuple[int | None, ...]:
        """Dependency heads (word offsets, `None` for a root) that still form a tree.

        Where an edit changes the number of words, the last new word stands for all the old ones and heads the
        other new ones. What depended on a deleted word depends on that word's head.
        """
        places = self.places()
        moved: list[int | None] = [None] * len(self.tokens)
        taken = sorted({place for place in places if place is not None})
        for word in set(range(len(moved))).difference(taken) if taken else ():
            moved[word] = taken[min(bisect_left(taken, word), len(taken) - 1)]  # new words lean on the next

        def ancestors(word: int) -> list[int]:
            found: list[int] = []
            while (head := heads[word]) is not None and 0 <= head < len(heads) and head not in found:
                found.append(word := head)
            return found

        # Of several old words with one new place, the one nearest the root decides.
        lines = {word: ancestors(word) for word, place in enumerate(places) if place is not None}
        for word in sorted(lines, key=lambda word: -len(lines[word])):
            if (place := places[word]) is not None:
                moved[place] = next((places[a] for a in lines[word] if places[a] not in (None, place)), None)
        return tuple(moved)

    def gaps(self, gaps: Sequence[str] | None) -> tuple[str, ...] | None:
        """Spacing outside the edits stays as it was."""
        if gaps is None:
            if not any(edit.gaps and set(edit.gaps) != {" "} for edit in self.edits):
                return None
            gaps = single_spaces(len(self.old))
        moved = [gaps[0]]
        done = 0
        for edit in self.edits:
            moved += gaps[done + 1 : edit.start + 1]
            done = edit.end
            inner = [" "] * (len(edit.tokens) - 1) if edit.gaps is None else edit.gaps
            if not edit.resizes and edit.gaps is None:
                moved += gaps[edit.start + 1 : edit.end + 1]
            elif not edit.tokens:
                if len(moved) > 1 and not gaps[edit.end]:  # "Yes, sir." keeps no space before its stop
                    moved[-1] = ""
                elif len(moved) > 1 and not moved[-1] and self.tokens[len(moved) - 2][-1:].isalnum():
                    moved[-1] = gaps[edit.end]  # without its "'s", a word must not run into the next
            elif edit.start == edit.end:
                moved[-1:] = [moved[-1], *inner, " "] if len(moved) == 1 else [" ", *inner, moved[-1]]
            else:
                moved += [*inner, gaps[edit.end]]
        return (*moved, *gaps[done + 1 :])
