"""A quick slice of the simulation whose table is in the manual."""

import importlib
from pathlib import Path

import pytest
from scipy.stats import binom

RUNS = 120


@pytest.fixture
def study(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples/studies")
    return importlib.import_module("intervals")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("Relations, nearly perfect", 10),
        ("Relations, noisy", 300),
        ("Relations, worse on rare labels", 100),
        ("Relations, 10 pairs a sentence", 300),
        ("Coreference, nearly perfect", 30),
        ("Triples", 30),
    ],
)
def test_the_intervals_keep_their_promises(study, name, size):
    found = study.simulate(name, size, RUNS)
    faults = {0.07: 1 - found["covered"], 0.025: found["passed"], 0.06: found["differ"]}
    for promised, share in faults.items():
        assert round(share * RUNS) <= binom.ppf(0.95, RUNS, promised)


@pytest.mark.slow
def test_the_simulation_catches_a_plain_bootstrap(study, monkeypatch):
    monkeypatch.setattr("unslant.bootstrap.typical_size", lambda sizes: 0.0)  # no unseen text
    assert study.simulate("Triples", 10, RUNS)["passed"] > 0.2
