"""One registered thing: a component of any `Kind`."""

import inspect
import re
import shlex
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from unslant.errors import UnslantError
from unslant.registry.options import Option, convert, options_of

Kind = Literal[
    "task", "model", "masker", "estimator", "mitigator", "rule", "format", "dataset", "tagger", "executor", "storage"
]  # fmt: skip

_METHODS: dict[Kind, tuple[str, ...]] = {
    "model": ("__call__",),
    "masker": ("__call__",),
    "estimator": ("counterfactuals", "estimate"),
    "mitigator": ("terms", "fit", "apply"),
    "rule": ("__call__",),
    "format": ("recognises", "read"),
    "tagger": ("__call__",),
    "executor": ("__call__",),
    "task": ("name", "record_types", "bind", "refuse_options"),
    "dataset": ("__call__",),
    "storage": ("read", "write", "rows"),
}
_MODEL_HOOKS = {
    "train": ["base", "train", "dev", "out"],
    "reopen": ["folder", "run"],
    "repair": ["model", "records", "rewrite", "out"],
}


def cause_of(error: BaseException) -> str:
    """A plugin's exception in one line, with the place where it was raised."""
    if isinstance(error, UnslantError):
        return str(error)
    last = traceback.extract_tb(error.__traceback__)[-1]
    ours = last.filename.startswith("<") or Path(last.filename).parent == Path(__file__).parent
    return f"{type(error).__name__}: {error}" + ("" if ours else f" ({last.filename}, line {last.lineno})")


@dataclass(frozen=True)
class Component:
    kind: Kind
    name: str
    factory: Callable[..., Any]
    distribution: str
    aliases: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    extra: str | None = None
    train: Callable[..., None] | None = None
    reopen: Callable[..., Callable[[Any], Any]] | None = None
    exporter: Callable[..., str] | None = None
    repair: Callable[..., Any] | None = None

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.factory) or "").partition("\n")[0]

    @cached_property
    def options(self) -> dict[str, Option]:
        return options_of(self.factory, positional=1 if self.kind in ("model", "tagger") else 0)

    @property
    def train_options(self) -> dict[str, Option]:
        return options_of(self.train, positional=4) if self.train else {}

    @property
    def repair_options(self) -> dict[str, Option]:
        return options_of(self.repair, positional=4) if self.repair else {}

    @property
    def missing(self) -> list[str]:
        tops = {module: module.partition(".")[0] for module in self.requires}
        return [module for module, top in tops.items() if not (sys.modules.get(top) or find_spec(top))]

    @property
    def install_command(self) -> str | None:
        """Only this Python's pip finds the distribution installed. Another would ask PyPI for the name.

        Without an extra there is no command, since a module's name on PyPI may be a stranger's.
        """
        if self.extra is None:
            return None
        python = sys.executable if sys.platform == "win32" else shlex.quote(sys.executable)
        return f'{python} -m pip install "{self.distribution}[{self.extra}]"'

    def fault(self) -> str | None:
        """Why it cannot be used as it was registered."""
        for name in (self.name, *self.aliases):
            if not (isinstance(name, str) and re.fullmatch(r"[^\s:]+", name)):
                return f"users cannot type the name {name!r}: write it without spaces or colons"
            if self.kind == "format" and name != name.lower():
                return f"a format's name is lower case, and {name!r} is not"
        if not all(isinstance(m, str) and m.partition(".")[0].isidentifier() for m in self.requires):
            return f"requires takes the names of modules, not {list(self.requires)}"
        for hook, leading in _MODEL_HOOKS.items():
            if (function := getattr(self, hook)) is not None and self.kind != "model":
                return f"only a model takes {hook}"
            if function is not None and (fault := _signature_fault(hook, function, leading)):
                return fault
        return _signature_fault(
            "its factory", self.factory, ["location"] * (self.kind in ("model", "tagger"))
        )

    def require(self) -> None:
        if self.missing:
            fix = f"Run: {self.install_command}" if self.extra else f"See how to install {self.distribution}."
            raise UnslantError(f"The {self.kind} {self.name!r} needs {', '.join(self.missing)}. {fix}")

    def build(self, given: Mapping[str, Any], *arguments: Any) -> Any:
        self.require()
        options = convert(f"{self.kind} {self.name!r}", self.options, given)
        whose = f"The {self.kind} {self.name!r} of {self.distribution}"
        try:
            made = self.factory(*arguments, **options)
        except (UnslantError, OSError, Warning):
            raise
        except (Exception, SystemExit) as error:
            raise UnslantError(f"{whose} could not be made: {cause_of(error)}") from error
        if lacking := [method for method in _METHODS[self.kind] if not hasattr(made, method)]:
            raise UnslantError(
                f"{whose} is faulty: its factory returned a {type(made).__name__}, which has no {', '.join(lacking)}."
            )
        return made


def _signature_fault(role: str, function: Any, leading: list[str]) -> str | None:
    if not callable(function):
        return f"{role} must be a function or a class, not a {type(function).__name__}"
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError) as error:
        return f"the signature of {role} cannot be read ({error}): wrap it in a function"
    if sum(p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in parameters) < len(leading):
        return f"the arguments of {role} must begin with {', '.join(leading)}"
    if fixed := [p.name for p in parameters[len(leading) :] if p.kind is p.POSITIONAL_ONLY]:
        return f"options are passed by name, and {fixed[0]!r} of {role} is positional-only"
    return None
