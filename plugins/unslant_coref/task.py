"""Coreference as a task: where each verb finds its part."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from unslant import Debiased, Document, Model, Tagger
from unslant.tasks import Block, Options, RepairPlan, Task, Wrapping
from unslant_coref import samples
from unslant_coref.auditing.audit import audit_coref, compare_coref
from unslant_coref.auditing.scoring import score_coref
from unslant_coref.biases import FIGURES
from unslant_coref.merging import merge
from unslant_coref.next_steps import next_steps
from unslant_coref.outputs import ResolverOutputs
from unslant_coref.repairing import plan_repair
from unslant_coref.report import layout
from unslant_coref.wrapping import wrap


class Coreference(Task):
    name = "coref"
    record_types = (Document,)
    options = frozenset({"singletons", "rules"})
    figures = FIGURES

    def bind(self, model: Any) -> ResolverOutputs:
        return ResolverOutputs()

    def has_gold(self, record: Document) -> bool:
        return record.clusters is not None

    def convert(self, records: Iterator[Any], tagger: Tagger | None) -> Iterator[Any]:
        for number, record in enumerate(records, 1):
            yield Document.from_text(record, id=str(number)) if isinstance(record, str) else record

    def wrap(self, wrapping: Wrapping) -> Model[Any] | None:
        return wrap(wrapping)

    def audit(self, model: Debiased, records: list[Any], options: Options) -> dict[str, Any]:
        return audit_coref(model, records, options)

    def compare(self, a: Debiased, b: Debiased, records: list[Any], options: Options) -> dict[str, Any]:
        return compare_coref(a, b, records, options)

    def score(self, gold: list[Any], predicted: list[Any], options: Options) -> dict[str, Any]:
        return score_coref(gold, predicted, options)

    def layout(self, data: Mapping[str, Any]) -> Iterable[Block]:
        layouts = {
            "audit": layout.audit_blocks,
            "compare": layout.compare_blocks,
            "score": layout.score_blocks,
        }
        return layouts[data["kind"]](data)

    def next_steps(self, data: Mapping[str, Any], *, repairable: bool) -> list[tuple[Any, ...]]:
        return next_steps(data, repairable=repairable)

    def default_mitigator(self, *, labels_only: bool) -> str:
        return "familiar-pronouns"

    def plan_repair(
        self, model: Model[Any], records: list[Any], dev: list[Any], options: Options
    ) -> RepairPlan:
        return plan_repair(model, records, dev, options)

    def merge(self, annotations: list[Any]) -> Any:
        return merge(annotations)

    def samples(self) -> list[Any]:
        return samples.documents()

    def toy_model(self, records: Sequence[Any]) -> Model[Any]:
        return samples.toy_model()
