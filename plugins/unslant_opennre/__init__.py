"""The BERT sentence classifiers of OpenNRE (Han et al.)."""

from pathlib import Path
from typing import Any, Unpack

from unslant import Model, Pair
from unslant.plugin import Register, hookimpl
from unslant_torch.options import Names, RunOptions

__all__: list[str] = []


def _load(
    location: str | Path,
    *,
    device: str = "cpu",
    encoder: str | Path | None = None,
    labels: Names | None = None,
    mask_entity: bool = False,
    max_length: int | None = None,
    **options: Unpack[RunOptions],
) -> Model[Pair]:
    """An OpenNRE checkpoint (.pth.tar) with either of its BERT encoders."""
    from unslant_opennre.loading import load

    return load(
        Path(location).expanduser().absolute(), encoder, labels, mask_entity, max_length, device, options
    )


def _reopen(folder: Path, run: Any) -> Any:
    from unslant_opennre.features import StretchInput
    from unslant_torch.exporting import reopen

    return reopen(StretchInput, folder, run)


@hookimpl
def register_models(register: Register) -> None:
    register(
        "opennre", _load, reopen=_reopen, requires=["torch", "transformers", "safetensors"], extra="torch"
    )
