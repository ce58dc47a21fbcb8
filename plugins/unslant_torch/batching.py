"""From rows of features to a network's outputs, whatever runs the network."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, tee
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Pair, UnslantError
from unslant_torch.cuda import FewShapes, rounded_length
from unslant_torch.features import Features, Featuriser, by_budget, collate, length, rows_of
from unslant_torch.options import check_positive

# Gives an output for each row, in the rows' order.
RunRows = Callable[[Iterable[Features]], list[NDArray[Any]]]

# A CPU is fastest while a batch stays in its cache, a GPU when it is kept full.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
PAIRS_IN_A_CALL = {"cpu": 1024, "cuda": 8192}
_PAIRS_AT_ONCE = 256
BF16_MARGIN = 0.25  # in logits. On a BERT-base, bf16 moved no close call by more than 0.17


def featurised(featurise: Featuriser, pairs: Sequence[Pair]) -> Iterator[Features]:
    """Each pair's row, made a few at a time so that the network can start on the first."""
    for first in range(0, len(pairs), _PAIRS_AT_ONCE):
        yield from rows_of(featurise, pairs[first : first + _PAIRS_AT_ONCE])


class Overflow(UnslantError):
    """A network in fp16 has passed that format's largest number, 65,504."""


def without_overflow(run: RunRows, fix: str) -> RunRows:
    def checked(rows: Iterable[Features]) -> list[NDArray[Any]]:
        outputs = run(rows)
        if outputs and not np.isfinite(np.max(outputs, axis=-1)).all():
            raise Overflow(f"This model overflows in fp16. {fix}")
        return outputs

    return checked


@dataclass(frozen=True)
class Rerun:
    """Runs again, exactly, the rows whose two best logits lie within `margin`, or with `multi_label` any and 0.

    Rows that have overflowed are run again too. Where each token has logits, one close call is enough.
    """

    rough: RunRows
    exact: RunRows
    margin: float
    multi_label: bool = False

    def __call__(self, rows: Iterable[Features]) -> list[NDArray[Any]]:
        first, kept = tee(rows)
        outputs, seen = self.rough(first), list(kept)
        close = [n for n, row in enumerate(seen) if self._lead(outputs[n], length(row)) < self.margin]
        for number, logits in zip(close, self.exact(seen[n] for n in close), strict=True):
            outputs[number] = logits
        return outputs

    def _lead(self, logits: NDArray[Any], tokens: int) -> float:
        logits = np.atleast_2d(logits)[:tokens]
        if not np.isfinite(logits.max()):
            return 0.0
        return float((np.abs(logits) if self.multi_label else np.ptp(np.sort(logits)[:, -2:], axis=1)).min())


class Batches:
    """Runs rows in batches of at most `tokens`, and makes the next batch while the last one runs.

    `forward` raises `MemoryError` for a batch that is too large. Given `read`, it may return before it is done,
    as torch does on a GPU, and `read` gets the array from its result. Otherwise it runs in another thread.
    """

    def __init__(
        self,
        forward: Callable[[Features], Any],
        device: str,
        tokens: int | None,
        read: Callable[[Any], NDArray[Any]] | None = None,
    ) -> None:
        check_positive("batch_tokens", tokens)
        self._forward, self._read = forward, read
        self._tokens = tokens or _BATCH_TOKENS[device]
        self._shapes = FewShapes() if device == "cuda" else None

    def __call__(self, rows: Iterable[Features]) -> list[NDArray[Any]]:
        sent: list[tuple[list[int], int]] = []

        def collated() -> Iterator[Features]:
            for batch in self._batches(rows):
                stacked = collate(list(batch.values()))
                sent.append((list(batch), stacked["input_ids"].shape[1]))
                yield self._shapes.padded(stacked, self._tokens) if self._shapes else stacked

        outputs: dict[int, NDArray[Any]] = {}
        for found, (numbers, longest) in zip(self._outputs(collated()), sent, strict=True):
            if (
                self._shapes and found[0].ndim > 1
            ):  # an encoder's state for each token, with the added padding
                found = [states[:longest] for states in found]
            outputs.update(zip(numbers, found, strict=False))  # rows that only pad the batch come last
        return [outputs[number] for number in range(len(outputs))]

    def _outputs(self, batches: Iterable[Features]) -> list[list[NDArray[Any]]]:
        if self._read:
            sent = list(map(self._run, batches))
            return [[*chain.from_iterable(map(self._read, parts))] for parts in sent]
        thread = ThreadPoolExecutor(1)
        try:
            return [[*chain.from_iterable(parts)] for parts in thread.map(self._run, batches)]
        finally:
            thread.shutdown(cancel_futures=True)

    def _batches(self, rows: Iterable[Features]) -> Iterator[dict[int, Features]]:
        """Rows of one length go as soon as they fill a batch, without waiting for the rest to be made."""
        waiting: dict[int, dict[int, Features]] = defaultdict(dict)
        for number, row in enumerate(rows):
            size = rounded_length(length(row)) if self._shapes else length(row)
            (alike := waiting[size])[number] = row
            if (len(alike) + 1) * size > self._tokens:
                yield waiting.pop(size)
        rest = [item for some in waiting.values() for item in some.items()]
        for batch in by_budget([row for _, row in rest], self._tokens):
            yield dict(map(rest.__getitem__, batch))

    def _run(self, batch: Features) -> list[Any]:
        """The result for the whole batch, or for each of its parts if it is too large."""
        count, tokens = len(batch["input_ids"]), batch["input_ids"].size
        if count == 1 or tokens <= self._tokens:
            try:
                return [self._forward(batch)]
            except MemoryError:
                if count == 1:
                    raise UnslantError(
                        "There is no memory for even one input. On a GPU, use precision=fp16 or the device cpu."
                    ) from None
                self._tokens = max(tokens // 2, 1)
        # Outside the handler, whose traceback keeps the failed batch's tensors alive.
        halves = slice(count // 2), slice(count // 2, None)
        return [part for half in halves for part in self._run({n: a[half] for n, a in batch.items()})]
