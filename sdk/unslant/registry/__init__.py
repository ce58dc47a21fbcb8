"""Finds plugins by entry point. One that fails is recorded with its cause, and the others keep working."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from typing import Any, get_args

import pluggy

from unslant.errors import UnslantError, unknown
from unslant.registry import hooks
from unslant.registry.component import Component, Kind
from unslant.registry.options import parse_spec

KINDS: tuple[Kind, ...] = get_args(Kind)
_HOOKS = [f"register_{kind}s" for kind in KINDS]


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
            _check_core_version(entry.dist)
            offered = _collect(entry.load(), distribution)
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, UnslantError) else f"{type(error).__name__}: {error}"
            self.problems.append(Problem(entry.name, distribution, cause))
            return
        for component in offered:
            keys = [(component.kind, name) for name in (component.name, *component.aliases)]
            if taken := [key for key in keys if key in self._by_name]:
                holder = self._by_name[taken[0]].distribution
                cause = f"the {component.kind} name {taken[0][1]!r} is already taken by {holder}"
                self.problems.append(Problem(entry.name, distribution, cause))
                continue
            self.components.append(component)
            self._by_name |= dict.fromkeys(keys, component)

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


def _check_core_version(distribution: metadata.Distribution | None) -> None:
    if distribution is None or distribution.name == "unslant":
        return
    from packaging.requirements import Requirement

    installed = metadata.version("unslant")
    for requirement in map(Requirement, distribution.requires or ()):
        applies = requirement.name == "unslant" and (not requirement.marker or requirement.marker.evaluate())
        if applies and not requirement.specifier.contains(installed, prereleases=True):
            raise UnslantError(f"it needs unslant{requirement.specifier}, and {installed} is installed")


def _collect(plugin: object, distribution: str) -> list[Component]:
    """What one plugin offers. It gets a manager of its own, so that its faults stay its own."""
    manager = pluggy.PluginManager("unslant")
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    implemented = [caller.name for caller in manager.get_hookcallers(plugin) or ()]
    if misspelt := [name for name in implemented if name not in _HOOKS]:
        raise unknown("hook", misspelt[0], _HOOKS)
    if not implemented:
        raise UnslantError("it implements no hook: mark each with @unslant.plugin.hookimpl")

    offered: list[Component] = []

    def register(
        kind: Kind,
        name: str,
        factory: Callable[..., Any],
        *,
        aliases: Sequence[str] = (),
        requires: Sequence[str] = (),
        extra: str | None = None,
        train: Callable[..., None] | None = None,
    ) -> None:
        if not (isinstance(name, str) and callable(factory)):
            raise UnslantError(f"register takes a name and a factory, not {name!r} and {factory!r}")
        offered.append(
            Component(kind, name, factory, distribution, tuple(aliases), tuple(requires), extra, train)
        )

    for kind, hook in zip(KINDS, _HOOKS, strict=True):
        getattr(manager.hook, hook)(register=partial(register, kind))
    return offered


@cache
def registry() -> Registry:
    found = Registry()
    # unslant's own plugins come first, so that a stranger's cannot take their names.
    entries = metadata.entry_points(group="unslant")
    for entry in sorted(entries, key=lambda e: (not e.dist or e.dist.name != "unslant", e.name)):
        found.add_entry_point(entry)
    return found


def build(kind: Kind, spec: str) -> Any:
    """Make the component that `NAME` or `NAME:key=value,key=value` describes."""
    name, options = parse_spec(spec)
    return registry().get(kind, name).build(options)
