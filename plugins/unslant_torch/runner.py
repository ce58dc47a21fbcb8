"""Runs a torch network on a device."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from hashlib import sha256

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from unslant import UnslantError
from unslant_torch.batching import Batches, RunRows, without_overflow
from unslant_torch.cache import Cached, each_once
from unslant_torch.cuda import warn_of_mixed_versions
from unslant_torch.features import Features, collate
from unslant_torch.options import Precision, RunSettings, parse_device

_DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def _usable_gpus() -> int:
    """With a driver that is too old for torch, `device_count` still counts its GPUs."""
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def find_device(name: str) -> torch.device:
    kind, index = parse_device(name)
    if kind == "cuda" and index >= (count := _usable_gpus()):
        cause = (
            f"torch finds {count} GPUs. Check the driver and CUDA_VISIBLE_DEVICES"
            if torch.backends.cuda.is_built()  # type: ignore[no-untyped-call]
            else f"torch {torch.__version__} was built without CUDA. Install a CUDA build of torch"
        )
        raise UnslantError(f"The device {name} was asked for, but {cause}, or use the device cpu.")
    if kind == "cuda":
        warn_of_mixed_versions()
    return torch.device(name)


def has_fast_bf16(device: torch.device) -> bool:
    """Whether this is a processor with instructions for bf16. Others take longer over it than over fp32."""
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _tensors(network: nn.Module) -> dict[str, Tensor]:
    return {**dict(network.named_parameters()), **dict(network.named_buffers())}


def in_precision(network: nn.Module, precision: Precision) -> nn.Module:
    """Cast it in place, but for rotary frequencies and the modules that its architecture keeps in fp32."""
    lists = "_keep_in_fp32_modules", "_keep_in_fp32_modules_strict"
    kept = {
        name for module in network.modules() for each in lists for name in getattr(module, each, None) or ()
    }
    stays = re.compile(rf"inv_freq$|(^|\.)({'|'.join(kept) or '(?!)'})(\.|$)")
    for name, tensor in _tensors(network).items():
        if tensor.is_floating_point() and not stays.search(name):
            tensor.data = tensor.data.to(_DTYPES[precision])
    return network


def attention_kernels(device: torch.device) -> AbstractContextManager[object]:
    """On a GPU, all but cuDNN's, which builds a plan for each shape of batch."""
    kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    return sdpa_kernel(kernels) if device.type == "cuda" else nullcontext()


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


def _send(network: nn.Module, device: torch.device, batch: Features) -> Tensor:
    """On a GPU this only queues the work: nothing in it waits for the batches before."""
    try:
        with torch.inference_mode(), attention_kernels(device):
            inputs = {name: torch.from_numpy(array) for name, array in batch.items()}
            if device.type == "cuda":
                inputs = {
                    name: ids.pin_memory().to(device, non_blocking=True) for name, ids in inputs.items()
                }
            output = network(**inputs)
            logits: Tensor = getattr(output, "logits", output).float()
    except torch.OutOfMemoryError:
        raise MemoryError from None
    return logits


def _read(logits: Tensor) -> NDArray[np.float32]:
    return logits.cpu().numpy()


def batched(network: nn.Module, device: torch.device, batch_tokens: int | None = None) -> RunRows:
    return Batches(partial(_send, network, device), device.type, batch_tokens, _read)


def logits_of(
    network: nn.Module, device: torch.device, batch_tokens: int | None = None
) -> Callable[[Iterable[Features]], NDArray[np.float32]]:
    """The function from one or more rows to their logits, in their order."""
    return partial(each_once, batched(network, device, batch_tokens))


def start(build: Callable[[], nn.Module], settings: RunSettings) -> RunRows:
    found, network = find_device(settings.device), build()
    identity = f"torch {found.type} {settings.precision} {_fingerprint(network)}" if settings.cache else ""
    run = batched(in_precision(network, settings.precision).to(found).eval(), found, settings.batch_tokens)
    if settings.precision != "fp32" and torch.float32 in (t.dtype for t in _tensors(network).values()):
        identity += " partly in fp32"  # earlier caches hold the scores of a network that was cast whole
    if settings.precision == "fp16":
        run = without_overflow(run, "Use precision=bf16 or fp32.")
    return Cached(run, settings.cache, identity) if settings.cache else run
