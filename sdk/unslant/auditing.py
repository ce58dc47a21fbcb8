"""`audit` and `score`: each hands over to the task that the model or the records belong to."""

from collections.abc import Iterable
from typing import Any

from unslant.debiasing import Debiased
from unslant.errors import UnslantError
from unslant.interfaces import Model
from unslant.relations.audit import audit_relations
from unslant.relations.scoring import score_relations
from unslant.report import Report
from unslant.tasks import as_records, task_of


def audit(model: Model[Any] | Debiased, records: Iterable[Any], *, seed: int = 0) -> Report:
    """Measure how far a model leans on who a text is about and, if it is debiased, what that changed."""
    debiased = model if isinstance(model, Debiased) else Debiased(model)
    records = as_records(records, task_of(debiased.model).record_type)
    if not records:
        raise UnslantError("There are no records to audit.")
    return Report(audit_relations(debiased, records, seed=seed))


def score(
    gold: Iterable[Any], predicted: Iterable[Any], *, negative: str | None = None, seed: int = 0
) -> Report:
    """Compare predictions with gold records, matching them by id."""
    gold, predicted = as_records(gold, object), as_records(predicted, object)
    if not gold:
        raise UnslantError("There are no gold records to score against.")
    return Report(score_relations(gold, predicted, negative=negative, seed=seed))
