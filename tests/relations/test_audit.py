import dataclasses

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

import unslant
from toys import LABELS, Additive, leaning, pair


@pytest.fixture
def audited():
    _, model, pairs = leaning()
    return unslant.audit(unslant.debias(model, pairs, "core"), pairs)


def test_figures_worked_by_hand(audited):
    # The model answers by name alone: knows for Ann's three pairs, owns for Bo's. One of each is right.
    data = audited.to_dict()
    original = data["systems"]["original"]
    assert original["whole"]["micro_f1"]["value"] == pytest.approx(2 * 2 / (6 + 4))
    assert original["per_label"]["knows"] == pytest.approx(
        {"gold": 2, "predicted": 3, "precision": 1 / 3, "recall": 1 / 2, "f1": 0.4}
    )
    assert data["hit_at_k"]["overall"][0]["value"] == 1
    assert (data["challenge_records"], original["challenge"]["micro_f1"]["value"]) == (4, 0)
    assert data["differences"]["total"]["whole"]["macro_f1"]["value"] == pytest.approx(0.6)
    assert audited.metrics["macro_f1"] == 1
    assert [(c["id"], c["original"], c["entity_only"], c["debiased"]) for c in data["examples"][:2]] == [
        ("Ann has it", "knows", "knows", "owns"),
        ("Ann saw it", "knows", "knows", "no_relation"),
    ]


def test_rei_is_the_mean_divergence_over_names(audited):
    by_name = [jensenshannon(counts, [1, 1, 1]) ** 2 for counts in ([3, 0, 0], [0, 0, 3], [3, 0, 3])]
    systems = audited.to_dict()["systems"]
    assert systems["original"]["bias"]["rei"]["value"] == pytest.approx(np.mean(by_name))
    assert systems["debiased"]["bias"]["rei"]["value"] == pytest.approx(0)


def test_hit_at_k_ranks_the_prediction_among_the_entity_only_scores():
    model = unslant.wrap(Additive({"Ann": (3, 1, 2), "saw": (0, 9, 0), "has": (0, 0, 9)}), LABELS)
    hits = unslant.audit(
        model, [pair("Ann", word, "it") for word in ("is", "saw", "has", "has too")]
    ).to_dict()["hit_at_k"]
    assert [hit["value"] for hit in hits["overall"]] == [0.25, 0.75, 1]
    assert [hit["value"] for hit in hits["positive"]] == [1 / 3, 1, 1]
    assert hits["by_relation"]["owns"] == {"predicted": 2, "hits": [0, 1, 1]}


def test_without_gold_it_gives_what_it_can():
    _, model, pairs = leaning()
    report = unslant.audit(
        unslant.debias(model, pairs, "core"), [dataclasses.replace(p, label=None) for p in pairs]
    )
    assert set(report.metrics) == {"flips"} and report.to_dict()["changed_records"] == 4
    assert "no gold labels" in str(report) and "Hit@1" in report.to_text(full=True)


def test_a_report_prints_the_same_after_saving(audited, tmp_path):
    audited.save(tmp_path / "report.json")
    assert str(unslant.Report.load(tmp_path / "report.json")) == str(audited)


def test_users_text_cannot_steer_the_terminal():
    _, model, pairs = leaning()
    printed = str(
        unslant.audit(unslant.debias(model, pairs, "core"), [pair("Ann", "saw", "[red]\x1b[2J", "knows")])
    )
    assert "[red]" in printed and "\x1b" not in printed


def test_the_pairs_of_one_sentence_are_resampled_together():
    model = unslant.wrap(Additive({"met": (2, 0, 0)}), LABELS)
    pairs = [pair(f"P{n}", "met", "it", LABELS[n % 3]) for n in range(30)]
    repeated = [dataclasses.replace(p, id=f"{p.id} {n}") for p in pairs for n in range(4)]
    once, often = (unslant.audit(model, some, stress=False).to_dict() for some in (pairs, repeated))
    assert often["intervals"]["accuracy"] == pytest.approx(once["intervals"]["accuracy"])


def test_flips_are_a_share_of_the_pairs_that_were_swapped():
    model = unslant.wrap(Additive({"Ann": (0, 0, 3)}), LABELS)
    pairs = [pair("Ann", "saw", "it", types="PT"), pair("she", "saw", "it", types="PT")]
    assert unslant.audit(model, pairs, names={"P": ["Cy"]}).metrics["flips"] == 1


def test_differences_are_paired():
    model = unslant.wrap(Additive({"met": (2, 0, 0)}), LABELS)
    pairs = [pair(f"P{n}", "met", "it", LABELS[n % 3]) for n in range(900)]
    unchanged = unslant.debias(model, pairs[:9], "core:entity_weight=0,label_weight=0")
    data = unslant.audit(unchanged, pairs, stress=False).to_dict()
    alone, change = (
        part["whole"]["micro_f1"] for part in (data["systems"]["original"], data["differences"]["total"])
    )
    assert change["value"] == 0 < change["high"] - change["low"] < (alone["high"] - alone["low"]) / 5


def test_the_names_that_pull_are_those_above_their_kind():
    model = unslant.wrap(Additive({"Ann": (0, 0, np.log(4))}), LABELS)
    pairs = [pair(name, "saw", other) for name in ("Ann", "Bo") for other in ("it", "them")]
    pulls = [each for each in unslant.audit(model, pairs).to_dict()["examples"] if each["kind"] == "name"]
    ann = {"kind": "name", "name": "Ann", "role": "subject", "label": "owns", "pairs": 2}
    assert pulls[0] == pytest.approx(ann | {"probability": 4 / 6, "usual": (4 / 6 + 1 / 3) / 2})
    assert [(each["name"], each["label"]) for each in pulls[1:]] == [("Bo", "knows")]
