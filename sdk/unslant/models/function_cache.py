"""The cache of a wrapped function, which must never give one model's answers for another's."""

import secrets
from collections.abc import Callable, Sequence
from copy import copy
from math import isclose
from pathlib import Path
from typing import Any

from unslant.errors import warn
from unslant.files import PathLike
from unslant.models.fingerprint import fingerprint, name_of
from unslant.records import Document, Pair
from unslant.running.cache import AnswerCache

Ask = Callable[[list[Any]], list[Any]]

# How many cached answers are asked for again: of a function that looks the same, and of one that may be mended.
_CHECKED, _CHECKED_IF_MENDED = 2, 16
_FIRST_SHELF = ""  # the only one that a cache of the last release has
_UNCLAIMED = "unclaimed"
_TOLERANCE = 0.05  # scores vary a little with the batch and the machine


class FunctionCache:
    """Keeps each function's answers on a shelf of its own, which an index finds by the function's fingerprint.

    A function with a new fingerprint starts a new shelf, unless one is unclaimed: an older release's, or that of
    a function that raised and may since have been mended. A model behind a server can change unseen, so a
    shelf is trusted only after the function has repeated a few of its answers.
    """

    def __init__(self, folder: PathLike, function: Callable[..., Any], form: Sequence[Any]) -> None:
        self._folder, self._function = folder, function
        self._identity = [name_of(function), *form]
        self._index = AnswerCache(folder, ["shelves", *self._identity])
        self._was_empty = not any(Path(folder).expanduser().glob("*"))
        self._trusted: set[str] = set()
        self._draw: list[str] = []

    def of_second_draw(self) -> "FunctionCache":
        other = copy(self)
        other._draw = ["second draw"]
        return other

    def count_calls(self, records: Sequence[Any]) -> int:
        shelf, checked = self._find(fingerprint(self._function))
        missing = self._shelf(shelf).get(self._questions(records)).count(None)
        return min(len(records), missing + (0 if shelf in self._trusted else checked))

    def answers(self, records: Sequence[Any], ask: Ask) -> list[Any]:
        before = fingerprint(self._function)
        shelf, checked = self._find(before)
        questions = self._questions(records)
        answers = self._shelf(shelf).get(questions)
        if shelf not in self._trusted and not _repeats(records, answers, ask, checked):
            warn(f"The function no longer gives the answers in {self._folder}, so they are not used.")
            shelf, checked, answers = secrets.token_hex(), 0, [None] * len(records)
        missing = [place for place, answer in enumerate(answers) if answer is None]
        unclaimed: str | bool = shelf
        try:
            new = ask([records[place] for place in missing]) if missing else []
            unclaimed = False
        finally:
            # What a call itself changes, such as a counter, does not make it another model.
            self._index.put([before, fingerprint(self._function), _UNCLAIMED], [shelf, shelf, unclaimed])
        self._shelf(shelf).put([questions[place] for place in missing], new)
        if len(missing) < len(records) or not checked:
            self._trusted.add(shelf)
        for place, answer in zip(missing, new, strict=True):
            answers[place] = answer
        return answers

    def _find(self, fingerprint: str) -> tuple[str, int]:
        """The function's shelf, and how many of its answers to check."""
        own, unclaimed = self._index.get([fingerprint, _UNCLAIMED])
        if own is not None:
            return own, _CHECKED
        if unclaimed is False or (unclaimed is None and self._was_empty):
            return fingerprint, 0
        return unclaimed or _FIRST_SHELF, _CHECKED_IF_MENDED

    def _questions(self, records: Sequence[Any]) -> list[Any]:
        return [_question(record) + self._draw for record in records]

    def _shelf(self, name: str) -> AnswerCache:
        return AnswerCache(self._folder, self._identity if name == _FIRST_SHELF else [*self._identity, name])


def _repeats(records: Sequence[Any], answers: Sequence[Any], ask: Ask, most: int) -> bool:
    """Whether the function gives some of the cached answers again, unlike ones first."""
    cached = [place for place, answer in enumerate(answers) if answer is not None]
    unlike = {repr(answers[place]): place for place in cached}.values()
    places = list(dict.fromkeys([*unlike, *cached]))[:_CHECKED_IF_MENDED]
    old, some = [answers[place] for place in places], [records[place] for place in places]
    try:
        if not some[:most] or all(map(_same, old, ask(some[:most]))):
            return True
        first, second = ask(some), ask(some)
    except Exception:  # a service that is down is one reason to have a cache
        return True
    # A model that samples differs from its cache, but as much from itself.
    unsteady = len(some) - sum(map(_same, first, second))
    return len(some) - sum(map(_same, old, first)) <= 3 * unsteady


def _same(old: Any, new: Any) -> bool:
    if new is None:  # no answer is no evidence
        return True
    if isinstance(old, list) and isinstance(new, list | tuple):
        return len(old) == len(new) and all(map(_same, old, new))
    return isclose(old, new, abs_tol=_TOLERANCE) if isinstance(old, float) else bool(old == new)


def _question(record: Pair | Document) -> list[Any]:
    """All that a function sees of a record but its id. Saved caches depend on this form."""
    spans = (record.subject, record.object) if isinstance(record, Pair) else record.sentences
    return [record.tokens, record.gaps, [(s.start, s.end, s.type) for s in spans], dict(record.columns)]
