"""The command line. A user's mistake exits 2 with a short message and no traceback."""

import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from unslant.errors import UnslantError, UnslantWarning


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    from unslant.cli.app import app

    try:
        with warnings.catch_warnings():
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
    raise SystemExit(0)


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)


def _fail(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    raise SystemExit(2)
