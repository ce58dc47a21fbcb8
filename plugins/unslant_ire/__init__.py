"""The entity-marker model of Zhou and Chen, "An Improved Baseline for Sentence-level Relation Extraction"."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from unslant import Model, Pair
from unslant.plugin import Register, hookimpl
from unslant_ire.markers import Format
from unslant_torch.options import Files, Names, RunOptions, TrainOptions, TrainSettings

__all__: list[str] = []


def _load(
    location: str | Path,
    *,
    device: str = "cpu",
    encoder: str | Path | None = None,
    markers: Format | None = None,
    labels: Names | None = None,
    added_tokens: Names | None = None,
    training_files: Files | None = None,
    max_length: int | None = None,
    **options: Unpack[RunOptions],
) -> Model[Pair]:
    """Entity markers on a BERT or RoBERTa encoder (Zhou and Chen's improved baseline)."""
    from unslant_ire.loading import Facts, load

    facts = Facts(encoder, markers, labels, added_tokens, training_files)
    return load(Path(location).expanduser().absolute(), facts, max_length, device, options)


def _train(
    base: str | Path,
    train: Sequence[Pair],
    dev: Sequence[Pair] | None,
    out: str | Path,
    *,
    device: str = "cpu",
    negative: str | None = None,
    markers: Format | None = None,
    max_length: int | None = None,
    **options: Unpack[TrainOptions],
) -> None:
    settings = TrainSettings(**options)

    from unslant_ire.training import recipe
    from unslant_torch.training import fine_tune

    dev = dev or ()
    prepared = recipe(str(base), [*train, *dev], markers, max_length)
    fine_tune(prepared, train, dev, out, device=device, negative=negative, settings=settings)


def _reopen(folder: Path, run: Any) -> Any:
    from unslant_ire.features import MarkedInput
    from unslant_torch.exporting import reopen

    return reopen(MarkedInput, folder, run)


@hookimpl
def register_models(register: Register) -> None:
    register(
        "ire",
        _load,
        train=_train,
        reopen=_reopen,
        requires=["torch", "transformers", "safetensors"],
        extra="torch",
    )
