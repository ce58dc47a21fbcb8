"""The CUDA path against a stand-in for the provider, and on a real GPU if UNSLANT_TEST_CUDA is set."""

import os
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest

import tiny
import unslant
from e2e.archives import story
from unslant import UnslantError
from unslant_onnx import runtime

CORPUS = tiny.corpus()
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
on_a_gpu = pytest.mark.skipif(
    not os.environ.get("UNSLANT_TEST_CUDA"), reason="set UNSLANT_TEST_CUDA=1 on a GPU"
)


@pytest.fixture
def gpu(monkeypatch):
    """Says that it is CUDA, and runs the real session and its real I/O binding on the CPU."""
    state = SimpleNamespace(providers=[CUDA, CPU], room=10**6, batches=[], failure=None)

    class Session(onnxruntime.InferenceSession):
        run = None

        def __init__(self, graph, settings, providers, *, enable_fallback, disabled_optimizers):
            state.asked, state.fallback = providers, enable_fallback
            if state.failure:
                raise RuntimeError(state.failure)
            super().__init__(graph, settings, [CPU])

        def get_providers(self):
            return state.providers

        def run_with_iobinding(self, binding):
            super().run_with_iobinding(binding)
            state.batches.append(len(binding.copy_outputs_to_cpu()[0]))
            if state.batches[-1] > state.room:
                raise RuntimeError(
                    "BFCArena::AllocateRawInternal Failed to allocate memory for requested buffer"
                )

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    return state


@pytest.fixture(scope="module")
def luke(exports):
    model, folder = exports("luke")
    return f"onnx:{folder}", model(CORPUS)


def test_it_binds_its_inputs_and_allows_no_fallback(luke, gpu):
    np.testing.assert_allclose(unslant.load(luke[0], device="cuda:1")(CORPUS), luke[1], atol=1e-4)
    assert gpu.asked[0] == (CUDA, {"device_id": 1, "use_tf32": 0}) and gpu.fallback is False


def test_running_out_of_memory_halves_the_batch(luke, gpu):
    gpu.room, model = 5, unslant.load(luke[0], device="cuda")
    np.testing.assert_allclose(model(CORPUS), luke[1], atol=1e-4)
    assert gpu.batches[0] == len(CORPUS) and gpu.batches[-1] <= 5
    gpu.room = 0
    with pytest.raises(UnslantError, match="even one input"):
        model(CORPUS)


def test_every_way_of_not_getting_cuda_is_an_error(luke, gpu, monkeypatch):
    gpu.providers = [CPU]
    with pytest.raises(UnslantError, match="could not load CUDA's libraries"):
        unslant.load(luke[0], device="cuda")
    gpu.failure = "CUDA failure 100: no CUDA-capable device is detected"
    with pytest.raises(UnslantError, match="no CUDA-capable device"):
        unslant.load(luke[0], device="cuda")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CPU])
    with pytest.raises(UnslantError, match="built without CUDA"):
        unslant.load(luke[0], device="cuda")


def test_both_runtimes_at_once_are_diagnosed(luke, tmp_path, monkeypatch):
    for name in runtime._PACKAGES:
        (tmp_path / f"{name.replace('-', '_')}-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UnslantError, match="both installed"):
        unslant.load(luke[0])


@on_a_gpu
@pytest.mark.opt_in
@pytest.mark.parametrize(
    "kind", ["ire:roberta", "luke", "luke:plain", "spanbert:ner_text", "opennre:entities"]
)
def test_on_a_gpu_both_backends_follow_the_cpu(exports, sources, kind):
    model, folder = exports(kind)
    for spec, options in (sources(kind), (f"onnx:{folder}", {})):
        for precision, tolerance in (("fp32", 1e-3), ("fp16", 0.05)):
            found = unslant.load(spec, device="cuda", precision=precision, **options)(CORPUS)
            np.testing.assert_allclose(found, model(CORPUS), atol=tolerance)


@on_a_gpu
@pytest.mark.opt_in
def test_on_a_gpu_a_resolver_exports_and_follows_the_cpu(exports, sources, tmp_path):
    unslant.export(sources("e2e")[0], tmp_path, device="cuda")
    documents = [story(0, 30).unlabelled()]
    assert unslant.load(f"onnx:{tmp_path}", device="cuda")(documents) == exports("e2e")[0](documents)
