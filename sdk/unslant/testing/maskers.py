"""Checks of maskers."""

from typing import Any

from unslant.testing import samples
from unslant.testing.case import Case, demand, given, repickled, shown, untouched


def _masked(masker: Any, records: list[Any]) -> list[Any]:
    return [masker(record.without_gold()) for record in records]


def returns_a_record(case: Case) -> None:
    """It returns a record of the kind it was given, and a pair keeps its entity types."""
    for record, copy in zip(case.records, _masked(case.component, case.records), strict=True):
        demand(type(copy) is type(record), f"For {shown(record)} it returned a {type(copy).__name__}.")
        if case.has_pairs:
            before, after = ((pair.subject.type, pair.object.type) for pair in (record, copy))
            demand(before == after, f"The types {before} became {after}. A typed model needs them.")


def changes_something(case: Case) -> None:
    """A masker that hides nothing measures nothing."""
    copies = zip(case.records, _masked(case.component, case.records), strict=True)
    demand(
        any(record.input_key() != copy.input_key() for record, copy in copies),
        "It changed none of the records. If they do not suit it, pass records=.",
    )


def is_deterministic(case: Case) -> None:
    """A record is always masked in the same way, whatever came before it."""
    backwards = _masked(case.component, case.records[::-1])[::-1]
    case.agree(_masked(case.component, case.records), backwards, "in another order")


def leaves_input_untouched(case: Case) -> None:
    """The record belongs to the caller."""
    for record in (record.without_gold() for record in case.records):
        with untouched("the record", record):
            case.component(record)


def takes_awkward_records(case: Case) -> None:
    """Mentions may overlap or come object first, and text may be long or hold any sign."""
    for what, record in samples.awkward(case.records[0].without_gold()).items():
        with given(what):
            case.component(record)


def survives_pickling(case: Case) -> None:
    """A copy sent to another process masks as the original does."""
    copy = repickled(case.component)
    case.agree(_masked(case.component, case.records), _masked(copy, case.records), "after pickling")
