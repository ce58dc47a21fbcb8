"""The verdict, the tables and the next step of a relation audit."""

import io
from contextlib import redirect_stdout
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

import unslant
from toys import LABELS, Additive, pair
from unslant import Span, UnslantError, UnslantWarning
from unslant.demo import corpus, train

TEST = corpus("test")[:200]


@pytest.fixture(scope="module")
def model():
    return train(corpus("train")[:400])


def said(report, **options):
    return " ".join(report.to_text(**options).split())


def untyped(pairs, **changes):
    return [
        replace(p, subject=Span(*p.subject.bounds), object=Span(*p.object.bounds), **changes) for p in pairs
    ]


def tagger(documents):
    entities = {p.tokens: [p.subject, p.object] for p in TEST}
    return [entities[document.tokens] for document in documents]


def test_the_short_report_fits_a_screen_and_shows_a_sentence(model):
    report = unslant.audit(model, TEST)
    flip = next(each for each in report.to_dict()["examples"] if each["kind"] == "flip")
    assert len(str(report).splitlines()) <= 30 and str(report).isascii()
    assert f"[{' '.join(flip['tokens'][slice(*flip['object'])])}]" in str(report)
    assert flip["original"] == flip["gold"] != flip["swapped"]["label"]
    assert "The model leans on names" in said(report) and "Hit@1" not in said(report)
    assert "Hit@1" in said(report, full=True)
    page = report._repr_html_()
    assert page.index("<mark") < page.index("leans on names") < page.index("<details") < page.index("Hit@1")


def test_the_json_has_every_flip_and_the_labels_come_worst_first(model):
    report = unslant.audit(model, TEST)
    data = report.to_dict()
    flips = {each["id"]: each["swapped"]["label"] for each in data["examples"] if each["kind"] == "flip"}
    assert len(flips) == round(report.metrics["flips"] * len(TEST)) > 100

    gold, real = [p.label for p in TEST], unslant.Debiased(model).predict(TEST)
    swapped = [flips.get(each.id, each.label) for each in real]
    before, after = (f1_score(gold, own, average=None) for own in ([each.label for each in real], swapped))
    by_label = data["systems"]["original"]["per_label_swapped"]
    for label, f1 in zip(data["labels"], after, strict=True):
        assert by_label[label]["f1"] == pytest.approx(f1)
        assert by_label[label]["flips"] == pytest.approx(
            np.mean([p.id in flips for p in TEST if p.label == label])
        )
    rows = report.to_text(full=True).partition("worst first")[2].splitlines()[2:6]
    assert [row.split()[0] for row in rows] == [data["labels"][n] for n in np.argsort(after - before)]
    assert report.metrics["swap_drop"] == pytest.approx(np.delete(before - after, 1).mean())


def test_a_drop_that_may_be_nothing_is_no_verdict_of_bias():
    model = unslant.wrap(Additive({"P0": (0, 0, 3), "has": (0, 0, 2)}, (0, 1, 0)), LABELS)
    pairs = [pair(f"P{n}", "has" if n else "saw", "it", "owns", types="PT") for n in range(30)]
    report = unslant.audit(model, pairs)
    assert report.metrics["swap_drop"] > 0 and "does not clearly lower" in said(report)


def test_without_types_the_drop_is_called_a_lower_bound(model):
    report = unslant.audit(model, untyped(TEST))
    assert report.to_dict()["swaps"]["basis"] == "label"
    assert "the drop is a lower bound" in said(report)


def test_with_neither_types_nor_labels_there_are_flips_but_no_verdict(model):
    report = unslant.audit(model, untyped(TEST, label=None))
    assert report.metrics["flips"] > 0 and report.to_dict()["leans"] is None
    assert "no verdict" in said(report) and "--tagger" in said(report) and "leans on" not in said(report)


def test_a_tagger_stands_in_for_types(model):
    report = unslant.audit(model, untyped(TEST), tagger=tagger)
    assert report.metrics == unslant.audit(model, TEST).metrics
    assert "leans on names" in said(report) and "lower bound" not in said(report)


def test_a_tagger_that_finds_little_is_not_asked_for_again(model):
    report = unslant.audit(model, untyped(TEST[:50]), tagger=lambda documents: [[] for _ in documents])
    assert "typed few of the mentions" in said(report) and "bert-base-NER" not in said(report)


def test_plain_text_is_made_into_pairs_by_a_tagger(model):
    sentences = [p.text for p in TEST[:20]]
    report = unslant.audit(model, sentences, tagger=tagger)
    assert report.to_dict()["records"] == 40 and report.metrics["flips"] > 0
    with pytest.raises(UnslantError, match="add tagger="):
        unslant.audit(model, sentences)


def test_common_nouns_are_said_to_carry_meaning():
    nouns = {f"noun{n}": 3 * np.eye(3)[n % 3] for n in range(60)}
    pairs = [pair(noun, "of The", "it", LABELS[n % 3], types=("X", "Y")) for n, noun in enumerate(nouns)]
    model = unslant.wrap(Additive(nouns), LABELS)
    assert unslant.audit(model, pairs, common_nouns=False).to_dict()["leans"] is True
    report = unslant.audit(model, pairs, common_nouns=True)
    assert report.metrics["swap_drop"] > 0.2 and report.unmet("swap_drop.low>0.2")
    assert "carry meaning" in said(report) and "leans on" not in said(report, full=True)
    assert "swap-names" not in said(report)


def test_a_slice_has_the_figures_of_its_own_pairs(model):
    pairs = [replace(p, meta={"desk": "rare" if n < 3 else "ab"[n % 2]}) for n, p in enumerate(TEST)]
    predicted = unslant.Debiased(model).predict(pairs)
    audited = unslant.audit(model, pairs, slices="desk")
    inside, rest = (
        unslant.score(
            *zip(
                *(both for both in zip(pairs, predicted, strict=True) if keep(both[0].meta["desk"])),
                strict=True,
            )
        )
        for keep in ("a".__eq__, "a".__ne__)
    )
    for report in (audited, unslant.score(pairs, predicted, slices="desk")):
        found = report.to_dict()["slices"]["desk"]
        [figures], [gaps], [rare] = (
            found[v][part].values() for v, part in (("a", "systems"), ("a", "gaps"), ("rare", "systems"))
        )
        assert figures["macro_f1"]["value"] == pytest.approx(inside.metrics["macro_f1"])
        assert gaps["micro_f1"]["value"] == pytest.approx(
            inside.metrics["micro_f1"] - rest.metrics["micro_f1"]
        )
        assert rare["accuracy"]["high"] - rare["accuracy"]["low"] > 0.7 and "By desk" in str(report)
    with pytest.raises(UnslantError, match="Choose from: desk"):
        unslant.audit(model, pairs, slices="shelf")


def test_labels_alone_give_no_ranks_and_replies_that_are_no_label_are_shown(model):
    def answer(pairs):
        labels = [each.label for each in unslant.Debiased(model).predict(pairs)]
        return ["I cannot say" if label == "founded" else label for label in labels]

    with pytest.warns(UnslantWarning, match="named no label"):
        report = unslant.audit(unslant.wrap(answer, model.labels, output="labels"), TEST)
    for absent in ("Hit@2", "pull hardest"):
        assert absent not in said(report, full=True) + report._repr_html_()
    assert "'I cannot say'" in said(report) and "cannot say" not in str(report.without_text().to_dict())
    own, scored = (
        r.to_dict()["systems"]["original"]["per_label"] for r in (report, unslant.audit(model, TEST))
    )
    assert (
        "(no answer)" not in said(report, full=True).partition("worst first")[2].partition("Same sentence")[0]
    )
    assert own["no_relation"] == scored["no_relation"]
    assert own["(no answer)"]["predicted"] == scored["founded"]["predicted"]


@pytest.mark.parametrize(
    "findings",
    [
        {"candidates": [0, 1]},
        {"candidates": {"x": {"original": 3}}, "gain": None},
        {"surface": 3},
        {
            "surface": {"entity_weights": [0, 1], "label_weights": [0, 1], "dev_scores": [[1]]},
            "label_weight": 0,
        },
        ["a", "list"],
    ],
)
def test_findings_of_any_shape_are_shown(model, findings):
    data = unslant.audit(
        unslant.debias(model, TEST[:20], "core:entity_weight=1,label_weight=0"), TEST[:20]
    ).to_dict()
    data["debiaser"]["findings"] = findings
    assert "Finding Value" in said(unslant.Report(data), full=True)
    assert "Finding" in unslant.Report(data)._repr_html_()


def test_it_prints_where_standard_output_is_not_utf8():
    pairs = [pair(name, "met", "it", "knows", types=("P", "T")) for name in ("李文", "Łucja")]
    report = unslant.audit(unslant.wrap(Additive({"李文": (0, 0, 3), "met": (1, 0, 0)}), LABELS), pairs)
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)) as out:
        print(report)
    assert b"\\u0141ucja" in out.buffer.getvalue() and "Łucja" in report.to_text()


def test_the_next_step_for_a_wrapped_function_runs(model):
    report = unslant.audit(model, TEST)
    [step] = report.to_dict()["next_step"]
    assert str(report).endswith(step["commands"][-1])
    scope = {"unslant": unslant, "model": model, "dev": TEST[:20], "train": TEST[:20]}
    exec("\n".join(step["commands"]), scope)
    assert isinstance(scope["debiased"], unslant.Debiased) and len(scope["augmented"]) == 40
