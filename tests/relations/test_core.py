import json

import numpy as np
import pytest
from sklearn.metrics import f1_score

import unslant
from toys import LABELS, Additive, leaning, pair
from unslant import MASK, Pair, Span, UnslantError
from unslant_relations import maskers
from unslant_relations.metrics import Objective
from unslant_relations.mitigators.weight_search import WEIGHTS, beam_search, grid_search


def planted(entity_weight, label_weight):
    """Y = context + λ1·Y_entity + λ2·Y_label, where the context favours the gold label by only 0.02.

    Names come in all strengths and both signs, so weights that are off by one step of 0.1 leave more than
    0.02 of bias on some pair, and get it wrong. Only the planted weights get every pair right.
    """
    prior = np.array([1.0, 0, 0])
    pulls = {f"N{i}": np.array([0, 0, pull]) for i, pull in enumerate([-3.0, -1, 0, 1, 3])}
    contexts = {label: 0.02 * np.eye(3)[column] for column, label in enumerate(LABELS)}

    def function(pairs):
        rows = []
        for p in pairs:
            entity = pulls.get(p.tokens[0]) if p.tokens else None
            context = next((contexts[word] for word in p.tokens if word in contexts), None)
            if entity is None:
                rows.append(prior)
            else:
                rows.append(
                    entity if context is None else context + entity_weight * entity + label_weight * prior
                )
        return np.array(rows)

    return unslant.wrap(function, LABELS), [
        pair(name, label, "it", label) for name in pulls for label in LABELS
    ]


@pytest.mark.parametrize("options", ["search=grid", "search=beam", "removal=mask", "metric=micro_f1"])
@pytest.mark.parametrize("weights", [(0.7, -0.4), (1.6, 0.3), (0, 0)])
def test_the_search_recovers_planted_weights(options, weights):
    model, dev = planted(*weights)
    fair = unslant.debias(model, dev, f"core:{options}")
    if options != "search=beam":
        assert fair.mitigator.weights == weights
    assert unslant.audit(fair, dev).metrics["macro_f1"] >= unslant.audit(model, dev).metrics["macro_f1"]


@pytest.mark.parametrize("search", ["grid", "beam"])
def test_among_equal_weights_the_smallest_change_wins(search):
    # 3·(1 - λ1) < 2 needs λ1 > 1/3, and the label term is all zeros.
    _, model, dev = leaning()
    assert unslant.debias(model, dev, f"core:search={search}").mitigator.weights == (0.4, 0)


def test_mixing_in_each_space_matches_a_value_worked_by_hand():
    def function(pairs):
        return [{3: [0.5, 0.4, 0.1], 2: [0.8, 0.1, 0.1], 0: [0.2, 0.6, 0.2]}[len(p.tokens)] for p in pairs]

    model, dev = unslant.wrap(function, LABELS, output="probabilities"), [pair("Ann", "met", "Bo", "knows")]
    [mixed] = unslant.debias(
        model, dev, "core:space=probabilities,entity_weight=0.25,label_weight=0.1"
    ).predict(dev)
    assert (mixed.label, mixed.score) == ("no_relation", pytest.approx(0.315 / (0.28 + 0.315 + 0.055)))
    [mixed] = unslant.debias(model, dev, "core:entity_weight=1,label_weight=1").predict(dev)
    assert (mixed.label, mixed.score) == ("no_relation", pytest.approx((20 / 3) / (3.125 + 20 / 3 + 5)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_grid_equals_brute_force_and_the_beam_agrees_where_it_went(seed):
    random = np.random.default_rng(seed)
    real, entity, label = random.normal(size=(3, 60, 4))
    gold = random.integers(4, size=60)
    arguments = real, (entity, label), (WEIGHTS[::8], WEIGHTS), Objective("macro_f1", list("abcd"), 2, gold)
    expected = [
        [
            f1_score(gold, (real - a * entity - b * label).argmax(1), labels=[0, 1, 3], average="macro")
            for b in WEIGHTS
        ]
        for a in WEIGHTS[::8]
    ]
    np.testing.assert_allclose(grid_search(*arguments), expected)
    beam = beam_search(*arguments)
    np.testing.assert_allclose(beam[~np.isnan(beam)], np.array(expected)[~np.isnan(beam)])


def test_a_term_with_no_weight_costs_no_pass():
    function, model, dev = leaning()
    fair = unslant.debias(model, dev, "core")
    function.batches.clear()
    fair.predict(dev)
    assert sorted(len(p.tokens) for p in function.seen) == [2, 2, *[3] * 6]


def test_maskers_on_a_pair_whose_object_comes_first():
    source = Pair("1", ["at", "New", "York", ",", "Ann", "won"], Span(4, 5, "P"), Span(1, 3, "L"))
    assert maskers.delete_context(source) == Pair(
        "1", ["Ann", "New", "York"], Span(0, 1, "P"), Span(1, 3, "L")
    )
    assert maskers.delete_all(source) == Pair("1", [], Span(0, 0, "P"), Span(0, 0, "L"))
    shown = {
        masker: " ".join(masker(source).tokens).replace(MASK, "_")
        for masker in (maskers.mask_context, maskers.mask_mentions, maskers.mask_between, maskers.mask_all)
    }
    assert list(shown.values()) == ["_ New York _ Ann _", "at _ _ , _ won", "at _ _ _ _ won", "_ _ _ _ _ _"]


def test_a_saved_debiaser_predicts_the_same_and_refuses_other_labels(tmp_path):
    function, model, dev = leaning()
    fair = unslant.debias(model, dev, "core:space=probabilities,removal=mask")
    fair.save(tmp_path / "d.json")
    assert unslant.restore(model, tmp_path / "d.json").predict(dev) == fair.predict(dev)
    for labels, cause in (
        (["knows", "no_relation", "sells"], "'owns', 'sells'"),
        (LABELS[::-1], "another order"),
    ):
        with pytest.raises(UnslantError, match=f"other labels.*{cause}"):
            unslant.restore(unslant.wrap(function, labels), tmp_path / "d.json")


@pytest.mark.parametrize(
    "damage", [{"state": {}}, {"state": {"entity_weight": "x", "label_weight": 0}}, {"labels": 3}]
)
def test_a_damaged_debiaser_is_refused(tmp_path, damage):
    _, model, dev = leaning()
    unslant.debias(model, dev, "core").save(path := tmp_path / "d.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(UnslantError, match="damaged"):
        unslant.restore(model, path)


def test_the_type_constraint_is_reported_apart_and_saved(tmp_path):
    model = unslant.wrap(Additive({"met": (1, 0, 2), "has": (0, 0, 2)}), LABELS)
    dev = [pair("Ann", "met", "Bo", "knows", types="PP"), pair("Ann", "has", "Acme", "owns", types="PO")]
    unslant.debias(model, dev, "core:entity_weight=0,label_weight=0", type_constraint=True).save(
        tmp_path / "d.json"
    )
    fair = unslant.restore(model, tmp_path / "d.json")
    unseen_types = pair("Acme", "met", "Acme", types="OO")
    assert [p.label for p in fair.predict([*dev, unseen_types])] == ["knows", "owns", "owns"]
    changes = {
        k: d["whole"]["micro_f1"]["value"]
        for k, d in unslant.audit(fair, dev).to_dict()["differences"].items()
    }
    assert changes == {"total": 0.5, "constraint": 0.5, "mitigator": 0, "mitigator_after_constraint": 0}
    with pytest.raises(UnslantError, match="entity types"):
        unslant.debias(model, leaning()[2], type_constraint=True)
