"""The one place where edits move spans, spacing and per-word columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

from unslant.errors import UnslantError
from unslant.records.span import Edit, Span


class Splice:
    """Edits applied together to a sequence of words. Every offset in them refers to the words before."""

    def __init__(self, tokens: Sequence[str], edits: Iterable[Edit]) -> None:
        self.edits = sorted(edits, key=lambda edit: (edit.start, edit.end))
        self._starts = [edit.start for edit in self.edits]
        self._ends = [edit.end for edit in self.edits]
        self._shifts = [0]  # _shifts[i]: how far the first i edits move the words after them
        words: list[str] = []
        done = 0
        for edit in self.edits:
            who = f"rule {edit.rule!r}: " if edit.rule else ""
            if not 0 <= edit.start <= edit.end <= len(tokens):
                raise UnslantError(
                    f"{who}the edit {edit.start}:{edit.end} lies outside the {len(tokens)} words"
                )
            if edit.start < done:
                raise UnslantError(f"{who}the edit {edit.start}:{edit.end} overlaps the one before it")
            words += tokens[done : edit.start]
            words += edit.tokens
            done = edit.end
            self._shifts.append(len(words) - done)
        self.tokens = (*words, *tokens[done:])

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
        return Span(start, max(start, self.end(span.end)), span.type)

    def column(self, values: Sequence[Any]) -> tuple[Any, ...]:
        """A new word takes the value of the word it replaces; further ones repeat the last of those."""
        moved: list[Any] = []
        done = 0
        for edit in self.edits:
            moved += values[done : edit.start]
            old = values[edit.start : edit.end] or ("_",)
            moved += (old[min(i, len(old) - 1)] for i in range(len(edit.tokens)))
            done = edit.end
        return (*moved, *values[done:])

    def gaps(self, gaps: Sequence[str] | None) -> tuple[str, ...] | None:
        """Spacing outside the edits stays as it was."""
        if gaps is None:
            return None
        moved = [gaps[0]]
        done = 0
        for edit in self.edits:
            moved += gaps[done + 1 : edit.start + 1]
            done = edit.end
            if len(edit.tokens) == edit.end - edit.start:
                moved += gaps[edit.start + 1 : edit.end + 1]
            elif not edit.tokens:
                if len(moved) > 1 and not gaps[edit.end]:  # "Yes, sir." keeps no space before its stop
                    moved[-1] = ""
            elif edit.start == edit.end:
                inner = [" "] * len(edit.tokens)
                moved[-1:] = [moved[-1], *inner] if len(moved) == 1 else [*inner, moved[-1]]
            else:
                moved += [*[" "] * (len(edit.tokens) - 1), gaps[edit.end]]
        return (*moved, *gaps[done + 1 :])
