"""Predicts and augments on Ray Data: in several processes here, or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Unpack

from unslant import UnslantError
from unslant.plugin import Register, hookimpl
from unslant_ray.options import Options, Workers

if TYPE_CHECKING:
    from unslant import Augmenter, Debiased

__all__ = ["augment", "predict"]


def predict(
    debiased: "Debiased", records: Iterable[Any], *, chunk_size: int = 1024, **options: Unpack[Options]
) -> Iterator[Any]:
    """What `debiased.predict(records)` gives, one at a time, from several processes or machines.

    Ray starts when the first is read. A wrong option, a cluster that cannot be joined or a worker that fails is
    an `UnslantError`.

    Args:
        debiased: From `unslant.debias` or `unslant.restore`, or `unslant.Debiased(model)`. It must pickle.
        records: The pairs or documents. They are read a part at a time.
        chunk_size: The records that a worker takes at once. Lower it for long documents.
        **options: `workers` (2), `cpus` (1) and `gpus` (0) for each, and the `address` of a cluster to join.
    """
    if not hasattr(debiased, "predict"):
        raise UnslantError("Give the result of unslant.debias or restore, or unslant.Debiased(model).")
    return _shared_out(debiased.predict, records, chunk_size, options)


def augment(
    augmenter: "Augmenter", records: Iterable[Any], *, chunk_size: int = 1024, **options: Unpack[Options]
) -> Iterator[Any]:
    """As `predict`, for an augmenter's outputs. If a rule learns from the data, call `augmenter.fit` first."""
    if not callable(augmenter):
        raise UnslantError("Give the rules as unslant.Augmenter(rules).")
    return _shared_out(partial(_outputs, augmenter), records, chunk_size, options)


def _outputs(augmenter: "Augmenter", records: list[Any]) -> list[Any]:
    return [output for record in records for output in augmenter(record)]


def _shared_out(work: Callable[[Any], Any], records: Any, size: int, options: Options) -> Iterator[Any]:
    if isinstance(records, str) or not isinstance(records, Iterable):
        raise UnslantError(f"Give records, such as unslant.read(path), not a {type(records).__name__}.")
    if size < 1:
        raise UnslantError("chunk_size must be at least 1.")
    remaining = iter(records)
    chunks = iter(lambda: list(islice(remaining, size)), [])
    return chain.from_iterable(_executor(**options)(work, chunks))


def _executor(**options: Unpack[Options]) -> Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]:
    """Ray Data, in processes started on this machine or on the cluster at `address`."""
    workers = Workers(**options)
    try:
        from unslant_ray.rounds import spread
    except ModuleNotFoundError as error:
        raise UnslantError(f'Ray Data is missing ({error}). Run: pip install "unslant[ray]"') from error
    return partial(spread, workers)


@hookimpl
def register_executors(register: Register) -> None:
    register("ray", _executor, requires=["ray", "pyarrow", "pandas"], extra="ray")
