"""Checks of executors. Each starts one as few times as it can, since that may mean starting processes."""

import time
import warnings
from collections.abc import Iterator
from typing import Any

from unslant.debiasing import Debiased
from unslant.errors import UnslantError, UnslantWarning, warn
from unslant.testing import samples
from unslant.testing.case import Case, Fault, demand

_MESSAGE = "The user must see this."
_MEGABYTES = 300


def _slowest_first(place: int) -> int:
    time.sleep(0.1 if place == 0 else 0)
    return place


def _fail(chunk: Any) -> None:
    raise UnslantError(_MESSAGE)


def _warn(chunk: Any) -> None:
    warn(_MESSAGE)


def predicts_as_one_process_does(case: Case) -> None:
    """Models, records and predictions travel unchanged, and the chunks can be read only once."""
    predict = Debiased(samples.toy_model(case.records)).predict
    chunks = iter([case.records[:1], case.records[1:]])
    found = [prediction for some in case.component(predict, chunks) for prediction in some]
    demand(len(found) == len(case.records), f"It gave {len(found)} results for {len(case.records)} records.")
    case.agree(found, predict(case.records), "one process gave")


def keeps_order(case: Case) -> None:
    """Results come in the order of the chunks, not in the order in which they finish."""
    found = list(case.component(_slowest_first, range(6)))
    demand(found == list(range(6)), f"It gave the results in the order {found}.")


def takes_no_chunks(case: Case) -> None:
    """An empty input gives no results."""
    demand(not list(case.component(_slowest_first, iter(()))), "It gave results for no chunks.")


def reads_as_it_goes(case: Case) -> None:
    """The input may not fit in memory, so the first result comes before the last chunk is read."""
    read = 0

    def chunks() -> Iterator[bytes]:
        nonlocal read
        while read < _MEGABYTES:
            read += 1
            yield bytes(1_000_000)

    next(iter(case.component(len, chunks())))
    demand(
        read < _MEGABYTES, f"It read all {_MEGABYTES} chunks, of a megabyte each, before it gave a result."
    )


def passes_on_errors(case: Case) -> None:
    """An UnslantError in a worker is raised again as one, so that the user sees its message and no traceback."""
    try:
        list(case.component(_fail, [1]))
    except UnslantError as error:
        demand(_MESSAGE in str(error), f"The message {_MESSAGE!r} became {str(error)!r}.")
    else:
        raise Fault("The function raised an error, and the executor raised none.")


def passes_on_warnings(case: Case) -> None:
    """An UnslantWarning in a worker is issued again in the caller's process."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        list(case.component(_warn, [1]))
    told = [str(warning.message) for warning in caught or () if warning.category is UnslantWarning]
    demand(_MESSAGE in told, "The function warned, and the caller heard nothing.")
