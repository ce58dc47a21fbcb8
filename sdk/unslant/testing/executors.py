"""Checks of executors. Each starts one as few times as it can, since that may mean starting processes."""

import time
import warnings
from collections.abc import Iterator
from typing import Any

from unslant.debiasing import Debiased
from unslant.errors import UnslantError, UnslantWarning, warn
from unslant.registry.tasks import task_of_record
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


class ExecutorCase(Case):
    def predicts_as_one_process_does(self) -> None:
        """Models, records and predictions travel unchanged, and the chunks can be read only once."""
        predict = Debiased(task_of_record(self.records[0]).toy_model(self.records)).predict
        chunks = iter([self.records[:1], self.records[1:]])
        found = [prediction for some in self.component(predict, chunks) for prediction in some]
        demand(len(found) == len(self.records), f"It gave {len(found)} results, not {len(self.records)}.")
        self.agree(found, predict(self.records), "one process gave")

    def keeps_order(self) -> None:
        """Results come in the order of the chunks, not in the order in which they finish."""
        found = list(self.component(_slowest_first, range(6)))
        demand(found == list(range(6)), f"It gave the results in the order {found}.")

    def takes_no_chunks(self) -> None:
        """An empty input gives no results."""
        demand(not list(self.component(_slowest_first, iter(()))), "It gave results for no chunks.")

    def reads_as_it_goes(self) -> None:
        """The input may not fit in memory, so the first result comes before the last chunk is read."""
        read = 0

        def chunks() -> Iterator[bytes]:
            nonlocal read
            while read < _MEGABYTES:
                read += 1
                yield bytes(1_000_000)

        next(iter(self.component(len, chunks())))
        demand(read < _MEGABYTES, f"It read all {_MEGABYTES} chunks of a megabyte before it gave a result.")

    def passes_on_errors(self) -> None:
        """An UnslantError in a worker is raised again as one, so that the user sees it with no traceback."""
        try:
            list(self.component(_fail, [1]))
        except UnslantError as error:
            demand(_MESSAGE in str(error), f"The message {_MESSAGE!r} became {str(error)!r}.")
        else:
            raise Fault("The function raised an error, and the executor raised none.")

    def passes_on_warnings(self) -> None:
        """An UnslantWarning in a worker is issued again in the caller's process."""
        with warnings.catch_warnings(record=True, action="always") as caught:
            list(self.component(_warn, [1]))
        told = [str(warning.message) for warning in caught or () if warning.category is UnslantWarning]
        demand(_MESSAGE in told, "The function warned, and the caller heard nothing.")
