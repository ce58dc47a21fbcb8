"""What runs in each of Ray's workers."""

import pickle
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any

import ray
from ray import cloudpickle

from unslant import UnslantError

_MOST_TRIES = 3


class _Tries:
    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()

    def add(self, number: int) -> int:
        self._counts[number] += 1
        return self._counts[number]


def counter_of_tries() -> Callable[[int], int]:
    """A count that outlives the workers. Ray Data would try a chunk that always kills its worker for ever."""
    tries = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Tries).remote()
    return lambda number: int(ray.get(tries.add.remote(number)))


class Worker:
    """Warnings and errors go back as data: Ray would write them, and any text they quote, to its logs."""

    def __init__(self, job: bytes, import_path: list[str], count_try: Callable[[int], int]) -> None:
        self._job, self._count_try = job, count_try
        sys.path += [folder for folder in import_path if folder not in sys.path]

    @cached_property
    def _function(self) -> Any:
        try:
            return pickle.loads(self._job)
        except ImportError as error:
            raise UnslantError(
                f"A worker cannot import the model or rules ({error}). Install them there."
            ) from None

    def __call__(self, row: dict[str, Any]) -> dict[str, bytes]:
        result, failure = b"", None
        with warnings.catch_warnings(record=True) as caught:
            try:
                if self._count_try(int(row["number"])) > _MOST_TRIES:
                    raise UnslantError(
                        f"A worker died {_MOST_TRIES} times on the same records. If memory ran out, use fewer "
                        "workers: each holds a copy of the model. Otherwise run in one process to see the cause."
                    )
                result = cloudpickle.dumps(self._function(pickle.loads(row["chunk"])))
            except Exception as error:
                failure = _portable(error)
        warned = [(str(warning.message), warning.category) for warning in caught]
        return {"answer": cloudpickle.dumps((result, warned, failure))}


def _portable(error: Exception) -> Exception:
    """Not every exception survives pickling, and none keeps its traceback."""
    if isinstance(error, UnslantError):
        return UnslantError(str(error))
    if isinstance(error, OSError) and error.filename:
        return UnslantError(f"A worker cannot use {error.filename}: {error.strerror}.")
    return RuntimeError(f"A worker failed:\n{''.join(traceback.format_exception(error))}")
