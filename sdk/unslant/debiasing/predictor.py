"""A model with its corrections, and the one way to the outputs of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np

from unslant.data import records_for
from unslant.errors import UnslantError, listed, warn
from unslant.files import PathLike, save_versioned
from unslant.interfaces import Evidence, Executor, Mitigator, Model, Stateful, optional
from unslant.records import Document, Pair, Prediction
from unslant.registry.tasks import task_of
from unslant.running import Estimators, Runner, as_executor

FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False)
class Debiased:
    """A model with a fitted mitigator, from `debias` or `restore`. `Debiased(model)` is the model as it is.

    Args:
        model: A model from `load` or `wrap`, or any object that is a `Model`.
        mitigator: A mitigator that is fitted already, or needs no fitting.
    """

    model: Model[Any]
    mitigator: Mitigator[Any] | None = None
    _spec: str | None = None
    _constraint: Any = None
    _fitted: Estimators = field(default_factory=dict, compare=False)

    @overload
    def predict(self, records: Iterable[Pair]) -> list[Prediction]: ...
    @overload
    def predict(self, records: Iterable[Document]) -> list[Document]: ...
    @overload
    def predict(self, records: Iterable[Pair | Document | Prediction]) -> list[Prediction | Document]: ...
    def predict(self, records: Iterable[Any]) -> list[Any]:
        """Run the model, which sees no gold annotation, and correct its answers.

        It gives a `Prediction` for each pair, or each document with its predicted clusters, in the order given.
        If the model fails, the `UnslantError` names the record, and has the model's exception as its `__cause__`.
        """
        return Predictor(self).predict(records)

    def save(self, path: PathLike) -> None:
        """Write what was fitted, but not the model, as JSON for `restore`. The mitigator must be `Stateful`."""
        if self.mitigator is not None and not isinstance(self.mitigator, Stateful):
            name = type(self.mitigator).__name__
            raise UnslantError(f"A {name} cannot be saved: give it get_state and set_state.")
        warn_of_lost_learning(self._terms())
        estimators = {name: e.get_state() for name, e in self._terms().items() if isinstance(e, Stateful)}
        content = {
            "task": self.model.task,
            **task_of(self.model).bind(self.model).signature(),
            "summary": self.summary,
            "holds_names": self.holds_names,
            "mitigator": self._spec,
            "state": None if self.mitigator is None else self.mitigator.get_state(),
            "estimators": estimators,
            "type_constraint": self._constraint.get_state() if self._constraint else None,
        }
        save_versioned(path, "debiaser", FORMAT_VERSION, content)

    @property
    def summary(self) -> str:
        """What fitting found, in words."""
        if self.mitigator is None:
            return "The model is unchanged."
        return optional.summary(self.mitigator) or f"Fitted {self._spec or type(self.mitigator).__name__}."

    @property
    def holds_names(self) -> bool:
        """Whether a saved copy has names from the data in it."""
        return any(map(optional.holds_names, (self.mitigator, *self._terms().values())))

    def __repr__(self) -> str:
        return f"<Debiased: {self.summary}>"

    def _terms(self) -> Estimators:
        return {} if self.mitigator is None else self._as_fitted(self.mitigator.terms())

    def _as_fitted(self, estimators: Estimators) -> Estimators:
        """A mitigator may make its estimators anew in each call of `terms`, and those have learnt nothing."""
        fitted = self._fitted
        return {
            name: fitted[name] if type(fitted.get(name)) is type(e) else e for name, e in estimators.items()
        }


def warn_of_lost_learning(estimators: Estimators) -> None:
    if lost := [name for name, e in estimators.items() if optional.learns(e) and not isinstance(e, Stateful)]:
        warn(
            f"The estimator {listed(lost)} has fit, but not get_state and set_state, "
            "so a saved debiaser lacks what it learnt."
        )


class Predictor:
    """Runs the original and the debiased model for one job. Every prediction and audit goes through it.

    The systems are `original` and, if anything corrects it, `debiased`. With a type constraint there are also
    `constraint_only` and `mitigator_only`. The model sees each distinct input once in the life of this object.
    """

    def __init__(self, model: Model[Any] | Debiased, executor: str | Executor | None = None) -> None:
        self._debiased = debiased = model if isinstance(model, Debiased) else Debiased(model)
        self._runner = Runner(debiased.model, executor=as_executor(executor))
        self.model = debiased.model
        self.bound: Any = self._runner.bound
        self.estimators = debiased._terms()
        self.final = "original" if debiased.mitigator is None and debiased._constraint is None else "debiased"

    def predict(self, records: Iterable[Any]) -> list[Any]:
        """The final system's predictions, as a whole job."""
        records = list(records_for(self.model, records))
        if not records:
            return []
        self.announce(records)
        records = self.retokenize(records)
        outputs = self.outputs(records)[self.final]
        self.bound.warn_of_answers()
        return list(self.bound.predictions(records, outputs))

    def outputs(self, records: Sequence[Any], copy: str | None = None) -> dict[str, Any]:
        """Each system's outputs, with `final` last: an array of scores, or a list of each document's clusters.

        `copy` says in an error what the records are, if they are not the user's own: "name-swapped copy".
        """
        evidence = self._evidence(self._runner, records, copy)
        outputs = self._corrected(evidence, records)
        if close := self._close_calls(evidence, outputs):
            precise = Runner(self.model, self.bound, call=optional.in_fp32(self.model))
            some = [records[n] for n in close]
            outputs = {name: np.array(scores) for name, scores in outputs.items()}
            for name, scores in self._corrected(self._evidence(precise, some, copy), some).items():
                outputs[name][close] = scores
        return outputs

    def retokenize(self, records: Sequence[Any]) -> list[Any]:
        """The records, with their words split where the model's answers need it, as a resolver's may."""
        return self._runner.bound.retokenize(records, self._runner)

    def unmitigated(self, records: Sequence[Any], copy: str | None = None) -> list[Any]:
        """The model's own output for each record, with no counterfactual run."""
        return self._runner.run(records, copy)

    def announce(self, records: Iterable[Any], *, unmitigated: Iterable[Any] = (), further: int = 0) -> None:
        """Tell the user of a metered model what the job will cost. For other models it reads nothing.

        It is given all that `outputs` and `unmitigated` will be, and at most how many `further` records.
        """
        self._runner.announce(records, self.estimators, unmitigated=unmitigated, further=further)

    def debiaser(self) -> dict[str, Any] | None:
        """What a report says of the corrections, if there are any."""
        if self.final == "original":
            return None
        return {
            "mitigator": self._debiased._spec,
            "summary": self._debiased.summary,
            "type_constraint": self._debiased._constraint is not None,
            "findings": optional.findings(self._debiased.mitigator),
        }

    def _evidence(self, runner: Runner, records: Sequence[Any], copy: str | None) -> Evidence[Any]:
        if gather := optional.gatherer(self._debiased.mitigator):
            hidden = [record.without_gold() for record in records]
            as_fitted = self._debiased._as_fitted
            return gather(hidden, lambda some, terms: runner.evidence(some, as_fitted(terms), copy))
        return runner.evidence(records, self.estimators, copy)

    def _close_calls(self, evidence: Evidence[Any], outputs: dict[str, Any]) -> list[int]:
        """The places of the decisions that a model in low precision may have got wrong."""
        margin = optional.rerun_margin(self.model)
        if not margin or (self.final == "original" and getattr(self.model, "reruns_itself", False)):
            return []
        # A mitigator adds up the errors of its terms, so each is nudged to see how far it moves the result.
        final = outputs[self.final]
        nudge = margin * (final == final.max(axis=1, keepdims=True))
        nudged = [replace(evidence, outputs=evidence.outputs + nudge)]
        nudged += [
            replace(evidence, terms={**evidence.terms, k: v + nudge}) for k, v in evidence.terms.items()
        ]
        with np.errstate(invalid="ignore"):  # a forbidden label scores minus infinity
            moves = [self._corrected(each, evidence.records)[self.final] - final for each in nudged]
        error = np.linalg.norm(np.ptp(np.nan_to_num(moves, posinf=0, neginf=0), axis=2), axis=0)
        corrected = [name for name in outputs if name != "original"] or ["original"]
        leads = np.min([self.bound.margins(outputs[name]) for name in corrected], axis=0)
        return np.flatnonzero(leads < np.maximum(error, margin)).tolist()

    def _corrected(self, evidence: Evidence[Any], records: Sequence[Any]) -> dict[str, Any]:
        mitigator = self._debiased.mitigator
        outputs = {"original": evidence.outputs}
        if self.final == "original":
            return outputs
        mitigated = self.bound.checked(
            records, evidence.outputs if mitigator is None else mitigator.apply(evidence)
        )
        if (constraint := self._debiased._constraint) is None:
            return outputs | {"debiased": mitigated}
        return outputs | {
            "constraint_only": self.bound.constrained(constraint, records, evidence.outputs),
            "mitigator_only": mitigated,
            "debiased": self.bound.constrained(constraint, records, mitigated),
        }
