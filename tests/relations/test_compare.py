import pickle
from dataclasses import replace

import numpy as np
import pytest

import unslant
from toys import LABELS, Additive, pair
from unslant import UnslantError, UnslantWarning
from unslant.debiasing import Predictor
from unslant.interfaces import optional

CONTEXTS = {"met": "knows", "saw": "no_relation", "has": "owns"}
READING = {"met": (2, 0, 0), "saw": (0, 2, 0), "has": (0, 0, 2)}
# Each name is always seen with the relation that it pulls toward.
NAMES = {f"Name{n}": 3 * np.eye(3)[n % 3] for n in range(90)}
PAIRS = [
    replace(pair(name, word, "it", label, types=("PERSON", "THING")), meta={"half": n // 45})
    for n, (name, (word, label)) in enumerate(zip(NAMES, [*CONTEXTS.items()] * 30, strict=True))
]


def models():
    return unslant.wrap(Additive(NAMES | READING), LABELS), unslant.wrap(Additive(READING), LABELS)


def test_metrics_are_b_minus_a_of_the_two_audits():
    leaning, reading = models()
    report = unslant.compare(leaning, reading, PAIRS, seed=3)
    a, b = (unslant.audit(model, PAIRS, seed=3).metrics for model in (leaning, reading))
    assert report.metrics == pytest.approx({name: b[name] - a[name] for name in a})
    assert report.metrics["macro_f1"] == 0 and report.metrics["swap_drop"] < -0.4
    assert report.to_dict()["won_back"]["value"] == pytest.approx(1)


def test_both_models_meet_the_same_sentences_even_if_one_holds_names():
    functions = Additive(NAMES | READING), Additive(NAMES | READING)
    plain, other = (unslant.wrap(function, LABELS) for function in functions)
    debiased = unslant.debias(other, PAIRS, "names")
    functions[1].batches.clear()
    unslant.compare(plain, debiased, PAIRS)
    seen, seen_by_other = ({p.tokens for p in function.seen} for function in functions)
    assert len(PAIRS) < len(seen) and seen <= seen_by_other


@pytest.mark.parametrize(
    ("order", "verdict"),
    [
        ((0, 1), "B is better than A when the names change"),
        ((1, 0), "B is worse than A when the names change"),
        ((0, 0), "There is no difference"),
    ],
)
def test_it_opens_with_a_verdict(order, verdict):
    printed = str(unslant.compare(*(models()[n] for n in order), PAIRS))
    assert printed.splitlines()[2].startswith(verdict)


def test_a_gain_on_swaps_that_costs_on_the_real_text_is_a_trade():
    half_reading = unslant.wrap(Additive({"met": (2, 0, 0), "saw": (0, 2, 0)}, (0, 0.1, 0)), LABELS)
    more = [replace(p, tokens=(*p.tokens, str(n)), id=f"{p.id} {n}") for p in PAIRS for n in range(4)]
    assert "B is a trade" in str(unslant.compare(models()[0], half_reading, more))


def test_a_model_against_itself_differs_by_nothing_in_any_draw():
    leaning, _ = models()
    data = unslant.compare(leaning, leaning, PAIRS).to_dict()
    alone = data["systems"]["a"]["metrics"]["swapped_macro_f1"]
    assert alone["high"] - alone["low"] > 0.1
    assert [(each["low"], each["high"]) for each in data["intervals"].values()] == [(0, 0)] * 7


def test_labels_are_matched_by_name_and_not_by_place():
    leaning, _ = models()
    function = Additive(NAMES | READING)
    turned = unslant.wrap(lambda pairs: function(pairs)[:, ::-1], ["Owns", "NA", "knows"])
    assert unslant.compare(leaning, turned, PAIRS).to_dict()["changed_records"] == 0


def test_a_label_that_one_model_lacks_is_missed_by_that_one():
    function = Additive(READING)
    narrow = unslant.wrap(lambda pairs: function(pairs)[:, :2], LABELS[:2])
    with pytest.warns(UnslantWarning, match="Only one of the models has the label 'owns'"):
        systems = unslant.compare(narrow, models()[1], PAIRS).to_dict()["systems"]
    assert [systems[name]["per_label"]["owns"]["recall"] for name in "ab"] == [0, 1]


def test_models_that_cannot_be_compared_are_refused():
    leaning, _ = models()
    with pytest.raises(UnslantError, match="share no relation"):
        unslant.compare(leaning, unslant.wrap(Additive({}), ["x", "no_relation", "y"]), PAIRS)
    with pytest.raises(UnslantError, match="two of one task"):
        unslant.compare(leaning, unslant.wrap(lambda documents: [[] for _ in documents]), PAIRS)


def test_without_gold_it_compares_flips_and_names_no_winner():
    report = unslant.compare(*models(), [replace(p, label=None) for p in PAIRS])
    assert list(report.metrics) == ["flips"] and report.metrics["flips"] < 0
    assert "no telling which is better" in str(report)


def test_it_saves_plots_and_leaves_text_out(tmp_path):
    report = unslant.compare(*models(), PAIRS, slices="half")
    report.save(tmp_path / "report.json")
    loaded = unslant.Report.load(tmp_path / "report.json")
    assert loaded.to_dict() == report.to_dict()
    assert loaded.to_text(full=True) == report.to_text(full=True)
    assert "B minus A" in report._repr_html_() and "<mark" in report._repr_html_()
    assert "Name" in str(report.to_dict()) and "Name" not in str(report.without_text().to_dict())
    assert report.to_dict()["slices"]["half"]["0"]["differences"]["flips"]["high"] < 0


@pytest.mark.parametrize("verb", ["audit", "compare"])
def test_chunks_and_executors_change_no_figure(verb, monkeypatch):
    given, chunks = models() if verb == "compare" else models()[:1], []

    def report(**options):
        groups = {"x": ["Name0", "Name3"], "y": ["Name1", "Name4"]}
        return getattr(unslant, verb)(*given, PAIRS, name_groups=groups, **options).to_dict()

    def executor(function, items):
        chunks.extend(items)
        return map(pickle.loads(pickle.dumps(function)), items)  # as it reaches a worker

    whole = report()
    monkeypatch.setattr("unslant.running._RECORDS_AT_ONCE", 7)
    assert report(executor=executor) == whole
    assert len(chunks) == 13 * len(given)


def test_there_is_no_share_won_back_of_a_drop_that_may_be_nothing():
    by_name = pair("Name0", "saw", "it", "knows", types=("PERSON", "THING"))
    barely = unslant.wrap(Additive({"Name0": NAMES["Name0"]} | READING), LABELS)
    data = unslant.compare(barely, models()[1], [*PAIRS, by_name], names={"PERSON": ["Cy"]}).to_dict()
    drop = data["systems"]["a"]["metrics"]["swap_drop"]
    assert drop["low"] <= 0 < drop["value"] and data["won_back"] is None


def test_no_swap_uses_a_name_that_a_debiaser_holds():
    few = PAIRS[:9]  # too few names for a share of them to be set aside
    function = Additive(NAMES | READING)
    debiased = unslant.debias(models()[0], PAIRS, "names")
    held = optional.substitute_names(Predictor(debiased).estimators.values())
    unslant.compare(unslant.wrap(function, LABELS), debiased, few)
    swapped_in = {p.tokens[:1] for p in function.seen if p.tokens not in {each.tokens for each in few}}
    assert held & {p.tokens[:1] for p in few} and swapped_in and swapped_in.isdisjoint(held)


def test_the_opening_sentence_is_one_that_the_steadier_model_gets_right():
    for wrong in READING:  # whichever flip would come first
        steady = unslant.wrap(Additive(READING | {wrong: np.roll(READING[wrong], 1)}), LABELS)
        assert f" {wrong} " not in str(unslant.compare(models()[0], steady, PAIRS))
