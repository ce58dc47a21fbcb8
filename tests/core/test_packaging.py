"""Installs the project as a user would, away from the checkout. Needs a package index."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def run(*command, cwd, check=True):
    done = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def built_wheel(folder):
    """It is built from a source archive of the files as they are now, committed or not."""
    for name in ("sdk", "plugins"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    run(sys.executable, "-m", "build", cwd=folder)
    [wheel] = folder.glob("dist/*.whl")
    return wheel


def test_an_install_without_torch_runs_the_demo(tmp_path):
    wheel = built_wheel(tmp_path / "source")
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    run(sys.executable, "-m", "pip", "--python", "env", "install", "--no-compile", wheel, cwd=tmp_path)

    assert "leans on names" in run("env/bin/unslant", "demo", cwd=tmp_path).stdout
    listing = json.loads(run("env/bin/unslant", "plugins", "--json", cwd=tmp_path).stdout)
    assert listing["problems"] == []
    assert "torch" in next(c for c in listing["components"] if c["name"] == "ire")["missing"]
    refused = run("env/bin/unslant", "audit", "ire:model", "data.json", cwd=tmp_path, check=False)
    assert refused.returncode == 2 and 'pip install "unslant[torch]"' in refused.stderr
