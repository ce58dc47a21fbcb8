"""Maps a function over chunks on Ray Data, in order.

A Ray dataset cannot be fed from an iterator, and one that is built whole would hold the whole input. So the
input goes in rounds of bounded size. Chunks travel as pickles, which no table's types can alter.
"""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from typing import Any

import ray.data
from ray import cloudpickle

from unslant import UnslantError
from unslant.plugin import progress
from unslant_ray.cluster import connected
from unslant_ray.options import Workers
from unslant_ray.worker import Worker, counter_of_tries

# Large, since each round starts the workers and loads the model again.
_ROUND_BYTES_PER_WORKER = 32_000_000


def spread(workers: Workers, function: Callable[[Any], Any], chunks: Iterable[Any]) -> Iterator[Any]:
    job, waiting = _pickled(function), map(_pickled, chunks)
    # No worker runs while this waits for its caller, so it can be dropped, or feed another, at any point.
    while results := _run(workers, job, _take(waiting, workers.workers)):
        yield from map(cloudpickle.loads, results)
        results.clear()


def _pickled(value: Any) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:  # pickling runs the object's own code
        raise UnslantError(
            f"The model, rules or records cannot be sent to a worker ({error}). "
            "Open files, locks and connections on first use, and leave them out of __getstate__."
        ) from error


def _take(chunks: Iterator[bytes], workers: int) -> list[bytes]:
    taken, size = [], 0
    for chunk in chunks:
        taken.append(chunk)
        size += len(chunk)
        if size >= workers * _ROUND_BYTES_PER_WORKER and len(taken) % workers == 0:
            break
    return taken


def _run(workers: Workers, job: bytes, chunks: list[bytes]) -> list[bytes]:
    if not chunks:
        return []
    results = []
    # Ray prints the deaths of workers, which must not mix with records written to standard output.
    with redirect_stdout(sys.stderr), connected(workers), progress("Running on Ray", len(chunks)) as advance:
        for row in _dataset(workers, job, chunks).iter_rows():
            results.append(_result(row["answer"]))
            advance(1)
    return results


def _dataset(workers: Workers, job: bytes, chunks: list[bytes]) -> Any:
    rows = [{"number": number, "chunk": chunk} for number, chunk in enumerate(chunks)]
    dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
    dataset.context.execution_options.preserve_order = True
    dataset.context.enable_progress_bars = False
    dataset.context.execution_no_progress_timeout_s = -1  # a large model on one core is slow, not stuck
    return dataset.map(
        Worker,
        fn_constructor_args=(job, list(sys.path), counter_of_tries()),
        compute=ray.data.ActorPoolStrategy(size=min(workers.workers, len(chunks))),
        num_cpus=workers.cpus,
        num_gpus=workers.gpus,
    )


def _result(answer: bytes) -> bytes:
    result, warned, error = cloudpickle.loads(answer)
    for message, category in warned:
        warnings.warn(message, category, stacklevel=1)
    if error:
        raise error
    return bytes(result)
