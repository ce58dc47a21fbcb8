"""Functions that give only labels, cost money, or fail."""

import io
import re
import shutil
import subprocess
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import pytest

import unslant
import unslant.plugin
from toys import LABELS, pair
from unslant import Debiased, Document, Span, UnslantError, UnslantWarning

FIXTURES = Path(__file__).parents[1] / "fixtures"
PAIRS = [
    pair(f"Name{n}", "met" if n % 2 else "has", f"Other{n}", LABELS[0 if n % 2 else 2], id=f"p{n}")
    for n in range(10)
]


class Paid:
    """Answers from the context, remembers what it answered, and fails for `broken`."""

    def __init__(self, output="labels", broken=lambda pair: False):
        self.output, self.broken, self.answered = output, broken, []

    def __call__(self, pairs):
        if any(map(self.broken, pairs)):
            raise ConnectionResetError(104, "the line went dead")
        self.answered += [(p.tokens, p.subject, p.object) for p in pairs]
        names = ["knows" if "met" in p.tokens else "owns" for p in pairs]
        shares = np.array([[0.8 if name == label else 0.1 for label in LABELS] for name in names])
        return {"labels": names, "probabilities": shares, "logits": np.log(shares)}[self.output]

    def wrapped(self, **options):
        return unslant.wrap(self, LABELS, output=self.output, **options)


def predicted(model, records=PAIRS):
    return Debiased(model).predict(records)


def test_labels_come_back_as_predictions_without_a_score():
    assert [(p.label, p.score) for p in predicted(Paid().wrapped())] == [(p.label, None) for p in PAIRS]


def test_a_reply_that_is_no_label_is_shown_and_not_taken_for_the_negative():
    replies = [" No relation.", "KNOWS", "sorry", None, "sorry", ""]
    model = unslant.wrap(lambda pairs: replies, ["no_relation", "knows"], output="labels")
    with pytest.warns(UnslantWarning, match="4 of the model's replies named no label"):
        assert [p.label for p in predicted(model, PAIRS[:6])] == [
            "no_relation",
            "knows",
            *["(no answer)"] * 4,
        ]


def test_no_answer_stays_none_under_a_type_constraint():
    typed = [pair("Ann", word, "Bo", "knows", types=("PER", "PER")) for word in ("met", "saw")]
    model = unslant.wrap(lambda pairs: ["?"] * len(pairs), LABELS, output="labels")
    with pytest.warns(UnslantWarning):
        assert unslant.debias(model, typed, type_constraint=True).predict(typed)[0].label == "(no answer)"


def test_a_forbidden_label_gives_way_to_the_negative():
    typed = [pair("Ann", word, "Bo", "knows", types=("PER", "PER")) for word in ("met", "has")]
    fair = unslant.debias(Paid().wrapped(), typed, type_constraint=True)
    assert [p.label for p in fair.predict(typed)] == ["knows", "no_relation"]


def test_labels_that_differ_only_in_signs_are_not_confused():
    model = unslant.wrap(lambda pairs: ["+", "-", "?"], ["+", "-"], output="labels")
    with pytest.warns(UnslantWarning, match="1 of"):
        assert [p.label for p in predicted(model, PAIRS[:3])] == ["+", "-", "(no answer)"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("knows", "returned a str for 2"),
        (["knows"], r"1 answer\(s\) for 2"),
        ([0, 2], "name of a label.*returned a int"),
        ([["knows"], ["owns"]], "multi_label=True"),
    ],
)
def test_an_answer_that_is_not_names_is_refused(answer, cause):
    with pytest.raises(UnslantError, match=cause):
        predicted(unslant.wrap(lambda pairs: answer, LABELS, output="labels"), PAIRS[:2])


def test_only_a_mitigator_that_takes_labels_is_fitted_or_restored(tmp_path):
    with pytest.raises(UnslantError, match="'core' needs scores"):
        unslant.debias(Paid().wrapped(), PAIRS, "core")
    unslant.debias(Paid("logits").wrapped(), PAIRS, "core").save(saved := tmp_path / "fair.json")
    with pytest.raises(UnslantError, match="'core' needs scores"):
        unslant.restore(Paid().wrapped(), saved)
    (fair := unslant.debias(Paid().wrapped(), PAIRS)).save(saved)
    assert unslant.restore(fair.model, saved).predict(PAIRS) == fair.predict(PAIRS)


@pytest.mark.parametrize("output", ["labels", "logits", "probabilities"])
def test_a_failure_half_way_loses_no_answer(tmp_path, output):
    function = Paid(output, broken=lambda pair: pair.id == "p7")
    with pytest.raises(UnslantError, match="failed on the pair 'p7': ConnectionResetError"):
        predicted(function.wrapped(cache=tmp_path, batch_size=4))
    function.broken = lambda pair: False
    assert predicted(function.wrapped(cache=tmp_path)) == predicted(Paid(output).wrapped())
    assert len(set(function.answered)) == len(PAIRS)
    assert b"Name" not in (tmp_path / "answers-v1.sqlite").read_bytes()


def test_a_cache_tells_functions_labels_and_mentions_apart(tmp_path):
    def first(pairs):
        return [[len(p.words(p.subject)[0]), 2] for p in pairs]

    def second(pairs):
        return [[0, 2]] * len(pairs)

    one = pair("Annie", "met", "I")
    turned = unslant.Pair(one.id, one.tokens, one.object, one.subject)
    assert unslant.wrap(first, ["a", "b"], cache=tmp_path)([one, turned]) == [[5, 2], [1, 2]]
    assert unslant.wrap(first, ["a", "b"], cache=tmp_path)([turned]) == [[1, 2]]
    assert unslant.wrap(second, ["a", "b"], cache=tmp_path)([one]) == [[0, 2]]
    assert unslant.wrap(first, ["b", "a"], cache=tmp_path).count_calls([one]) == 1


def test_a_faulty_or_missing_answer_is_not_kept(tmp_path):
    answers = [[[0, 1]], [[0, np.nan]], ["b"], [None]]

    def function(pairs):
        return answers.pop()

    words, scores = (
        unslant.wrap(function, ["a", "b"], output=o, cache=tmp_path) for o in ("labels", "logits")
    )
    assert [words(PAIRS[:1]), words(PAIRS[:1]), words(PAIRS[:1])] == [[None], ["b"], ["b"]]
    with pytest.raises(UnslantError, match="NaN"):
        scores(PAIRS[:1])
    assert scores(PAIRS[:1]) == [[0, 1]]


@pytest.mark.parametrize(
    ("offsets", "mentions"), [("words", [(0, 1), (2, 3)]), ("characters", [(0, 3), (9, 12)])]
)
def test_a_resolver_can_have_a_cache(tmp_path, offsets, mentions):
    answers = [[[mentions]]]
    model = unslant.wrap(lambda documents: answers.pop(), offsets=offsets, cache=tmp_path)
    for _ in range(2):
        [found] = predicted(model, [Document.from_text("Ada said she left.")])
        assert found.clusters == ((Span(0, 1), Span(2, 3)),)


def test_a_cache_of_version_1_still_answers(tmp_path):
    shutil.copy(FIXTURES / "answers-v1.sqlite", tmp_path)
    function = Paid("logits", broken=lambda pair: True)
    assert predicted(function.wrapped(cache=tmp_path), PAIRS[:2])[1].score == pytest.approx(0.8)


class Lookup:
    def __init__(self, known):
        self.known = known

    def answer(self, pairs):
        return look_up(self.known, pairs)


def look_up(known, pairs):
    return ["knows" if known & set(p.tokens) else "owns" for p in pairs]


class Slotted:
    __slots__ = ("known",)
    __init__, answer = Lookup.__init__, Lookup.answer


def with_pattern(known):
    pattern = re.compile("|".join(sorted(known)))
    return lambda pairs: ["knows" if pattern.search(p.text) else "owns" for p in pairs]


def with_weights(known):
    weights = np.array([f"Name{n}" in known for n in range(10)], dtype=float)
    return lambda pairs: ["knows" if weights[int(p.tokens[0][4:])] else "owns" for p in pairs]


@pytest.mark.parametrize(
    "make",
    [
        lambda known: lambda pairs: look_up(known, pairs),
        lambda known: partial(look_up, known),
        lambda known: Lookup(known).answer,
        with_weights,
        lambda known: partial(lambda settings, pairs: look_up(settings.known, pairs), Namespace(known=known)),
        with_pattern,
        lambda known: Slotted(known).answer,
    ],
    ids=["lambda", "partial", "method", "array", "settings", "pattern", "slots"],
)
def test_two_models_that_differ_in_one_answer_share_none(tmp_path, make):
    for name in ("Name5", "Name6", "Name5"):
        model = unslant.wrap(make({"Name0", name}), LABELS, output="labels", cache=tmp_path)
        assert [p.id for p in predicted(model) if p.label == "knows"] == ["p0", f"p{name[-1]}"]
    assert model.count_calls(PAIRS) == 0


def test_a_function_may_refer_to_a_variable_that_has_no_value_yet(tmp_path):
    model = unslant.wrap(lambda pairs: [[0, 1]] if pairs else later, ["a", "b"], cache=tmp_path)
    later = model(PAIRS[:1])
    assert later == [[0, 1]]


def test_a_model_that_is_changed_in_place_is_noticed(tmp_path):
    lookup = Lookup({"Name0"})
    model = unslant.wrap(lookup.answer, LABELS, output="labels", cache=tmp_path)
    predicted(model)
    lookup.known.add("Name7")
    assert [p.id for p in predicted(model) if p.label == "knows"] == ["p0", "p7"]


def test_a_model_that_changes_out_of_sight_is_noticed(tmp_path):
    def served(pairs):
        return [(tmp_path / "server").read_text()] * len(pairs)

    (tmp_path / "server").write_text("knows")
    predicted(unslant.wrap(served, LABELS, output="labels", cache=tmp_path))
    (tmp_path / "server").write_text("owns")
    with pytest.warns(UnslantWarning, match="no longer gives"):
        again = predicted(unslant.wrap(served, LABELS, output="labels", cache=tmp_path, batch_size=3))
    assert {p.label for p in again} == {"owns"}


def test_a_model_that_samples_keeps_its_cache(tmp_path):
    draws = iter(Random(0).choices(["knows", "owns"], k=999))
    first, *later = (
        predicted(
            unslant.wrap(lambda pairs: [next(draws) for _ in pairs], LABELS, output="labels", cache=tmp_path)
        )
        for _ in range(6)
    )
    assert later == [first] * 5


@pytest.mark.slow
def test_another_process_finds_the_answers(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import logging, unslant, unslant.demo\n"
        "log, words, asked = logging.getLogger('x'), {'a', 'b', 'c', 'works'}, []\n"
        "def ask(pairs):\n"
        "    log.debug(asked.extend(pairs))\n"
        "    return ['a' if words & set(p.tokens) else 'b' for p in pairs]\n"
        "model = unslant.wrap(ask, ['a', 'b'], output='labels', cache='answers')\n"
        "unslant.Debiased(model).predict(unslant.demo.corpus('dev')[:50])\n"
        "print(len(asked))"
    )
    runs = [[sys.executable, "mine.py"], [sys.executable, "-c", "import mine"]]
    assert [int(subprocess.check_output(run, cwd=tmp_path)) for run in runs] == [50, 2]


def test_a_cache_that_cannot_be_used_is_told_before_any_call(tmp_path):
    (tmp_path / "answers-v1.sqlite").write_text("something else, and long enough to be read" * 9)
    for folder in (tmp_path, tmp_path / "answers-v1.sqlite"):
        with pytest.raises(UnslantError, match="Cannot use the cache"):
            predicted(Paid(broken=lambda pair: True).wrapped(cache=folder))


@pytest.mark.parametrize(
    "job",
    [
        predicted,
        lambda model: unslant.debias(model, PAIRS, "core"),
        lambda model: unslant.audit(model, PAIRS),
        lambda model: unslant.audit(
            Debiased(model, unslant.plugin.build("mitigator", "core:entity_weight=1,label_weight=1")), PAIRS
        ),
    ],
    ids=["predict", "fit", "audit", "audit of a debiaser"],
)
def test_a_job_says_first_how_many_calls_it_will_make(tmp_path, monkeypatch, job):
    told, printed = [], io.StringIO()
    monkeypatch.setattr(sys, "stderr", printed)
    function = Paid("logits", broken=lambda pair: told.append(printed.getvalue()))
    job(function.wrapped(cache=tmp_path))
    assert re.findall(r"(\d+) model call", told[0]) == [str(len(function.answered))]
    first, calls = len(function.answered), len(told)
    job(function.wrapped(cache=tmp_path))
    assert "at most 2 model call" in told[calls] and len(function.answered) == first + 2  # two are checked


def test_a_model_that_costs_nothing_says_nothing(capsys):
    predicted(Paid("logits").wrapped())
    assert capsys.readouterr().err == ""


def test_an_exception_names_the_record_and_the_counterfactual():
    def marked(pairs):
        return [[len(p.tokens[p.subject.start]), 0, 0] for p in pairs]

    where = (
        r"counterfactual 'label' of the pair 'p0' \(it has no words.*IndexError.*test_costly_models.py, line"
    )
    with pytest.raises(UnslantError, match=where) as failed:
        unslant.debias(unslant.wrap(marked, LABELS), PAIRS, "core")
    assert isinstance(failed.value.__cause__, IndexError)


def test_an_exception_in_a_generator_or_in_an_audit_is_placed_too():
    model = unslant.wrap(lambda pairs: ([0, 1 / (len(p.tokens) - 2), 0] for p in pairs), LABELS)
    with pytest.raises(UnslantError, match=r"entity-only copy of the pair 'p0': ZeroDivisionError"):
        unslant.audit(model, PAIRS)


def test_a_failure_of_the_whole_batch_blames_no_single_record():
    def small(pairs):
        assert len(pairs) < 8, "too many"
        return np.zeros((len(pairs), 3))

    with pytest.raises(UnslantError, match=r"a batch of 10.*AssertionError: too many"):
        predicted(unslant.wrap(small, LABELS))


def test_the_command_blames_the_model_and_not_the_output(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(
        unslant, "paid", Paid("logits", lambda pair: pair.id == "p3").wrapped(), raising=False
    )
    unslant.write(PAIRS, data := tmp_path / "pairs.jsonl")
    status, _, errors = cli("predict", "python:unslant:paid", data, "--out", tmp_path / "out.jsonl")
    assert status == 2 and errors.startswith("error: The model failed on the pair 'p3': ConnectionResetError")
    assert not (tmp_path / "out.jsonl").exists()
