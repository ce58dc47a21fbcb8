"""Progress of long work: a bar on a terminal, and for training also lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

from unslant.errors import ON_COMMAND_LINE

_SECONDS_BETWEEN_LINES = 60

_drawing = ContextVar("drawing", default=False)


class _Log:
    """Writes a line a minute, and in a command one at each tenth of the way too."""

    def __init__(self, description: str, total: int | None) -> None:
        self._description, self._total, self._done = description, total, 0
        self._started = self._written = time.monotonic()

    def __call__(self, steps: int) -> None:
        before, now = self._done, time.monotonic()
        self._done += steps
        next_tenth = self._total and 10 * self._done // self._total > 10 * before // self._total
        if (next_tenth and ON_COMMAND_LINE.get()) or now - self._written >= _SECONDS_BETWEEN_LINES:
            self._written, elapsed = now, timedelta(seconds=round(now - self._started))
            of = f" of {self._total}" if self._total else ""
            print(f"{self._description}: {self._done}{of}, {elapsed}", file=sys.stderr, flush=True)


@contextmanager
def progress(
    description: str, total: int | None = None, *, logged: bool = False
) -> Iterator[Callable[[int], None]]:
    """Give `advance(steps)`, which draws a bar on standard error. A bar inside another one stays hidden.

    With `logged`, a line is written now and then where standard error is not a terminal.
    """
    if _drawing.get() or not (sys.stderr and sys.stderr.isatty()):
        yield _Log(description, total) if logged and total != 0 and sys.stderr else lambda steps: None
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    token = _drawing.set(True)
    try:
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(description, total=total)
            yield lambda steps: bar.advance(task, steps)
    finally:
        _drawing.reset(token)
