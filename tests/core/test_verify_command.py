"""What the core adds round a task's `verify`: the table, the page, `--no-text` and the executor."""

import csv
import re
from pathlib import Path

import pandas as pd
import pytest

import unslant
from unslant import UnslantError

MODEL = """
import unslant

def born_in(pairs):
    return ["born_in" if {"born", "Voss"} & set(pair.tokens) else "no_relation" for pair in pairs]

model = unslant.wrap(born_in, ["no_relation", "born_in"], output="labels")
"""
ROWS = [
    {"id": f"case-{name}", "text": text, "subject": name, "object": "Lyon"}
    | {"subject_type": "PER", "object_type": "LOC"}
    for name, text in [
        ("Voss", "Voss visited Lyon <b>twice</b>."),
        ("Okafor", "Okafor was born in Lyon."),
        ("Brandt", "Brandt left Lyon."),
    ]
]


@pytest.fixture
def verify(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("knows_voss.py").write_text(MODEL)

    def run(*flags, rows=ROWS):
        pd.DataFrame(rows).to_csv("data.csv", index=False)
        status, out, error = cli(
            "verify", "python:knows_voss:model", "data.csv", "--out", "facts.csv", *flags
        )
        assert status == 0, error
        with Path("facts.csv").open(encoding="utf-8-sig") as table:
            return list(csv.DictReader(table)), out + error

    return run


def test_the_table_and_the_page_show_each_fact(verify):
    facts, _ = verify("--html", "facts.html")
    found = [(fact["id"], fact["subject"], fact["supported"].lower()) for fact in facts]
    assert found == [("case-Voss", "Voss", "false"), ("case-Okafor", "Okafor", "true")]
    page = Path("facts.html").read_text("utf-8")
    assert "Voss</mark> visited" in page and "no_relation" in page and "<b>" not in page


def test_no_text_keeps_sentences_names_and_ids_out(verify):
    facts, printed = verify("--html", "facts.html", "--no-text")
    assert [(fact["id"], fact["relation"]) for fact in facts] == [("1", "born_in"), ("2", "born_in")]
    everything = printed + Path("facts.html").read_text("utf-8") + Path("facts.csv").read_text("utf-8")
    assert [word for word in ("Voss", "Okafor", "Lyon", "visited", "case-") if word in everything] == []


def test_no_facts_replace_an_earlier_table(verify):
    assert len(verify()[0]) == 2
    assert verify(rows=ROWS[2:])[0] == []


def test_a_frame_dicts_and_an_executor_give_the_same_facts(verify):
    model = unslant.load("python:knows_voss:model")
    facts = unslant.verify(model, unslant.read(ROWS))
    assert [fact.supported for fact in facts] == [False, True]
    assert unslant.verify(model, ROWS) == unslant.verify(model, pd.DataFrame(ROWS), executor=map) == facts


def test_mistakes_are_refused():
    resolver = unslant.wrap(lambda documents: [[] for _ in documents])
    with pytest.raises(UnslantError, match="has no verify"):
        unslant.verify(resolver, [unslant.Document.from_text("Kit left.")])
    with pytest.raises(UnslantError, match="not a dict"):  # its keys are no texts
        unslant.verify(unslant.wrap(len, ["no_relation", "a"]), {"text": ["Kit left."]})
    with pytest.raises(UnslantError, match="from 0 to 1"):
        unslant.verify(unslant.wrap(len, ["no_relation", "a"]), ROWS, threshold=50)


@pytest.mark.parametrize("verb", [["verify", "--out", "facts.csv"], ["audit"]], ids=["verify", "audit"])
@pytest.mark.parametrize("fault", ["model", "file", "skipped"])
def test_no_text_keeps_them_out_of_errors_and_warnings_too(verify, cli, monkeypatch, verb, fault):
    def lookup(pairs):
        raise LookupError(f"nothing is known of {pairs[0].text}")

    monkeypatch.setattr(unslant, "lookup", unslant.wrap(lookup, ["no_relation", "born_in"]), raising=False)
    rows = ROWS if fault == "model" else [*ROWS[1:], ROWS[0] | {"subject": "Vossberg"}]
    pd.DataFrame(rows).to_csv("data.csv", index=False)
    model = "python:unslant:lookup" if fault == "model" else "python:knows_voss:model"
    command = [*verb, model, "data.csv", *["--skip-invalid"] * (fault == "skipped")]
    hidden, shown = cli(*command, "--no-text"), cli(*command)
    assert hidden[0] == shown[0] == (0 if fault == "skipped" else 2)
    assert re.search("Voss|Lyon", shown[2]) and not re.search("Voss|Lyon|Okafor|Brandt", hidden[2])


def test_the_calls_for_a_single_record_are_announced(capsys, tmp_path):
    model = unslant.wrap(lambda pairs: [[0, 1]] * len(pairs), ["no_relation", "born_in"], cache=tmp_path)
    unslant.verify(model, ROWS[:1])
    assert "at most 4 model call" in capsys.readouterr().err
