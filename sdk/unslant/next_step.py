"""What to do after an audit, as commands for this model. `DATA`, `TRAIN` and `DEV` stand for the user's files."""

import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import starmap
from typing import Any, NamedTuple

from unslant.models import find_adapter
from unslant.registry.tasks import task_named


class Suggestion(NamedTuple):
    """A command for a shell, and the same in Python for a model that has no name to give a shell.

    The command may use the fields `{model}`, `{adapter}`, `{options}`, `{options_a}`, `{device}`, `{reading}`
    (the flags that read the data) and `{flags}` (those and the tagger).
    """

    shell: str
    python: str = ""

    @classmethod
    def repair_and_compare(cls) -> tuple["Suggestion", ...]:
        return (
            cls("unslant repair {model} TRAIN --dev DEV --out repaired{options}{device}{flags}"),
            cls("unslant compare {model} {adapter}:repaired DATA{options_a}{device}{flags}"),
        )

    @classmethod
    def fit(cls) -> "Suggestion":
        return cls(
            "unslant fit {model} DEV --out debiaser.json{options}{device}{flags}",
            "debiased = unslant.debias(model, dev)",
        )


def next_step(
    data: Mapping[str, Any],
    spec: str | None,
    options: Sequence[str] = (),
    *,
    reading: Sequence[tuple[str, str | None]] = (),
    tagger: str | None = None,
    device: str = "cpu",
) -> list[dict[str, Any]]:
    """Steps, each a text and its commands.

    The model was loaded from `spec`, if anything, with `options`. `reading` has the flags that read the data.
    """
    adapter = find_adapter(spec)[0] if spec else None
    # An address may hold a password, and reports are passed around.
    options = [shlex.quote(re.sub(r"\w+://\S*", "URL", option)) for option in options]
    reading_flags = "".join(starmap(_flag, reading))
    fields = {
        "model": shlex.quote(spec or ""),
        "adapter": adapter.name if adapter else "",
        "options": "".join(f" -o {option}" for option in options),
        "options_a": "".join(f" --option-a {option}" for option in options),
        "device": "" if device == "cpu" else _flag("device", device),
        "reading": reading_flags,
        "flags": reading_flags + _flag("tagger", tagger),
    }
    steps = task_named(data["task"]).next_steps(data, repairable=bool(adapter and adapter.repair))
    return [
        {
            "text": text,
            "commands": [each.shell.format(**fields) if spec else each.python for each in commands],
        }
        for text, *commands in steps
    ]


def _flag(name: str, value: str | None) -> str:
    return f" --{name} {shlex.quote(value)}" if value else ""
