"""`audit`, `compare` and `score`: each hands over to the task that the model or the records belong to."""

from collections.abc import Iterable
from typing import Any

from unslant.data import records_for, records_given
from unslant.debiasing import Debiased
from unslant.errors import UnslantError
from unslant.interfaces import Executor, Model, Tagger
from unslant.interfaces.task import Options, Task
from unslant.models import spec_of
from unslant.next_step import next_step
from unslant.records import Document, NameLists, Pair, Prediction
from unslant.registry.tasks import task_of, task_of_record
from unslant.report import Report
from unslant.running import as_executor
from unslant.slices import Slices
from unslant.tagging import as_tagger


def audit(
    model: Model[Any] | Debiased,
    records: Iterable[Any],
    *,
    seed: int = 0,
    slices: Slices | None = None,
    singletons: bool = True,
    stress: bool = True,
    names: NameLists | None = None,
    name_groups: NameLists | None = None,
    common_nouns: bool | None = None,
    tagger: str | Tagger | None = None,
    executor: str | Executor | None = None,
) -> Report:
    """Measure how far a model leans on who a text is about and, if it is debiased, what that changed.

    Args:
        model: A model from `load` or `wrap`, or one from `debias` or `restore`.
        records: Pairs for a relation model, or documents for a resolver. With no gold labels there are flips,
            but no F1. With a `tagger`, a relation model also takes documents or plain strings.
        seed: Fixes the swaps and the resamples.
        slices: Groups of records to compare, as in `score`.
        singletons: For coreference, whether clusters of one mention count.
        stress: Whether to run the model again with names or pronouns swapped.
        names: For relations, the names to swap in: a list for each entity type, or a JSON file of them. By
            default they come from the records.
        name_groups: For relations, groups of people's names to put into the same sentences: `"origin"`,
            `"gender"`, `"origin+gender"`, a list for each group, or a JSON file of them.
        common_nouns: For relations, whether the mentions are common nouns, which carry meaning, and not names.
            By default the data tell.
        tagger: For relations, what types the mentions that have no type, and finds them in plain text:
            a function, or a name such as `"hf:dslim/bert-base-NER"`.
        executor: Shares the work among processes: a name such as `"ray:workers=4"`, or a function like `map`.

    Returns:
        The report. For relations its `metrics` hold `macro_f1`, `micro_f1`, `accuracy`, `swapped_macro_f1`,
        `swapped_micro_f1`, `swap_drop` and `flips`, as far as the records allow.

    Raises:
        UnslantError: If the records or an argument do not fit the model's task, or the model fails.

    Example:
        >>> import unslant
        >>> from unslant.demo import corpus, train
        >>> report = unslant.audit(train(corpus("train")), corpus("test"))
        >>> report.metrics["flips"] > 0.1
        True
    """
    debiased = as_debiased(model)
    task = task_of(debiased.model)
    options = checked_options(
        task,
        seed=seed,
        slices=slices,
        singletons=singletons,
        stress=stress,
        names=names,
        name_groups=name_groups,
        common_nouns=common_nouns,
        tagger=tagger,
        executor=executor,
    )
    records = records_for(debiased.model, records, options.tagger, empty="There are no records to audit.")
    data = {"task": task.name, "kind": "audit"} | task.audit(debiased, list(records), options)
    return Report(data | {"next_step": next_step(data, spec_of(debiased.model))})


def compare(
    a: Model[Any] | Debiased,
    b: Model[Any] | Debiased,
    records: Iterable[Any],
    *,
    seed: int = 0,
    slices: Slices | None = None,
    singletons: bool = True,
    stress: bool = True,
    names: NameLists | None = None,
    name_groups: NameLists | None = None,
    common_nouns: bool | None = None,
    tagger: str | Tagger | None = None,
    executor: str | Executor | None = None,
) -> Report:
    """Compare two models of one task on the same records, swaps and resamples.

    Args:
        a: The model to compare against, such as the one in use. It may be debiased.
        b: The other, such as a repaired or debiased one. Its labels are matched to A's by name.
        records: As in `audit`. Neither model should have been trained or fitted on them.
        seed: Fixes the swaps and the resamples.
        slices: Groups of records to compare, as in `score`.
        singletons: As in `audit`.
        stress: As in `audit`.
        names: As in `audit`.
        name_groups: As in `audit`.
        common_nouns: As in `audit`.
        tagger: As in `audit`.
        executor: As in `audit`.

    Returns:
        The report. Its `metrics` are B minus A, under the names that they have in an audit.

    Raises:
        UnslantError: If the models are of different tasks or share no relation, and as in `audit`.
    """
    a, b = as_debiased(a), as_debiased(b)
    task, other = task_of(a.model), task_of(b.model)
    if task is not other:
        raise UnslantError(f"A is a model for {task.name} and B for {other.name}. Compare two of one task.")
    options = checked_options(
        task,
        seed=seed,
        slices=slices,
        singletons=singletons,
        stress=stress,
        names=names,
        name_groups=name_groups,
        common_nouns=common_nouns,
        tagger=tagger,
        executor=executor,
    )
    records = records_for(a.model, records, options.tagger, empty="There are no records to compare on.")
    data = {"task": task.name, "kind": "compare"} | task.compare(a, b, list(records), options)
    titles = {"a": _title(a), "b": _title(b)}
    return Report(data | {"models": titles if titles["a"] != titles["b"] else None})


def score(
    gold: Iterable[Any],
    predicted: Iterable[Any],
    *,
    negative: str | None = None,
    seed: int = 0,
    slices: Slices | None = None,
    singletons: bool = True,
) -> Report:
    """Compare predictions with gold records, matching them by id.

    Args:
        gold: Labelled pairs, or documents with clusters.
        predicted: The predictions for them. A record with none counts as missed.
        negative: For relations, the label that means "no relation", if it is not `no_relation`, `Other` or `NA`.
        seed: Fixes the resamples.
        slices: Groups of gold records to compare: a metadata field's name, a function of a record, a function of
            a document and one of its gold clusters, or a list or dictionary of these.
        singletons: For coreference, whether clusters of one mention count, on both sides.

    Returns:
        The report.

    Raises:
        UnslantError: If the two cannot be matched, or an argument is for the other task.

    Example:
        >>> from unslant import Prediction, score
        >>> gold = [Prediction("1", "founded"), Prediction("2", "no_relation")]
        >>> score(gold, [Prediction("2", "founded"), Prediction("1", "founded")]).metrics["accuracy"]
        0.5
    """
    gold = list(records_given(gold, negative=negative, gold=True))
    predicted = list(records_given(predicted, negative=negative, predicted=True))
    if not gold:
        raise UnslantError("There are no gold records to score against.")
    # Predictions of a kind that is more particular than the gold's, as an extractor's are, decide the task.
    particular = predicted and type(predicted[0]) not in (Pair, Prediction, Document)
    task = task_of_record(predicted[0] if particular else gold[0])
    if particular:
        gold = list(task.convert(iter(gold), None))
    options = checked_options(task, negative=negative, seed=seed, slices=slices, singletons=singletons)
    return Report({"task": task.name, "kind": "score"} | task.score(gold, predicted, options))


def as_debiased(model: Model[Any] | Debiased) -> Debiased:
    return model if isinstance(model, Debiased) else Debiased(model)


def checked_options(
    task: Task, tagger: str | Tagger | None = None, executor: str | Executor | None = None, **given: Any
) -> Options:
    task.refuse_options(tagger=tagger, **given)
    return Options(
        tagger=None if tagger is None else as_tagger(tagger), executor=as_executor(executor), **given
    )


def _title(debiased: Debiased) -> str:
    name = spec_of(debiased.model) or "a model"
    return name if debiased.mitigator is None else f"{name}, debiased"
