"""The switches of `unslant audit` and `unslant score` reach the relation task. See tests/coref for the other."""

import json
import shlex
from pathlib import Path

import pytest

import unslant
from toys import leaning, pair
from unslant.next_step import next_step


def test_the_switches_for_relations(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("switched_toy.py").write_text("import toys\nfunction, model, _ = toys.leaning()\n")
    Path("names.json").write_text('{"PERSON": ["Quill", "Wren"]}')
    contexts = {"Ann": "has", "Bo": "still has"}
    pairs = [pair(name, said, "it", "owns", types=("PERSON", "THING")) for name, said in contexts.items()]
    unslant.write(pairs, "pairs.jsonl")

    def run(*flags):
        status, printed, error = cli(*flags, "--json", "r.json", "--html", "r.html")
        assert status == 0, error
        page, saved = Path("r.html").read_text("utf-8"), Path("r.json").read_text("utf-8")
        assert "<html" in page
        assert json.loads(saved)["metrics"]["micro_f1"] == 0.5
        return printed + saved + page

    def subjects_seen(*flags):
        from switched_toy import function

        function.batches.clear()
        run(*audit, *flags)
        return {seen.tokens[0] for seen in function.seen} & {"Quill", "Wren"}, len(function.seen)

    audit = ("audit", "python:switched_toy:model", "pairs.jsonl")
    assert "Ann" in run(*audit)
    assert "Ann" not in run(*audit, "--no-text")
    assert subjects_seen("--names", "names.json")[0]
    assert subjects_seen("--no-stress")[1] < subjects_seen()[1]
    assert cli("predict", *audit[1:], "--out", "p.jsonl")[0] == 0
    assert "Ann" not in run("score", "pairs.jsonl", "p.jsonl", "--no-text")


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("gated_toy.py").write_text("import toys\nfunction, model, _ = toys.leaning()\n")
    unslant.write(leaning()[2], "pairs.jsonl")
    return "python:gated_toy:model", "pairs.jsonl"


@pytest.mark.parametrize("verb", ["audit", "compare", "score"])
def test_a_requirement_sets_the_exit_status_after_the_report_is_saved(cli, files, verb):
    model, data = files
    assert cli("fit", model, data, "--mitigator", "core", "--out", "d.json")[0] == 0
    assert cli("predict", model, data, "--out", "p.jsonl")[0] == 0
    inputs = {
        "audit": files,
        "compare": (model, *files, "--debiaser-b", "d.json"),
        "score": (data, "p.jsonl"),
    }
    command = (verb, *inputs[verb], "--json", "r.json", "--require", "macro_f1>=0.3")

    status, out, error = cli(*command, "--require", "macro_f1>=0.9")
    assert status == 1 and "macro_f1>=0.9 is not met" in error and "0.3" not in error
    assert "Relation" in out and "not met" not in out
    assert unslant.Report.load("r.json").metrics["macro_f1"] == pytest.approx(
        0.6 if verb == "compare" else 0.4
    )
    assert cli(*command)[0] == 0
    status, _, error = cli(*command, "--require", "macro>=0.3")
    assert status == 2 and "micro_f1" in error


def test_a_mistaken_requirement_is_told_before_the_model_runs(cli, files):
    from gated_toy import function

    function.batches.clear()
    assert [cli("audit", *files, "--require", text)[0] for text in ("flips", "flops<=0.1")] == [2, 2]
    assert function.batches == []


def test_the_commands_that_an_audit_ends_with_run(cli, files):
    _, out, _ = cli("audit", *files, "--negative", "no_relation")
    commands = [line.split()[1:] for line in out.splitlines()[-2:]]
    assert [command[0] for command in commands] == ["fit", "augment"]
    for command in commands:
        assert "--negative" in command
        assert cli(*(files[1] if word in ("TRAIN", "DEV") else word for word in command))[0] == 0
    assert "Hit@1" not in out and "Hit@1" in cli("audit", *files, "--full")[1]


def test_those_commands_read_the_users_files_as_the_audit_did(cli, files, tmp_path):
    table = tmp_path / "pairs.csv"
    rows = (
        f"<e1>{' '.join(p.words(p.subject))}</e1> possède <e2>{' '.join(p.words(p.object))}</e2>,{p.label}"
        for p in unslant.read(files[1])
    )
    table.write_text("\n".join(["le récit,le lien", *rows]), "cp1252")
    flags = ["--column", "text=le récit", "--column", "label=le lien", "--encoding", "cp1252"]
    status, out, error = cli("audit", files[0], str(table), *flags)
    assert status == 0, error
    for line in out.splitlines()[-2:]:
        command = [str(table) if word in ("TRAIN", "DEV") else word for word in shlex.split(line)[1:]]
        status, _, error = cli(*command)
        assert status == 0, error


AUDIT = {"task": "relations", "systems": {"original": {}}, "debiaser": None}


def test_a_repair_runs_on_the_audits_device():
    [step] = next_step(AUDIT, "ire:mine", device="cuda:1")
    assert [command.split()[-2:] for command in step["commands"]] == [["--device", "cuda:1"]] * 2


def test_a_model_with_weights_is_sent_to_repair_and_no_address_is_kept():
    data = AUDIT
    [step] = next_step(data, "ire:my model", ["url=http://me:secret@localhost/v1"])
    assert step["commands"] == [
        "unslant repair 'ire:my model' TRAIN --dev DEV --out repaired -o url=URL",
        "unslant compare 'ire:my model' ire:repaired DATA --option-a url=URL",
    ]


def test_core_is_not_handed_a_tagger_that_it_would_refuse():
    data = AUDIT | {"swaps": {"common_nouns": True}, "labels_only": False}
    [step] = next_step(data, "python:mine:model", reading=[("negative", "none")], tagger="hf:tags")
    assert step["commands"][0].endswith("--mitigator core --out debiaser.json --negative none")
