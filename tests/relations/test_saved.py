"""Files saved by a release must open in every later one. Never regenerate these fixtures."""

import json
from pathlib import Path

import pytest

import unslant
from toys import LABELS, Additive, pair

SAVED = Path(__file__).parents[1] / "fixtures/saved"
CONTEXTS = {"met": "knows", "saw": "no_relation", "has": "owns"}
NAMES = {f"n{i}": [2.5 * (i % 3 == column) for column in range(3)] for i in range(18)}
MODEL = unslant.wrap(
    Additive(NAMES | {"met": (2, 0, 0), "saw": (0, 2, 0), "has": (0, 0, 2)}, (0, 0.4, 0)), LABELS
)
PAIRS = [
    pair(name, word, "it", label, types=("P", "T")) for name in NAMES for word, label in CONTEXTS.items()
]
EXPECTED = json.loads((SAVED / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_saved_debiaser_predicts_as_it_did_and_saves_unchanged(name, tmp_path):
    restored = unslant.restore(MODEL, SAVED / name)
    predicted = restored.predict(PAIRS[:9])
    assert [p.label for p in predicted] == EXPECTED[name]["labels"]
    assert [p.score for p in predicted] == pytest.approx(EXPECTED[name]["scores"], abs=1e-5)
    restored.save(tmp_path / name)
    assert json.loads((tmp_path / name).read_text("utf-8")) == json.loads((SAVED / name).read_text("utf-8"))


@pytest.mark.parametrize(
    "name", ["audit-v1.json", "score-v1.json", "audit-v1-groups.json", "compare-v1.json", "audit-v2.json"]
)
def test_a_saved_report_opens_whole(name):
    report, saved = unslant.Report.load(SAVED / name), json.loads((SAVED / name).read_text("utf-8"))
    assert report.to_dict() == saved
    f1 = saved["metrics"]["macro_f1"]
    assert len(report.unmet(f"macro_f1>={f1 - 1e-6:.7f}", f"macro_f1.low>{f1:.7f}")) == 1
    for shown in (str(report), report.to_text(full=True), report._repr_html_()):
        assert f"{100 * saved['metrics']['macro_f1']:.1f}" in shown
