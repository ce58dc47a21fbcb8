"""The hooks that a plugin implements. Each only registers things."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import pluggy

hookspec = pluggy.HookspecMarker("unslant")
hookimpl = pluggy.HookimplMarker("unslant")


class Register(Protocol):
    """The function that a hook is given, and calls once for each component that it offers."""

    def __call__(
        self,
        name: str,
        factory: Callable[..., Any],
        *,
        aliases: Sequence[str] = (),
        requires: Sequence[str] = (),
        extra: str | None = None,
        train: Callable[..., None] | None = None,
        reopen: Callable[..., Callable[[Any], Any]] | None = None,
        exporter: Callable[..., str] | None = None,
        repair: Callable[..., Any] | None = None,
    ) -> None:
        """Offer a component.

        Args:
            name: What users type, with no space or colon.
            factory: Makes the component. Its keyword arguments are the options: their annotations convert what
                was typed, and the first line of its docstring describes the component.
            aliases: Other names for it.
            requires: The modules that the factory will import. Users are told first if one is missing.
            extra: The extra of the plugin's distribution that installs them.
            train: For a model, `train(base, train, dev, out, **options)`, which serves `unslant train`.
            reopen: For a model that can be exported, `reopen(folder, run)`.
            exporter: How the adapter `onnx` serves `unslant export`.
            repair: For a model, `repair(model, records, rewrite, out, **options)`, which serves `unslant repair` and
                returns a `FineTuned`.
        """


@hookspec
def register_models(register: Register) -> None:
    """`factory(location, *, device, **options)` returns a `Model`.

    `train(base, train, dev, out, *, device, **options)` writes a folder `out` that the factory loads. Either
    may leave out `device` if it runs only on the CPU. `train` is given `negative` if it names it.
    `reopen(folder, run)` returns an export's function from records to outputs, with `run` as the network.
    """


@hookspec
def register_maskers(register: Register) -> None:
    """`factory(**options)` returns a `Masker`."""


@hookspec
def register_estimators(register: Register) -> None:
    """`factory(**options)` returns a `BiasEstimator`."""


@hookspec
def register_mitigators(register: Register) -> None:
    """`factory(**options)` returns a `Mitigator`."""


@hookspec
def register_rules(register: Register) -> None:
    """`factory(**options)` returns an `AugmentationRule`."""


@hookspec
def register_formats(register: Register) -> None:
    """`factory()` returns a `Format`."""


@hookspec
def register_taggers(register: Register) -> None:
    """`factory(location, *, device, **options)` returns a `Tagger`."""


@hookspec
def register_executors(register: Register) -> None:
    """`factory(**options)` returns a function like `map(function, chunks)`: it keeps order, and reads as it goes."""


@hookspec
def register_tasks(register: Register) -> None:
    """`factory()` returns an `unslant.tasks.Task`, whose `name` is the registered one."""


@hookspec
def register_datasets(register: Register) -> None:
    """`factory()` returns a function from a part's name, or "", to its records. Users type `NAME` or `NAME:PART`."""


@hookspec
def register_storages(register: Register) -> None:
    """`factory()` returns a `Storage`. `read` and `write` use the one named `files`."""
