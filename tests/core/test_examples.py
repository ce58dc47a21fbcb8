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
def test_the_plugins_install_and_pass_their_tests(tmp_path):
    kinds, site = {"zero-shot": "model", "sentiment": "task"}, tmp_path / "site"
    sources = [shutil.copytree(ROOT / f"examples/unslant-{name}", tmp_path / name) for name in kinds]
    python("-m", "pip", "install", "--no-deps", "--target", site, *sources)

    (elsewhere := tmp_path / "elsewhere").mkdir()  # so that only the installed copies can be found
    for source in sources:
        shutil.copy(next(source.glob("test_*.py")), elsewhere)
    how = {"cwd": elsewhere, "env": os.environ | {"PYTHONPATH": str(site)}}
    listing = json.loads(python("-m", "unslant", "plugins", "--json", **how))["components"]
    found = {(each["distribution"], each["kind"], each["name"]) for each in listing}
    assert found > {(f"unslant-{name}", kind, name) for name, kind in kinds.items()}
    assert f"{len(checks('model')) + len(checks('task')) + 3} passed" in python("-m", "pytest", "-q", **how)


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
