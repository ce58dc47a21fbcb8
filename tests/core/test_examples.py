"""The examples run, and the example plugins install with pip and are found by their entry points."""

import importlib
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import unslant
from unslant.demo import corpus
from unslant.testing import checks

ROOT = Path(__file__).parents[2]


def python(*arguments, **how):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind", "more_tests"), [("zero-shot", "model", 1), ("sentiment", "task", 2)]
)
def test_a_plugin_installs_and_passes_its_tests(tmp_path, name, kind, more_tests):
    source, site, elsewhere = (tmp_path / folder for folder in ("source", "site", "elsewhere"))
    shutil.copytree(ROOT / f"examples/unslant-{name}", source)
    python("-m", "pip", "install", "--no-deps", "--target", site, source)

    elsewhere.mkdir()  # away from the source, so that only the installed copy can be found
    shutil.copy(next(source.glob("test_*.py")), elsewhere)
    how = {"cwd": elsewhere, "env": os.environ | {"PYTHONPATH": str(site)}}
    listing = json.loads(python("-m", "unslant", "plugins", "--json", **how))
    [found] = [component for component in listing["components"] if component["name"] == name]
    assert (found["distribution"], found["kind"]) == (f"unslant-{name}", kind)
    assert f"{len(checks(kind)) + more_tests} passed" in python("-m", "pytest", "-q", **how)


@pytest.fixture(params=["sklearn", "torch"])
def wrapping(request, monkeypatch):
    pytest.importorskip(request.param)
    monkeypatch.syspath_prepend(ROOT / "examples")
    return f"wrap_{request.param}"


@pytest.mark.slow
def test_a_wrapping_example_runs(wrapping, capsys):
    runpy.run_module(wrapping, run_name="__main__")
    assert "Debiased" in capsys.readouterr().out


def test_a_wrapped_model_conforms_and_has_learnt(wrapping):
    model, dev = unslant.load(f"python:{wrapping}:model"), corpus("dev")
    assert model is importlib.import_module(wrapping).model
    for check in checks("model"):
        check(model, records=dev[:12])
    right = [
        found.label == pair.label
        for found, pair in zip(unslant.Debiased(model).predict(dev), dev, strict=True)
    ]
    assert sum(right) / len(right) > 2 / len(model.labels)
