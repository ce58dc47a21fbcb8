"""Working through a file a chunk at a time, in this process or through an executor."""

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

from typer import Option

Executor = Annotated[
    str | None,
    Option(metavar="NAME[:KEY=VALUE,...]", help="Share the work among processes, such as ray:workers=4."),
]

# Enough to batch well by length, and few enough to hold with their counterfactuals.
_RECORDS_AT_ONCE = 4096
_WORDS_AT_ONCE = 50_000


def open_executor(spec: str | None) -> Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]:
    """Something that does what `map` does."""
    from unslant.registry import build

    return map if spec is None else build("executor", spec)


def in_chunks(records: Iterable[Any]) -> Iterator[list[Any]]:
    """The cuts depend on the records alone, so every executor gives a model the same batches."""
    chunk, words = [], 0
    for record in records:
        chunk.append(record)
        words += len(getattr(record, "tokens", ()))  # the wrong kind of record is refused where it is used
        if len(chunk) == _RECORDS_AT_ONCE or words >= _WORDS_AT_ONCE:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk
