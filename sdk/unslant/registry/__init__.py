"""Finds plugins by entry point. One that fails is recorded with its cause, and the others keep working."""

from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any, get_args

from unslant.errors import UnslantError, unknown
from unslant.registry.component import Component, Kind, cause_of
from unslant.registry.loading import check_core_version, collect
from unslant.registry.options import parse_spec

KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Problem:
    plugin: str
    distribution: str
    cause: str


class Registry:
    def __init__(self) -> None:
        self.components: list[Component] = []
        self.problems: list[Problem] = []
        self._by_name: dict[tuple[Kind, str], Component] = {}

    def add_entry_point(self, entry: metadata.EntryPoint) -> None:
        distribution = entry.dist.name if entry.dist else entry.name
        try:
            check_core_version(entry.dist)
            offered, faults = collect(entry.load(), distribution)
        except (Exception, SystemExit) as error:
            offered, faults = [], [cause_of(error)]
        for component in offered:
            keys = [(component.kind, name) for name in (component.name, *component.aliases)]
            if taken := [key for key in keys if key in self._by_name]:
                holder = self._by_name[taken[0]].distribution
                faults.append(f"the {component.kind} name {taken[0][1]!r} is already taken by {holder}")
                continue
            self.components.append(component)
            self._by_name |= dict.fromkeys(keys, component)
        self.problems += [Problem(entry.name, distribution, cause) for cause in faults]

    def of_kind(self, kind: Kind) -> list[Component]:
        return [component for component in self.components if component.kind == kind]

    def has(self, kind: Kind, name: str) -> bool:
        return (kind, name) in self._by_name

    def get(self, kind: Kind, name: str) -> Component:
        if not self.has(kind, name):
            error = unknown(kind, name, (known for its_kind, known in self._by_name if its_kind == kind))
            failed = "".join(f"\nThe plugin {p.plugin!r} has a problem: {p.cause}" for p in self.problems)
            raise UnslantError(f"{error}{failed}")
        return self._by_name[kind, name]


@cache
def registry() -> Registry:
    found = Registry()
    # unslant's own plugins come first, so that a stranger's cannot take their names.
    entries = metadata.entry_points(group="unslant")
    for entry in sorted(entries, key=lambda e: (not e.dist or e.dist.name != "unslant", e.name)):
        found.add_entry_point(entry)
    return found


def build(kind: Kind, spec: str) -> Any:
    """Make a registered component of a `kind`, such as "masker", from `NAME:key=value,...` as users type it."""
    name, options = parse_spec(spec)
    return registry().get(kind, name).build(options)
