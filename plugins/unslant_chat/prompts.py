"""The question that is put for each record."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from unslant import MASK, UnslantError

_PAIR_FIELDS = ("subject", "object", "subject_type", "object_type")
# Other braces stay as they are, so that a prompt can show JSON.
_FIELD = re.compile(r"\{(\w+)\}")
# The bracket that opens a token which ends a model's turn or its reasoning, or one of the resolver's tags.
_CONTROL = re.compile(r"<(?=[|｜]|/?(?:s|[be]os|think|e\d*|\w+_of_turn|turn\|)>)|\[(?=/?(?:INST|THINK)\])")


@dataclass(frozen=True)
class Prompt:
    """A template, and the labels that it offers."""

    template: str
    labels: tuple[str, ...]

    @classmethod
    def of(cls, prompt: str | Path, task: str, labels: tuple[str, ...]) -> Self:
        """`prompt` is a template or its file."""
        is_file = isinstance(prompt, Path) or os.path.isfile(prompt)  # noqa: PTH113 (Path raises if too long)
        template = _read(prompt) if is_file else str(prompt)
        fields = _FIELD.findall(template)
        known = ["text", *(_PAIR_FIELDS if task == "relations" else ()), *(["labels"] if labels else ())]
        if unknown := [field for field in fields if field not in known]:
            raise UnslantError(f"The prompt has {{{unknown[0]}}}, which is none of {{{'}, {'.join(known)}}}.")
        if "text" not in fields:
            raise UnslantError("The prompt is no file, or has no {text} to stand for the text.")
        return cls(template, labels)

    def __call__(self, record: Any) -> str:
        return _FIELD.sub(lambda field: self._value(field[1], record), self.template)

    def _value(self, field: str, record: Any) -> str:
        if field == "labels":
            return "\n".join(self.labels)
        text = record.text
        if field.endswith("_type"):
            text = getattr(record, field.removesuffix("_type")).type or ""
        elif field != "text":
            text = text[slice(*record.characters(getattr(record, field)))]
        return as_text(text).replace(MASK, "[MASK]")


def as_text(text: str) -> str:
    """Text of the same length, in which a server finds no control token."""
    return _CONTROL.sub("‹", text)


def default_template(task: str, labels: Sequence[str], cache: Path | None) -> str:
    """What all records share comes first in these, so that a server can reuse its work on it.

    A label is to end in a full stop, which shows how likely the model was to go on from org:founded to
    org:founded_by. A cache keeps the default for relations with which it was begun, or its replies would go unused.
    """
    template = _shipped("relations")
    if cache and (kept := cache.expanduser() / "chat-prompt.txt").is_file():
        template = _read(kept)
    elif cache:
        template = _shipped("relations-v1") if any(kept.parent.glob("answers-*")) else template
        with suppress(OSError):  # the cache says what is wrong with its folder
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(template, "utf-8")
    return template if task == "relations" else _shipped(f"{task}-with-labels" if labels else task)


def _shipped(name: str) -> str:
    return files("unslant_chat").joinpath(f"templates/{name}.txt").read_text("utf-8").rstrip()


def _read(path: str | Path) -> str:
    try:
        return Path(path).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UnslantError(f"Cannot read prompt={path} as UTF-8 text: {error}") from error
