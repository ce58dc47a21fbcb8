"""The question that is put for each record."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from unslant import MASK, UnslantError

# What all records share comes first, so that a server can reuse its work on it. The full stop shows how
# likely the model was to end there, and not to go on from org:founded to org:founded_by.
_RELATIONS = """\
Which relation does the sentence state between the subject and the object?
Reply with exactly one of these labels and a full stop, and nothing else:
{labels}

Sentence: {text}
Subject: {subject}
Object: {object}"""
_FIRST_RELATIONS = """\
Which relation does the sentence state between the subject and the object?

Sentence: {text}
Subject: {subject}
Object: {object}

Reply with exactly one of these labels, and nothing else:
{labels}"""
_TRIPLES = """\
List the facts that the text states about named things. Reply with only a JSON list of
[subject, relation, object], or [] if there are none. Write each name as the text does.
"""
_COREF = """\
Copy the text exactly, and put a tag round each mention of a person or thing that is mentioned more than once.
Mentions of the same one have the same number. Reply with only the copy.
For example: <e1>I</e1> took <e2><e1>my</e1> bag</e2> and opened <e2>it</e2>.

Text: {text}"""

_PAIR_FIELDS = ("subject", "object", "subject_type", "object_type")
# Other braces stay as they are, so that a prompt can show JSON.
_FIELD = re.compile(r"\{(\w+)\}")
# Not the comma in SemEval's Cause-Effect(e1,e2).
_COMMA = re.compile(r",(?![^(]*\))")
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
        template = _read("prompt", prompt) if _is_file(prompt) else str(prompt)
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
    offered = "Use only these relations:\n{labels}\n" if labels else ""
    relations = _RELATIONS if cache is None else _kept_in(cache)
    return {"relations": relations, "triples": _TRIPLES + offered + "\nText: {text}", "coref": _COREF}[task]


def _kept_in(cache: Path) -> str:
    """A cache keeps the default for relations with which it was begun, or its replies would be of no use."""
    kept = cache.expanduser() / "chat-prompt.txt"
    if kept.is_file():
        return _read("prompt", kept)
    if any(kept.parent.glob("answers-v1.*")):
        return _FIRST_RELATIONS
    with suppress(OSError):  # the cache says what is wrong with its folder
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(_RELATIONS, "utf-8")
    return _RELATIONS


def _is_file(given: str | Path) -> bool:
    return isinstance(given, Path) or os.path.isfile(given)  # noqa: PTH113 (Path raises if a name is too long)


def _read(option: str, path: str | Path) -> str:
    try:
        return Path(path).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UnslantError(f"Cannot read {option}={path} as UTF-8 text: {error}") from error


def read_labels(given: str | Path | Sequence[str]) -> tuple[str, ...]:
    """From a list, from names with commas between, or from their file."""
    names = _labels_in(given) if isinstance(given, str | Path) else given
    if not (labels := tuple(name.strip() for name in names if name.strip())):
        raise UnslantError("labels holds no name.")
    return labels


def _labels_in(given: str | Path) -> Sequence[str]:
    is_file = _is_file(given)
    text = (_read("labels", given) if is_file else str(given)).strip()
    if not text.startswith(("[", "{")):
        names = text.splitlines() if is_file else _COMMA.split(text)
        if len(names) < 2 and not is_file:
            raise UnslantError(f"labels={given} is neither a file nor names, each with a comma after it.")
        return names
    try:
        found = json.loads(text)
    except ValueError as error:
        raise UnslantError(f"labels={given} starts as JSON does, and is not valid JSON: {error}") from error
    if isinstance(found, dict):  # from names to numbers, or from numbers to names
        found = list(found.values() if all(key.isdecimal() for key in found) else found)
    if not all(isinstance(name, str) for name in found):
        raise UnslantError(f"labels={given} must list the names of labels, as text.")
    return list(found)
