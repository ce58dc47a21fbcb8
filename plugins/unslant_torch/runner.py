"""Runs a torch network on a device."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unslant import UnslantError
from unslant_torch.batching import Batches
from unslant_torch.cache import Cache, Distinct
from unslant_torch.features import Features, collate
from unslant_torch.options import Precision, check_positive, parse_device

_DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def find_device(name: str) -> torch.device:
    kind, index = parse_device(name)
    if kind == "cuda" and index >= (count := torch.cuda.device_count()):
        cause = (
            f"torch finds {count} GPUs. Check the driver and CUDA_VISIBLE_DEVICES"
            if torch.backends.cuda.is_built()  # type: ignore[no-untyped-call]
            else f"torch {torch.__version__} was built without CUDA. Install a CUDA build of torch"
        )
        raise UnslantError(f"The device {name} was asked for, but {cause}, or use the device cpu.")
    return torch.device(name)


def tensors(rows: Sequence[Features], device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in collate(rows).items()}


def _fingerprint(network: nn.Module) -> str:
    """Covers the weights, and the settings that no weight shows, such as the number of heads."""
    digest = sha256(repr(network).encode())
    for module in network.modules():
        if hasattr(module.__class__, "config_class"):
            digest.update(json.dumps(module.config.to_dict(), sort_keys=True).encode())  # type: ignore[operator, union-attr]
    for weight in network.state_dict().values():
        digest.update(weight.contiguous().numpy())
    return digest.hexdigest()


def _forward(network: nn.Module, device: torch.device, batch: Features) -> NDArray[np.float32]:
    try:
        with torch.inference_mode():
            inputs = {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
            logits: NDArray[np.float32] = network(**inputs).float().cpu().numpy()
    except torch.OutOfMemoryError:
        raise MemoryError from None
    return logits


class Runner:
    def __init__(
        self,
        network: nn.Module,
        device: torch.device,
        batch_tokens: int | None = None,
        cache: Cache | None = None,
    ) -> None:
        self.network = network
        self._run = Distinct(Batches(partial(_forward, network, device), device.type, batch_tokens), cache)

    def __call__(self, rows: Iterable[Features]) -> NDArray[np.float32]:
        """Logits for one or more rows, in their order."""
        return self._run(rows)


def start(
    build: Callable[[], nn.Module],
    device: str,
    precision: Precision = "fp32",
    batch_tokens: int | None = None,
    cache: str | Path | None = None,
) -> Runner:
    check_positive("batch_tokens", batch_tokens)
    found, network = find_device(device), build()
    kept = Cache(cache, f"torch {found.type} {precision} {_fingerprint(network)}") if cache else None
    return Runner(network.to(found, _DTYPES[precision]).eval(), found, batch_tokens, kept)
