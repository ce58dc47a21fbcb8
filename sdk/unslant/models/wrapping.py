"""Making a model of a function."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, overload

from unslant.errors import UnslantError
from unslant.files import PathLike
from unslant.interfaces import LabelledModel, Model
from unslant.models.function_cache import FunctionCache
from unslant.records import MASK, Document, Pair
from unslant.registry.tasks import all_tasks

Offsets = Literal["words", "characters"]


@dataclass(frozen=True)
class Wrapping:
    """The arguments of `wrap`."""

    function: Callable[[Any], Any]
    labels: Any
    negative: str | None
    output: str
    mask_token: str
    batch_size: int
    multi_label: bool
    offsets: str
    cache: PathLike | None


class WrappedModel:
    """The base of what `wrap` returns. It puts in the mask token, and keeps the cache. `labels` come checked."""

    def __init__(self, wrapping: Wrapping, labels: tuple[str, ...] = ()) -> None:
        self.function, self.mask_token = wrapping.function, wrapping.mask_token
        self.batch_size, self.labels = wrapping.batch_size, labels
        form = labels or None, wrapping.output, wrapping.offsets, wrapping.multi_label, wrapping.mask_token
        self.cache = None if wrapping.cache is None else FunctionCache(wrapping.cache, self.function, form)

    @property
    def count_calls(self) -> Callable[[Sequence[Any]], int] | None:
        return self._uncached if self.is_costly() else None

    def resampled(self) -> Self:
        """The same model, whose answers are asked for anew and cached apart, to measure how far they vary."""
        again = copy(self)
        again.cache = self.cache and self.cache.of_second_draw()
        return again

    def is_costly(self) -> bool:
        """Whether a job says how many calls it will make."""
        return self.cache is not None

    def _uncached(self, records: Sequence[Any]) -> int:
        return self.cache.count_calls(records) if self.cache else len(records)

    def rendered(self, record: Any) -> Any:
        """The record as the function sees it."""
        if MASK not in record.tokens:
            return record
        return replace(record, tokens=[self.mask_token if word == MASK else word for word in record.tokens])

    def ask(self, records: Sequence[Any]) -> Any:
        """The function's answer, unchecked."""
        answer = self.function([self.rendered(record) for record in records])
        return list(answer) if isinstance(answer, Iterator) else answer

    def remembered(self, records: Sequence[Any], ask: Callable[[list[Any]], list[Any]]) -> list[Any]:
        """An answer for each record, from the cache or else from `ask`, which returns checked JSON."""
        return self.cache.answers(records, ask) if self.cache else ask(list(records))


@overload
def wrap(
    function: Callable[[list[Pair]], Any],
    labels: Iterable[str],
    *,
    negative: str | None = None,
    output: Literal["logits", "probabilities", "labels"] = "logits",
    mask_token: str = "[MASK]",
    batch_size: int = 32,
    multi_label: bool = False,
    cache: PathLike | None = None,
) -> LabelledModel[Pair]: ...
@overload
def wrap(
    function: Callable[[list[Document]], Any],
    labels: Iterable[str] | None = None,
    *,
    output: str = "logits",
    mask_token: str = "[MASK]",
    batch_size: int = 32,
    offsets: Offsets = "words",
    cache: PathLike | None = None,
) -> Model[Document]: ...
def wrap(
    function: Callable[[Any], Any],
    labels: Iterable[str] | None = None,
    *,
    negative: str | None = None,
    output: str = "logits",
    mask_token: str = "[MASK]",
    batch_size: int = 32,
    multi_label: bool = False,
    offsets: Offsets = "words",
    cache: PathLike | None = None,
) -> Model[Any]:
    """Make a model of a function.

    Args:
        function: With `labels`, it takes a list of `Pair` and returns an answer for each, in the form that
            `output` names. Without, it takes a list of `Document` and returns the clusters of each: lists of
            `Span`, or of `(start, end)` with the end excluded. With `output="triples"`, it takes a list of
            `Document` and returns the `(subject, relation, object)` strings of each, or `None` for no answer.
        labels: The names of a relation model's columns, in order.
        negative: The "no relation" label, if it is not `no_relation`, `Other` or `NA`.
        output: `"logits"` or `"probabilities"` for a row of scores, or `"labels"` for a label's name, or
            `"triples"`. A reply that is no label is counted, and is not taken for the negative.
        mask_token: The word that the function is shown in place of a masked one.
        batch_size: The most records in one call.
        multi_label: Whether every label with a logit above 0, or a probability above 0.5, holds. With
            `output="labels"`, an answer is then a list of names.
        offsets: Whether a resolver's mentions count the `"words"` of `document.tokens` or the `"characters"`
            of `document.text`.
        cache: A folder that keeps each batch's answers for later jobs. Each function gets only its own, and
            none once its code, its weights or its answers have changed.

    Returns:
        An extractor of triples, a relation model if `labels` is given, or else a coreference resolver.

    Raises:
        UnslantError: An argument is wrong, or does not apply to this kind of model.
    """
    if not callable(function):
        raise UnslantError(f"wrap takes a function, not a {type(function).__name__}.")
    if offsets not in ("words", "characters"):
        raise UnslantError(f'offsets is "words" or "characters", not {offsets!r}.')
    if isinstance(cache, bool):
        raise UnslantError('cache is the name of a folder, such as "answers".')
    if batch_size < 1:
        raise UnslantError("batch_size must be at least 1.")
    wrapping = Wrapping(
        function, labels, negative, output, mask_token, batch_size, multi_label, offsets, cache
    )
    for task in all_tasks():
        if (model := task.wrap(wrapping)) is not None:
            return model
    raise UnslantError(
        f'output is "logits", "probabilities", "labels" or that of another task, not {output!r}.'
    )
