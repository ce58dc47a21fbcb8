"""Coreference as a task: where each verb finds its part."""

from collections.abc import Iterator
from typing import Any

from unslant import Document, Model, Tagger
from unslant.tasks import Task, Wrapping
from unslant_coref.auditing.audit import audit_coref, compare_coref
from unslant_coref.auditing.scoring import score_coref
from unslant_coref.biases import FIGURES
from unslant_coref.merging import merge
from unslant_coref.next_steps import next_steps
from unslant_coref.outputs import ResolverOutputs
from unslant_coref.repairing import plan_repair
from unslant_coref.report.layout import blocks
from unslant_coref.samples import documents, toy_model
from unslant_coref.wrapping import CharacterResolver, WrappedResolver


class Coreference(Task):
    name = "coref"
    record_types = (Document,)
    options = frozenset({"singletons", "rules"})
    figures = FIGURES

    audit = staticmethod(audit_coref)
    compare = staticmethod(compare_coref)
    score = staticmethod(score_coref)
    layout = staticmethod(blocks)
    next_steps = staticmethod(next_steps)
    plan_repair = staticmethod(plan_repair)
    merge = staticmethod(merge)
    samples = staticmethod(documents)
    toy_model = staticmethod(toy_model)

    def bind(self, model: Any) -> ResolverOutputs:
        return ResolverOutputs()

    def has_gold(self, record: Document) -> bool:
        return record.clusters is not None

    def convert(self, records: Iterator[Any], tagger: Tagger | None) -> Iterator[Any]:
        for number, record in enumerate(records, 1):
            yield Document.from_text(record, id=str(number)) if isinstance(record, str) else record

    def wrap(self, wrapping: Wrapping) -> Model[Any] | None:
        """A function is taken for a resolver when nothing says that it has labels or scores."""
        has_labels = wrapping.labels is not None or wrapping.negative is not None or wrapping.multi_label
        if has_labels or wrapping.output != "logits":
            return None
        return (WrappedResolver if wrapping.offsets == "words" else CharacterResolver)(wrapping)

    def default_mitigator(self, *, labels_only: bool) -> str:
        return "familiar-pronouns"
