import json
import os
import pty
import subprocess
import sys

import pytest

import unslant
from toys import leaning

MODEL = "python:my_model:model"


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "my_model.py").write_text("import toys\nmodel = toys.leaning()[1]\n")
    unslant.write(leaning()[2], tmp_path / "dev.jsonl")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


def test_fit_predict_score_and_audit_agree(cli, project):
    assert cli("fit", MODEL, "dev.jsonl", "--out", "d.json", "--mitigator", "core:search=beam")[0] == 0
    assert cli("predict", MODEL, "dev.jsonl", "--out", "p.jsonl", "--debiaser", "d.json")[0] == 0
    lines = [json.loads(line) for line in (project / "p.jsonl").read_text().splitlines()]
    assert [(line["id"], line["label"]) for line in lines] == [(p.id, p.label) for p in leaning()[2]]
    assert "100.00" in cli("score", "dev.jsonl", "p.jsonl", "--json", "s.json")[1]
    assert "Debiased" in cli("audit", MODEL, "dev.jsonl", "--debiaser", "d.json", "--json", "a.json")[1]
    assert unslant.Report.load("a.json").metrics.items() > unslant.Report.load("s.json").metrics.items()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audit", MODEL, "nowhere.jsonl"], "nowhere.jsonl"),
        (["audit", MODEL, "dev.jsonl", "--debiaser", "dev.jsonl"], "not a saved debiaser"),
        (["audit", MODEL, "dev.jsonl", "--device", "cuda"], "no choice of device"),
        (["audit", MODEL, "dev.jsonl", "--negative", "nil"], "Unknown negative label"),
        (["audit", MODEL, "dev.jsonl", "-o", "labels"], "key=value"),
        (["fit", MODEL, "dev.jsonl", "--out", "d.json", "--mitigator", "core:space=logs"], "'logits' or"),
        (
            ["fit", MODEL, "dev.jsonl", "--out", "d.json", "--mitigator", "core:serach=beam"],
            "Did you mean 'search'",
        ),
        (["predict", MODEL, "dev.jsonl", "--out", "./dev.jsonl"], "also an input"),
        (["predict", MODEL, "dev.jsonl", "--out", "dev.jsonl/p.jsonl"], "dev.jsonl"),
        (["train", MODEL, "dev.jsonl", "--dev", "dev.jsonl", "--out", "m"], "does not train"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_and_writes_nothing(cli, project, arguments, cause):
    before = {path: path.read_bytes() for path in project.glob("*.*")}
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert err.startswith("error: ") and cause in err
    assert {path: path.read_bytes() for path in project.glob("*.*")} == before


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "unslant", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "audit" in shown.stdout and "unslant.cli.app" in imported
    assert not imported & {"numpy", "pydantic", "torch", "transformers", "jinja2"}


@pytest.mark.slow
def test_progress_shows_on_a_terminal():
    """test_demo.py finds none where standard error is not one."""
    command = [sys.executable, "-m", "unslant", "demo"]
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as demo:
        os.close(terminal)
        drawn = b""
        while b"Running the model" not in drawn:
            drawn += os.read(screen, 4096)
        demo.kill()
    os.close(screen)
