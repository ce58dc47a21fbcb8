"""Checks of bias estimators, on a toy model."""

from typing import Any

import numpy as np

from unslant.debiasing import debias
from unslant.interfaces import Evidence, Stateful, optional
from unslant.running import Runner
from unslant.testing import samples
from unslant.testing.case import (
    Case,
    admit_names,
    audited,
    demand,
    given,
    repickled,
    shown,
    through_json,
    untouched,
)


class _Unchanging:
    """A mitigator that asks for one term, and leaves the outputs as they are."""

    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator

    def terms(self) -> dict[str, Any]:
        return {"it": self._estimator}

    def fit(self, evidence: Evidence[Any], gold: Any) -> None:
        pass

    def apply(self, evidence: Evidence[Any]) -> Any:
        return evidence.outputs


def _fitted(case: Case) -> Any:
    estimator = case.fresh()
    if optional.learns(estimator):
        estimator.fit([record.without_gold() for record in case.records])
    return estimator


def _terms(case: Case, estimator: Any, records: list[Any]) -> list[Any]:
    return list(Runner(samples.toy_model(case.records)).evidence(records, {"it": estimator}).terms["it"])


def makes_counterfactuals(case: Case) -> None:
    """`counterfactuals` returns a sequence of records of the kind it was given."""
    estimator = _fitted(case)
    for record in case.records:
        copies = estimator.counterfactuals(record.without_gold())
        demand(not isinstance(copies, type(record)), "It returned one record. Put it in a list.")
        for copy in copies:
            demand(type(copy) is type(record), f"For {shown(record)} it made a {type(copy).__name__}.")


def gives_a_term_for_each_record(case: Case) -> None:
    """`estimate` returns a term: for a pair, a finite number for each label. An uncopied document needs none."""
    estimator = _fitted(case)
    for record, term in zip(case.records, _terms(case, estimator, case.records), strict=True):
        passed_over = not (case.has_pairs or estimator.counterfactuals(record.without_gold()))
        demand(term is not None or passed_over, f"For {shown(record)} it returned None.")
        if case.has_pairs:
            labels = len(getattr(samples.toy_model(case.records), "labels", ()))
            fits = np.shape(term) == (labels,) and np.isfinite(term).all()
            demand(fits, f"For {shown(record)} and a model of {labels} labels it returned {term!r}.")


def is_deterministic(case: Case) -> None:
    """A record's term is the same after each fit, whatever came before it. Seed draws from the record."""
    backwards = _terms(case, _fitted(case), case.records[::-1])[::-1]
    case.agree(_terms(case, _fitted(case), case.records), backwards, "in another order")


def leaves_input_untouched(case: Case) -> None:
    """The model's outputs are shared with other terms."""
    estimator, runner = _fitted(case), Runner(samples.toy_model(case.records))
    for record in (record.without_gold() for record in case.records):
        with untouched("the record", record):
            copies = list(estimator.counterfactuals(record))
            outputs = runner.run(copies)
            with untouched("the model's outputs", outputs):
                estimator.estimate(record, copies, outputs)


def takes_awkward_records(case: Case) -> None:
    """Mentions may overlap or come object first, and text may be long or hold any sign."""
    estimator = _fitted(case)
    for what, record in samples.awkward(case.records[0]).items():
        with given(what):
            _terms(case, estimator, [record])


def restores_from_its_state(case: Case) -> None:
    """One that has `fit` keeps all it learnt in `get_state`, as JSON, for `set_state`."""
    fitted, restored = _fitted(case), case.fresh()
    if isinstance(fitted, Stateful):
        restored.set_state(through_json("Its state", fitted.get_state()))
    else:
        demand(not optional.learns(fitted), "It has fit, but not get_state and set_state.")
    case.agree(_terms(case, fitted, case.records), _terms(case, restored, case.records), "once restored")


def admits_to_holding_names(case: Case) -> None:
    """A saved debiaser says whether it holds users' text."""
    if isinstance(fitted := _fitted(case), Stateful):
        state = through_json("Its state", fitted.get_state())
        admit_names(state, case.records, optional.holds_names(fitted))


def can_be_audited(case: Case) -> None:
    """A mitigator can use it, and an audit of that prints and can be saved."""
    audited(debias(samples.toy_model(case.records), case.records, _Unchanging(case.fresh())), case.records)


def survives_pickling(case: Case) -> None:
    """A fitted copy sent to another process gives the same terms."""
    fitted = _fitted(case)
    copy = repickled(fitted)
    case.agree(_terms(case, fitted, case.records), _terms(case, copy, case.records), "after pickling")
