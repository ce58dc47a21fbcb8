import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

import unslant
from toys import pair
from unslant import Prediction, UnslantError, UnslantWarning

SEMEVAL = "data/relations/semeval2010_task8"


def records(labels):
    return [Prediction(str(number), label) for number, label in enumerate(labels)]


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("negative", ["NA", "z"])
def test_f1_equals_scikit_learn(seed, negative):
    gold, predicted = (
        np.random.default_rng(seed).choice(["a", "b", negative, "c", "d"], size=(2, 8 + 20 * seed)).tolist()
    )
    metrics = unslant.score(records(gold), records(predicted)[::-1]).metrics
    assert "semeval_f1" not in metrics
    for average, labels in ("micro", {*gold, *predicted}), ("macro", set(gold)):
        expected = f1_score(gold, predicted, labels=sorted(labels - {"NA"}), average=average)
        assert metrics[f"{average}_f1"] == pytest.approx(expected)


def test_a_wrong_direction_is_an_error_within_its_relation():
    gold = records(["A(e1,e2)", "A(e2,e1)", "B(e1,e2)", "Other"])
    metrics = unslant.score(gold, records(["A(e1,e2)", "A(e1,e2)", "B(e1,e2)", "Other"])).metrics
    assert metrics["semeval_f1"] == pytest.approx((1 / 2 + 1) / 2)
    assert metrics["macro_f1"] == pytest.approx((2 / 3 + 0 + 1) / 3)


def test_a_missing_answer_costs_recall_only():
    with pytest.warns(UnslantWarning, match="1 gold record"):
        assert unslant.score(records("aab"), records("aa")).metrics["micro_f1"] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("gold", "predicted", "cause"),
    [
        (records("a"), records("ab"), "no gold record: '1'"),
        (records("ab"), records("a") * 2, "repeat the id"),
        (records(["A"]), records(["A(e1,e2)"]), "no direction"),
        (records([None]), records("a"), "no label"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(gold, predicted, cause):
    with pytest.raises(UnslantError, match=cause):
        unslant.score(gold, predicted)


def official(cli, tmp_path, gold, predicted):
    status, out, _ = cli("score", gold, predicted, "--json", tmp_path / "score.json")
    assert status == 0
    figure = f"{100 * json.loads((tmp_path / 'score.json').read_text())['metrics']['semeval_f1']:.2f}"
    assert figure in out
    return figure


@pytest.mark.parametrize(("sample", "published"), [(1, "64.09"), (2, "6.35"), (3, "11.11"), (5, "44.44")])
def test_the_official_scorers_samples(cli, shared, tmp_path, sample, published):
    folder = shared / SEMEVAL / "scorer_samples"
    assert (
        official(cli, tmp_path, folder / f"answer_key{sample}.txt", folder / f"proposed_answer{sample}.txt")
        == published
    )


def test_the_official_score_of_a_trained_model(cli, shared, tmp_path):
    predicted = shared / "models/ire-minilm-semeval/expected_labels.tsv"
    assert official(cli, tmp_path, shared / SEMEVAL / "TEST_FILE_FULL.TXT", predicted) == "85.95"


def test_repeated_ids_are_matched_by_their_order_and_no_answer_is_not_a_label():
    gold = [Prediction("s", label) for label in "aab"]
    data = unslant.score(gold, [Prediction("s", label) for label in ("a", "a", "(no answer)")]).to_dict()
    assert (data["unanswered"], data["metrics"]["micro_f1"]) == (1, pytest.approx(0.8))


def test_gold_is_not_scored_against_its_own_copy():
    gold = [pair("Ann", "has", "it", "owns"), pair("Bo", "saw", "it", "NA")]
    beside = [replace(p, meta={"guess": guess}) for p, guess in zip(gold, ("NA", "owns"), strict=True)]
    with pytest.raises(UnslantError, match="'guess' holds other labels"):
        unslant.score(gold, beside)
    named = [replace(p, meta={"prediction": p.meta["guess"]}) for p in beside]
    assert unslant.score(gold, named).metrics["micro_f1"] == 0
    assert unslant.score(gold, [replace(p, meta={"desk": "news"}) for p in gold]).metrics["micro_f1"] == 1


def test_pairs_are_matched_by_their_text_and_mentions_and_not_by_their_numbers():
    gold = [pair("Ann", "has", "it", "owns", id="1"), pair("Bo", "saw", "it", "NA", id="2")]
    assert unslant.score(gold, [replace(gold[1], id="1"), replace(gold[0], id="2")]).metrics["accuracy"] == 1
    with pytest.warns(UnslantWarning, match="1 gold record"):
        assert unslant.score(gold, [replace(gold[1], id="1")]).metrics["accuracy"] == 0.5
    with pytest.raises(UnslantError, match="other mentions"):
        unslant.score(gold, [pair("Cy", "has", "it", "owns", id="1"), gold[1]])


@pytest.mark.parametrize("own", ["No-rel", "NONE", "no relation", "other"])
def test_a_files_own_negative_label_is_no_relation(own):
    assert unslant.score(records([own, own, "a"]), records([own] * 3)).metrics["micro_f1"] == 0


def test_two_negative_labels_are_asked_about():
    gold = records(["Unrelated", "no_relation", "a"])
    with pytest.raises(UnslantError, match="Name it with negative="):
        unslant.score(gold, gold)


def test_a_relation_with_no_direction_counts_once_and_is_found_in_either_order():
    def both_orders(name, there, back):
        one = replace(pair(name, "met", "Bo", there, id=f"{name}>"), meta={"undirected": ["wed"]})
        return [one, replace(one, id=f"{name}<", subject=one.object, object=one.subject, label=back)]

    gold = {
        "Al": ("wed", "wed"),
        "Cy": ("wed", "wed"),
        "Di": ("wed", "wed"),
        "Ed": ("NA", "NA"),
        "Flo": ("pays", "NA"),
    }
    given = {
        "Al": ("NA", "wed"),
        "Cy": ("wed", "wed"),
        "Di": ("NA", "NA"),
        "Ed": ("wed", "wed"),
        "Flo": ("NA", "pays"),
    }
    pairs, answers = (
        [p for name, own in side.items() for p in both_orders(name, *own)] for side in (gold, given)
    )
    label_of = {(p.tokens, p.subject): p.label for p in answers}
    model = unslant.wrap(
        lambda some: [label_of.get((p.tokens, p.subject), "NA") for p in some],
        ["NA", "wed", "pays"],
        output="labels",
    )
    scored, audited = unslant.score(pairs, answers), unslant.audit(model, pairs, stress=False)
    assert scored.to_dict()["per_label"]["wed"] == pytest.approx(
        {"gold": 3, "predicted": 3, "precision": 2 / 3, "recall": 2 / 3, "f1": 2 / 3}
    )
    assert (
        audited.metrics
        == scored.metrics
        == pytest.approx({"micro_f1": 0.5, "macro_f1": 1 / 3, "accuracy": 0.4})
    )
