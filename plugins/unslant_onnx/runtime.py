"""One graph in ONNX Runtime, on the device that was asked for or not at all."""

import os
import platform
import re
import sys
from contextlib import redirect_stdout
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from unslant import UnslantError
from unslant_torch import Features
from unslant_torch.inputs import parse_device, warn_of_mixed_versions

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_WITH_VNNI = {"AVX512_CLX", "AVX512_ICL", "AVX512_SPR"}
_SLOW_ON_CPU = ["SkipLayerNormFusion"]
_CUDA_OPTIONS = {
    "use_tf32": 0,  # TF32 is not fp32
    "enable_skip_layer_norm_strict_mode": 1,  # or older versions sum a variance in fp16, which overflows
    "sdpa_kernel": 0b1110111,  # a bit for each kernel of attention but cuDNN's, which plans each shape anew
}
_PACKAGES = ("onnxruntime", "onnxruntime-gpu")
_REINSTALL = "Run: pip uninstall onnxruntime onnxruntime-gpu, and then pip install"
_OUT_OF_MEMORY = re.compile(
    r"failed to allocate|out of memory|bad.alloc|alloc_failed|available memory of", re.I
)


def check_installation(device: str) -> None:
    if all(list(metadata.distributions(name=name)) for name in _PACKAGES):
        raise UnslantError(
            "onnxruntime and onnxruntime-gpu are both installed, and have overwritten each other's files. "
            f"{_REINSTALL} only one of them."
        )
    if parse_device(device)[0] == "cuda" and _CUDA not in onnxruntime.get_available_providers():
        raise UnslantError(
            f"The device {device} was asked for, but this onnxruntime was built without CUDA. "
            f"{_REINSTALL} onnxruntime-gpu. Or use the device cpu."
        )


def _threads() -> int:
    """0 for every core."""
    threads = os.environ.get("OMP_NUM_THREADS", "")  # as for torch; Ray and batch schedulers set it
    return int(threads) if threads.isdecimal() else 0


def batch_tokens(precision: str) -> int | None:
    """In int8, one core is fastest while a batch stays in its own cache. `None` is the usual size."""
    return 256 if precision == "int8" and _threads() == 1 else None


def safe_weight_bits() -> int:
    """On x86 without VNNI the quick int8 products can overflow, unless the weights have 7 bits."""
    simd = np.show_config(mode="dicts")["SIMD Extensions"]
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return 7 if is_x86 and not _WITH_VNNI & {*simd.get("baseline", ()), *simd.get("found", ())} else 8


def _settings(weight_bits: int) -> Any:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = _threads()
    settings.enable_mem_pattern = False  # it keeps a plan for every shape, and batches have hundreds
    if weight_bits > safe_weight_bits():  # these kernels cannot overflow, but take half as long again
        settings.add_session_config_entry("session.x64quantprecision", "1")
    settings.add_session_config_entry("session.force_spinning_stop", "1")  # frees the cores between batches
    return settings


class Session:
    def __init__(self, graph: Path, device: str, weight_bits: int = 8) -> None:
        check_installation(device)
        kind, index = parse_device(device)
        self._on_gpu = kind == "cuda"
        providers: list[Any] = [_CPU]
        if self._on_gpu:
            warn_of_mixed_versions()
            # Given a device_id, it logs "No registered plugin EP device found" although it finds the GPU.
            providers.insert(0, (_CUDA, _CUDA_OPTIONS | ({"device_id": index} if index else {})))
        try:
            with redirect_stdout(sys.stderr):  # it prints its troubles, and predictions may be going there
                if self._on_gpu:
                    onnxruntime.preload_dlls()  # finds the CUDA libraries that pip installed
                self._session = onnxruntime.InferenceSession(
                    graph,
                    _settings(weight_bits),
                    providers,
                    enable_fallback=False,
                    disabled_optimizers=[] if self._on_gpu else _SLOW_ON_CPU,
                )
        except Exception as error:  # its exceptions share no base class
            fix = "Check the driver and CUDA_VISIBLE_DEVICES, and" if self._on_gpu else "Check"
            raise UnslantError(
                f"ONNX Runtime cannot start {graph} on {device}: {str(error).strip()}\n"
                f"{fix} that the folder was copied whole."
            ) from error
        # Where CUDA's libraries are missing it only logs that, and carries on with the CPU.
        if self._on_gpu and self._session.get_providers()[0] != _CUDA:
            raise UnslantError(
                f"The device {device} was asked for, but ONNX Runtime could not load CUDA's libraries; its message "
                f"above names the one. It is built for CUDA {onnxruntime.cuda_version or 'of another version'}, "
                'which the driver and any torch beside it must match. Run: pip install "onnxruntime-gpu[cuda,cudnn]", '
                "or use the device cpu."
            )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name

    def __call__(self, batch: Features) -> NDArray[Any]:
        try:
            output: NDArray[Any] = self._run({name: batch[name] for name in self._inputs})
        except MemoryError:
            raise
        except Exception as error:
            if _OUT_OF_MEMORY.search(str(error)):
                raise MemoryError from None
            shapes = ", ".join(f"{name} {list(array.shape)}" for name, array in batch.items())
            raise UnslantError(f"The exported graph fails on {shapes}: {str(error).strip()}") from error
        return output

    def _run(self, inputs: Features) -> Any:
        if not self._on_gpu:
            return self._session.run([self._output], inputs)[0]
        binding = self._session.io_binding()
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)  # copied once, to wherever its readers run
        binding.bind_output(self._output, "cpu")
        self._session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()[0]
