"""One rule on one record: its edits checked, those that would harm annotations refused, the rest made."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from random import Random
from typing import Any

from unslant.errors import UnslantError
from unslant.interfaces import AugmentationRule, optional
from unslant.records import Edit, Pair, Record, Span
from unslant.records.copies import is_copy
from unslant.records.splice import Splice
from unslant.registry.tasks import task_named


@dataclass(frozen=True)
class Step:
    """What one rule did to one record.

    `edits` are those that changed a word, in order, with offsets into the record before the step.
    """

    rule: str
    result: Record
    edits: Sequence[Edit]
    refused: int
    declined: Mapping[int, str]


def take_step(name: str, rule: AugmentationRule[Any], record: Record, random: Random) -> Step:
    try:
        _check_task(rule, record)
        answer = rule(record, random)
        proposed, declined = _checked(answer, record.tokens), _declined(answer, record)
        if not proposed:
            return Step(name, record, (), 0, declined)
        kept, refused = (
            _safe_for_pair(record, proposed) if isinstance(record, Pair) else record.safe_edits(proposed)
        )
        changing = [edit for edit in kept if edit.tokens != record.tokens[edit.start : edit.end]]
        return Step(name, record.edit(kept) if changing else record, changing, len(refused), declined)
    except UnslantError as error:
        raise UnslantError(f"The rule {name!r}, on record {record.id!r}: {error}") from error
    except Exception as error:  # a fault in the rule's own code, which needs its traceback
        error.add_note(f"Raised by the rule {name!r}, on record {record.id!r}.")
        raise


def _check_task(rule: object, record: Record) -> None:
    its_task = optional.task(rule)
    if its_task and not isinstance(record, task_named(its_task).record_types):
        raise UnslantError(f"it is for the task {its_task!r}, and cannot edit a {type(record).__name__}.")


def sentences_of(record: Record) -> Sequence[Span]:
    return (Span(0, len(record.tokens)),) if isinstance(record, Pair) else record.sentences


def _declined(answer: object, record: Record) -> Mapping[int, str]:
    declined, numbers = getattr(answer, "declined", {}), range(len(sentences_of(record)))
    if not isinstance(declined, Mapping) or not all(n in numbers for n in declined):
        raise UnslantError("the `declined` of its edits must map numbers of sentences, from 0, to reasons.")
    return {int(number): str(declined[number]) for number in sorted(declined)}


def _checked(answer: object, tokens: Sequence[str]) -> list[Edit]:
    if answer is None:
        return []
    if isinstance(answer, str) or not isinstance(answer, Iterable):
        raise UnslantError(f"it must return a list of unslant.Edit, not a {type(answer).__name__}.")
    edits = list(answer)
    for edit in edits:
        if not isinstance(edit, Edit):
            raise UnslantError(f"it returned a {type(edit).__name__} where an unslant.Edit belongs.")
        where = f"{edit.start!r}:{edit.end!r}"
        if not (isinstance(edit.start, Integral) and isinstance(edit.end, Integral)):
            raise UnslantError(f"the offsets of an edit are whole numbers, not {where}.")
        if not all(isinstance(word, str) and word.strip() for word in edit.tokens):
            raise UnslantError(f"its edit {where} must hold words, none of them blank. To delete, give [].")
    return Splice(tokens, edits).edits  # it refuses those that overlap or lie outside the words


def _safe_for_pair(pair: Pair, edits: list[Edit]) -> tuple[list[Edit], list[Edit]]:
    """Refuse the edits that would leave the subject or the object without words."""
    kept = edits
    refused: list[Edit] = []
    while True:
        splice = Splice(pair.tokens, kept)
        lost = [m for m in (pair.subject, pair.object) if (new := splice.span(m)).start == new.end]
        harmful = [e for e in kept if any(e.start < m.end and m.start < e.end for m in lost)]
        if not harmful:
            return kept, refused
        kept, refused = [edit for edit in kept if edit not in harmful], refused + harmful


def provenance(record: Record, steps: Iterable[Step]) -> list[dict[str, Any]]:
    """Which rule made which edit, as word offsets in the last result.

    It holds no words, old or new, so what a rule took out of the text is not written beside it.
    """
    made: list[dict[str, Any]] = list(record.meta["edits"]) if is_copy(record) else []
    for step in steps:
        splice = Splice(record.tokens, step.edits)
        if any(edit.resizes for edit in step.edits):
            moved = [splice.span(Span(entry["start"], entry["end"])) for entry in made]
            made = [{**entry, "start": s.start, "end": s.end} for entry, s in zip(made, moved, strict=True)]
        for edit, start in splice.placed():
            made.append({"rule": step.rule, "start": int(start), "end": int(start) + len(edit.tokens)})
        record = step.result
    return made
