"""Exports to ONNX, and runs an export with ONNX Runtime.

running, without torch:  folder, runtime, model
exporting:               exporting, probes, checking, calibrating; fused, entities and graph, or traced; int8
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from unslant import Model
from unslant.plugin import Register, hookimpl


def _load(
    location: str | Path,
    *,
    device: str = "cpu",
    precision: Literal["fp32", "fp16", "int8"] | None = None,
    rerun_margin: float | None = None,
    batch_tokens: int | None = None,
    cache: str | Path | None = None,
) -> Model[Any]:
    """A folder written by `unslant export`."""
    from unslant_onnx.model import Exported, Options
    from unslant_torch.inputs import absolute

    options = Options(device, precision, rerun_margin, batch_tokens, absolute(cache) if cache else None)
    return Exported(absolute(location), options)


def _export(
    adapter: str, model: Model[Any], out: Path, records: Sequence[Any], precisions: Sequence[str], device: str
) -> str:
    from unslant_onnx.exporting import export

    return export(adapter, model, out, records, precisions, device)


@hookimpl
def register_models(register: Register) -> None:
    register("onnx", _load, exporter=_export, requires=["onnxruntime", "tokenizers"], extra="onnx")
