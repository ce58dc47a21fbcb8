"""Checks of relation models and coreference resolvers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from unslant.errors import UnslantError
from unslant.interfaces import optional
from unslant.registry.tasks import task_of
from unslant.testing import samples
from unslant.testing.case import Case, audited, demand, given, repickled, untouched

_MOST_AUDITED = 6  # an audit runs the model several times for each


def _inputs(case: Case) -> list[Any]:
    return [record.unlabelled() for record in case.records]


def _run(model: Any, records: Sequence[Any]) -> list[Any]:
    size = optional.batch_size(model)
    batches = [list(records[first : first + size]) for first in range(0, len(records), size)]
    return [output for batch in batches for output in _outputs(model, batch, model(list(batch)))]


def _outputs(model: Any, batch: Sequence[Any], answer: Any) -> list[Any]:
    bound = task_of(model).bind(model)
    return [bound.comparable(output) for output in bound.check_batch(batch, answer)]


def _try(case: Case, variants: Callable[[Any], Mapping[str, Any]], *, may_refuse: bool = False) -> None:
    model, ordinary = case.component, _inputs(case)[0]
    for what, record in variants(ordinary).items():
        # A batch of nothing but odd records can fail where a mixed one does not, and the other way round.
        for batch in ([record], [record, ordinary])[: optional.batch_size(model)]:
            with given(what):
                try:
                    answer = model(list(batch))
                except UnslantError:
                    if may_refuse:
                        continue
                    raise
                _outputs(model, batch, answer)


def declares_itself(case: Case) -> None:
    """A model has a task and, for relations, labels that name its columns."""
    size = optional.batch_size(case.component)
    demand(isinstance(size, int) and size > 0, f"Its batch_size is {size!r}, not a whole number from 1 up.")
    task_of(case.component).bind(case.component)
    if optional.rerun_margin(case.component):
        optional.in_fp32(case.component)


def answers_each_record(case: Case) -> None:
    """It returns a row of logits for each pair, or clusters of spans within each document."""
    records = _inputs(case)
    outputs = _run(case.component, records)
    if case.has_pairs:
        task_of(case.component).bind(case.component).evidence(records, outputs, {})
        demand(
            np.ptp(outputs, axis=0).max() > 0,
            "Every pair got the same scores, so the other checks show little. Pass records= that suit it.",
        )


def can_be_audited(case: Case) -> None:
    """An audit of it prints, and can be saved."""
    audited(case.component, case.records[:_MOST_AUDITED])


def is_deterministic(case: Case) -> None:
    """The same input gives the same answer. Is dropout still on?"""
    case.agree(_run(case.component, _inputs(case)), _run(case.component, _inputs(case)), "the next time")


def ignores_batch_mates(case: Case) -> None:
    """A record's answer does not depend on the rest of its batch. Is padding masked?"""
    alone = [_run(case.component, [record])[0] for record in _inputs(case)]
    case.agree(_run(case.component, _inputs(case)), alone, "on its own")


def ignores_order(case: Case) -> None:
    """Answers come in the order of the records, and do not depend on it."""
    backwards = _run(case.component, _inputs(case)[::-1])[::-1]
    case.agree(_run(case.component, _inputs(case)), backwards, "with the batch reversed")


def ignores_ids(case: Case) -> None:
    """An id says nothing about the words: a counterfactual shares its original's."""
    alike = [replace(record, id="same") for record in _inputs(case)]
    case.agree(_run(case.component, _inputs(case)), _run(case.component, alike), "when all ids were equal")


def leaves_input_untouched(case: Case) -> None:
    """The batch and its records belong to the caller."""
    batch = sorted(_inputs(case), key=lambda record: record.text)[: optional.batch_size(case.component)]
    for ordered in (batch, batch[::-1]):
        with untouched("the batch", ordered):
            case.component(ordered)


def takes_an_empty_batch(case: Case) -> None:
    """No records give no answers."""
    demand(len(case.component([])) == 0, "It gave answers for an empty batch.")


def takes_masked_words(case: Case) -> None:
    """The word unslant.MASK stands for the model's own mask token."""
    _try(case, samples.masked)


def takes_almost_no_words(case: Case) -> None:
    """A counterfactual may have no context, an empty mention, or no words at all."""
    _try(case, samples.emptied)


def takes_any_text(case: Case) -> None:
    """Text may hold marker signs, the spelling of special tokens, and any Unicode."""
    _try(case, samples.special)


def takes_mentions_anywhere(case: Case) -> None:
    """The object may come first. Overlapping mentions get an answer, or an UnslantError that says why not."""
    _try(case, samples.rearranged)
    _try(case, samples.overlapping, may_refuse=True)


def takes_overlong_input(case: Case) -> None:
    """Input beyond the model's length gets an answer, or an UnslantError that says why not."""
    _try(case, samples.overlong, may_refuse=True)


def survives_pickling(case: Case) -> None:
    """A copy sent to another process answers as the original does."""
    before = _run(case.component, _inputs(case))
    case.agree(before, _run(repickled(case.component), _inputs(case)), "after pickling")
