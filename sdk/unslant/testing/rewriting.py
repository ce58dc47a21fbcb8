"""Checks of augmentation rules, and of the taggers that find names for them."""

from dataclasses import replace
from random import Random
from typing import Any

from unslant.augmentation.loop import augment
from unslant.interfaces import optional
from unslant.records import Document
from unslant.registry.component import Kind
from unslant.registry.tasks import task_of_type
from unslant.tagging import as_tagger, tag
from unslant.testing import case, variants
from unslant.testing.case import Case, demand, given, untouched

_SEEDS = range(3)


class RuleCase(Case):
    def ready(self) -> Any:
        if not optional.learns(self.component):
            return self.component
        rule = self.fresh()
        rule.fit(self.records)
        return rule

    def answers(self, ready: Any, records: list[Any]) -> list[Any]:
        return [[list(ready(record, Random(seed)) or ()) for seed in _SEEDS] for record in records]

    def _rewrite_each(self, described: dict[str, Any]) -> None:
        rule = self.ready()
        for what, record in described.items():
            with given(what):
                augment([record], lambda record, random: rule(record, random))  # already fitted

    def proposes_valid_edits(self) -> None:
        """It returns Edit objects that lie within the record and do not overlap."""
        augment(self.records, self.fresh(), copies=len(_SEEDS))

    def changes_something(self) -> None:
        """The other checks show little of a rule that declines every record."""
        outputs = augment(self.records, self.fresh(), copies=len(_SEEDS), keep_original=True)
        demand(
            len(outputs) > len(self.records),
            'It changed none of the records. Pass task="coref" for documents, or records= that suit it.',
        )

    def draws_only_from_its_generator(self) -> None:
        """The record and the generator it is handed decide the edits: no global randomness, and no memory."""
        rule = self.ready()
        first = self.answers(rule, self.records)
        self.agree(first, self.answers(rule, self.records[::-1])[::-1], "with the same seeds again")

    def leaves_input_untouched(self) -> None:
        """The record belongs to the caller: only the core makes the edits."""
        with untouched("a record", self.records):
            self.answers(self.ready(), self.records)

    def takes_unannotated_records(self) -> None:
        """Plain text has no gold annotation and no columns."""
        plain = [replace(record.unlabelled(), columns={}) for record in self.records]
        self._rewrite_each({f"{record.id!r} without annotation": record for record in plain})

    def takes_awkward_records(self) -> None:
        """Mentions may overlap or come object first, and text may be short, long or hold any sign."""
        record = self.records[0]
        self._rewrite_each(variants.awkward(record) | ({} if self.has_pairs else variants.emptied(record)))

    survives_pickling = case.survives_pickling


class TaggerCase(Case):
    @staticmethod
    def made(kind: Kind, spec: str) -> Any:
        return as_tagger(spec)

    @staticmethod
    def samples(component: Any) -> list[Any]:
        return task_of_type(Document).samples()

    def answers(self, ready: Any, records: list[Any]) -> list[Any]:
        return tag(ready, _plain(records))

    def finds_typed_spans(self) -> None:
        """It returns the entities of each document, as typed spans of its words."""
        found = any(self.answers(self.component, self.records))
        demand(found, "It found no entity, so the other checks show little. Pass records= that suit it.")

    def is_deterministic(self) -> None:
        """The same words get the same entities, whatever their id and whatever came before."""
        first = self.answers(self.component, self.records)
        alike = [replace(record, id="same") for record in reversed(self.records)]
        self.agree(first, self.answers(self.component, alike)[::-1], "in another order, with equal ids")

    def leaves_input_untouched(self) -> None:
        """The batch and its documents belong to the caller."""
        for batch in (_plain(self.records), _plain(self.records)[::-1]):
            with untouched("the batch", batch):
                self.component(batch)

    def takes_awkward_documents(self) -> None:
        """A batch or a document may be empty, and text may be long or hold any sign."""
        ordinary = _plain(self.records)[0]
        with given("an empty batch"):
            tag(self.component, [])
        awkward = {"a document with no words": Document("empty", ())} | variants.awkward(ordinary)
        for what, document in awkward.items():
            with given(what):
                tag(self.component, [document, ordinary])

    ignores_batch_mates = case.ignores_batch_mates
    survives_pickling = case.survives_pickling


def _plain(records: list[Any]) -> list[Document]:
    return [Document(record.id, record.tokens, gaps=record.gaps) for record in records]
