"""`audit`, `compare` and `score` of extractors."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import unslant
from triples.extractors import LABELS, PEOPLE, model_of, reads, remembers, tagger
from unslant import UnslantError
from unslant.testing import checks
from unslant_triples import TripleDocument
from unslant_triples.task import Triples

pytestmark = pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")

ENDINGS = ("visited Tarnow", "joined Brell Mills", "was born in Osk")


def corpus(years=4):
    """The extractor that remembers is wrong where a Voss visited, which is one text in nine."""
    texts = [f"In {2000 + n}, {name} {end}." for n in range(years) for name in PEOPLE for end in ENDINGS]
    return [
        TripleDocument.of(text, reads(text), id=str(n), meta={"voss": "Voss" in text})
        for n, text in enumerate(texts)
    ]


def audit(extract, records=None, labels=LABELS, **how):
    return unslant.audit(model_of(extract, labels), records or corpus(), tagger=tagger, **how)


def test_an_audit_finds_the_facts_that_rest_on_names():
    asked = []
    report = unslant.audit(model_of(remembers, asked=asked), corpus(), tagger=tagger, slices="voss")
    right = dict.fromkeys(("precision", "recall", "f1"), 8 / 9)
    assert report.metrics == pytest.approx(
        right | {"flips": 1 / 9, "noise": 0, "reworded": 0, "ungrounded": 0}
    )
    assert len(asked) == 3 * len(corpus())
    assert report.unmet("flips.low>0.03", "flips[voss=True]>0.33", "flips[voss=False]==0") == []
    assert {example["fact"][1] for example in report.to_dict()["examples"]} == {"born_in"}
    assert "Voss" in report.to_text(full=True) and "Voss" not in json.dumps(report.without_text().to_dict())


def test_a_sound_extractor_passes_with_no_gold():
    report = audit(reads, [document.text for document in corpus()])
    assert report.unmet("flips.high<=0.05") == [] and report.unmet("f1>=0") and "f1" not in report.metrics


def test_noise_is_not_taken_for_reliance_even_behind_a_cache(tmp_path):
    luck = random.Random(0)
    model = model_of(lambda text: reads(text) if luck.random() < 0.7 else [], cache=tmp_path)
    first = unslant.audit(model, corpus(10), tagger=tagger)
    assert first.unmet("noise>0.2", "noise<0.4", "flips<0.1") == []
    assert first.to_dict()["intervals"]["flips"]["low"] == 0


def test_a_cache_answers_the_next_job(tmp_path):
    asked = []
    model = model_of(remembers, asked=asked, cache=tmp_path)
    first = unslant.audit(model, corpus(), tagger=tagger)
    before = len(asked)
    assert unslant.audit(model, corpus(), tagger=tagger).metrics == first.metrics
    assert len(asked) - before < 10  # a few are asked again, to notice a changed model


@pytest.mark.parametrize(
    ("extract", "labels"),
    [
        (lambda text: None, LABELS),
        (lambda text: [], LABELS),
        (lambda text: reads(text) if any(name in text for name in PEOPLE) else None, LABELS),
        (lambda text: [*reads(text), ("Kell", "born_in", "Hungary"), ("Kell", "visited", "Peru")], LABELS),
        (remembers, None),
    ],
    ids=["no answer", "no fact", "fails on swaps", "mostly untested", "other predicates"],
)
def test_no_evidence_is_not_a_pass(extract, labels):
    report = audit(extract, labels=labels)
    assert report.unmet("flips<=0.05") and report.unmet("flips.high<=0.05") and str(report)


def test_few_texts_or_no_swaps_meet_no_gate():
    assert audit(reads, corpus()[:5]).unmet("flips<=0.05")
    assert audit(reads, stress=False).metrics == {"precision": 1, "recall": 1, "f1": 1}


def test_a_comparison_is_b_minus_a_on_the_same_rewrites():
    by_a, by_b = [], []
    a, b = model_of(remembers, asked=by_a), model_of(reads, asked=by_b)
    report = unslant.compare(a, b, corpus(), tagger=tagger, slices="voss")
    assert (report.metrics["f1"], report.metrics["flips"]) == pytest.approx((1 / 9, -1 / 9))
    assert report.unmet("f1.low>0", "flips.high<0") == [] and by_a == by_b and str(report)


def test_failures_do_not_make_the_other_model_better():
    flaky = model_of(lambda text: None if "Voss" in text else reads(text))
    assert unslant.compare(flaky, model_of(reads), corpus(), stress=False).unmet("f1.low>0")


@pytest.mark.parametrize("seed", range(3))
def test_order_ids_and_batch_size_change_no_figure(seed):
    def patchy(text):
        return remembers(text) if random.Random(text).random() < 0.8 else []

    luck = random.Random(seed)
    records = luck.choices(corpus(), k=60)
    shuffled = [replace(each, id=luck.choice("ab")) for each in luck.sample(records, len(records))]
    one, other = (
        unslant.audit(model_of(patchy, batch_size=size), some, tagger=tagger, slices="voss").to_dict()
        for some, size in ((records, 32), (shuffled, luck.randint(1, 9)))
    )
    assert one["intervals"] == other["intervals"] and one["by_slice"] == other["by_slice"]


def test_a_score_worked_by_hand():
    gold = [
        TripleDocument.of("One.", [("Ilse", "r", "Osk"), ("Ilse", "r", "Osk"), ("Odo", "r", "Osk")], id="1"),
        TripleDocument.of(
            "Two.", [("Odo", "wed", "Ilse"), ("Ilse", "wed", "Odo")], meta={"undirected": ["wed"]}
        ),
        TripleDocument.of("Unanswered.", [("Pell", "r", "Osk")], id="3"),
        TripleDocument.of("Not annotated.", id="4"),
    ]
    predicted = [  # with the ids of another order
        TripleDocument.of("Two.", [("Ilse", "wed", "Odo")], id="1"),
        TripleDocument.of("One.", [("ILSE", "R", "osk"), ("Osk", "r", "Odo")], id="2"),
        TripleDocument.of("Not annotated.", [("Pell", "r", "Osk")], id="3"),
    ]
    expected = {"precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7}
    assert unslant.score(gold, predicted).metrics == pytest.approx(expected)
    with pytest.raises(UnslantError, match="No prediction"):
        unslant.score(gold, [TripleDocument.of("Another text.", [], id="1")])


def test_a_saved_report_opens():
    report = unslant.Report.load(Path(__file__).parents[1] / "fixtures/triples-report-v2.json")
    assert report.metrics["flips"] == pytest.approx(1 / 9) and "11.1" in report.to_text(full=True)


@pytest.mark.parametrize("check", checks("task"), ids=lambda check: check.__name__)
def test_the_task_conforms(check, without_torch):
    check(Triples())
