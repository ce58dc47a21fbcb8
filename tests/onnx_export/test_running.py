import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tiny
import unslant
from unslant import UnslantError
from unslant.testing import checks
from unslant_onnx.runtime import Session
from unslant_relations.maskers import delete_context

CORPUS = tiny.corpus()
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(("kind", "precision"), [("luke", "fp32"), ("ire:roberta", "int8"), ("e2e", "fp32")])
def test_it_conforms(exports, kind, precision):
    model = unslant.load(f"onnx:{exports(kind)[1]}", precision=precision)
    for check in checks("model"):
        check(model, **({} if kind == "e2e" else {"records": CORPUS[::5]}))
    assert len(pickle.dumps(model)) < 2000


def test_an_export_of_version_1_still_runs_and_needs_no_torch(tmp_path):
    unslant.write(CORPUS[:12:4], tmp_path / "pairs.jsonl")
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "onnx", "onnx_ir", "onnxscript", "safetensors"]))
import unslant
pairs = unslant.read(sys.argv[2])
print([unslant.load(sys.argv[1], precision=p, rerun_margin=0)(pairs).tolist() for p in ("fp32", "int8")])
"""
    arguments = f"onnx:{FIXTURES / 'export-v1'}", tmp_path / "pairs.jsonl"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    exact, rough = json.loads(done.stdout)
    expected = json.loads((FIXTURES / "spanbert-v1-logits.json").read_text())
    np.testing.assert_allclose(exact, expected, atol=1e-4)
    np.testing.assert_allclose(rough, expected, atol=0.05)


@pytest.mark.parametrize(("version", "margin"), [(2, 0), (3, 0.125)])
def test_later_versions_open_with_their_own_default(tmp_path, version, margin):
    shutil.copytree(FIXTURES / "export-v1", tmp_path, dirs_exist_ok=True)
    shutil.copy(FIXTURES / f"export-v{version}.json", tmp_path / "unslant-export.json")
    model = unslant.load(f"onnx:{tmp_path}")
    assert (model.rerun_margin, model.multi_label) == (margin, version == 2)
    expected = json.loads((FIXTURES / "spanbert-v1-logits.json").read_text())
    np.testing.assert_allclose(model(CORPUS[:12:4]), expected, atol=0.05)


def test_only_narrow_margins_are_run_again(exports):
    spec = f"onnx:{exports('luke')[1]}"
    exact, rough = (unslant.load(spec, precision=p, rerun_margin=0)(CORPUS) for p in ("fp32", "int8"))
    margins = np.ptp(np.sort(rough)[:, -2:], axis=1)
    middle = float(np.median(margins))
    mixed = unslant.load(spec, precision="int8", rerun_margin=middle)(CORPUS)
    np.testing.assert_allclose(mixed, np.where((margins < middle)[:, None], exact, rough), atol=1e-5)
    assert np.abs(exact - rough).max(axis=1).min() > 1e-4


def test_a_debiased_close_call_is_made_again_in_fp32(exports):
    def scores(**options):
        model = unslant.load(f"onnx:{exports('luke')[1]}", negative="former", **options)
        fair = unslant.debias(model, CORPUS, "core:entity_weight=1,label_weight=0")
        return np.array([found.score for found in fair.predict(CORPUS)]), model

    def margins(model):
        debiased = model(CORPUS) - model([delete_context(pair) for pair in CORPUS])
        return np.ptp(np.sort(debiased)[:, -2:], axis=1)

    exact, model = scores()
    middle = float(np.median(margins(model)))
    mixed, model = scores(precision="int8", rerun_margin=middle / 2**0.5)
    close = margins(model) < middle  # the errors of two terms add up
    assert 0 < close.sum() < len(CORPUS)
    assert np.abs(mixed - exact)[close].max() < 1e-5 < np.abs(mixed - exact)[~close].max()


def test_int8_gives_the_same_on_a_cpu_without_vnni(exports, monkeypatch):
    spec = f"onnx:{exports('luke')[1]}"
    quick = unslant.load(spec, precision="int8")(CORPUS)
    monkeypatch.setattr("unslant_onnx.runtime._WITH_VNNI", set())
    np.testing.assert_allclose(unslant.load(spec, precision="int8")(CORPUS), quick, atol=1e-5)


def test_the_cache_is_kept_apart_by_weights_and_precision(exports, tmp_path, monkeypatch):
    settings = [(f"onnx:{exports(kind)[1]}", p) for kind in ("luke", "luke:plain") for p in ("fp32", "int8")]
    expected = [unslant.load(spec, precision=p)(CORPUS) for spec, p in settings]
    for _ in range(2):
        found = [unslant.load(spec, precision=p, cache=tmp_path)(CORPUS) for spec, p in settings]
        np.testing.assert_array_equal(found, expected)
        monkeypatch.setattr(Session, "__call__", None)


def rewritten(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def halved(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("unslant-export.json", Path.unlink, "Make one with: unslant export"),
        ("unslant-export.json", rewritten(version=4), "Upgrade unslant"),
        ("unslant-export.json", rewritten(labels=3), "no valid 'labels'"),
        ("unslant-export.json", rewritten(adapter="absent"), "Install the plugin"),
        ("graphs/fp32.onnx", halved, "checksum differs"),
        ("graphs/fp32.weights", halved, "checksum differs"),
        ("graphs/fp32.weights", Path.unlink, "Copy the folder again"),
        ("adapter/tokenizer.json", halved, "Copy the export again"),
        ("adapter/input.json", rewritten(max_length="long"), "Copy the export again"),
    ],
)
def test_a_damaged_folder_names_its_fault(exports, tmp_path, name, damage, cause):
    damage(shutil.copytree(exports("luke")[1], tmp_path / "copy") / name)
    with pytest.raises(UnslantError, match=cause):
        unslant.load(f"onnx:{tmp_path / 'copy'}")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rerun_margin": 1}, "needs precision=int8"),
        ({"rerun_margin": -1, "precision": "int8"}, "0 or more"),
        ({"batch_tokens": 0}, "above 0"),
        ({"device": "gpu"}, "Unknown device"),
        ({"device": "cuda", "precision": "int8"}, "only on the CPU"),
    ],
)
def test_wrong_options_are_refused(options, cause):
    with pytest.raises(UnslantError, match=cause):
        unslant.load(f"onnx:{FIXTURES / 'export-v1'}", **options)
