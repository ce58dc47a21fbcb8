"""Checks of maskers, estimators and mitigators. The last two are fitted to a toy model as a user would fit them."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from unslant.debiasing import Debiased, Predictor, debias, restore
from unslant.interfaces import Evidence, Model, Stateful, optional
from unslant.records import Pair
from unslant.registry.tasks import task_of_record
from unslant.running import Runner
from unslant.testing import case, variants
from unslant.testing.case import Case, Fault, audited, demand, given, quietly, shown, untouched


class MaskerCase(Case):
    def answers(self, ready: Any, records: list[Any]) -> list[Any]:
        return [ready(record.without_gold()) for record in records]

    def returns_a_record(self) -> None:
        """It returns a record of the kind it was given, and a pair keeps its entity types."""
        for record, copy in zip(self.records, self.answers(self.component, self.records), strict=True):
            demand(type(copy) is type(record), f"For {shown(record)} it returned a {type(copy).__name__}.")
            if self.has_pairs:
                before, after = ((pair.subject.type, pair.object.type) for pair in (record, copy))
                demand(before == after, f"The types {before} became {after}. A typed model needs them.")

    def changes_something(self) -> None:
        """A masker that hides nothing measures nothing."""
        copies = zip(self.records, self.answers(self.component, self.records), strict=True)
        demand(
            any(record.input_key() != copy.input_key() for record, copy in copies),
            "It changed none of the records. If they do not suit it, pass records=.",
        )

    def leaves_input_untouched(self) -> None:
        """The record belongs to the caller."""
        for record in _without_gold(self.records):
            with untouched("the record", record):
                self.component(record)

    is_deterministic = case.is_deterministic
    takes_awkward_records = case.takes_awkward_records
    survives_pickling = case.survives_pickling


class EstimatorCase(Case):
    def ready(self) -> Any:
        estimator = self.fresh()
        if optional.learns(estimator):
            estimator.fit(_without_gold(self.records))
        return estimator

    def answers(self, ready: Any, records: list[Any]) -> list[Any]:
        return list(Runner(_toy_model(self.records)).evidence(records, {"it": ready}).terms["it"])

    def makes_counterfactuals(self) -> None:
        """`counterfactuals` returns a sequence of records of the kind it was given."""
        estimator = self.ready()
        for record in _without_gold(self.records):
            copies = estimator.counterfactuals(record)
            demand(not isinstance(copies, type(record)), "It returned one record. Put it in a list.")
            for copy in copies:
                demand(type(copy) is type(record), f"For {shown(record)} it made a {type(copy).__name__}.")

    def gives_a_term_for_each_record(self) -> None:
        """`estimate` returns a term: for a pair, a finite number for each label. An uncopied document needs none."""
        estimator, labels = self.ready(), len(getattr(_toy_model(self.records), "labels", ()))
        for record, term in zip(self.records, self.answers(estimator, self.records), strict=True):
            if self.has_pairs:
                fits = np.shape(term) == (labels,) and np.isfinite(term).all()
                demand(fits, f"For {shown(record)} and a model of {labels} labels it returned {term!r}.")
            elif estimator.counterfactuals(record.without_gold()):
                demand(term is not None, f"For {shown(record)} it returned None.")

    def leaves_input_untouched(self) -> None:
        """The model's outputs are shared with other terms."""
        estimator, runner = self.ready(), Runner(_toy_model(self.records))
        for record in _without_gold(self.records):
            with untouched("the record", record):
                copies = list(estimator.counterfactuals(record))
                outputs = runner.run(copies)
                with untouched("the model's outputs", outputs):
                    estimator.estimate(record, copies, outputs)

    def restores_from_its_state(self) -> None:
        """One that has `fit` keeps all it learnt in `get_state`, as JSON, for `set_state`."""
        fitted, restored = self.ready(), self.fresh()
        if isinstance(fitted, Stateful):
            restored.set_state(_through_json("Its state", fitted.get_state()))
        else:
            demand(not optional.learns(fitted), "It has fit, but not get_state and set_state.")
        self.agree(self.answers(fitted, self.records), self.answers(restored, self.records), "once restored")

    def admits_to_holding_names(self) -> None:
        """A saved debiaser says whether it holds users' text."""
        _admit_names([self.ready()], self.records)

    def can_be_audited(self) -> None:
        """A mitigator can use it, and an audit of that prints and can be saved."""
        audited(debias(_toy_model(self.records), self.records, _Unchanging(self.fresh())), self.records)

    is_deterministic = case.is_deterministic
    takes_awkward_records = case.takes_awkward_records
    survives_pickling = case.survives_pickling


class MitigatorCase(Case):
    def ready(self) -> Debiased:
        return debias(_toy_model(self.records), self.records, self.fresh())

    def answers(self, ready: Debiased, records: list[Any]) -> list[Any]:
        return ready.predict(records)

    def fits_and_predicts(self) -> None:
        """After `fit`, `apply` returns an output for each record, in the form of the model's."""
        self.ready().predict(self.records)

    def predicts_with_the_terms_it_was_fitted_on(self) -> None:
        """A term means the same in `apply` as it did in `fit`. Let the core fit the estimators, and seed draws."""
        debiased = debias(_toy_model(self.records), self.records, watched := _Watched(self.fresh()))
        fitted_on = watched.fitted_on
        later = Runner(debiased.model).evidence(fitted_on.records, Predictor(debiased).estimators)
        on_dev = replace(self, records=list(fitted_on.records))
        for name in fitted_on.terms.keys() & later.terms.keys():
            on_dev.agree(fitted_on.terms[name], later.terms[name], f"after fit, as the term {name!r},")

    def leaves_evidence_untouched(self) -> None:
        """An audit compares the result with the model's own outputs, so write `a - b` and not `a -= b`."""
        debias(_toy_model(self.records), self.records, _Watched(self.fresh())).predict(self.records)

    def takes_awkward_data(self) -> None:
        """Dev may be tiny or have a label that the model lacks, and a model may have no negative label."""
        records, model = self.records, _toy_model(self.records)
        trials = {"two records to fit on": (model, records[:2])}
        if self.has_pairs:
            negative = Runner(model).bound.negative
            renamed = [replace(p, label="lives_near") if p.label == negative else p for p in records]
            trials["a model with no negative label"] = _toy_model(renamed), renamed
            trials["a label that the model lacks"] = model, [replace(records[0], label="unheard"), *records]
        for what, (model, dev) in trials.items():
            with given(what), quietly():
                debias(model, dev, self.fresh()).predict(records)
        self.answer_each(variants.awkward(records[0]))

    def restores_from_its_state(self) -> None:
        """All that `fit` learnt is in `get_state`, as JSON, and `set_state` brings it back."""
        debiased = self.ready()
        estimators = Predictor(debiased).estimators
        _states([debiased.mitigator, *estimators.values()])
        for name, estimator in estimators.items():
            kept = isinstance(estimator, Stateful) or not optional.learns(estimator)
            demand(kept, f"Its estimator {name!r} has fit, but not get_state and set_state.")
        with TemporaryDirectory() as folder:
            debiased.save(path := Path(folder, "debiaser.json"))
            restored = restore(debiased.model, path, mitigator=self.fresh())
        self.agree(debiased.predict(self.records), restored.predict(self.records), "once restored")

    def admits_to_holding_names(self) -> None:
        """A saved debiaser says whether it holds users' text."""
        debiased = self.ready()
        _admit_names([debiased.mitigator, *Predictor(debiased).estimators.values()], self.records)

    def describes_itself(self) -> None:
        """`summary()` is text and `findings()` is a dict of JSON, where it has them."""
        mitigator = self.ready().mitigator
        summary = (optional.method(mitigator, "summary") or str)()
        findings: object = (optional.method(mitigator, "findings") or dict)()
        demand(isinstance(summary, str), f"summary() returned a {type(summary).__name__}.")
        demand(isinstance(findings, dict), f"findings() returned a {type(findings).__name__}.")
        _through_json("findings()", findings)

    def can_be_audited(self) -> None:
        """An audit of a model that it corrects prints, and can be saved."""
        audited(self.ready(), self.records)

    is_deterministic = case.is_deterministic
    ignores_batch_mates = case.ignores_batch_mates
    survives_pickling = case.survives_pickling


@dataclass
class _Unchanging:
    """A mitigator that asks for one term, and leaves the outputs as they are."""

    estimator: Any

    def terms(self) -> dict[str, Any]:
        return {"it": self.estimator}

    def fit(self, evidence: Evidence[Any], gold: Any) -> None:
        pass

    def apply(self, evidence: Evidence[Any]) -> Any:
        return evidence.outputs


@dataclass
class _Watched:
    """A mitigator that may not write to its evidence, and that keeps what it was fitted on."""

    mitigator: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(self.mitigator, name)

    def fit(self, evidence: Evidence[Any], gold: Any) -> None:
        self.fitted_on = evidence
        with untouched("the evidence or the gold, in fit,", (evidence, gold)):
            self.mitigator.fit(evidence, gold)

    def apply(self, evidence: Evidence[Any]) -> Any:
        with untouched("the evidence, in apply,", evidence):
            return self.mitigator.apply(evidence)


def _toy_model(records: list[Any]) -> Model[Any]:
    return task_of_record(records[0]).toy_model(records)


def _without_gold(records: list[Any]) -> list[Any]:
    return [record.without_gold() for record in records]


def _through_json(what: str, value: Any) -> Any:
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise Fault(f"{what} is not JSON ({error}). Turn arrays into lists with .tolist().") from error


def _states(parts: list[Any]) -> list[Any]:
    return [_through_json("Its state", part.get_state()) for part in parts if isinstance(part, Stateful)]


def _admit_names(parts: list[Any], records: list[Any]) -> None:
    """Demand that components whose states hold a name from the records say so."""
    saved = json.dumps(_states(parts), ensure_ascii=False).casefold()
    if any(map(optional.holds_names, parts)):
        return
    for record in records:
        is_pair = isinstance(record, Pair)
        for span in (record.subject, record.object) if is_pair else sum(record.clusters or (), ()):
            for word in record.words(span):
                if word.istitle() and len(word) > 5 and word.casefold() in saved:
                    raise Fault(
                        f"Its state holds {word!r} from the data. Set holds_names = True, so that users are told."
                    )
