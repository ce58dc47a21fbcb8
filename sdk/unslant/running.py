"""Runs a model: once per distinct input, in batches sorted by length, and never with gold in sight."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from unslant.interfaces import BiasEstimator, Evidence, Model
from unslant.progress import progress
from unslant.tasks import task_of


class Runner:
    """Remembers every output for as long as it lives: one `fit`, `predict` or `audit`."""

    def __init__(self, model: Model[Any]) -> None:
        self.model = model
        self.task = task_of(model)
        self._outputs: dict[Any, Any] = {}

    def run(self, records: Sequence[Any]) -> list[Any]:
        shown = [record.unlabelled() for record in records]
        inputs = [replace(record, id="") for record in shown]
        new = {key: record for key, record in zip(inputs, shown, strict=True) if key not in self._outputs}
        waiting = sorted(new, key=lambda key: len(key.tokens))
        size = getattr(self.model, "batch_size", 32)
        with progress("Running the model", len(waiting)) as advance:
            for first in range(0, len(waiting), size):
                keys = waiting[first : first + size]
                batch = [new[key] for key in keys]
                self._outputs.update(zip(keys, self.task.check_batch(batch, self.model(batch)), strict=True))
                advance(len(keys))
        return [self._outputs[key] for key in inputs]

    def evidence(self, records: Sequence[Any], estimators: Mapping[str, BiasEstimator[Any]]) -> Evidence[Any]:
        """The real outputs and each estimator's term, from one pooled run."""
        hidden = [record.without_gold() for record in records]
        copies = {
            name: [list(e.counterfactuals(record)) for record in hidden] for name, e in estimators.items()
        }
        pooled = [copy for by_record in copies.values() for some in by_record for copy in some]
        outputs = iter(self.run([*hidden, *pooled]))
        real = list(islice(outputs, len(hidden)))
        terms = {
            name: [
                estimator.estimate(record, some, list(islice(outputs, len(some))))
                for record, some in zip(hidden, copies[name], strict=True)
            ]
            for name, estimator in estimators.items()
        }
        return self.task.evidence(hidden, real, terms)
