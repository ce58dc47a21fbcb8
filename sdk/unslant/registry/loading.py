"""Asking one plugin what it offers, and finding what its author got wrong."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import metadata
from typing import Any, get_args

import pluggy

from unslant.errors import UnslantError, unknown
from unslant.registry import hooks
from unslant.registry.component import Component, Kind

_HOOKS: dict[str, Kind] = {f"register_{kind}s": kind for kind in get_args(Kind)}
_DECORATOR = "@unslant.plugin.hookimpl"


def check_core_version(distribution: metadata.Distribution | None) -> None:
    if distribution is None or distribution.name == "unslant":
        return
    from packaging.requirements import InvalidRequirement, Requirement

    installed = metadata.version("unslant")
    for line in distribution.requires or ():
        with suppress(InvalidRequirement):
            needed = Requirement(line)
            applies = needed.name.lower() == "unslant" and (not needed.marker or needed.marker.evaluate())
            if applies and not needed.specifier.contains(installed, prereleases=True):
                raise UnslantError(f"it needs unslant{needed.specifier}, and {installed} is installed")


def collect(plugin: object, distribution: str) -> tuple[list[Component], list[str]]:
    """A plugin's sound components, and its faults. It gets a manager of its own, so that those stay its own."""
    manager = pluggy.PluginManager("unslant")
    manager.register(plugin)
    marked = {
        caller.name: implementation
        for caller in manager.get_hookcallers(plugin) or ()
        for implementation in caller.get_hookimpls()
    }
    # pluggy passes over such a function in silence.
    unmarked = [hook for hook in _HOOKS if hook not in marked and callable(getattr(plugin, hook, None))]
    faults = [f"{hook} is never called: mark it with {_DECORATOR}" for hook in unmarked]
    if not marked:
        return [], faults or [f"it implements no hook: mark each with {_DECORATOR}"]
    for name, implementation in marked.items():
        if name not in _HOOKS and not implementation.optionalhook:
            faults.append(str(unknown("hook", name, _HOOKS)))
        if name in _HOOKS and implementation.argnames != ("register",):
            raise UnslantError(f"a hook takes one argument: write def {name}(register)")
    manager.add_hookspecs(hooks)

    offered: list[Component] = []

    def register(kind: Kind, name: str, factory: Callable[..., Any], **more: Any) -> None:
        names: dict[str, Any] = {key: _names(more.pop(key, ())) for key in ("aliases", "requires")}
        component = Component(kind, name, factory, distribution, **names, **more)
        if fault := component.fault():
            faults.append(f"the {kind} {name!r} is left out: {fault}")
        else:
            offered.append(component)

    for hook, kind in _HOOKS.items():
        before = len(offered) + len(faults)
        returned = getattr(manager.hook, hook)(register=partial(register, kind))
        if returned and len(offered) + len(faults) == before:
            faults.append(f"{hook} returns its components: call register(name, factory) for each")
    return offered, faults


def _names(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
