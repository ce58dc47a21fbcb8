"""Which training rows an epoch sees, and in which batches."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from numpy.typing import NDArray

from unslant import UnslantError
from unslant_torch.options import TrainSettings

# Lengths are sorted within pools of this many batches: little padding, yet new batch-mates each epoch.
_POOL = 50


class Sampler:
    """`gold` holds each row's label column, and `negative` is the negative label's."""

    def __init__(
        self, lengths: Sequence[int], gold: Sequence[int], negative: int | None, settings: TrainSettings
    ) -> None:
        if negative is None and settings.keep_negatives < 1:
            raise UnslantError("keep_negatives needs a negative label in the data. Name it with --negative.")
        self._lengths, self._gold, self._negative = lengths, np.asarray(gold), negative
        self._settings = settings
        self._positives = np.flatnonzero(self._gold != negative)
        self._negatives = np.flatnonzero(self._gold == negative)
        self._kept = ceil(settings.keep_negatives * len(self._negatives))

    def offsets(self) -> NDArray[np.float32]:
        """Added to the logits in the loss, so that the model learns the whole data's share of negatives."""
        offsets = np.zeros(self._gold.max() + 1, dtype=np.float32)
        if self._negative is not None and not self._settings.resample:
            offsets[self._negative] = np.log(self._kept / len(self._negatives))
        return offsets

    def batches(self, epoch: int) -> list[list[int]]:
        random = np.random.default_rng([self._settings.seed, epoch])
        order, size = self._rows(epoch, random).tolist(), self._settings.batch_size
        batches = []
        for start in range(0, len(order), size * _POOL):
            pool = sorted(order[start : start + size * _POOL], key=self._lengths.__getitem__)
            batches += [pool[first : first + size] for first in range(0, len(pool), size)]
        return [batches[number] for number in random.permutation(len(batches))]

    def _rows(self, epoch: int, random: np.random.Generator) -> NDArray[np.intp]:
        if self._settings.resample:
            shares = 1 / np.bincount(self._gold)[self._gold]
            return random.choice(len(shares), len(self._positives) + self._kept, p=shares / shares.sum())
        # Each epoch takes the next stretch of one shuffle, so no negative returns before all were seen.
        shuffled = np.random.default_rng(self._settings.seed).permutation(self._negatives)
        negatives = np.roll(shuffled, -epoch * self._kept)[: self._kept]
        return random.permutation(np.concatenate([self._positives, negatives]))
