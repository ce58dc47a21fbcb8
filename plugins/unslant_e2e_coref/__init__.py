"""End-to-end coreference (Lee, He and Zettlemoyer 2018), kept in AllenNLP's archives."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any, Literal, Unpack

from unslant import Document, Model
from unslant.plugin import FineTuned, Register, hookimpl
from unslant_e2e_coref.options import RepairOptions, TrainOptions

__all__: list[str] = []


def _load(
    location: str | Path,
    *,
    device: str = "cpu",
    encoder: str | Path | None = None,
    precision: Literal["fp32", "bf16"] = "fp32",
    spans_per_word: float | None = None,
    max_antecedents: int | None = None,
) -> Model[Document]:
    """E2E-Coref from an AllenNLP model.tar.gz or from `unslant train`, without AllenNLP."""
    from unslant_e2e_coref.resolver import Loaded

    pruning = {"spans_per_word": spans_per_word, "max_antecedents": max_antecedents}
    return Loaded(Path(location).expanduser(), encoder, pruning, device, precision)


def _train(
    base: str | Path,
    train: Sequence[Document],
    dev: Sequence[Document],
    out: str | Path,
    *,
    device: str = "cpu",
    encoder: str | Path | None = None,
    **options: Unpack[TrainOptions],
) -> None:
    from unslant_e2e_coref.training import train_folder

    train_folder(str(base), encoder, train, dev, Path(out), device, options)


def _repair(
    model: Any,
    records: Sequence[Document],
    rewrite: Callable[[Document, Random], Document],
    out: Path,
    **options: Unpack[RepairOptions],
) -> FineTuned:
    from unslant_e2e_coref.training import repair

    return repair(model, records, rewrite, out, options)


def _reopen(folder: Path, run: Any) -> Model[Document]:
    from unslant_e2e_coref.resolver import reopen

    return reopen(folder, run)


@hookimpl
def register_models(register: Register) -> None:
    register(
        "e2e",
        _load,
        train=_train,
        repair=_repair,
        reopen=_reopen,
        requires=["torch", "transformers", "safetensors"],
        extra="torch",
    )
