"""What plugin authors use, beside the records and interfaces in `unslant` itself."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from unslant.data.formats import Format, Sink, Source
from unslant.errors import warn
from unslant.files import load_versioned, save_versioned, writing_folder
from unslant.interfaces import optional
from unslant.interfaces.repairing import FineTuned
from unslant.progress import progress
from unslant.registry import build
from unslant.registry.hooks import Register, hookimpl
from unslant.running.cache import AnswerCache

__all__ = [
    "AnswerCache",
    "FineTuned",
    "Format",
    "Register",
    "Sink",
    "Source",
    "build",
    "hookimpl",
    "load_versioned",
    "optional",
    "progress",
    "reopen_export",
    "save_versioned",
    "warn",
    "writing_folder",
]


def reopen_export(adapter: str, folder: Path, run: Callable[..., Any]) -> Callable[[Any], Any]:
    """For a runtime of exports: call the `reopen` that an installed adapter registered.

    Args:
        adapter: The name of the adapter whose model was exported.
        folder: Where the model's `export` saved its preprocessing.
        run: The exported network, as a function from its inputs to its outputs.

    Returns:
        The function from records to outputs.

    Raises:
        UnslantError: The adapter is not installed, or registered no `reopen`.

    Example:
        >>> try:
        ...     reopen_export("python", Path("export/adapter"), run=print)
        ... except ValueError as error:
        ...     print(type(error).__name__)
        UnslantError
    """
    from unslant import exporting  # it needs NumPy, and every command imports this module

    return exporting.reopen_export(adapter, folder, run)
