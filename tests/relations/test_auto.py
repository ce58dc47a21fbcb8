"""The parts of `auto`: its gate, its tuners, the mitigators that it borrows, and the vote."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

import unslant
from toys import LABELS, Additive, pair
from unslant import Evidence
from unslant_relations.mitigators import dev_folds
from unslant_relations.mitigators.blends import Blend
from unslant_relations.mitigators.candidates import passes_gate
from unslant_relations.mitigators.dev_folds import ALL_FOLDS, DevFolds, Goal
from unslant_relations.mitigators.per_label import PerLabel, row_weights
from unslant_relations.swapping.swaps import Swaps

CONTEXTS = {"met": "knows", "saw": "no_relation", "has": "owns"}
# One name in six overrules the context.
FUNCTION = Additive(
    {f"n{i}": (5, 0, 0) for i in range(0, 60, 6)} | dict(zip(CONTEXTS, 2 * np.eye(3), strict=True))
)
PAIRS = [
    pair(f"n{i}", f"{w} {i}", "it", label, types="PT") for i in range(60) for w, label in CONTEXTS.items()
]


def dev_of(outputs, gold, metric="macro_f1", **terms):
    records = [pair("a", str(row), "b") for row in range(len(gold))]
    evidence = Evidence(records, np.array(outputs, dtype=float), terms, tuple(LABELS), 1)
    return DevFolds(evidence, np.array(gold), Goal(metric, 0.5, 0.003))


@pytest.mark.parametrize(
    ("low", "original", "passes"),
    [(0.01, 0, True), (0.01, -0.002, True), (0.01, -0.004, False), (-0.01, 0.02, False)],
)
def test_the_gate_needs_a_clear_gain_at_a_small_cost(low, original, passes):
    gains = {"both": np.array([0.02, *np.linspace(low, 0.05, 99)]), "original": np.full(100, original)}
    assert passes_gate(gains, dev_of(np.eye(3), [0, 1, 2])) is passes


def test_a_plateau_is_preferred_to_a_higher_lone_spike():
    # Each row's label turns from column 0 to column 2 at some weight, which mends it or breaks it.
    turns = {0.25: (2, 5), 0.35: (0, 5), 0.95: (2, 4), 1.45: (0, 4)}
    rows = [(at, gold) for at, (gold, count) in turns.items() for _ in range(count)]
    outputs, entity = [(at, -9, 0) for at, _ in rows], np.tile([1.0, 0, 0], (len(rows), 1))
    dev = dev_of(outputs, [gold for _, gold in rows], "accuracy", entity=entity)
    assert Blend("entity").tuner(dev)(ALL_FOLDS)["weights"] == {"entity": 1.1}


def test_per_label_counts_rare_labels_more_for_a_macro_average_alone():
    gold = [0] * 16 + [2]
    macro, micro = (
        row_weights(dev_of(np.zeros((17, 3)), gold, metric), ALL_FOLDS) for metric in ("macro_f1", "micro_f1")
    )
    assert macro[-1] / macro[0] == pytest.approx(2)  # the fourth root of 16
    assert micro[-1] == micro[0]


def test_per_label_finds_the_optimum_that_a_plain_search_finds():
    random = np.random.default_rng(0)
    truth, entity = 2 * random.normal(size=(2, 200, 3))
    gold = (truth + random.gumbel(size=truth.shape)).argmax(axis=1)
    real, term = log_softmax(truth + entity, axis=1), log_softmax(entity, axis=1)

    def loss(flat):
        change = flat.reshape(3, 3)
        shared = change.mean(axis=1, keepdims=True)
        scores = log_softmax((1 + change[0]) * real + change[1] * term + change[2], axis=1)
        return 15 * ((change - shared) ** 2).sum() + (shared**2).sum() / 2 - scores[range(200), gold].sum()

    state = PerLabel("entity").tuner(dev_of(truth + entity, gold, "accuracy", entity=entity))(ALL_FOLDS)
    found = np.array([np.subtract(state["scales"]["real"], 1), state["scales"]["entity"], state["offsets"]])
    assert loss(found) == pytest.approx(minimize(loss, np.zeros(9)).fun, abs=0.1)


def test_a_large_dev_set_has_a_sample_swapped_whatever_its_order(monkeypatch):
    monkeypatch.setattr(dev_folds, "_ENOUGH_COPIES", 20)
    first, second = (
        dev_folds.with_swapped_copies(dev_folds.shuffled(dev), Swaps(dev))[len(dev) :]
        for dev in (PAIRS, PAIRS[::-1])
    )
    assert len(first) == 20
    assert first == second


def test_auto_weighs_and_saves_another_mitigator(tmp_path):
    model = unslant.wrap(FUNCTION, LABELS)
    other = "core:entity_weight=1,label_weight=0"
    fair = unslant.debias(model, PAIRS, "auto:passes=1,also=core:label_weight=0")
    assert fair.mitigator.findings()["chosen"] == "core:label_weight=0"
    fair.save(tmp_path / "debiaser.json")
    predicted = [p.label for p in unslant.restore(model, tmp_path / "debiaser.json").predict(PAIRS)]
    assert predicted == [p.label for p in unslant.debias(model, PAIRS, other).predict(PAIRS)]
    assert predicted == [p.label for p in PAIRS]
    with pytest.raises(unslant.UnslantError, match="not a mitigator for relations"):
        unslant.debias(model, PAIRS, "auto:also=familiar-pronouns")


def test_substitutes_outvote_a_model_that_gives_only_labels(tmp_path):
    model = unslant.wrap(
        lambda pairs: [LABELS[n] for n in FUNCTION(pairs).argmax(axis=1)], LABELS, output="labels"
    )
    unslant.debias(model, PAIRS).save(tmp_path / "debiaser.json")
    fair = unslant.restore(model, tmp_path / "debiaser.json")
    before, after = (
        sum(p.label != gold.label for p, gold in zip(each.predict(PAIRS), PAIRS, strict=True))
        for each in (unslant.Debiased(model), fair)
    )
    assert "vote" in fair.summary
    assert after < before == 20
