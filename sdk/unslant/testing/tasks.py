"""Checks of tasks, on their own samples and toy model. It need not serve `compare` or `score`."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from unslant.auditing import audit, compare, score
from unslant.debiasing import Debiased
from unslant.errors import UnslantWarning
from unslant.interfaces.task import Task
from unslant.registry.tasks import task_of, task_of_record
from unslant.report import Report
from unslant.testing import models
from unslant.testing.case import Case, checks_in, demand


def _reports(case: Case, records: list[Any]) -> dict[str, Report]:
    model = case.component.toy_model(case.records)
    verbs = {
        "audit": lambda: audit(model, records),
        "compare": lambda: compare(model, model, records),
        "score": lambda: score(records, Debiased(model).predict(records)),
    }
    own = type(case.component)
    with warnings.catch_warnings(action="ignore", category=UnslantWarning):
        return {verb: run() for verb, run in verbs.items() if getattr(own, verb) is not getattr(Task, verb)}


def is_found_by_its_models_and_records(case: Case) -> None:
    """It is registered under its `name`, and no other task has its type of record."""
    for found in task_of(case.component.toy_model(case.records)), task_of_record(case.records[0]):
        demand(found.name == case.component.name, f"Its samples lead to the task {found.name!r}.")


def hides_gold_from_models(case: Case) -> None:
    """`without_gold` and `unlabelled` leave a record of the same type, with no annotation."""
    for record in filter(case.component.has_gold, case.records):
        for hidden in record.without_gold(), record.unlabelled():
            demand(
                type(hidden) is type(record), f"A {type(record).__name__} became a {type(hidden).__name__}."
            )
            demand(not case.component.has_gold(hidden), f"The record {record.id!r} kept its annotation.")


def runs_its_toy_model(case: Case) -> None:
    """Its toy model passes the checks of a model."""
    for check in checks_in(models):
        check(Case(case.component.toy_model(case.records), case.records, [], case.tolerance))


def saves_its_reports(case: Case) -> None:
    """A report is JSON, and shows the same when it is opened again."""
    with TemporaryDirectory() as folder:
        for verb, report in _reports(case, case.records).items():
            report.save(path := Path(folder, "report.json"))
            report.save_html(Path(folder, "report.html"))
            demand(str(Report.load(path)) == str(report), f"A saved {verb} shows something else.")


def keeps_text_out_when_asked(case: Case) -> None:
    """Users' text stands only under `examples` and `errors`, so that `--no-text` removes it."""
    names = {
        word for record in case.records for word in record.tokens[1:] if word.istitle() and len(word) > 5
    }
    for verb, report in _reports(case, case.records).items():
        saved = str(report.without_text().to_dict())
        demand(not (kept := [name for name in names if name in saved]), f"Its {verb} keeps {kept}.")
