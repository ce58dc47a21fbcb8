"""Getting hold of a model: from an adapter, or by wrapping a function."""

import os
import sys
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from unslant.errors import UnslantError
from unslant.interfaces import LabelledModel, Model, optional
from unslant.registry import registry
from unslant.registry.component import Component
from unslant.registry.hooks import Register, hookimpl
from unslant.registry.options import Option
from unslant.registry.tasks import task_of

# By identity, since models need not be hashable, and are left as they are.
_SPECS: dict[int, str] = {}


def from_python(location: str) -> Model[Any]:
    """A model made with unslant.wrap in your own code: python:package.module:name"""
    module, _, name = location.rpartition(":")
    if not (module and name):
        raise UnslantError(f"Write python:package.module:name, not python:{location}.")
    here = os.getcwd()  # noqa: PTH109
    if here not in sys.path:  # a console script, unlike `python -m`, does not look here
        sys.path.insert(0, here)
    try:
        found = import_module(module)
    except ModuleNotFoundError as error:
        hint = " Name the module, without .py or slashes." if module.endswith(".py") or "/" in module else ""
        raise UnslantError(f"Cannot import {module}: {error}.{hint}") from error
    if not hasattr(found, name):
        raise UnslantError(f"The module {module} has nothing called {name!r}.")
    model: Model[Any] = getattr(found, name)
    if optional.task(model) is None:
        raise UnslantError(f"{location} is not a model. Write: {name} = unslant.wrap(function, labels=[...])")
    return model


@hookimpl
def register_models(register: Register) -> None:
    register("python", from_python)


class _WithNegative:
    """A model, with the negative label that the user named. The model itself is left as it is."""

    def __init__(self, model: Any, negative: str) -> None:
        self.__wrapped__ = model
        self.negative = negative

    def __call__(self, records: Sequence[Any]) -> Any:
        return self.__wrapped__(records)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # unpickling asks before there is anything to forward to
            raise AttributeError(name)
        return getattr(self.__wrapped__, name)


def adapters(having: str = "factory") -> str:
    """For a message, the names of the adapters that have a hook such as "repair"."""
    return ", ".join(sorted(each.name for each in registry().of_kind("model") if getattr(each, having)))


def find_adapter(spec: str) -> tuple[Component, str]:
    name, _, location = str(spec).partition(":")
    if not location:
        raise UnslantError(f"A model is written ADAPTER:LOCATION, not {str(spec)!r}. Adapters: {adapters()}.")
    return registry().get("model", name), location


def device_option(adapter: Component, options: dict[str, Option], device: str) -> dict[str, str]:
    if "device" in options:
        return {"device": device}
    if device != "cpu":
        raise UnslantError(f"The adapter {adapter.name!r} has no choice of device, such as {device}.")
    return {}


def load(
    spec: str, *, device: str = "cpu", negative: str | None = None, **options: Any
) -> LabelledModel[Any]:
    """Load a model through its adapter. `unslant plugins` lists the adapters and their options.

    Args:
        spec: `ADAPTER:LOCATION`, such as `"hf:my-folder"`, or `"python:module:name"` for a model in your code.
        device: `"cpu"`, `"cuda"` or `"cuda:N"`.
        negative: The "no relation" label, if it is not `no_relation`, `Other` or `NA`.
        **options: The adapter's own options.

    Returns:
        A relation model, which has `labels`, or a coreference resolver.

    Raises:
        UnslantError: The adapter or an option is unknown, a library that it needs is missing, or it cannot
            read the location.
    """
    adapter, location = find_adapter(spec)
    model: LabelledModel[Any] = adapter.build(
        options | device_option(adapter, adapter.options, device), location
    )
    if negative is not None:
        model = _WithNegative(model, negative)
    task = task_of(model)
    task.refuse_options(negative=negative)
    task.bind(model)  # so that a fault in the model is told now
    with suppress(TypeError):  # not every object takes a weak reference
        weakref.finalize(model, _SPECS.pop, id(model), None)
        _SPECS[id(model)] = str(spec)
    return model


def spec_of(model: object) -> str | None:
    """The `ADAPTER:LOCATION` that the model was loaded from, if it was."""
    return _SPECS.get(id(model))


def adapter_of(model: str | Model[Any]) -> Component:
    """The adapter of what a verb was given: `ADAPTER:LOCATION`, or a model that was loaded from one."""
    if (spec := model if isinstance(model, str) else spec_of(model)) is None:
        raise UnslantError(f"Give a model from unslant.load, or its name, not a {type(model).__name__}.")
    return find_adapter(spec)[0]


def loaded(
    model: str | Model[Any], device: str, negative: str | None, options: Mapping[str, Any]
) -> Model[Any]:
    if isinstance(model, str):
        return load(model, device=device, negative=negative, **options)
    if options:
        raise UnslantError(f"The model is loaded already, so give {next(iter(options))}= to unslant.load.")
    return model
