"""What a user is told when something is wrong."""

import re
import warnings
from collections.abc import Iterable
from contextvars import ContextVar
from difflib import get_close_matches

ON_COMMAND_LINE = ContextVar("on_command_line", default=False)
NO_TEXT = ContextVar("no_text", default=False)  # a command sets it for `--no-text`, before it reads any data

_FLAGS = {"columns": "column", "slices": "slice", "rules": "rule"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class UnslantError(ValueError):
    """A mistake that the user can mend. The message names the cause and, where there is one, the fix."""


class UnslantWarning(UserWarning):
    """The work went on, but the user should know on what terms."""


def warn(message: str) -> None:
    """Tell the user something, as an `UnslantWarning`. A command prints it on standard error."""
    warnings.warn(message, UnslantWarning, stacklevel=3)


def option(name: str, value: object = None) -> str:
    """An option as this user would write it: `--ends exclusive` in a command, `ends="exclusive"` in Python."""
    if not ON_COMMAND_LINE.get():
        return f"{name}=" if value is None else f"{name}={value!r}".replace("'", '"')
    flag = f"--{_FLAGS.get(name, name).replace('_', '-')}"
    if isinstance(value, dict):
        return " ".join(f"{flag} {key}={each}" for key, each in value.items())
    if value is False:
        return flag.replace("--", "--no-")
    return flag if value is None or value is True else f"{flag} {value}"


def printable(text: str) -> str:
    """Text from a user's file, with whatever could steer a terminal shown as an escape."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def listed(names: Iterable[str], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    names = list(names)
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def unknown(kind: str, name: str, known: Iterable[str]) -> UnslantError:
    known = sorted(known)
    close = get_close_matches(name, known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    choices = printable(", ".join(known)) or "none"
    return UnslantError(f"Unknown {kind} {name!r}.{hint} Choose from: {choices}.")
