"""Checks of mitigators, which are fitted to a toy model as a user would fit them."""

import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from unslant.debiasing import Debiased, Predictor, debias, restore
from unslant.errors import UnslantWarning
from unslant.interfaces import Evidence, Stateful, optional
from unslant.running import Runner
from unslant.testing import samples
from unslant.testing.case import Case, admit_names, audited, demand, given, repickled, through_json, untouched


def _fitted(case: Case) -> Debiased:
    return debias(samples.toy_model(case.records), case.records, case.fresh())


def _states(debiased: Debiased) -> list[Any]:
    parts: list[Any] = [debiased.mitigator, *Predictor(debiased).estimators.values()]
    return [through_json("Its state", part.get_state()) for part in parts if isinstance(part, Stateful)]


class _Watched:
    """A mitigator that may not write to its evidence, and that keeps what it was fitted on."""

    def __init__(self, mitigator: Any) -> None:
        self._mitigator = mitigator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._mitigator, name)

    def fit(self, evidence: Evidence[Any], gold: Any) -> None:
        self.fitted_on = evidence
        with untouched("the evidence or the gold, in fit,", (evidence, gold)):
            self._mitigator.fit(evidence, gold)

    def apply(self, evidence: Evidence[Any]) -> Any:
        with untouched("the evidence, in apply,", evidence):
            return self._mitigator.apply(evidence)


def fits_and_predicts(case: Case) -> None:
    """After `fit`, `apply` returns an output for each record, in the form of the model's."""
    _fitted(case).predict(case.records)


def is_deterministic(case: Case) -> None:
    """Two fits on the same data predict alike. Seed any draws."""
    case.agree(_fitted(case).predict(case.records), _fitted(case).predict(case.records), "fitted again")


def predicts_with_the_terms_it_was_fitted_on(case: Case) -> None:
    """A term means the same in `apply` as it did in `fit`. Let the core fit the estimators, and seed their draws."""
    watched: Any = _Watched(case.fresh())
    debiased = debias(samples.toy_model(case.records), case.records, watched)
    fitted_on = watched.fitted_on
    later = Runner(debiased.model).evidence(fitted_on.records, Predictor(debiased).estimators)
    on_dev = replace(case, records=list(fitted_on.records))
    for name in fitted_on.terms.keys() & later.terms.keys():
        on_dev.agree(fitted_on.terms[name], later.terms[name], f"after fit, as the term {name!r},")


def ignores_batch_mates(case: Case) -> None:
    """`apply` treats each record alone: statistics of the data belong in `fit`."""
    debiased = _fitted(case)
    alone = [debiased.predict([record])[0] for record in case.records]
    case.agree(debiased.predict(case.records), alone, "on its own")


def leaves_evidence_untouched(case: Case) -> None:
    """An audit compares the result with the model's own outputs, so write `a - b` and not `a -= b`."""
    watched: Any = _Watched(case.fresh())
    debias(samples.toy_model(case.records), case.records, watched).predict(case.records)


def takes_awkward_data(case: Case) -> None:
    """Dev may be tiny or have a label that the model lacks, and a model may have no negative label."""
    records, model = case.records, samples.toy_model(case.records)
    trials = {"two records to fit on": (model, records[:2])}
    if case.has_pairs:
        negative = Runner(model).bound.negative
        renamed = [replace(p, label="unrelated") if p.label == negative else p for p in records]
        trials["a model with no negative label"] = samples.toy_model(renamed), renamed
        trials["a label that the model lacks"] = model, [replace(records[0], label="unheard"), *records]
    for what, (model, dev) in trials.items():
        with given(what), warnings.catch_warnings(action="ignore", category=UnslantWarning):
            debias(model, dev, case.fresh()).predict(records)
    debiased = _fitted(case)
    for what, record in samples.awkward(records[0]).items():
        with given(what):
            debiased.predict([record])


def restores_from_its_state(case: Case) -> None:
    """All that `fit` learnt is in `get_state`, as JSON, and `set_state` brings it back."""
    debiased = _fitted(case)
    _states(debiased)
    for name, estimator in Predictor(debiased).estimators.items():
        kept = isinstance(estimator, Stateful) or not optional.learns(estimator)
        demand(kept, f"Its estimator {name!r} has fit, but not get_state and set_state.")
    with TemporaryDirectory() as folder:
        debiased.save(path := Path(folder, "debiaser.json"))
        restored = restore(debiased.model, path, mitigator=case.fresh())
    case.agree(debiased.predict(case.records), restored.predict(case.records), "once restored")


def admits_to_holding_names(case: Case) -> None:
    """A saved debiaser says whether it holds users' text."""
    debiased = _fitted(case)
    admit_names(_states(debiased), case.records, debiased.holds_names)


def describes_itself(case: Case) -> None:
    """`summary()` is text and `findings()` is a dict of JSON, where it has them."""
    mitigator = _fitted(case).mitigator
    summary = (optional.method(mitigator, "summary") or str)()
    findings: object = (optional.method(mitigator, "findings") or dict)()
    demand(isinstance(summary, str), f"summary() returned a {type(summary).__name__}.")
    demand(isinstance(findings, dict), f"findings() returned a {type(findings).__name__}.")
    through_json("findings()", findings)


def can_be_audited(case: Case) -> None:
    """An audit of a model that it corrects prints, and can be saved."""
    audited(_fitted(case), case.records)


def survives_pickling(case: Case) -> None:
    """A fitted copy sent to another process predicts alike."""
    debiased = _fitted(case)
    case.agree(debiased.predict(case.records), repickled(debiased).predict(case.records), "after pickling")
