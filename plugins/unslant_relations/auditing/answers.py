"""Runs a model on pairs and their copies. Each chunk's scores are cut down to labels at once, to save memory."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Debiased, Executor, Pair
from unslant.plugin import optional, progress
from unslant.tasks import Predictor, in_chunks
from unslant_relations.auditing.evaluation import LabelSets, differ, label_sets
from unslant_relations.auditing.name_groups import GroupSwaps
from unslant_relations.logits import Floats, Ints, softmax
from unslant_relations.maskers import delete_context
from unslant_relations.metrics import ranks
from unslant_relations.swapping.swaps import Swaps

_FEW_CHUNKS = 8  # up to this many, the bar of each run says more than one that counts chunks


@dataclass(frozen=True)
class Answers:
    """One system's labels for the pairs, for their swapped copies, and for their copies in each name group."""

    real: LabelSets
    swapped: LabelSets
    grouped: LabelSets  # the copies of one pair follow each other, in the order of the groups
    confidence: Floats  # the product of the top probabilities for a pair and for its swapped copy

    @property
    def flipped(self) -> NDArray[np.bool_]:
        return differ(self.real, self.swapped)


@dataclass(frozen=True)
class EntityOnly:
    """The model's answers on the mentions with no context, and the rank there of its real answer."""

    labels: LabelSets
    ranks: Ints
    shares: NDArray[np.float32]


@dataclass
class Run:
    """All that a report needs of one model. `copies` has the swapped copies on which an answer flipped."""

    systems: dict[str, Answers]
    swapped: NDArray[np.bool_]
    grouped: NDArray[np.bool_]
    entity_only: EntityOnly | None
    labels_only: bool
    non_labels: Counter[str]
    copies: dict[int, Pair] = field(default_factory=dict)

    @property
    def final(self) -> Answers:
        return [*self.systems.values()][-1]


@dataclass(frozen=True)
class Questions:
    """What to ask a model. `columns` has the report's column for each of its labels, and last for no answer."""

    debiased: Debiased
    columns: Ints
    swaps: Swaps | None
    seed: int
    groups: GroupSwaps | None
    entity_only: bool

    def ask(self, pairs: Sequence[Pair], execute: Executor | None) -> Run:
        Predictor(self.debiased).announce(
            chain(pairs, self._copies(pairs)),
            unmitigated=map(delete_context, pairs if self.entity_only else ()),
        )
        # Where each call costs money, one chunk makes sure that no input is paid for twice.
        whole = execute is None and optional.call_counter(self.debiased.model) is not None
        chunks, runs = [list(pairs)] if whole else list(in_chunks(pairs)), []
        many = execute is not None or len(chunks) > _FEW_CHUNKS
        with progress("Running the model", len(pairs)) if many else nullcontext(lambda _: None) as advance:
            for run in (execute or map)(self._run, chunks):
                runs.append(run)
                advance(len(run.swapped))
        return _joined(runs)

    def _copies(self, pairs: Sequence[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            if self.swaps:
                yield self.swaps.copy(pair, self.seed)
            if self.groups:
                yield from self.groups.copies(pair)

    def _run(self, pairs: Sequence[Pair]) -> Run:
        systems = Predictor(self.debiased)
        copies = self.swaps.copies(pairs, self.seed) if self.swaps else pairs
        swapped = np.array([copy.tokens != pair.tokens for pair, copy in zip(pairs, copies, strict=True)])
        by_pair = [self.groups.copies(pair) if self.groups else [] for pair in pairs]
        hidden = [pair.without_gold() for pair in pairs]
        real = systems.outputs(hidden)
        on_copies = systems.outputs(copies, "name-swapped copy") if swapped.any() else real
        in_groups = systems.outputs([*chain(*by_pair)], "renamed copy") if any(by_pair) else {}

        def decided(scores: Floats) -> LabelSets:
            if not systems.bound.multi_label:
                return self.columns.take(np.asarray(systems.bound.best(scores))).reshape(-1, 1)
            return label_sets(
                self.columns[:-1][row] if row.any() else self.columns[-1:]
                for row in systems.bound.chosen(scores)
            )

        answers = {
            name: Answers(
                decided(scores),
                decided(on_copies[name]),
                decided(in_groups[name]) if in_groups else np.empty((0, 1), dtype=np.int64),
                softmax(scores).max(axis=1) * softmax(on_copies[name]).max(axis=1),
            )
            for name, scores in real.items()
        }
        alone = None
        if self.entity_only:
            scores = np.array(systems.unmitigated([delete_context(p) for p in hidden], "entity-only copy"))
            rank = ranks(scores, real["original"].argmax(axis=1))
            rank[systems.bound.best(scores) < 0] = scores.shape[1] + 1
            alone = EntityOnly(decided(scores), rank, softmax(scores).astype(np.float32))
        flipped = np.flatnonzero(answers["original"].flipped | answers[systems.final].flipped).tolist()
        return Run(
            answers,
            swapped,
            np.array([bool(some) for some in by_pair]),
            alone,
            systems.bound.labels_only,
            systems.bound.non_labels,
            {row: copies[row] for row in flipped},
        )


def _joined(runs: Sequence[Run]) -> Run:
    starts = np.cumsum([0, *(len(run.swapped) for run in runs)]).tolist()
    alone = [vars(run.entity_only) for run in runs if run.entity_only]
    return Run(
        {name: Answers(**_stacked([vars(run.systems[name]) for run in runs])) for name in runs[0].systems},
        np.concatenate([run.swapped for run in runs]),
        np.concatenate([run.grouped for run in runs]),
        EntityOnly(**_stacked(alone)) if alone else None,
        all(run.labels_only for run in runs),
        sum((run.non_labels for run in runs), Counter()),
        {
            start + row: copy
            for start, run in zip(starts, runs, strict=False)
            for row, copy in run.copies.items()
        },
    )


def _stacked(parts: Sequence[Mapping[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    """Each array of the parts, end to end. Label sets are filled up to the widest."""
    stacked = {}
    for name in parts[0]:
        arrays = [part[name] for part in parts]
        if len(widths := {array.shape[1:] for array in arrays}) > 1:
            arrays = [
                np.pad(a, ((0, 0), (0, max(widths)[0] - a.shape[1])), constant_values=-1) for a in arrays
            ]
        stacked[name] = np.concatenate(arrays)
    return stacked
