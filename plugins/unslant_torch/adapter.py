"""The base class of an adapter. It imports nothing heavy, since every command loads it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from unslant import Model, Pair
from unslant.plugin import FineTuned, Register
from unslant_torch.checkpoint import Checkpoint, Untrained, options_of
from unslant_torch.options import RepairSettings, RunSettings, TrainSettings

if TYPE_CHECKING:
    from torch import nn

    from unslant_torch.weights import State


class Adapter:
    """The base of an adapter for a PyTorch relation model that is built on an encoder of transformers.

    A subclass names a featuriser and writes `read` and `network`. Its models then have batching, devices,
    the cache, `repair` and export, and with `start` also `train`. The first line of its docstring
    describes it in `unslant plugins`. The methods import torch themselves, so that other commands start fast.

    Attributes:
        name: What users write before the colon.
        featuriser: A frozen dataclass that is called with a `Pair` and returns `as_features(...)`. Its first
            field is `pieces`, one is `max_length`, and the others can be written as JSON. The kit lowers
            `max_length` to what the encoder allows, or sets it as the user asks. It may have
            `sees_names = False`, and `many(pairs)` if it is faster on a batch.
        meanings: What to tell a user who leaves out an option that `read` requires.
        on_hub: Whether a location that is no path is looked for on the model hub.
    """

    name: ClassVar[str]
    featuriser: ClassVar[type]
    meanings: ClassVar[Mapping[str, str]] = {}
    on_hub: ClassVar[bool] = False

    def read(self, source: str, weights: Path, /, *arguments: Any, **options: Any) -> Checkpoint:
        """Describe a checkpoint that other code trained. A folder that unslant wrote describes itself.

        `source` is its folder or hub name, and `weights` its file on disk. A subclass declares the adapter's
        options as annotated keyword arguments.
        """
        raise NotImplementedError(f"{type(self).__name__} has no method read")

    def network(self, config: Mapping[str, Any], label_count: int, state: "State") -> "nn.Module":
        """Make the network, and `fill` it with `state`: the checkpoint's weights, or after training its own.

        It takes the featuriser's arrays as keyword arguments, padded with 0, and gives logits.
        """
        raise NotImplementedError(f"{type(self).__name__} has no method network")

    def start(
        self, base: str, train: Sequence[Pair], dev: Sequence[Pair], /, *arguments: Any, **options: Any
    ) -> Untrained:
        """Prepare a new model from the pretrained encoder `base`, with options as in `read`. `train` needs this."""
        raise NotImplementedError(f"{type(self).__name__} has no method start")

    def write_more(self, featurise: Any, folder: Path, saved: Mapping[str, Any]) -> None:
        """Add files for other libraries to a saved folder. Its description `saved` has `labels` and `encoder`."""

    def register(self, register: Register, *, extra: str | None = None) -> None:
        """Offer the adapter. `extra` is the plugin's own extra that installs `unslant[torch]`, if it has one."""
        trains = type(self).start is not Adapter.start
        register(
            self.name,
            self._with_options(self._load, RunSettings, self.read),
            train=self._with_options(self._train, TrainSettings, self.start) if trains else None,
            repair=self._with_options(self._repair, RepairSettings),
            reopen=self._reopen,
            requires=["torch", "transformers", "safetensors"],
            extra=extra,
        )

    def _with_options(self, hook: Callable[..., Any], *takers: Callable[..., Any]) -> Callable[..., Any]:
        """`hook`, with the options of `takers` in its signature, where the registry looks for them."""

        def joined(*arguments: Any, **options: Any) -> Any:
            return hook(*arguments, **options)

        *shared, _ = inspect.signature(hook).parameters.values()
        own = [_optional(option) for taker in reversed(takers) for option in options_of(taker)]
        joined.__signature__ = inspect.Signature(sorted([*own, *shared], key=lambda p: p.kind))  # type: ignore[attr-defined]
        joined.__doc__, joined.__module__ = type(self).__doc__, type(self).__module__
        return joined

    def _load(self, location: str | Path, **options: Any) -> Model[Pair]:
        from unslant_torch.model import RelationModel

        own, running = _split(options, self.read)
        return RelationModel(self, str(location), own, RunSettings(**running))

    def _train(
        self,
        base: str | Path,
        train: Sequence[Pair],
        dev: Sequence[Pair] | None,
        out: str | Path,
        *,
        device: str = "cpu",
        negative: str | None = None,
        max_length: int | None = None,
        **options: Any,
    ) -> None:
        own, training = _split(options, self.start)
        settings = TrainSettings(**training)

        from unslant_torch.model import start
        from unslant_torch.training import fine_tune

        untrained = start(self, (str(base), train, dev or ()), own, max_length)
        fine_tune(self, untrained, train, dev or (), out, device=device, negative=negative, settings=settings)

    def _repair(
        self,
        model: Any,
        records: Sequence[Pair],
        rewrite: Callable[[Pair, Random], Pair],
        out: Path,
        *,
        negative: str | None = None,
        **options: Any,
    ) -> FineTuned:
        from unslant_torch.repairing import repair

        return repair(model, records, rewrite, out, negative, RepairSettings(**options))

    def _reopen(self, folder: Path, run: Any) -> Any:
        from unslant_torch.exporting import reopen

        return reopen(self.featuriser, folder, run)


def _optional(option: inspect.Parameter) -> inspect.Parameter:
    """A folder that describes itself needs no option, so the kit asks for the missing ones itself."""
    if option.default is not option.empty:
        return option
    annotation = Any if option.annotation is option.empty else option.annotation | None
    return option.replace(default=None, annotation=annotation)


def _split(options: Mapping[str, Any], method: Callable[..., Any]) -> tuple[dict[str, Any], Any]:
    """The method's own options that have a value, and the others."""
    names = {option.name for option in options_of(method)}
    own = {name: value for name, value in options.items() if name in names and value is not None}
    return own, {name: value for name, value in options.items() if name not in names}
