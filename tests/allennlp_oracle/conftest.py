"""These tests need AllenNLP's environment. `make test-allennlp` builds it and runs them."""

import os
import subprocess
from pathlib import Path

import pytest

from unslant_allennlp.environment import BUILD_COMMAND, folder_of, python_in


@pytest.fixture(scope="session")
def reference():
    """Run `reference.py` in AllenNLP's environment."""
    python = python_in(folder_of(None))
    assert python.exists(), f"Run: {BUILD_COMMAND}"

    def run(*arguments):
        script = Path(__file__).with_name("reference.py")
        offline = os.environ | {"TRANSFORMERS_OFFLINE": "1"}
        done = subprocess.run([python, "-E", script, *arguments], capture_output=True, text=True, env=offline)
        assert done.returncode == 0, done.stderr[-3000:]

    return run


@pytest.fixture(scope="session")
def archives(reference, tmp_path_factory):
    """A folder with an archive that AllenNLP trained for each of `SETUPS`, and their encoders."""
    folder = tmp_path_factory.mktemp("trained by AllenNLP")
    reference("train", folder)
    return folder
