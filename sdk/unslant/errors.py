"""What a user is told when something is wrong."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches


class UnslantError(ValueError):
    """A mistake that the user can mend. The message names the cause and, where there is one, the fix."""


class UnslantWarning(UserWarning):
    """The work went on, but the user should know on what terms."""


def warn(message: str) -> None:
    warnings.warn(message, UnslantWarning, stacklevel=3)


def listed(names: Iterable[str], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    names = list(names)
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def unknown(kind: str, name: str, known: Iterable[str]) -> UnslantError:
    known = sorted(known)
    close = get_close_matches(name, known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return UnslantError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(known) or 'none'}.")
