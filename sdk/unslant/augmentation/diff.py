"""A copy beside its original, as a word diff for a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.text import Text

from unslant.augmentation.augmenter import Copy
from unslant.augmentation.metadata import text_of
from unslant.augmentation.step import sentences_of
from unslant.errors import printable
from unslant.records import Record, Span

CONTEXT = 6  # words shown on each side of a change


@dataclass(frozen=True)
class _Change:
    """A stretch that differs: the original's words `start:end` became the text `new`."""

    start: int
    end: int
    new: str
    rules: tuple[str, ...]


def diff(original: Record, copy: Copy) -> Iterator[Text]:
    """A heading, then a line for each group of changes and each declined sentence. It reads without colour."""
    yield Text(_inert(f"{copy.record.id}:"), style="bold")
    groups: list[list[_Change]] = []
    for change in _changes(original, copy):
        if not groups or change.start - groups[-1][-1].end > 2 * CONTEXT:
            groups.append([])
        groups[-1].append(change)
    for group in groups:
        yield _line(original, group)
    for step in copy.steps:
        for number, reason in step.declined.items():
            sentence = _typed(original, *sentences_of(original)[number].bounds)
            yield Text.assemble(
                ("  declined: ", "yellow"), sentence, (_inert(f"  ({step.rule}: {reason})"), "dim")
            )


def _changes(original: Record, copy: Copy) -> Iterator[_Change]:
    """The net effect of all steps: the stretches between the words that no rule touched."""
    origins: tuple[int | None, ...] = tuple(range(len(original.tokens)))
    for step in copy.steps:
        moved = list(origins)
        for edit in reversed(step.edits):
            moved[edit.start : edit.end] = [None] * len(edit.tokens)
        origins = tuple(moved)
    earlier = len(copy.record.meta["edits"]) - sum(len(step.edits) for step in copy.steps)
    rules_at: dict[int, list[str]] = {}
    for entry in copy.record.meta["edits"][earlier:]:
        rules_at.setdefault(entry["start"], []).append(entry["rule"])
    old = new = 0
    for place, origin in enumerate((*origins, len(original.tokens))):
        if origin is not None:
            if copy.record.tokens[new:place] != original.tokens[old:origin]:
                rules = tuple(rule for at in range(new, place + 1) for rule in rules_at.get(at, ()))
                yield _Change(old, origin, _typed(copy.record, new, place), rules)
            old, new = origin + 1, place + 1


def _line(original: Record, group: list[_Change]) -> Text:
    size = len(original.tokens)
    done, last = max(group[0].start - CONTEXT, 0), min(group[-1].end + CONTEXT, size)
    line = Text.assemble("  ", ("... " if done else "", "dim"))
    pieces: list[tuple[int, Text]] = []  # each with the word that it starts at
    for change in group:
        old = _typed(original, change.start, change.end)
        marked = Text.assemble((old and f"[-{old}-]", "red"), (change.new and f"{{+{change.new}+}}", "green"))
        pieces += [(done, Text(_typed(original, done, change.start))), (change.start, marked)]
        done = change.end
    pieces.append((done, Text(_typed(original, done, last))))
    for number, (start, piece) in enumerate(each for each in pieces if each[1]):
        is_spaced = number and (original.gaps is None or original.gaps[start])
        line += Text(" " if is_spaced else "") + piece
    rules = ", ".join(dict.fromkeys(rule for change in group for rule in change.rules))
    return line + Text(f"{' ...' if last < size else ''}  ({_inert(rules)})", style="dim")


def _typed(record: Record, start: int, end: int) -> str:
    return _inert(text_of(record, Span(start, end)))


def _inert(text: str) -> str:
    return printable(" ".join(text.splitlines()))
