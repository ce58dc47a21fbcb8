"""`verify`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from unslant.auditing import as_debiased, checked_options
from unslant.data import records_for
from unslant.debiasing import Debiased, Predictor
from unslant.errors import UnslantError, option
from unslant.interfaces import Executor, Model, Tagger, optional
from unslant.interfaces.task import Options
from unslant.progress import progress
from unslant.records import Fact, NameLists
from unslant.registry.tasks import task_of
from unslant.running import in_chunks
from unslant.tagging import as_tagger

_MOST_ASKS = 3  # of one record, beyond the first
_READ_AHEAD = 20_000  # records that are held to count a metered model's calls


def verify(
    model: Model[Any] | Debiased,
    records: Iterable[Any],
    tagger: str | Tagger | None = None,
    names: NameLists | None = None,
    seed: int = 0,
    *,
    threshold: float | None = None,
    common_nouns: bool | None = None,
    executor: str | Executor | None = None,
) -> list[Fact]:
    """Tell which of a model's facts the text states, by asking again with invented names. It needs no labels.

    Args:
        model: A relation model or an extractor of triples, from `load` or `wrap`. It may be debiased.
        records: Pairs, documents or plain strings, or a table such as a data frame.
        tagger: What finds names and types them, where the records do not: a function, or `NAME:LOCATION`.
            The default is `"hf:dslim/bert-base-NER"`, which is loaded only if it is needed.
        names: The names to put in, in place of invented ones: a list for each entity type, or a JSON file of them.
        seed: Fixes the names.
        threshold: The least support of a supported fact, from 0 to 1, in place of the default.
        common_nouns: Whether the mentions are common nouns, which cannot be tested. By default the data tell.
        executor: Shares the work among processes: a name such as `"ray:workers=4"`, or a function like `map`.

    Returns:
        Every fact that the model finds, supported or not, in the order of the records.

    Raises:
        UnslantError: If the model's task has no facts, the records do not fit it, or the model fails.

    Example:
        >>> import unslant
        >>> def born_in(pairs):  # knows where Voss was born, whatever the sentence says
        ...     return ["born_in" if {"born", "Voss"} & set(p.tokens) else "no_relation" for p in pairs]
        >>> model = unslant.wrap(born_in, ["no_relation", "born_in"], output="labels")
        >>> [fact] = verify(model, [unslant.Pair.from_text("Voss visited Lyon.", (0, 4, "PER"), (13, 17, "LOC"))])
        >>> fact.relation, fact.supported
        ('born_in', False)
    """
    how = {"names": names, "seed": seed, "threshold": threshold, "common_nouns": common_nouns}
    model = as_debiased(model)
    return list(each_fact(model, records, tagger_for(model.model, tagger), executor=executor, **how))


def tagger_for(model: Model[Any], given: str | Tagger | None, device: str = "cpu") -> Tagger | None:
    if given is not None:
        return as_tagger(given, device)
    default = task_of(model).default_tagger
    return None if default is None else as_tagger(default, device, lazy=True)


def each_fact(model: Debiased, records: Iterable[Any], tagger: Tagger | None, **how: Any) -> Iterator[Fact]:
    """As `verify`, holding only a chunk of the records at a time."""
    options = checked_options(task_of(model.model), tagger=tagger, **how)
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise UnslantError(f"{option('threshold')} is from 0 to 1, not {options.threshold}.")
    with progress("Verifying records", logged=True) as advance:
        counted = _counted(_announced(model, records_for(model.model, records, tagger)), advance)
        if options.executor is None:
            yield from task_of(model.model).verify(model, counted, options)
        else:
            work = partial(_facts_of_chunk, model, replace(options, executor=None))
            yield from chain.from_iterable(options.executor(work, in_chunks(counted)))


def _announced(model: Debiased, records: Iterator[Any]) -> Iterator[Any]:
    if not optional.call_counter(model.model):
        return records
    first = list(islice(records, _READ_AHEAD))
    Predictor(model).announce(first, further=_MOST_ASKS * len(first))
    if len(first) == _READ_AHEAD:
        print(f"That is for the first {_READ_AHEAD:,} records, and the rest cost as much.", file=sys.stderr)
    return chain(first, records)


def _counted(records: Iterable[Any], advance: Callable[[int], None]) -> Iterator[Any]:
    for record in records:
        yield record
        advance(1)


def _facts_of_chunk(model: Debiased, options: Options, records: list[Any]) -> list[Fact]:
    return list(task_of(model.model).verify(model, iter(records), options))
