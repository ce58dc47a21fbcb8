"""Compares resolvers on the same resamples, and prints the figures as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import unslant
from unslant import Debiased, Document

Figures = dict[str, Any]


def compare(
    systems: Mapping[str, Debiased], control: str, documents: Sequence[Document], **options: Any
) -> Figures:
    """Each system's figures and, under "change", how they differ from those of `control`."""
    found = {}
    for name, system in systems.items():
        report = unslant.compare(systems[control], system, documents, **options).to_dict()
        change = None if name == control else report["differences"]["total"]
        found[name] = report["systems"]["b"] | {"change": change}
    return found


def cell(figures: Figures, path: str, interval: bool = True) -> str:
    """The figure at a path such as "change.scores.lea.f1", in points."""
    figure = reduce(lambda tree, key: tree and tree.get(key), path.split("."), figures)
    if not figure or figure["value"] is None:
        return ""
    form = "+z.1f" if path.startswith("change") else "z.1f"
    value = f"{100 * figure['value']:{form}}"
    if not interval or figure["low"] is None:
        return value
    return f"{value} [{100 * figure['low']:{form}}, {100 * figure['high']:{form}}]"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"### {title}", "", *lines, ""])


def by_system(title: str, found: Figures, columns: Mapping[str, str], plain: Sequence[str] = ()) -> str:
    """A row per system. The columns in `plain` have no interval."""
    rows = (
        [name, *(cell(figures, path, column not in plain) for column, path in columns.items())]
        for name, figures in found.items()
    )
    return table(title, ["System", *columns], rows)
