import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file, save_file

import tiny
import unslant
from unslant import UnslantError
from unslant_torch import runner
from unslant_torch.cache import Cached
from unslant_torch.features import as_features

CORPUS = tiny.corpus()
FIXTURES = Path(__file__).parents[1] / "fixtures"
MODEL = f"ire:{FIXTURES / 'ire-v1'}"


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
def test_fit_reuses_the_passes_of_audit_and_no_text_is_kept(tmp_path, monkeypatch):
    expected = unslant.debias(unslant.load(MODEL), CORPUS, "core").predict(CORPUS)
    unslant.audit(unslant.load(MODEL, cache=tmp_path), CORPUS)
    forward, rows = runner._send, []
    monkeypatch.setattr(runner, "_send", lambda *given: rows.extend(given[2]["input_ids"]) or forward(*given))
    found = unslant.debias(unslant.load(MODEL, cache=tmp_path), CORPUS, "core").predict(CORPUS)
    assert [(p.label, pytest.approx(p.score, abs=1e-4)) for p in found] == [
        (p.label, p.score) for p in expected
    ]
    assert len(rows) <= 1  # the empty input, which an audit does not need
    [kept] = tmp_path.iterdir()
    assert not any(word.encode() in kept.read_bytes() for word in ("Acme", "Oslo", "joined"))


@pytest.mark.parametrize("change", ["weights", "heads", "max_length", "precision"])
def test_another_model_or_input_gets_its_own_scores(tmp_path, change):
    folder, pairs = (
        shutil.copytree(FIXTURES / "ire-v1", tmp_path / "model"),
        [tiny.pair("Ann saw Acme" + " today" * 9, (0, 1), (2, 3))],
    )
    before = unslant.load(f"ire:{folder}", cache=tmp_path)(pairs)
    if change == "weights":
        state = {name: weight.clone() for name, weight in load_file(folder / "model.safetensors").items()}
        state["classifier.3.bias"] += 1
        save_file(state, folder / "model.safetensors")
    if change == "heads":
        saved = json.loads((folder / "unslant-model.json").read_text())
        saved["encoder"]["num_attention_heads"] *= 2
        (folder / "unslant-model.json").write_text(json.dumps(saved))
    options = {"max_length": {"max_length": 8}, "precision": {"precision": "bf16"}}.get(change, {})
    after = unslant.load(f"ire:{folder}", cache=tmp_path, **options)(pairs)
    np.testing.assert_array_equal(after, unslant.load(f"ire:{folder}", **options)(pairs))
    assert (after != before).any()


def test_a_cache_that_cannot_be_used_names_the_fix(tmp_path):
    (tmp_path / "scores-v1.sqlite").write_text("not a database, but long enough to be read as one" * 9)
    with pytest.raises(UnslantError, match="Delete it"):
        unslant.load(MODEL, cache=tmp_path)
    with pytest.raises(UnslantError, match="name another folder"):
        unslant.load(MODEL, cache=tmp_path / "scores-v1.sqlite")


def test_a_cache_of_version_1_still_answers(tmp_path):
    shutil.copy(FIXTURES / "scores-v1.sqlite", tmp_path)
    run = Cached(lambda rows: [np.ones(2) for _ in rows], tmp_path, "a model")
    assert np.array(run([as_features([5, 6]), as_features([7])])).tolist() == [[0.5, -2], [1, 1]]
