import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import unslant
from toys import LABELS, Additive, pair
from unslant import Evidence
from unslant.demo import corpus
from unslant.tasks import Runner
from unslant_relations.mitigators.blends import Blend
from unslant_relations.mitigators.candidates import CrossValidation, best, nested_gains
from unslant_relations.mitigators.dev_folds import FOLDS, DevFolds, Goal

TYPES = ("PERSON", "THING")


def world(seed, pull=0.0, offset=(0, 0, 0), size=600):
    """A model whose context scores are the true log-odds, plus `pull` from each name and a constant."""
    random = np.random.default_rng(seed)
    vectors = {f"n{i}": pull * random.normal(size=3) for i in range(120)}
    halves = []
    for half in ("dev", "test"):
        halves.append([])
        for number in range(size):
            vectors[word := f"{half}{number}"] = odds = 2 * random.normal(size=3)
            label = LABELS[(odds + random.gumbel(size=3)).argmax()]
            subject, object = random.integers(60), 60 + random.integers(60)
            halves[-1].append(pair(f"n{subject}", word, f"n{object}", label, types=TYPES))
    function = Additive(vectors, offset)
    return function, unslant.wrap(function, LABELS, batch_size=4096), *halves


def change(debiased, test):
    total = unslant.audit(debiased, test).to_dict()["differences"]["total"]
    return total["whole"]["macro_f1"], total["swapped"]["macro_f1"]


@pytest.fixture(scope="module")
def biased():
    return world(0, pull=1.5)


def test_auto_judges_nothing_by_fewer_sentences_than_folds(biased, tmp_path):
    _, model, dev, test = biased
    unslant.debias(model, dev[: FOLDS - 1]).save(tmp_path / "debiaser.json")
    fair = unslant.restore(model, tmp_path / "debiaser.json")
    assert "left unchanged: dev has 4 sentence(s)" in fair.summary
    assert fair.predict(test) == unslant.Debiased(model).predict(test)
    assert "dev has 4 sentence(s)" in unslant.audit(fair, test[:20])._repr_html_()


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["auto", "names", "names:sure=true", "cfie", "per-label", "blend:of=entity+prior"]
)
def test_a_planted_name_bias_is_removed_on_unseen_sentences(biased, name):
    _, model, dev, test = biased
    assert all(side["low"] > 0 for side in change(unslant.debias(model, dev, name), test))


def test_a_planted_label_bias_is_removed_without_another_pass():
    function, model, dev, test = world(1, offset=(0, 3, 0))
    fair = unslant.debias(model, dev, "auto:passes=1")
    assert all(side["low"] > 0 for side in change(fair, test))
    function.batches.clear()
    fair.predict(test)
    assert len(function.seen) == len(test)


@pytest.mark.slow
def test_auto_helps_naive_bayes():
    training = corpus("train")
    bayes = make_pipeline(CountVectorizer(analyzer=lambda p: p.tokens), MultinomialNB())
    bayes.fit(training, [p.label for p in training])
    model = unslant.wrap(bayes.predict_proba, bayes.classes_, output="probabilities", batch_size=4096)
    assert all(side["low"] > 0 for side in change(unslant.debias(model, corpus("dev")), corpus("test")))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_model_that_cannot_be_improved_is_left_alone(seed):
    function, model, dev, test = world(seed, size=300)
    fair = unslant.debias(model, dev)
    assert fair.summary.startswith("The model is left unchanged")
    assert not fair.holds_names
    function.batches.clear()
    assert fair.predict(test) == unslant.Debiased(model).predict(test)
    assert len(function.seen) == 2 * len(test)


@pytest.mark.slow
@pytest.mark.parametrize("passes", [2, 5])
def test_the_budget_of_passes_is_kept(biased, passes):
    function, model, dev, test = biased
    fair = unslant.debias(model, dev[:200], f"auto:passes={passes}")
    function.batches.clear()
    fair.predict(test)
    assert len(test) < sum(bool(p.tokens) for p in function.seen) <= passes * len(test)


def test_neither_the_order_of_dev_nor_its_ids_change_what_is_fitted(biased):
    _, model, dev, _ = biased
    shuffled = [replace(p, id=str(n)) for n, p in enumerate(Random(0).sample(dev[:150], 150))]
    first, second = (unslant.debias(model, each).mitigator.get_state() for each in (dev[:150], shuffled))
    assert first == second
    assert first["chosen"]


def test_name_averaging_worked_by_hand(tmp_path):
    function = Additive({"Ann": (4, 0, 0), "Bo": (0, 0, 4), "has": (0, 0, 1)})
    model = unslant.wrap(function, LABELS)
    asked = pair("Ann", "has", "it", "owns", types=TYPES)
    unslant.debias(model, [asked], "names:count=1").save(path := tmp_path / "debiaser.json")
    saved = json.loads(path.read_text())
    saved["state"]["state"]["weights"] = {"names": 0.5}
    saved["estimators"] = {"names": {"names": {"PERSON": [["Bo"]]}}}
    path.write_text(json.dumps(saved))
    # The substitute says (0, 0, 5), whose two low log-probabilities are lifted to -3.
    real, substitute = log_softmax([4, 0, 1]), np.array([-3, -3, log_softmax([0, 0, 5])[2]])
    [predicted] = unslant.restore(model, path).predict([asked])
    assert (predicted.label, predicted.score) == ("knows", pytest.approx(softmax((real + substitute) / 2)[0]))


@pytest.mark.slow
@pytest.mark.parametrize("parts", ["names", "names+sure-names+entity"])
def test_skipping_substitutes_saves_passes_and_changes_no_label(parts):
    function, model, dev, test = world(2, pull=0.7, size=200)
    fair = unslant.debias(model, dev, f"blend:of={parts}")
    state = fair.mitigator.get_state()
    state["state"]["weights"] = dict.fromkeys(parts.split("+"), 0.3)
    fair.mitigator.set_state(state)
    function.batches.clear()
    labels, passes = [p.label for p in fair.predict(test)], len(function.seen)
    function.batches.clear()
    in_full = fair.mitigator.apply(Runner(model).evidence(test, fair.mitigator.terms()))
    assert labels == [LABELS[column] for column in in_full.argmax(axis=1)]
    assert passes < len(function.seen)


@pytest.mark.slow
def test_auto_gives_up_little_on_the_original_text_unless_told_to():
    # Here names tell the truth about the label, so ignoring them costs.
    function, model, dev, test = world(3, pull=1.0, size=1500)
    random = np.random.default_rng(0)
    dev, test = (
        [
            replace(p, label=LABELS[(row + random.gumbel(size=3)).argmax()])
            for p, row in zip(half, function(half), strict=True)
        ]
        for half in (dev, test)
    )
    wary, robust = (change(unslant.debias(model, dev, name), test) for name in ("auto", "auto:balance=1"))
    assert robust[0]["high"] < wary[0]["low"]
    assert robust[1]["low"] > 0


def test_a_saved_debiaser_says_whether_it_holds_names(biased, tmp_path):
    _, model, dev, _ = biased
    for name, holds in (("names", True), ("per-label", False)):
        unslant.debias(model, dev[:200], name).save(path := tmp_path / "debiaser.json")
        text = path.read_text()
        assert json.loads(text)["holds_names"] is holds
        assert any(f'"n{i}"' in text for i in range(120)) is holds


def noise(seed, rows=300):
    """Scores that are right as they are, and terms that say nothing."""
    random = np.random.default_rng(seed)
    outputs = 2 * random.normal(size=(rows, 3))
    terms = {name: random.normal(size=(rows, 3)) for name in ("entity", "label", "masked")}
    records = [pair("a", str(row), "b") for row in range(rows)]
    gold = (outputs + random.gumbel(size=(rows, 3))).argmax(axis=1)
    return DevFolds(Evidence(records, outputs, terms, tuple(LABELS), 1), gold, Goal("macro_f1", 0.5))


def test_the_gain_is_that_of_folds_that_were_not_tuned_on():
    dev, blend = noise(0), Blend("entity", "label")
    predicted = np.zeros(len(dev.gold), dtype=int)
    for fold in range(FOLDS):
        state = blend.tuner(dev)([other for other in range(FOLDS) if other != fold])
        predicted[dev.fold == fold] = blend.scores(dev.evidence, state).argmax(axis=1)[dev.fold == fold]
    after, before = (
        f1_score(dev.gold, p, labels=[0, 2], average="macro") for p in (predicted, dev.untouched)
    )
    assert CrossValidation(blend, dev).gains["both"][0] == pytest.approx(after - before)


def test_on_noise_the_tuned_score_gains_and_the_reported_one_does_not():
    tuned, reported = [], []
    for seed in range(12):
        dev = noise(seed)
        trials = [CrossValidation(Blend(*parts), dev) for parts in (["entity"], ["label"], ["cfie"])]
        winner = best(trials)
        tuned.append(dev.gains(winner.candidate.scores(dev.evidence, winner.state).argmax(axis=1))["both"][0])
        reported.append(nested_gains(trials, dev)["both"][0])
    assert np.mean(reported) < 0 < np.mean(tuned)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("auto:balance=2", "balance"),
        ("auto:passes=0", "passes"),
        ("blend:of=name", "names"),
        ("blend", "of="),
    ],
)
def test_faulty_options_are_named(biased, spec, message):
    with pytest.raises(unslant.UnslantError, match=message):
        unslant.debias(biased[1], biased[2], spec)
