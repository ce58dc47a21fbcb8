"""The switches of `unslant audit` and `unslant score` reach the relation task. See tests/coref for the other."""

import json
from pathlib import Path

import unslant
from toys import pair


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
