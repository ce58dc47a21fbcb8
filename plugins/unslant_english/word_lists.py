"""The word lists of `data/`. All words are in lower case."""

import re
from collections.abc import Iterable
from importlib.resources import files


def _sections(name: str) -> dict[str, frozenset[str]]:
    text = re.sub(r"(?m)^#.*", "", (files(__package__) / "data" / name).read_text("utf-8"))
    parts = re.split(r"(?m)^\[(\w+)\]$", text)
    return {title: frozenset(words.split()) for title, words in zip(parts[1::2], parts[2::2], strict=True)}


def table(rows: Iterable[str]) -> dict[str, list[str]]:
    """Rows such as "go/went/gone", by their first cell."""
    return {first: rest for first, *rest in (row.replace("_", " ").split("/") for row in sorted(rows))}


WORDS, VERBS, NAMES = _sections("words.txt"), _sections("verbs.txt"), _sections("names.txt")
PHRASES, COUPLES = _sections("phrases.txt"), _sections("couples.txt")
