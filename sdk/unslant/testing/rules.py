"""Checks of augmentation rules."""

from dataclasses import replace
from random import Random
from typing import Any

from unslant.augmentation.loop import augment
from unslant.interfaces import optional
from unslant.records import Document
from unslant.testing import samples
from unslant.testing.case import Case, demand, given, repickled, untouched

_SEEDS = range(3)


def _ready(case: Case) -> Any:
    if not optional.learns(case.component):
        return case.component
    rule = case.fresh()
    rule.fit(case.records)
    return rule


def _edits(rule: Any, records: list[Any]) -> list[Any]:
    return [[list(rule(record, Random(seed)) or ()) for seed in _SEEDS] for record in records]


def _try(case: Case, variants: dict[str, Any]) -> None:
    rule = _ready(case)
    for what, record in variants.items():
        with given(what):
            augment([record], lambda record, random: rule(record, random))  # already fitted


def proposes_valid_edits(case: Case) -> None:
    """It returns Edit objects that lie within the record and do not overlap."""
    augment(case.records, case.fresh(), copies=len(_SEEDS))


def changes_something(case: Case) -> None:
    """The other checks show little of a rule that declines every record."""
    outputs = augment(case.records, case.fresh(), copies=len(_SEEDS), keep_original=True)
    demand(
        len(outputs) > len(case.records),
        'It changed none of the records. Pass task="coref" for documents, or records= that suit it.',
    )


def draws_only_from_its_generator(case: Case) -> None:
    """The record and the generator it is handed decide the edits: no global randomness, and no memory."""
    rule = _ready(case)
    case.agree(
        _edits(rule, case.records), _edits(rule, case.records[::-1])[::-1], "with the same seeds again"
    )


def leaves_input_untouched(case: Case) -> None:
    """The record belongs to the caller: only the core makes the edits."""
    with untouched("a record", case.records):
        _edits(_ready(case), case.records)


def takes_unannotated_records(case: Case) -> None:
    """Plain text has no gold annotation and no columns."""
    _try(case, {f"{r.id!r} without annotation": replace(r.unlabelled(), columns={}) for r in case.records})


def takes_awkward_records(case: Case) -> None:
    """Mentions may overlap or come object first, and text may be short, long or hold any sign."""
    record = case.records[0]
    _try(case, samples.awkward(record) | (samples.emptied(record) if isinstance(record, Document) else {}))


def survives_pickling(case: Case) -> None:
    """A copy sent to another process edits as the original does."""
    rule = _ready(case)
    case.agree(_edits(rule, case.records), _edits(repickled(rule), case.records), "after pickling")
