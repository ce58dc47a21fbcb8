"""The relation classifier of Joshi et al., "SpanBERT", as the original repository's run_tacred.py saves it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from unslant import Model, Pair
from unslant.plugin import Register, hookimpl
from unslant_spanbert.tables import Mode, TypeTokens
from unslant_torch.options import Files, Names, RunOptions, TrainOptions, TrainSettings

__all__: list[str] = []


def _load(
    location: str | Path,
    *,
    device: str = "cpu",
    features: Mode | None = None,
    labels: Names | None = None,
    type_tokens: TypeTokens | None = None,
    training_files: Files | None = None,
    negative_label: str | None = None,
    tokenizer: str | Path | None = None,
    lowercase: bool | None = None,
    max_length: int | None = None,
    **options: Unpack[RunOptions],
) -> Model[Pair]:
    """A checkpoint of SpanBERT's run_tacred.py, in any of its four feature modes."""
    from unslant_spanbert.loading import Facts, load

    facts = Facts(features, labels, type_tokens, training_files, negative_label, tokenizer, lowercase)
    return load(str(location), facts, max_length, device, options)


def _train(
    base: str | Path,
    train: Sequence[Pair],
    dev: Sequence[Pair] | None,
    out: str | Path,
    *,
    device: str = "cpu",
    negative: str | None = None,
    features: Mode = "text",
    max_length: int | None = None,
    **options: Unpack[TrainOptions],
) -> None:
    settings = TrainSettings(**options)

    from unslant_spanbert.training import recipe
    from unslant_torch.training import fine_tune

    dev = dev or ()
    prepared = recipe(str(base), [*dev, *train], features, max_length)
    fine_tune(prepared, train, dev, out, device=device, negative=negative, settings=settings)


def _reopen(folder: Path, run: Any) -> Any:
    from unslant_spanbert.features import ModeInput
    from unslant_torch.exporting import reopen

    return reopen(ModeInput, folder, run)


@hookimpl
def register_models(register: Register) -> None:
    register(
        "spanbert",
        _load,
        train=_train,
        reopen=_reopen,
        requires=["torch", "transformers", "safetensors"],
        extra="torch",
    )
