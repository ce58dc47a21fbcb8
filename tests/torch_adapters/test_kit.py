"""The adapter of the tutorial, run as a stranger's plugin."""

import re
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import numpy as np
import pytest
import torch

import tiny
import unslant
from unslant.registry import registry
from unslant.testing import checks

PAGE = (Path(__file__).parents[2] / "docs/tutorials/adapter.md").read_text("utf-8")
ADAPTER = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[0]
CORPUS = tiny.corpus()


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "names_last.py").write_text(ADAPTER, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    registry().add_entry_point(EntryPoint("names-last", "names_last", "unslant"))
    yield
    registry.cache_clear()
    del sys.modules["names_last"]


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
def test_it_trains_loads_repairs_and_exports(installed, tmp_path, encoders):
    pytest.importorskip("onnxruntime")
    base = encoders["bert"]
    model = unslant.train(f"names-last:{base}", CORPUS, CORPUS, tmp_path / "model", epochs=1)
    for check in checks("model"):
        check(model, records=CORPUS[::5])

    torch.save(model.build().state_dict(), tmp_path / "bare.pt")
    bare, options = (
        f"names-last:{tmp_path / 'bare.pt'}",
        {"encoder": str(base), "labels": ",".join(model.labels)},
    )
    np.testing.assert_array_equal(unslant.load(bare, **options)(CORPUS), model(CORPUS))

    unslant.repair(bare, CORPUS[::2], CORPUS[1::2], tmp_path / "repaired", steps=4, **options)
    repaired = f"names-last:{tmp_path / 'repaired'}"
    assert "2 MultiHeadAttention" in unslant.export(repaired, tmp_path / "export")
    exported = unslant.load(f"onnx:{tmp_path / 'export'}")
    np.testing.assert_allclose(exported(CORPUS), unslant.load(repaired)(CORPUS), atol=1e-4)
