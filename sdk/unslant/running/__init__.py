"""Runs a model: once per distinct input, in batches sorted by length, and never with gold in sight."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, repeat, tee
from typing import Any

from unslant.errors import UnslantError
from unslant.interfaces import BiasEstimator, Evidence, Executor, Model, optional
from unslant.interfaces.task import BoundTask
from unslant.progress import progress
from unslant.registry import build
from unslant.registry.tasks import task_of
from unslant.running.calling import Input, answer_each, answer_to

Estimators = Mapping[str, BiasEstimator[Any]]

# Enough to batch well by length, and few enough to hold with their counterfactuals.
_RECORDS_AT_ONCE = 4096
_WORDS_AT_ONCE = 50_000
_RECORDS_FOR_A_WORKER = 256  # at a time: sending them must cost less than running them


def as_executor(executor: str | Executor | None) -> Executor | None:
    """The executor `NAME:key=value,...`, or a function as it is."""
    if not (executor is None or isinstance(executor, str) or callable(executor)):
        raise UnslantError(f'executor is a name such as "ray", or a function like map, not {executor!r}.')
    return build("executor", executor) if isinstance(executor, str) else executor


def in_chunks(records: Iterable[Any]) -> Iterator[list[Any]]:
    """The cuts depend on the records alone, so every executor gives a model the same batches."""
    chunk: list[Any] = []
    words = 0
    for record in records:
        tokens = getattr(record, "tokens", ())  # the wrong kind of record is refused where it is used
        fullness = max(len(chunk) / _RECORDS_AT_ONCE, words / _WORDS_AT_ONCE)
        # The pairs of one sentence stay together, within reason.
        if fullness >= 1 and (fullness >= 2 or tokens != getattr(chunk[-1], "tokens", ())):
            yield chunk
            chunk, words = [], 0
        chunk.append(record)
        words += len(tokens)
    if chunk:
        yield chunk


class Runner:
    """A model at work on one `fit`, `predict` or `audit`. It remembers every output for as long as it lives."""

    def __init__(
        self,
        model: Model[Any],
        bound: BoundTask | None = None,
        *,
        call: Callable[[Any], Any] | None = None,
        executor: Executor | None = None,
    ) -> None:
        """`call` is a method of the model to run in its place."""
        self.model = model
        self.task = task_of(model)
        self.bound = bound or self.task.bind(model)
        self._call = model if call is None else call
        self.executor = executor
        self._numbers: dict[Any, int] = {}
        self._outputs: dict[int, Any] = {}

    def run(self, records: Sequence[Any], copy: str | None = None) -> list[Any]:
        """The output for each record. `copy` says in an error what they are, such as "entity-only copy"."""
        return self._run(records, repeat(copy))

    def remember(self, record: Any, output: Any) -> None:
        """Take an output that is known already, so that the model is not asked."""
        self._outputs[self._number(record)] = output

    def evidence(
        self, records: Sequence[Any], estimators: Estimators, copy: str | None = None
    ) -> Evidence[Any]:
        """The real outputs and each estimator's term, from one pooled run."""
        hidden = [record.without_gold() for record in records]
        copies = {
            name: [list(e.counterfactuals(record)) for record in hidden] for name, e in estimators.items()
        }
        pooled, kinds = list(hidden), [copy] * len(hidden)
        for name, by_record in copies.items():
            pooled += chain.from_iterable(by_record)
            kind = f"counterfactual {name!r}" + (f" of the {copy}" if copy else "")
            kinds += [kind] * (len(pooled) - len(kinds))
        outputs = iter(self._run(pooled, kinds))
        real = list(islice(outputs, len(hidden)))
        terms = {
            name: [
                estimator.estimate(record, some, list(islice(outputs, len(some))))
                for record, some in zip(hidden, copies[name], strict=True)
            ]
            for name, estimator in estimators.items()
        }
        return self.bound.evidence(hidden, real, terms)

    def announce(
        self,
        records: Iterable[Any],
        estimators: Estimators,
        *,
        unmitigated: Iterable[Any] = (),
        further: int = 0,
    ) -> None:
        """Say how many calls a metered model will get. `further` records are not known yet."""
        if (count_calls := optional.call_counter(self.model)) is None:
            return
        hidden = [record.without_gold() for record in records]
        if (
            len(hidden) < 2 and not further
        ):  # a service that predicts a record at a time has no job to tell of
            return
        copies = [[c for e in estimators.values() for c in e.counterfactuals(record)] for record in hidden]
        distinct = {record.input_key(): record for record in chain(hidden, *copies, unmitigated)}
        calls = count_calls([record.unlabelled() for record in distinct.values()])
        cached = len(distinct) - calls
        calls += further * (1 + max([len(estimators), *map(len, copies)]))
        print(
            f"This job will make at most {calls:,} model call(s), "
            f"counting one for each input.{f' The cache answers {cached:,} more.' if cached else ''}",
            file=sys.stderr,
        )

    def _number(self, record: Any) -> int:
        """The same for equal inputs. Their keys hold every word, and are slow to hash again and again."""
        return self._numbers.setdefault(record.input_key(), len(self._numbers))

    def _run(self, records: Sequence[Any], kinds: Iterable[str | None]) -> list[Any]:
        numbers = list(map(self._number, records))
        new: dict[int, Input] = {}
        for number, record, kind in zip(numbers, records, kinds, strict=False):
            if number not in new and number not in self._outputs:
                new[number] = Input(record, kind)
        waiting = sorted(new, key=lambda number: len(new[number].record.tokens))
        batches = list(in_batches(waiting, optional.batch_size(self.model)))
        sent, kept = tee([new[number].unlabelled() for number in some] for some in batches)
        with progress("Running the model", len(waiting)) as advance:
            for some, batch, answer in zip(batches, kept, self._answers(sent), strict=True):
                outputs = self.bound.check_batch([each.record for each in batch], answer)
                self._outputs.update(zip(some, outputs, strict=True))
                advance(len(some))
        return [self._outputs[number] for number in numbers]

    def _answers(self, batches: Iterable[list[Input]]) -> Iterable[Any]:
        if self.executor is None:
            return map(partial(answer_to, self._call), batches)
        chunks = in_batches(batches, max(_RECORDS_FOR_A_WORKER // optional.batch_size(self.model), 1))
        return chain.from_iterable(self.executor(partial(answer_each, self._call), chunks))


def in_batches(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


class Remembered:
    """A model or tagger that is asked about each record once."""

    def __init__(self, function: Callable[[Sequence[Any]], Any]) -> None:
        self._function = function
        self._answers: dict[Any, Any] = {}

    def __call__(self, records: Sequence[Any], /) -> list[Any]:
        keys = [record.input_key() for record in records]
        new = {key: record for key, record in zip(keys, records, strict=True) if key not in self._answers}
        if new:
            self._answers.update(zip(new, self._function(list(new.values())), strict=True))
        return [self._answers[key] for key in keys]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)
