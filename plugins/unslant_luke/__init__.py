"""LUKE (Yamada et al.), as transformers' LukeForEntityPairClassification saves it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from unslant import Model, Pair
from unslant.plugin import Register, hookimpl
from unslant_torch.options import Names, RunOptions, TrainOptions, TrainSettings

__all__: list[str] = []


def _load(
    location: str | Path,
    *,
    device: str = "cpu",
    labels: Names | None = None,
    max_length: int | None = None,
    **options: Unpack[RunOptions],
) -> Model[Pair]:
    """A LukeForEntityPairClassification folder or hub name."""
    from unslant_luke.loading import load

    return load(str(location), labels, max_length, device, options)


def _train(
    base: str | Path,
    train: Sequence[Pair],
    dev: Sequence[Pair] | None,
    out: str | Path,
    *,
    device: str = "cpu",
    negative: str | None = None,
    max_length: int | None = None,
    **options: Unpack[TrainOptions],
) -> None:
    settings = TrainSettings(**options)

    from unslant_luke.training import recipe
    from unslant_torch.training import fine_tune

    prepared = recipe(str(base), max_length)
    fine_tune(prepared, train, dev or (), out, device=device, negative=negative, settings=settings)


def _reopen(folder: Path, run: Any) -> Any:
    from unslant_luke.features import EntityInput
    from unslant_torch.exporting import reopen

    return reopen(EntityInput, folder, run)


@hookimpl
def register_models(register: Register) -> None:
    register(
        "luke",
        _load,
        train=_train,
        reopen=_reopen,
        requires=["torch", "transformers", "safetensors"],
        extra="torch",
    )
