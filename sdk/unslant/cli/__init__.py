"""The command line. A user's mistake exits 2 with a short message and no traceback."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any, NoReturn

from unslant.errors import ON_COMMAND_LINE, UnslantError, UnslantWarning, printable


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    from unslant.cli.app import app

    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirect on Windows is not UTF-8
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None:  # the process is ours
        _exit_on_signals()
    token = ON_COMMAND_LINE.set(True)
    try:
        # A command whose output is /dev/stdout prints elsewhere, and this puts that back.
        with warnings.catch_warnings(), redirect_stdout(sys.stdout):
            warnings.simplefilter("default", UnslantWarning)
            warnings.showwarning = _show_warning
            app(args=arguments, prog_name="unslant")
    except UnslantError as error:
        _fail(str(error))
    except OSError as error:
        if error.errno is None:  # a library's own failure, which only its traceback explains
            raise
        _fail(
            f"{error.filename}: {os.strerror(error.errno)}."
            if error.filename
            else f"{os.strerror(error.errno)}."
        )
    finally:
        ON_COMMAND_LINE.reset(token)
    raise SystemExit(0)


def _exit_on_signals() -> None:
    """SIGTERM and SIGHUP unwind as Ctrl-C does, so that no half-written output stays."""
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:  # under `nohup` one is ignored, and stays so
            signal.signal(number, lambda received, frame: sys.exit(128 + received))


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"warning: {printable(str(message))}", file=sys.stderr)


def _fail(message: str) -> NoReturn:
    print(f"error: {printable(message)}", file=sys.stderr)
    raise SystemExit(2)
