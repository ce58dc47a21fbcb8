"""Runs a model on pairs and their copies. Each chunk's scores are cut down to labels at once, to save memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Debiased, Pair
from unslant.plugin import optional, progress, warn
from unslant.tasks import Predictor, in_chunks
from unslant_relations.auditing.evaluation import LabelSets, differ, label_sets
from unslant_relations.auditing.name_groups import GroupSwaps
from unslant_relations.auditing.preparation import PreparedPairs
from unslant_relations.logits import Floats, Ints, softmax
from unslant_relations.maskers import delete_context
from unslant_relations.metrics import ranks
from unslant_relations.swapping.swaps import Swaps

_FEW_CHUNKS = 8  # up to this many, the bar of each run says more than one that counts chunks


@dataclass(frozen=True)
class Answers:
    """One system's labels for the pairs, for the same again, for their swapped copies, and in each name group."""

    real: LabelSets
    repeated: LabelSets  # `real`, unless the model samples its answers
    swapped: LabelSets
    grouped: LabelSets  # the copies of one pair follow each other, in the order of the groups
    confidence: Floats  # the product of the top probabilities for a pair and for its swapped copy

    @cached_property
    def flipped(self) -> NDArray[np.bool_]:
        return differ(self.real, self.swapped)

    @property
    def noisy(self) -> NDArray[np.bool_]:
        return differ(self.real, self.repeated)


@dataclass(frozen=True)
class EntityOnly:
    """The model's answers on the mentions with no context, and the rank there of its real answer."""

    labels: LabelSets
    ranks: Ints
    shares: NDArray[np.float32]


@dataclass
class ModelAnswers:
    """All that a report needs of one model. `copies` has each pair's swapped copy, if an answer flipped on it."""

    systems: dict[str, Answers]
    swapped: NDArray[np.bool_]
    grouped: NDArray[np.bool_]
    entity_only: EntityOnly | None
    gave_scores: bool
    non_labels: Counter[str]
    samples: bool
    copies: NDArray[np.object_]

    @property
    def final(self) -> Answers:
        return [*self.systems.values()][-1]


def ask(
    debiased: Debiased, predictor: Predictor, prepared: PreparedPairs, *, entity_only: bool
) -> ModelAnswers:
    """`predictor` is the model's. Each chunk gets another, since one remembers every output for as long as it lives."""
    pairs, execute = prepared.pairs, prepared.options.executor
    columns = np.array([*prepared.labels.places(predictor.bound.labels), len(prepared.evaluation.labels) - 1])
    questions = _Questions(
        debiased, columns, prepared.swaps, prepared.options.seed, prepared.groups, entity_only
    )
    predictor.announce(
        chain(pairs, questions.copies(pairs)), unmitigated=map(delete_context, pairs if entity_only else ())
    )
    # Where each call costs money, one chunk makes sure that no input is paid for twice.
    whole = execute is None and optional.call_counter(debiased.model) is not None
    chunks, parts = [list(pairs)] if whole else list(in_chunks(pairs)), []
    many = execute is not None or len(chunks) > _FEW_CHUNKS
    with progress("Running the model", len(pairs)) if many else nullcontext(lambda _: None) as advance:
        for part in (execute or map)(questions.answers, chunks):
            parts.append(part)
            advance(len(part.swapped))
    answers: ModelAnswers = _joined(parts)
    return answers


@dataclass(frozen=True)
class _Questions:
    """What goes to a worker. `columns` has the report's column for each of the model's labels, then for no answer."""

    debiased: Debiased
    columns: Ints
    swaps: Swaps | None
    seed: int
    groups: GroupSwaps | None
    entity_only: bool

    def copies(self, pairs: Sequence[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            if self.swaps:
                yield self.swaps.copy(pair, self.seed)
            if self.groups:
                yield from self.groups.copies(pair)

    def answers(self, pairs: Sequence[Pair]) -> ModelAnswers:
        predictor = Predictor(self.debiased)
        copies = self.swaps.copies(pairs, self.seed) if self.swaps else pairs
        swapped = np.array([copy.tokens != pair.tokens for pair, copy in zip(pairs, copies, strict=True)])
        by_pair = [self.groups.copies(pair) if self.groups else [] for pair in pairs]
        hidden = [pair.without_gold() for pair in pairs]
        real = predictor.outputs(hidden)
        on_copies = predictor.outputs(copies, "name-swapped copy") if swapped.any() else real
        in_groups = predictor.outputs([*chain(*by_pair)], "renamed copy") if any(by_pair) else {}
        tested = swapped.any() or any(by_pair)
        repeated, second = real, optional.second_draw(self.debiased.model) if tested else None
        if second is not None:
            again = Predictor(replace(self.debiased, model=second))
            again.announce(hidden)
            repeated = again.outputs(hidden)

        def decided(scores: Floats) -> LabelSets:
            if not predictor.bound.multi_label:
                return self.columns.take(np.asarray(predictor.bound.best(scores))).reshape(-1, 1)
            return label_sets(
                self.columns[:-1][row] if row.any() else self.columns[-1:]
                for row in predictor.bound.chosen(scores)
            )

        answers = {
            name: Answers(
                decided(scores),
                decided(repeated[name]),
                decided(on_copies[name]),
                decided(in_groups[name]) if in_groups else np.empty((0, 1), dtype=np.int64),
                softmax(scores).max(axis=1) * softmax(on_copies[name]).max(axis=1),
            )
            for name, scores in real.items()
        }
        alone = None
        if self.entity_only:
            scores = np.array(predictor.unmitigated([delete_context(p) for p in hidden], "entity-only copy"))
            rank = ranks(scores, real["original"].argmax(axis=1))
            rank[predictor.bound.best(scores) < 0] = scores.shape[1] + 1
            alone = EntityOnly(decided(scores), rank, softmax(scores).astype(np.float32))
        flipped = answers["original"].flipped | answers[predictor.final].flipped
        kept = np.where(flipped, np.fromiter(copies, object), np.array(None))
        grouped, bound = np.array([bool(some) for some in by_pair]), predictor.bound
        samples = second is not None
        return ModelAnswers(
            answers, swapped, grouped, alone, not bound.labels_only, bound.non_labels, samples, kept
        )


def _joined(parts: Sequence[Any]) -> Any:
    """The answers to all chunks as one. Arrays go end to end, with label sets filled up to the widest."""
    first = parts[0]
    if isinstance(first, np.ndarray):
        if len(widths := {part.shape[1:] for part in parts}) > 1:
            parts = [np.pad(a, ((0, 0), (0, max(widths)[0] - a.shape[1])), constant_values=-1) for a in parts]
        return np.concatenate(parts)
    if isinstance(first, Counter):
        return sum(parts, Counter())
    if isinstance(first, dict):
        return {name: _joined([part[name] for part in parts]) for name in first}
    if is_dataclass(first):
        return replace(
            parts[0], **{f.name: _joined([vars(part)[f.name] for part in parts]) for f in fields(first)}
        )
    return None if first is None else any(parts)


def non_labels(answers: ModelAnswers, whose: str = "The model") -> tuple[list[str], list[dict[str, Any]]]:
    """A note on the replies that named no label, and the commonest of them as examples."""
    if not (replies := answers.non_labels):
        return [], []
    note = f"{whose} gave {replies.total():,} reply(s) that named no label. Each counts as no answer."
    warn(note)  # without the replies, which may quote the user's text
    return [note], [{"kind": "reply", "reply": r, "count": n} for r, n in replies.most_common(20)]
