"""Real data is found through UNSLANT_SHARED, a folder that holds `data/` and `models/`."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("UNSLANT_SHARED")
    if not folder:
        pytest.skip("set UNSLANT_SHARED to the folder of real data and models (see CONTRIBUTING.md)")
    return Path(folder)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process. Returns (exit status, standard output, standard error)."""
    from unslant.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return (stopped.value.code or 0, *capsys.readouterr())

    return run
