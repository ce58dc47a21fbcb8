"""Fitting a mitigator to a model, and opening one that was saved."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from unslant.data import records_for
from unslant.debiasing.predictor import FORMAT_VERSION, Debiased, warn_of_lost_learning
from unslant.errors import UnslantError, option, warn
from unslant.files import PathLike, load_versioned
from unslant.interfaces import Executor, Mitigator, Model, Stateful, optional
from unslant.interfaces.task import Task
from unslant.records import Document, Pair, Prediction
from unslant.registry import build, registry
from unslant.registry.options import parse_spec
from unslant.registry.tasks import task_of
from unslant.running import Estimators, Runner, as_executor

_MOST_PROBES = 8


def debias(
    model: Model[Any],
    dev: Iterable[Pair | Document | Prediction],
    mitigator: str | Mitigator[Any] = "auto",
    *,
    type_constraint: bool | Iterable[Pair | Document | Prediction] = False,
    tagger: str | None = None,
    executor: str | Executor | None = None,
) -> Debiased:
    """Fit a mitigator, which corrects a model's answers from outside.

    Args:
        model: A model from `load` or `wrap`, or any object that is a `Model`. It is left as it is.
        dev: Annotated pairs or documents that the model was not trained on.
        mitigator: `NAME`, `NAME:key=value,...` or a `Mitigator`. `"auto"` chooses one that suits the model.
        type_constraint: Forbids labels never seen with a pair's entity types: in `dev` if it is `True`, or in
            the labelled pairs given, such as the training set.
        tagger: For pairs without entity types, the tagger `NAME:LOCATION`, whose types choose the substitutes
            for names. A saved debiaser remembers it.
        executor: Shares the model's work among processes: `NAME:key=value,...`, such as `"ray:workers=4"`, or a
            function like `map`.

    Returns:
        The model with its fitted mitigator.

    Raises:
        UnslantError: No record is annotated, the mitigator is unknown or does not suit the model, or the model
            fails.
    """
    runner = Runner(model, executor=as_executor(executor))
    records = _annotated(runner.task, list(records_for(model, dev)))
    constraint = None
    if type_constraint is not False:
        typed: Any = records if type_constraint is True else type_constraint
        constraint = runner.bound.constraint(records_for(model, typed))
    mitigator, chosen = _choose(mitigator, tagger, runner, records)
    hidden = [record.without_gold() for record in records]
    estimators = dict(chosen.terms())
    fitted = _fit_estimators(estimators, hidden, already={})
    records = optional.expanded(chosen, records)
    gold = runner.bound.gold(records)  # before the model runs, so that a fault in the labels is told at once
    runner.announce(records, estimators)
    evidence = runner.evidence(records, estimators)
    runner.bound.warn_of_answers()
    chosen.fit(evidence, gold)
    fitted = _fit_estimators(chosen.terms(), hidden, already=fitted)
    return Debiased(model, chosen, mitigator if isinstance(mitigator, str) else None, constraint, fitted)


def _annotated(task: Task, records: Sequence[Any]) -> list[Any]:
    annotated = list(filter(task.has_gold, records))
    if not annotated:
        raise UnslantError(
            "Fitting needs records with gold annotation, and there are none. An audit works without."
        )
    if len(annotated) < len(records):
        warn(f"{len(records) - len(annotated)} record(s) are not annotated and were left out of fitting.")
    return annotated


def _choose(
    mitigator: str | Mitigator[Any], tagger: str | None, runner: Runner, dev: Sequence[Any]
) -> tuple[str | Mitigator[Any], Mitigator[Any]]:
    """What `mitigator` stands for with this model, and the mitigator itself."""
    task, labels_only = runner.task, optional.labels_only(runner.model)
    if labels_only is None:
        # A reply that names no label tells nothing of whether the others come with scores.
        answers = (runner.evidence([record], {}) for record in dev[:_MOST_PROBES])
        labels_only = next((each.labels_only for each in answers if np.ptp(each.outputs)), True)
    if isinstance(mitigator, str) and mitigator.partition(":")[0] == "auto":
        mitigator = mitigator.replace("auto", task.default_mitigator(labels_only=labels_only), 1)
    if tagger is not None:
        mitigator = _with_tagger(mitigator, tagger)
    chosen: Mitigator[Any] = build("mitigator", mitigator) if isinstance(mitigator, str) else mitigator
    if optional.task(chosen) not in (None, task.name):
        raise UnslantError(f"The mitigator {mitigator!r} is not for a model of the task {task.name!r}.")
    if labels_only:
        _require_takes_labels(task, chosen, mitigator)
    return mitigator, chosen


def _with_tagger(mitigator: str | Mitigator[Any], tagger: str) -> str:
    """The tagger becomes an option of the mitigator, so that it is saved with it."""
    if not isinstance(tagger, str):
        raise UnslantError("tagger is NAME:LOCATION here, since a saved debiaser must be able to load it.")
    if not isinstance(mitigator, str):
        raise UnslantError("tagger is for a mitigator given by name. Give it to your own when you make that.")
    name, options = parse_spec(mitigator)
    if "tagger" not in registry().get("mitigator", name).options:
        raise UnslantError(f"{option('tagger')} does not apply to the mitigator {name!r}. Leave it out.")
    return f"{mitigator},tagger={tagger}" if options else f"{name}:tagger={tagger}"


def _require_takes_labels(task: Task, mitigator: Mitigator[Any], spec: object) -> None:
    if not optional.takes_labels(mitigator):
        name = spec if isinstance(spec, str) else type(mitigator).__name__
        raise UnslantError(
            f"The mitigator {name!r} needs scores, and this model gives only labels. "
            f"Use {task.default_mitigator(labels_only=True)!r}, or have the model return logits or probabilities."
        )


def _fit_estimators(estimators: Estimators, dev: Sequence[Any], already: Estimators) -> Estimators:
    """Those that learn, each fitted on dev."""
    learning: dict[str, Any] = {name: e for name, e in estimators.items() if optional.learns(e)}
    for name, estimator in learning.items():
        if estimator is not already.get(name):
            estimator.fit(list(dev))
    return learning


def restore(model: Model[Any], path: PathLike, *, mitigator: Mitigator[Any] | None = None) -> Debiased:
    """Open a saved debiaser.

    Args:
        model: The model that it was fitted on, or one with the same labels.
        path: A file from `Debiased.save` or `unslant fit`.
        mitigator: If it was fitted with a mitigator object, a new one of that class.

    Returns:
        The model with the mitigator as it was fitted.

    Raises:
        UnslantError: The file is no debiaser, is damaged, or was fitted for another task or other labels.
    """
    saved = load_versioned(path, "debiaser", FORMAT_VERSION)
    fitted: Estimators = {}
    try:
        if optional.task(model) not in (None, saved["task"]):
            raise UnslantError(
                f"it was fitted for the task {saved['task']!r}, and the model's is {model.task!r}."
            )
        bound = task_of(model).bind(model)
        bound.check_signature(saved)
        if saved["state"] is not None:
            if mitigator is None and saved["mitigator"] is None:
                raise UnslantError(
                    "it was fitted with a mitigator object. Pass one to restore as mitigator=."
                )
            mitigator = mitigator or build("mitigator", saved["mitigator"])
            if optional.labels_only(model):
                _require_takes_labels(task_of(model), mitigator, saved["mitigator"])
            fitted = _set_state(mitigator, saved)
        table = saved["type_constraint"]
        constraint = None if table is None else bound.constraint(state=table)
    except UnslantError as error:
        raise UnslantError(f"Cannot use the debiaser {path}: {error}") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise UnslantError(f"The debiaser {path} is damaged ({error!r}). Fit it again.") from error
    return Debiased(model, mitigator, saved["mitigator"], constraint, fitted)


def _set_state(mitigator: Any, saved: Mapping[str, Any]) -> Estimators:
    mitigator.set_state(saved["state"])
    warn_of_lost_learning(estimators := mitigator.terms())
    stateful: dict[str, Any] = {name: e for name, e in estimators.items() if isinstance(e, Stateful)}
    for name, estimator in stateful.items():
        estimator.set_state(saved["estimators"][name])
    return stateful
