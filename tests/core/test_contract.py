"""What a plugin's mitigator and estimator may count on."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pytest

import unslant
from toys import leaning
from unslant import UnslantWarning
from unslant.testing import checks


@dataclass
class FirstName:
    """An estimator that learns a name, and has options that are named like optional members."""

    names: int = 3
    substitute_names: bool = True
    name: str = "nobody"
    holds_names = True

    def fit(self, pairs):
        assert {p.label for p in pairs} == {None}, "an estimator is shown no gold"
        self.name = pairs[0].tokens[0]

    def counterfactuals(self, pair):
        assert pair.label is None
        return [replace(pair, tokens=[self.name, *pair.tokens[1:]])]

    def estimate(self, pair, counterfactuals, outputs):
        return outputs[0]

    def get_state(self):
        return {"name": self.name}

    def set_state(self, state):
        self.name = state["name"]


@dataclass
class Replace:
    """Answers with the term, from an estimator that is made anew in each call of `terms`."""

    summary: bool = True
    expand: int = 2
    found: object = None

    def terms(self):
        return {"first": FirstName()}

    def fit(self, evidence, gold):
        assert {p.label for p in evidence.records} == {None}, "gold comes apart from the evidence"

    def apply(self, evidence):
        return evidence.terms["first"]

    def findings(self):
        return self.found or {}

    def get_state(self):
        return {}

    def set_state(self, state):
        pass


class Gathering(Replace):
    def gather(self, records, run):
        return run(records, self.terms())


@pytest.mark.parametrize("mitigator", [Replace, Gathering])
def test_an_estimator_made_inside_terms_keeps_what_it_learnt(mitigator, tmp_path):
    _, model, pairs = leaning()
    fair = unslant.debias(model, pairs, mitigator())
    fair.save(saved := tmp_path / "fair.json")
    assert json.loads(saved.read_text())["estimators"] == {"first": {"name": "Ann"}}
    for debiased in (fair, unslant.restore(model, saved, mitigator=mitigator())):
        assert {p.label for p in debiased.predict(pairs)} == {"knows"}  # as with Ann for every name


def test_one_that_learns_and_cannot_be_saved_is_pointed_out(tmp_path, monkeypatch):
    class Unsaved:
        fit, counterfactuals, estimate = FirstName.fit, FirstName.counterfactuals, FirstName.estimate

    monkeypatch.setattr(Replace, "terms", lambda self: {"first": Unsaved()})
    _, model, pairs = leaning()
    with pytest.warns(UnslantWarning, match="'first' has fit, but not get_state"):
        unslant.debias(model, pairs, Replace()).save(tmp_path / "fair.json")


@pytest.mark.parametrize(
    "found",
    [
        {"candidates": [0, 1]},
        {"candidates": {"a": 1}, "gain": 2},
        {"surface": 3},
        {"surface": {"entity_weights": [0, 1], "label_weights": [0, 1]}},
    ],
)
def test_findings_have_no_schema_and_options_may_have_any_name(found):
    _, model, pairs = leaning()
    report = unslant.audit(unslant.debias(model, pairs, Replace(found=found)), pairs)
    assert str(report) and "Fitted Replace." in report.to_text(full=True)
    assert report.to_dict()["debiaser"]["findings"] == found


def test_numpy_in_findings_becomes_json():
    _, model, pairs = leaning()
    fair = unslant.debias(model, pairs, Replace(found={"weights": np.array([1, np.nan])}))
    assert unslant.audit(fair, pairs).to_dict()["debiaser"]["findings"] == {"weights": [1, None]}


@pytest.mark.parametrize(
    ("component", "check"),
    [
        (made, check)
        for kind, made in (("estimator", FirstName), ("mitigator", Gathering))
        for check in checks(kind)
    ],
)
def test_they_conform(component, check):
    check(component())
