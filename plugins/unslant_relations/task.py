"""Relation extraction as a task: where each verb finds its part."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from unslant import Debiased, Document, Fact, Model, Pair, Prediction, Tagger, UnslantError
from unslant.plugin import warn
from unslant.support import option
from unslant.tasks import Block, Options, RepairPlan, Task, Wrapping
from unslant_relations import samples
from unslant_relations.auditing.audit import audit_relations
from unslant_relations.auditing.compare import compare_relations
from unslant_relations.auditing.measurement import METRICS
from unslant_relations.auditing.scoring import score_relations
from unslant_relations.candidate_pairs import TAGGER, candidate_pairs
from unslant_relations.demo import show_demo
from unslant_relations.labels import find_negative
from unslant_relations.next_steps import next_steps
from unslant_relations.outputs import RelationOutputs
from unslant_relations.repairing import plan_repair
from unslant_relations.report import layout
from unslant_relations.verifying.facts import verify
from unslant_relations.wrapping import wrap


class Relations(Task):
    name = "relations"
    record_types = (Pair, Prediction)
    options = frozenset(
        {"tagger", "names", "name_groups", "negative", "rules", "threshold", "relabel", "common_nouns"}
    )
    figures = METRICS
    default_tagger = TAGGER

    def bind(self, model: Any) -> RelationOutputs:
        return RelationOutputs(model)

    def has_gold(self, record: Pair) -> bool:
        return record.label is not None

    def convert(self, records: Iterator[Any], tagger: Tagger | None) -> Iterator[Any]:
        first = next(records)
        records = chain([first], records)
        if not isinstance(first, str | Document):
            return records
        if tagger is None:
            raise UnslantError(
                f"This model takes Pair records, and was given a {type(first).__name__}. To make pairs of "
                f"plain text, add {option('tagger', TAGGER)}."
            )
        return candidate_pairs(records, tagger)

    def wrap(self, wrapping: Wrapping) -> Model[Any] | None:
        return wrap(wrapping)

    def audit(self, model: Debiased, records: list[Any], options: Options) -> dict[str, Any]:
        return audit_relations(model, records, options)

    def compare(self, a: Debiased, b: Debiased, records: list[Any], options: Options) -> dict[str, Any]:
        return compare_relations(a, b, records, options)

    def score(self, gold: list[Any], predicted: list[Any], options: Options) -> dict[str, Any]:
        return score_relations(
            gold, predicted, negative=options.negative, seed=options.seed, slices=options.slices
        )

    def layout(self, data: Mapping[str, Any]) -> Iterable[Block]:
        layouts = {
            "audit": layout.audit_blocks,
            "compare": layout.compare_blocks,
            "score": layout.score_blocks,
        }
        return layouts[data["kind"]](data)

    def next_steps(self, data: Mapping[str, Any], *, repairable: bool) -> list[tuple[Any, ...]]:
        return next_steps(data, repairable=repairable)

    def verify(self, model: Debiased, records: Iterator[Any], options: Options) -> Iterator[Fact]:
        return verify(model, records, options)

    def default_mitigator(self, *, labels_only: bool) -> str:
        return "vote" if labels_only else "auto"

    def plan_repair(
        self, model: Model[Any], records: list[Any], dev: list[Any], options: Options
    ) -> RepairPlan:
        return plan_repair(model, records, dev, options)

    def training_options(self, base: str, records: list[Any], negative: str | None) -> dict[str, Any]:
        if _is_classifier(Path(base).expanduser()):
            warn(
                f"{base} is a trained classifier, and training replaces its head. "
                "To continue from its own head and labels, use `repair`."
            )
        return {"negative": find_negative({pair.label for pair in records}, negative)}

    def samples(self) -> list[Any]:
        return samples.pairs()

    def toy_model(self, records: Sequence[Any]) -> Model[Any]:
        return samples.toy_model(records)

    def demo(self) -> None:
        show_demo()


def _is_classifier(folder: Path) -> bool:
    try:
        config = (folder / "config.json").read_bytes()
    except OSError:
        config = b""
    return (folder / "unslant-model.json").exists() or b"Classification" in config
