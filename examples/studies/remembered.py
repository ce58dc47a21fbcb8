"""Keeps a relation model's answers on disk, so that a study can resume and its mitigators can share passes."""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

import unslant


class Remembered:
    """`path` belongs to this one model: delete it when the model changes."""

    task = "relations"

    def __init__(self, model: Any, path: Path) -> None:
        self.labels, self.negative = model.labels, getattr(model, "negative", None)
        self.sees_names, self.batch_size = (
            getattr(model, "sees_names", True),
            getattr(model, "batch_size", 32),
        )
        self._model: Callable[[Sequence[unslant.Pair]], Any] = model
        self._path = path
        self._row = np.dtype([("key", "V16"), ("logits", "f4", len(self.labels))])
        with path.open("a+b") as file:  # a run that was killed may have left part of a row
            file.truncate(file.tell() - file.tell() % self._row.itemsize)
        rows = np.fromfile(path, self._row)
        self._answers = dict(zip(rows["key"].tolist(), rows["logits"], strict=True))

    def __call__(self, pairs: Sequence[unslant.Pair]) -> list[Any]:
        keys = [blake2b(repr(pair.input_key()).encode(), digest_size=16).digest() for pair in pairs]
        if new := {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in self._answers}:
            rows = np.array(
                list(zip(new, np.asarray(self._model(list(new.values()))), strict=True)), self._row
            )
            with self._path.open("ab") as file:
                rows.tofile(file)
            self._answers.update(zip(new, rows["logits"], strict=True))
        return [self._answers[key] for key in keys]
