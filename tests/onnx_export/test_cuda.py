"""The CUDA path against a stand-in for the provider, and on a real GPU if UNSLANT_TEST_CUDA is set."""

import os
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
from scipy.special import log_softmax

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
    provider, options = gpu.asked[0]
    assert (provider, gpu.fallback, options["device_id"], options["use_tf32"]) == (CUDA, False, 1, 0)
    assert options["enable_skip_layer_norm_strict_mode"] == 1


def test_what_the_runtime_prints_stays_off_standard_output(luke, gpu, monkeypatch, capsys):
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load libcudnn.so.9"))
    unslant.load(luke[0], device="cuda")
    printed = capsys.readouterr()
    assert not printed.out and "libcudnn" in printed.err


def test_cudnn_for_two_versions_of_cuda_is_diagnosed(luke, gpu, tmp_path, monkeypatch):
    for version in (12, 13):
        (tmp_path / f"nvidia_cudnn_cu{version}-9.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.warns(unslant.UnslantWarning, match="different versions of CUDA"):
        unslant.load(luke[0], device="cuda")


@pytest.mark.parametrize("overflow", [np.nan, np.inf])
def test_an_overflow_in_fp16_is_named_or_run_again(luke, monkeypatch, overflow):
    class Overflowing(runtime.Session):
        def __init__(self, graph, *more):
            super().__init__(graph, *more)
            self.added = [overflow if "fp16" in graph.name else 0, 0, 0]

        def __call__(self, batch):
            return super().__call__(batch) + self.added

    monkeypatch.setattr("unslant_onnx.model.Session", Overflowing)
    with pytest.raises(UnslantError, match="overflows in fp16"):
        unslant.load(luke[0], precision="fp16", rerun_margin=0)(CORPUS)
    found = unslant.load(luke[0], precision="fp16")(CORPUS)
    np.testing.assert_allclose(found, luke[1], atol=1e-4)


def test_running_out_of_memory_halves_the_batch(luke, gpu):
    gpu.room, model = 5, unslant.load(luke[0], device="cuda")
    np.testing.assert_allclose(model(CORPUS), luke[1], atol=1e-4)
    assert gpu.batches[0] >= len(CORPUS) and gpu.batches[-1] <= 5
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
    "kind", ["ire:roberta", "luke", "luke:plain", "spanbert:ner_text", "opennre:entities", "hf:bert"]
)
def test_on_a_gpu_both_backends_follow_the_cpu(exports, sources, kind):
    model, folder = exports(kind)
    for spec, options in (sources(kind), (f"onnx:{folder}", {})):
        for precision, tolerance in (("fp32", 1e-3), ("fp16", 0.05)):
            loaded = unslant.load(spec, device="cuda", precision=precision, batch_tokens=256, **options)
            np.testing.assert_allclose(loaded(CORPUS), model(CORPUS), atol=tolerance)
            np.testing.assert_allclose(loaded(CORPUS[:1]), model(CORPUS[:1]), atol=tolerance)


@on_a_gpu
@pytest.mark.opt_in
@pytest.mark.parametrize(
    ("kind", "precision"), [("ire:roberta", "fp32"), ("luke", "bf16"), ("hf:bert", "bf16")]
)
def test_on_a_gpu_a_repair_trains_and_opens_on_the_cpu(sources, tmp_path, kind, precision):
    spec, options = sources(kind)
    _repairs(spec, options, tmp_path / "out", "cuda", precision)


def test_the_same_repair_on_the_cpu(sources, tmp_path):
    _repairs(*sources("luke"), tmp_path / "out", "cpu", "bf16")


def _repairs(spec, options, out, device, precision):
    before = unslant.load(spec, **options)
    pairs = [replace(pair, label=before.labels[1]) for pair in CORPUS]
    training = {"steps": 20, "learning_rate": 0.01, "strength": 1, "precision": precision}
    after = unslant.repair(spec, pairs[::2], pairs[1::2], out, device=device, **training, **options)
    assert log_softmax(after(pairs), axis=1)[:, 1].mean() > log_softmax(before(pairs), axis=1)[:, 1].mean()
    np.testing.assert_allclose(
        unslant.load(f"{spec.partition(':')[0]}:{out}")(pairs), after(pairs), atol=1e-3
    )


@on_a_gpu
@pytest.mark.opt_in
def test_on_a_gpu_a_resolver_exports_and_follows_the_cpu(exports, sources, tmp_path):
    unslant.export(sources("e2e")[0], tmp_path, device="cuda")
    documents = [story(0, 30).unlabelled()]
    assert unslant.load(f"onnx:{tmp_path}", device="cuda")(documents) == exports("e2e")[0](documents)
