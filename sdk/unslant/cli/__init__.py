"""The command line. A user's mistake exits 2 with a short message and no traceback."""

import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from contextvars import copy_context
from typing import NoReturn

from unslant.errors import NO_TEXT, ON_COMMAND_LINE, UnslantError, UnslantWarning, printable

# Users' text reaches a message in quotes, or in what follows the name of another program's exception.
_QUOTED = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1).)*(?:\1|$)|(?<=: )(\w+: ).*""", re.DOTALL)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirect on Windows is not UTF-8
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None:  # the process is ours
        _exit_on_signals()
    raise SystemExit(copy_context().run(_exit_status, arguments))


def _exit_status(arguments: Sequence[str] | None) -> int:
    from unslant.cli.app import app

    ON_COMMAND_LINE.set(True)
    try:
        # A command whose output is /dev/stdout prints elsewhere, and this puts that back.
        with warnings.catch_warnings(), redirect_stdout(sys.stdout):
            warnings.simplefilter("default", UnslantWarning)
            warnings.showwarning = lambda message, *where, **more: _tell("warning", str(message))
            app(args=arguments, prog_name="unslant")
        return 0
    except UnslantError as error:
        _tell("error", str(error))
    except OSError as error:
        if error.errno is None:  # a library's own failure, which only its traceback explains
            raise
        _tell("error", (f"{error.filename}: " if error.filename else "") + f"{os.strerror(error.errno)}.")
    return 2


def _exit_on_signals() -> None:
    """SIGTERM and SIGHUP unwind as Ctrl-C does, so that no half-written output stays."""
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:  # under `nohup` one is ignored, and stays so
            signal.signal(number, lambda received, frame: sys.exit(128 + received))


def _tell(kind: str, message: str) -> None:
    if NO_TEXT.get() and _QUOTED.search(message):
        message = _QUOTED.sub(r"\2[...]", message) + " (--no-text hides what this quotes.)"
    print(f"{kind}: {printable(message)}", file=sys.stderr)
