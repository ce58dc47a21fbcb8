"""Runs a network on a device, in batches of a fixed number of tokens."""

import re
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unslant import UnslantError
from unslant_torch.features import Features, by_budget, collate, length
from unslant_torch.options import Precision, check_positive

_DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
# A CPU is fastest while a batch stays in its cache, a GPU when it is kept full.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}


def find_device(name: str) -> torch.device:
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise UnslantError(f"Unknown device {name!r}. Choose cpu, cuda or cuda:N.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        cause = (
            f"torch finds {count} GPUs. Check the driver and CUDA_VISIBLE_DEVICES"
            if torch.backends.cuda.is_built()  # type: ignore[no-untyped-call]
            else f"torch {torch.__version__} was built without CUDA. Install a CUDA build of torch"
        )
        raise UnslantError(f"The device {name} was asked for, but {cause}, or use the device cpu.")
    return device


def tensors(rows: Sequence[Features], device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in collate(rows).items()}


class Runner:
    def __init__(self, network: nn.Module, device: torch.device, batch_tokens: int | None = None) -> None:
        self.network = network
        self.device = device
        self.batch_tokens = batch_tokens or _BATCH_TOKENS[device.type]

    @classmethod
    def start(
        cls,
        build: Callable[[], nn.Module],
        device: str,
        precision: Precision = "fp32",
        batch_tokens: int | None = None,
    ) -> Self:
        check_positive("batch_tokens", batch_tokens)
        found = find_device(device)
        return cls(build().to(found, _DTYPES[precision]).eval(), found, batch_tokens)

    def __call__(self, rows: Sequence[Features]) -> NDArray[np.float32]:
        """Logits for one or more rows, in their order."""
        batches = list(by_budget(rows, self.batch_tokens))
        with torch.inference_mode():
            outputs = [self._run([rows[row] for row in batch]) for batch in batches]
            logits = torch.cat(outputs).float().cpu().numpy()
        return logits[np.argsort(np.concatenate(batches))]

    def _run(self, rows: Sequence[Features]) -> Tensor:
        tokens = len(rows) * length(rows[0])
        if len(rows) == 1 or tokens <= self.batch_tokens:
            try:
                logits: Tensor = self.network(**tensors(rows, self.device))
                return logits
            except torch.OutOfMemoryError:
                if len(rows) == 1:
                    raise UnslantError(
                        "The GPU has no memory for even one input. Use precision=fp16, or the device cpu."
                    ) from None
                self.batch_tokens = tokens // 2
        # Outside the handler, whose traceback keeps the failed batch's tensors alive.
        half = len(rows) // 2
        return torch.cat([self._run(rows[:half]), self._run(rows[half:])])
