"""Runs each distinct row once, and keeps its scores on disk if asked to."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import UnslantError
from unslant.plugin import AnswerCache
from unslant_torch.batching import RunRows
from unslant_torch.features import Features


class Cached:
    """Runs only the rows whose scores `folder` lacks. It holds hashes of `model` and each row, and no text."""

    def __init__(self, run: RunRows, folder: str | Path, model: str) -> None:
        self._run, self._model = run, sha256(model.encode()).digest()
        self._answers, self._first_format = AnswerCache(folder, "scores"), Path(folder, "scores-v1.sqlite")
        self._saved(["00"])  # a folder that cannot be used is told at loading

    def __call__(self, rows: Iterable[Features]) -> list[NDArray[Any]]:
        keyed = [(sha256(self._model + _content(row)).hexdigest(), row) for row in rows]
        saved = self._saved([key for key, _ in keyed])
        new = {key: row for (key, row), scores in zip(keyed, saved, strict=True) if scores is None}
        found = dict(zip(new, self._run(new.values()), strict=True))
        self._answers.put(list(found), [scores.tolist() for scores in found.values()])
        return [
            np.asarray(found.get(key, old), np.float32) for (key, _), old in zip(keyed, saved, strict=True)
        ]

    def _saved(self, keys: Sequence[str]) -> list[Any]:
        saved = self._answers.get(keys)
        if not self._first_format.exists():
            return saved
        try:
            with closing(sqlite3.connect(self._first_format, timeout=60)) as table:
                for number, key in enumerate(keys):
                    for [scores] in table.execute(
                        "SELECT scores FROM scores WHERE key = ?", [bytes.fromhex(key)]
                    ):
                        saved[number] = np.frombuffer(scores, "<f4")
        except sqlite3.Error as error:
            raise UnslantError(f"Cannot use the cache {self._first_format}: {error}. Delete it.") from error
        return saved


def _content(row: Features) -> bytes:
    return b"".join(f"{name}{array.shape}".encode() + array.tobytes() for name, array in sorted(row.items()))


def each_once(run: RunRows, rows: Iterable[Features]) -> NDArray[np.float32]:
    """The stacked outputs. Comparing rows also merges pairs that the network cannot tell apart."""
    numbers: dict[tuple[Any, ...], int] = {}
    order: list[int] = []

    def distinct() -> Iterator[Features]:
        for row in rows:
            seen = len(numbers)
            order.append(numbers.setdefault((*row, *map(np.ndarray.tobytes, row.values())), seen))
            if order[-1] == seen:
                yield row

    return np.array(run(distinct()))[order]
