"""Checks of models, and of tasks, which are tried on their own samples and toy model."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from unslant.auditing import audit, compare, score
from unslant.debiasing import Debiased
from unslant.errors import UnslantError
from unslant.interfaces import optional
from unslant.interfaces.task import Task
from unslant.models import load
from unslant.registry.component import Kind
from unslant.registry.tasks import task_of, task_of_record
from unslant.report import Report
from unslant.running import in_batches
from unslant.testing import case, variants
from unslant.testing.case import Case, audited, demand, given, quietly, shown, untouched

_MOST_AUDITED = 6  # an audit runs the model several times for each


class ModelCase(Case):
    @staticmethod
    def made(kind: Kind, spec: str) -> Any:
        return load(spec)

    def answers(self, ready: Any, records: list[Any]) -> list[Any]:
        batches = in_batches([record.unlabelled() for record in records], optional.batch_size(ready))
        return [output for batch in batches for output in _outputs(ready, batch, ready(list(batch)))]

    def _run(self, records: list[Any]) -> list[Any]:
        return self.answers(self.component, records)

    def _try(self, altered: Callable[[Any], Mapping[str, Any]], *, may_refuse: bool = False) -> None:
        model, ordinary = self.component, self.records[0].unlabelled()
        for what, record in altered(ordinary).items():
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

    def declares_itself(self) -> None:
        """A model has a task and, for relations, labels that name its columns."""
        size = optional.batch_size(self.component)
        demand(isinstance(size, int) and size > 0, f"Its batch_size is {size!r}, not a whole number above 0.")
        task_of(self.component).bind(self.component)
        if optional.rerun_margin(self.component):
            optional.in_fp32(self.component)

    def answers_each_record(self) -> None:
        """It returns a row of logits for each pair, or clusters of spans within each document."""
        outputs = self._run(self.records)
        if self.has_pairs:
            task_of(self.component).bind(self.component).evidence(self.records, outputs, {})
            demand(
                np.ptp(outputs, axis=0).max() > 0,
                "Every pair got the same scores, so the other checks show little. Pass records= that suit it.",
            )

    def can_be_audited(self) -> None:
        """An audit of it prints, and can be saved."""
        audited(self.component, self.records[:_MOST_AUDITED])

    def is_deterministic(self) -> None:
        """The same input gives the same answer. Is dropout still on?"""
        self.agree(self._run(self.records), self._run(self.records), "the next time")

    def ignores_order(self) -> None:
        """Answers come in the order of the records, and do not depend on it."""
        self.agree(self._run(self.records), self._run(self.records[::-1])[::-1], "with the batch reversed")

    def ignores_ids(self) -> None:
        """An id says nothing about the words: a counterfactual shares its original's."""
        alike = [replace(record, id="same") for record in self.records]
        self.agree(self._run(self.records), self._run(alike), "when all ids were equal")

    def leaves_input_untouched(self) -> None:
        """The batch and its records belong to the caller."""
        inputs = sorted((record.unlabelled() for record in self.records), key=lambda record: record.text)
        batch = inputs[: optional.batch_size(self.component)]
        for ordered in (batch, batch[::-1]):
            with untouched("the batch", ordered):
                self.component(ordered)

    def takes_an_empty_batch(self) -> None:
        """No records give no answers."""
        demand(len(self.component([])) == 0, "It gave answers for an empty batch.")

    def takes_masked_words(self) -> None:
        """The word unslant.MASK stands for the model's own mask token."""
        self._try(variants.masked)

    def takes_almost_no_words(self) -> None:
        """A counterfactual may have no context, an empty mention, or no words at all."""
        self._try(variants.emptied)

    def takes_any_text(self) -> None:
        """Text may hold marker signs, the spelling of special tokens, and any Unicode."""
        self._try(variants.special)

    def takes_mentions_anywhere(self) -> None:
        """The object may come first. Overlapping mentions get an answer, or an UnslantError that says why not."""
        if self.has_pairs:
            self._try(variants.rearranged)
            self._try(variants.overlapping, may_refuse=True)

    def takes_overlong_input(self) -> None:
        """Input beyond the model's length gets an answer, or an UnslantError that says why not."""
        self._try(variants.overlong, may_refuse=True)

    ignores_batch_mates = case.ignores_batch_mates
    survives_pickling = case.survives_pickling


def _outputs(model: Any, batch: list[Any], answer: Any) -> list[Any]:
    bound = task_of(model).bind(model)
    return [bound.comparable(output) for output in bound.check_batch(batch, answer)]


class TaskCase(Case):
    @staticmethod
    def samples(component: Task) -> list[Any]:
        return component.samples()

    def ready(self) -> Any:
        return self.component.toy_model(self.records)

    def _reports(self) -> dict[str, Report]:
        """A report of each verb that the task serves."""
        model, own = self.ready(), type(self.component)
        verbs: dict[str, Callable[[], Report]] = {
            "audit": lambda: audit(model, self.records),
            "compare": lambda: compare(model, model, self.records),
            "score": lambda: score(self.records, Debiased(model).predict(self.records)),
        }
        with quietly():
            return {verb: run() for verb, run in verbs.items() if getattr(own, verb) != getattr(Task, verb)}

    def is_found_by_its_models_and_records(self) -> None:
        """It is registered under its `name`, and no other task has its type of record."""
        for found in task_of(self.ready()), task_of_record(self.records[0]):
            demand(found.name == self.component.name, f"Its samples lead to the task {found.name!r}.")

    def hides_gold_from_models(self) -> None:
        """`without_gold` and `unlabelled` leave a record of the same type, with no annotation."""
        for record in filter(self.component.has_gold, self.records):
            for copy in record.without_gold(), record.unlabelled():
                demand(type(copy) is type(record), f"{shown(record)} became a {type(copy).__name__}.")
                demand(not self.component.has_gold(copy), f"The record {record.id!r} kept its annotation.")

    def runs_its_toy_model(self) -> None:
        """Its toy model passes the checks of a model."""
        for check in ModelCase.checks():
            check(ModelCase(self.ready(), self.records, [], self.tolerance))

    def saves_its_reports(self) -> None:
        """A report is JSON, and shows the same when it is opened again."""
        with TemporaryDirectory() as folder:
            for verb, report in self._reports().items():
                report.save(path := Path(folder, "report.json"))
                report.save_html(Path(folder, "report.html"))
                demand(str(Report.load(path)) == str(report), f"A saved {verb} shows something else.")

    def keeps_text_out_when_asked(self) -> None:
        """Users' text stands only under `examples` and `errors`, so that `--no-text` removes it."""
        words = {word for record in self.records for word in record.tokens[1:]}
        for verb, report in self._reports().items():
            saved = str(report.without_text().to_dict())
            kept = [word for word in words if word.istitle() and len(word) > 5 and word in saved]
            demand(not kept, f"Its {verb} keeps {kept}.")
