"""Folders that were saved once must open in every later release. Never regenerate these fixtures."""

import json
from pathlib import Path

import numpy as np
import pytest

import tiny
import unslant

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("name", ["hf-v2", "cp-v1", "knowprompt-v1", "ire-v1", "luke-v1", "spanbert-v1"])
def test_a_saved_folder_gives_the_logits_that_it_gave(name):
    adapter, _, version = name.partition("-v")
    model = unslant.load(f"{adapter}:{FIXTURES / name}")
    assert json.loads((FIXTURES / name / "unslant-model.json").read_text())["version"] == int(version)
    assert model.multi_label == (version == "2")
    pairs = tiny.corpus()[:3]
    if adapter in ("ire", "luke", "spanbert"):
        pairs = tiny.corpus()[:12:4]
        assert (model.labels, model.negative) == (("former", "member", "no_relation"), "no_relation")
    np.testing.assert_allclose(
        model(pairs), json.loads((FIXTURES / f"{name}-logits.json").read_text()), atol=1e-4
    )


def test_it_takes_no_options():
    with pytest.raises(unslant.UnslantError, match="describes itself"):
        unslant.load(f"ire:{FIXTURES / 'ire-v1'}", markers="entity_marker")
