"""One registered thing: a model adapter, masker, estimator, mitigator, rule or format."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal

from unslant.errors import UnslantError
from unslant.registry.options import Option, convert, options_of

Kind = Literal["model", "masker", "estimator", "mitigator", "rule", "format"]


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

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.factory) or "").partition("\n")[0]

    @property
    def options(self) -> dict[str, Option]:
        return options_of(self.factory, positional=1 if self.kind == "model" else 0)

    @property
    def train_options(self) -> dict[str, Option]:
        return options_of(self.train, positional=4) if self.train else {}

    @property
    def missing(self) -> list[str]:
        return [module for module in self.requires if find_spec(module.partition(".")[0]) is None]

    @property
    def install_command(self) -> str:
        if self.extra is None:
            return f"pip install {' '.join(self.missing)}"
        return f'pip install "{self.distribution}[{self.extra}]"'

    def require(self) -> None:
        if self.missing:
            clone = f' (in a clone: pip install ".[{self.extra}]")' if self.extra else ""
            raise UnslantError(
                f"The {self.kind} {self.name!r} needs {', '.join(self.missing)}. Run: {self.install_command}{clone}"
            )

    def build(self, given: Mapping[str, Any], *arguments: Any) -> Any:
        self.require()
        return self.factory(*arguments, **convert(f"{self.kind} {self.name!r}", self.options, given))
