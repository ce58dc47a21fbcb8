"""The figures of examples/studies/verify.py."""

import importlib
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def study(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples/studies")
    return importlib.import_module


def test_precision_at_a_recall_takes_ties_in_proportion(study):
    stated, score = np.array([1, 0, 1, 0, 0, 1, 1], bool), np.array([9, 8, 5, 5, 5, 1, 10])
    run = {"found": score < 10, "stated": stated, "score": score}
    found = [study("verify_tables").precision_at("score", run, np.ones(7), kept / 3) for kept in (1, 1.5, 3)]
    assert found == pytest.approx([1, 1.5 / 3.5, 3 / 6])


def test_no_pair_of_names_is_in_both_halves(study, shared):
    data = study("verify_data")
    dev, test = (set(map(data.names_of, half)) for half in data.judged(shared / "data/relations").values())
    assert min(len(dev), len(test)) > 100 and dev.isdisjoint(test)
