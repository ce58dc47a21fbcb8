"""Training with rules, through an adapter that only learns which pronouns there are."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import unslant
from unslant import Document, Pair, Span, UnslantError, UnslantWarning
from unslant.registry import registry
from unslant.registry.component import Component

RULE = "pronouns:to=xe/xem,scope=all"


def story(name):
    return Document(name, [name, "said", "she", "left"], clusters=[[(0, 1), (2, 3)]])


TRAIN, DEV = [story("Kit"), story("Jo")], [story("Sam")]


@pytest.fixture
def runs(monkeypatch):
    runs = []

    def load(location):
        if not Path(location, "known.json").exists():
            raise UnslantError("not a model")
        known = json.loads(Path(location, "known.json").read_text("utf-8"))
        return unslant.wrap(
            lambda documents: [[[(0, 1), (2, 3)]] * (d.tokens[2] in known) for d in documents]
        )

    def train(base, records, dev, out, *, seed: int = -1):
        runs.append((records, dev, seed))
        out.mkdir(exist_ok=True)
        (out / "known.json").write_text(json.dumps([record.tokens[2] for record in records]), "utf-8")

    adapter = Component("model", "rote", load, "test", train=train)
    monkeypatch.setitem(registry()._by_name, ("model", "rote"), adapter)
    return runs


def test_each_set_is_enlarged_by_its_own_copies(runs, tmp_path):
    unslant.train("rote:nothing", TRAIN, DEV, tmp_path, rules=[RULE], seed=4)
    [(records, dev, seed)] = runs
    assert [d.text for d in records] == [f"{n} said {p} left" for n in ("Kit", "Jo") for p in ("she", "xe")]
    assert ([d.text for d in dev], seed) == (["Sam said she left", "Sam said xe left"], 4)


def test_without_rules_or_a_seed_nothing_is_added(runs, tmp_path):
    unslant.train("rote:nothing", TRAIN, DEV, tmp_path)
    assert runs == [(TRAIN, DEV, -1)]


def test_names_never_cross_between_the_sets(runs, tmp_path):
    def pairs(*names):
        return [Pair(a, [a, "met", b], Span(0, 1), Span(2, 3), "knows") for a, b in names]

    unslant.train(
        "rote:nothing", pairs("AB", "CD"), pairs("EF", "GH"), tmp_path, rules="swap-names", copies=3
    )
    [(records, dev, _)] = runs
    assert len(records) == len(dev) == 8
    assert {word for pair in records for word in pair.tokens} & {w for pair in dev for w in pair.tokens} == {
        "met"
    }


def test_warnings_and_mistakes(runs, tmp_path):
    with pytest.warns(UnslantWarning, match="Split the data first"):
        unslant.train("rote:x", TRAIN, TRAIN[:1], tmp_path / "a", rules=RULE)
    with pytest.warns(UnslantWarning, match="No training record was changed by 'r2'"):
        unslant.train("rote:x", TRAIN, DEV, tmp_path / "b", rules=[RULE, "r2"])
    with pytest.raises(UnslantError, match="not empty"):
        unslant.train("rote:x", TRAIN, DEV, tmp_path / "b")
    assert len(runs) == 2
    with pytest.raises(UnslantError, match="needs rules"):
        unslant.train("rote:x", TRAIN, DEV, tmp_path / "c", policy="paper")
    with pytest.raises(UnslantError, match="no gold annotation"):
        unslant.train("rote:x", TRAIN, [replace(DEV[0], clusters=None)], tmp_path / "c", rules=RULE)


def test_the_command_compares_a_trained_resolver_before_and_after(runs, cli, tmp_path):
    unslant.write(TRAIN, tmp_path / "train.jsonl")
    unslant.write(DEV, tmp_path / "dev.jsonl")
    data = [tmp_path / "train.jsonl", "--dev", tmp_path / "dev.jsonl", "--out", tmp_path / "model"]

    status, out, _ = cli("train", f"rote:{tmp_path}", *data, "-o", "seed=2")  # a folder, but no model
    assert (status, runs[-1][2]) == (0, 2)
    assert out == f"Saved the model. Use it as rote:{tmp_path / 'model'}\n"

    # Trained in place, so "before" must be loaded first. Only the new model knows ze.
    rule = "pronouns:to=ze/hir,scope=all"
    status, out, _ = cli("train", f"rote:{tmp_path / 'model'}", *data, "--rule", rule, "--seed", 5)
    assert (status, runs[-1][2]) == (0, 5)
    assert re.search(r"CoNLL F1 with they or ze +0\.0 .* 66\.7 .* \+66\.7 ", out)
