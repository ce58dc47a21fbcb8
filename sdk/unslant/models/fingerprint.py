"""A digest of all that can be seen of a function: its code, and the values that it refers to."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePath
from string import Template
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

_PLAIN = (str, bytes, int, float, PurePath, type(None))
_SAMPLED_WEIGHTS = 2048  # of each array. Training changes them all
_DEEPEST = 40
# Types of the standard library that only hold something of the user's.
_MEMBERS: dict[type, tuple[str, ...]] = {
    partial: ("func", "args", "keywords"),
    MethodType: ("__func__", "__self__"),
    CodeType: ("co_code", "co_consts", "co_names"),
    classmethod: ("__func__",),
    staticmethod: ("__func__",),
    property: ("fget",),
    re.Pattern: ("pattern", "flags"),
    Template: ("template",),
}


def name_of(function: Any) -> str:
    """The same whether the function's file is run or imported."""
    if isinstance(function, partial):
        return name_of(function.func)
    named = function if hasattr(function, "__qualname__") else type(function)
    module = getattr(named, "__module__", None) or ""
    if module == "__main__":
        module = Path(getattr(sys.modules[module], "__file__", None) or module).stem
    return f"{module.rpartition('.')[2]}.{named.__qualname__}"


def fingerprint(function: Any) -> str:
    """The same in every process. Of a library's objects only weights count, since a client's state is ever new."""
    return sha256(ascii(list(_parts(function, {}, own=True, depth=0))).encode()).hexdigest()


def _parts(value: Any, seen: dict[int, Any], *, own: bool, depth: int) -> Iterator[Any]:
    if isinstance(value, _PLAIN):
        yield from [value] if own else []
    elif id(value) not in seen and depth < _DEEPEST:
        seen[id(value)] = value  # held, so that its id is not used again
        if all(hasattr(type(value), member) for member in ("reshape", "tolist", "shape")):
            with suppress(RuntimeError):  # a tensor that is sparse, or whose weights are on disk
                flat = value.reshape(-1)
                yield flat[:: len(flat) // _SAMPLED_WEIGHTS + 1].tolist()
            return
        inner, own = _inside(value, own)
        for each in inner:
            yield from _parts(each, seen, own=own, depth=depth + 1)


def _inside(value: Any, own: bool) -> tuple[list[Any], bool]:
    """What a value refers to, and whether that is the user's own."""
    if isinstance(value, dict):
        return list(value.items()), own
    if isinstance(value, list | tuple):
        return list(value), own
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value)), own
    for kind, members in _MEMBERS.items():
        if isinstance(value, kind):
            return [getattr(value, member) for member in members], own
    if isinstance(value, FunctionType):
        if _of_library(value.__module__):  # it may be a decorator round one of the user's
            return [value.__qualname__, getattr(value, "__wrapped__", None)], own
        names = list(_names(value.__code__))
        used = [value.__globals__.get(name) for name in names]
        modules = [each for each in used if isinstance(each, ModuleType) and not _of_library(each.__name__)]
        used += [vars(module).get(name) for module in modules for name in names]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used], True
    if isinstance(value, CellType):
        with suppress(ValueError):  # its variable has no value yet
            return [value.cell_contents], own
    if isinstance(value, type):
        defined = [member for name, member in vars(value).items() if callable(member) or name[:2] != "__"]
        return [] if _of_library(value.__module__) else [*defined, *value.__bases__], own
    if isinstance(value, SimpleNamespace | Namespace):
        return [vars(value)], own
    # Loggers, threads and the like hold no weights, and lead to all else in the process.
    if isinstance(value, Mapping) or type(value).__module__.partition(".")[0] in sys.stdlib_module_names:
        return [getattr(value, "__wrapped__", None), getattr(value, "__self__", None)], own
    own = not _of_library(type(value).__module__)
    return [type(value), _attributes(value)], own


def _attributes(value: Any) -> list[Any]:
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    return [getattr(value, name, None) for name in ("__dict__", *slots) if name != "__weakref__"]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _of_library(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in sys.stdlib_module_names or "-packages" in file
