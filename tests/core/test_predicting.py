"""Several labels, character offsets, executors, and the commands `fit` and `predict`."""

import csv
import json
import random
import re
from dataclasses import replace

import numpy as np
import pytest

import unslant
from toys import LABELS, leaning, pair
from unslant import Debiased, Document, Span, UnslantError
from unslant.cli import arguments as arg
from unslant_coref.characters import clusters_in_words

PAIRS = [pair("Ann", word, "Bo") for word in ("met", "saw", "has")]
NOTE = "V's friend said she's late, and V agreed."
IN_CHARACTERS = [[(0, 1), (32, 33)], [(0, 10), (16, 19)]]


def sigmoid(logit):
    return 1 / (1 + np.exp(-logit))


@pytest.mark.parametrize("output", ["logits", "probabilities"])
def test_a_multi_label_model_gives_every_label_above_its_threshold(output):
    logits = np.array([[1, -3, 2], [-1, -2, -4], [0.5, -1, -1]])
    scores = logits if output == "logits" else sigmoid(logits)
    model = unslant.wrap(lambda pairs: scores, ["knows", "likes", "owns"], output=output, multi_label=True)
    found = Debiased(model).predict(PAIRS)
    assert [p.labels for p in found] == [("owns", "knows"), ("no_relation",), ("knows",)]
    assert [p.score for p in found] == pytest.approx(sigmoid(np.array([2, 1, 0.5])))


def test_its_negative_label_holds_only_where_no_other_does():
    model = unslant.wrap(lambda pairs: [[1, 9, -1], [-1, -9, -2]], LABELS, multi_label=True)
    assert [p.labels for p in Debiased(model).predict(PAIRS[:2])] == [("knows",), ("no_relation",)]


def test_it_may_answer_with_lists_of_names():
    answers = [["owns", "knows"], [], ["no_relation"]]
    model = unslant.wrap(lambda pairs: answers, LABELS, output="labels", multi_label=True)
    assert [p.labels for p in Debiased(model).predict(PAIRS)] == [("knows", "owns"), *[("no_relation",)] * 2]


def test_a_multi_label_models_logits_are_not_taken_for_probabilities():
    model = unslant.wrap(lambda pairs: [[0.4, 0.6]], ["knows", "owns"], multi_label=True)
    assert Debiased(model).predict(PAIRS[:1])[0].labels == ("owns", "knows")


def test_its_probabilities_declared_as_logits_are_pointed_out():
    model = unslant.wrap(lambda pairs: [[0.1, 0.7]] * len(pairs), ["knows", "owns"], multi_label=True)
    with pytest.warns(unslant.UnslantWarning, match='output="probabilities"'):
        Debiased(model).predict(PAIRS * 7)


def test_a_mention_inside_a_word_comes_back_exactly_from_one_call():
    answers = [[IN_CHARACTERS]]
    model = unslant.wrap(lambda documents: answers.pop(), offsets="characters")
    [found] = Debiased(model).predict([Document.from_text(NOTE)])
    assert found.text == NOTE
    assert [[found.characters(m) for m in cluster] for cluster in found.clusters] == IN_CHARACTERS


def test_an_annotated_document_keeps_the_words_that_its_gold_counts():
    gold = Document(
        "note",
        ["V's", "friend", "said", "she's", "late,", "and", "V", "agreed."],
        clusters=[[(0, 2), (3, 4)]],
    )
    [found] = Debiased(unslant.wrap(lambda documents: [IN_CHARACTERS], offsets="characters")).predict([gold])
    assert found.tokens == gold.tokens
    assert found.clusters == ((Span(0, 1), Span(6, 7)), gold.clusters[0])


def test_characters_map_to_the_words_that_they_touch():
    draw = random.Random(0)
    for _ in range(200):
        text = "".join(draw.choices(["a", "bé", "🙂", " ", "  ", "\n"], k=12))
        words = list(re.finditer(r"\S+", text))
        document = Document("d", [word[0] for word in words], gaps=re.split(r"\S+", text))
        start, end = sorted(draw.sample(range(len(text) + 1), 2))
        if touched := [n for n, word in enumerate(words) if word.start() < end and start < word.end()]:
            assert clusters_in_words(document, [[Span(start, end)]]) == (
                (Span(touched[0], touched[-1] + 1),),
            )
        else:
            with pytest.raises(UnslantError, match="covers no word"):
                clusters_in_words(document, [[Span(start, end)]])


@pytest.mark.parametrize(
    ("answer", "offsets", "cause"),
    [
        ([[[(0, 1), (32, 99)]]], "characters", "no stretch of its 41 characters"),
        ([[(0, 1), (32, 33)]], "characters", "where a mention"),
        ([IN_CHARACTERS], "words", 'offsets="characters"'),
    ],
)
def test_wrong_offsets_are_named(answer, offsets, cause):
    with pytest.raises(UnslantError, match=cause):
        Debiased(unslant.wrap(lambda documents: answer, offsets=offsets)).predict([Document.from_text(NOTE)])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"labels": LABELS, "offsets": "characters"}, "for a resolver"),
        ({"offsets": "chars"}, "not 'chars'"),
        ({"output": "labels"}, "needs labels="),
        ({"multi_label": True}, "needs labels="),
        ({"cache": True}, "name of a folder"),
    ],
)
def test_an_argument_that_does_not_apply_is_refused(options, cause):
    with pytest.raises(UnslantError, match=cause):
        unslant.wrap(print, **options)


def test_an_executor_runs_the_same_batches_and_fits_the_same():
    function, model, pairs = leaning()
    alone, batches, chunks = unslant.debias(model, pairs, "core"), list(function.batches), []

    def executor(run, given):
        chunks.extend(given)
        return map(run, chunks)

    assert unslant.debias(model, pairs, "core", executor=executor).summary == alone.summary
    assert chunks and function.batches == batches * 2


def test_the_audit_makes_close_calls_again_as_predict_does():
    class Rounded:
        task, labels, rerun_margin = "relations", LABELS, 0.1

        def __call__(self, pairs):
            return [[1.01, 0, 1] if "has" in p.tokens else [3, 0, 1] for p in pairs]

        def in_fp32(self, pairs):
            return [[1, 0, 1.01]] * len(pairs)

    gold = [pair("Ann", "met", "Bo", "knows"), pair("Ann", "has", "Bo", "owns")]
    assert [p.label for p in Debiased(Rounded()).predict(gold)] == ["knows", "owns"]
    assert unslant.audit(Rounded(), gold).metrics["macro_f1"] == 1


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A working folder with data, and the models `python:unslant:pairs`, `:notes` and `:silent`."""
    monkeypatch.chdir(tmp_path)
    function, model, pairs = leaning()
    unslant.write(pairs, "dev.jsonl")
    (tmp_path / "notes.txt").write_text(f"{NOTE}\nIt rained.\n", "utf-8")
    notes = unslant.wrap(
        lambda found: [IN_CHARACTERS if d.text == NOTE else [] for d in found], offsets="characters"
    )
    for name, value in {
        "pairs": model,
        "notes": notes,
        "silent": unslant.wrap(lambda d: [[]] * len(d)),
    }.items():
        monkeypatch.setattr(unslant, name, value, raising=False)
    return function


def test_predict_warns_only_if_no_document_got_a_cluster(cli, here):
    status, _, errors = cli("predict", "python:unslant:silent", "notes.txt", "--out", "out.jsonl")
    assert status == 0 and "warning: The resolver found no cluster in any of the 2" in errors
    assert cli("predict", "python:unslant:notes", "notes.txt", "--out", "out.jsonl")[::2] == (0, "")
    [first, _] = unslant.read("out.jsonl")
    assert first.words(first.clusters[0][0]) == ("V",)


@pytest.mark.parametrize("command", ["fit", "predict"])
def test_an_output_that_cannot_be_written_is_found_before_the_work(cli, here, command):
    status, _, errors = cli(command, "python:unslant:pairs", "dev.jsonl", "--out", "dev.jsonl/out.json")
    assert status == 2 and "dev.jsonl/out.json" in errors and not here.batches


@pytest.mark.parametrize(
    "arguments",
    [
        ["fit", "--out", "dev.jsonl"],
        ["fit", "--mitigator", "auto:names=names.json", "--out", "names.json"],
        ["fit", "--type-constraint", "names.json", "--out", "names.json"],
        ["predict", "-o", "labels=names.json", "--out", "names.json"],
        ["predict", "--debiaser", "names.json", "--out", "names.json"],
    ],
)
def test_no_input_is_overwritten(cli, here, tmp_path, arguments):
    (tmp_path / "names.json").write_text("{}")
    status, _, errors = cli(arguments[0], "python:unslant:pairs", "dev.jsonl", *arguments[1:])
    assert status == 2 and "is also an input" in errors


@pytest.mark.parametrize(
    "arguments",
    [
        ["predict", "python:unslant:notes", "notes.txt"],
        ["fit", "python:unslant:pairs", "dev.jsonl", "--mitigator", "core"],
    ],
)
def test_a_tagger_that_does_not_apply_is_refused(cli, here, arguments):
    status, _, errors = cli(*arguments, "--tagger", "hf:anything", "--out", "out.json")
    assert status == 2 and "--tagger does not apply" in errors


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_predict_makes_the_pairs_of_plain_text_with_a_tagger(cli, here, tmp_path, monkeypatch):
    def capitals(documents):
        return [
            [Span(n, n + 1, "PER") for n, word in enumerate(d.tokens) if word.istitle()] for d in documents
        ]

    monkeypatch.setattr(arg.Loading, "tagger", lambda self, spec: spec and capitals)
    (tmp_path / "raw.txt").write_text("Ann met Cy.\nit rained.\n", "utf-8")
    predict = "predict", "python:unslant:pairs", "raw.txt", "--out", "out.csv"
    status, _, errors = cli(*predict)
    assert status == 2 and "--tagger" in errors
    assert cli(*predict, "--tagger", "any:where")[0] == 0
    found = [(row["subject"], row["object"], row["prediction"]) for row in table(tmp_path / "out.csv")]
    assert found == [("Ann", "Cy", "knows"), ("Cy", "Ann", "knows")]


def test_fit_and_predict_take_the_users_names_for_columns(cli, here, tmp_path):
    rows = "id,narrative,kind\nr1,<e1>Bo</e1> has <e2>it</e2>,owns\nr2,<e1>Ann</e1> met <e2>it</e2>,knows\n"
    (tmp_path / "mine.csv").write_text(rows, "utf-8")
    given = "python:unslant:pairs", "mine.csv", "--column", "text=narrative", "--column", "label=kind"
    assert cli("fit", *given, "--mitigator", "core", "--out", "fair.json")[0] == 0
    assert cli("predict", *given, "--debiaser", "fair.json", "--out", "out.csv")[0] == 0
    assert [(row["id"], row["prediction"]) for row in table(tmp_path / "out.csv")] == [
        ("r1", "owns"),
        ("r2", "knows"),
    ]


def test_predict_writes_several_labels_and_score_reads_them(cli, here, tmp_path, monkeypatch):
    model = unslant.wrap(lambda pairs: [[1, 2]] * len(pairs), ["knows", "owns"], multi_label=True)
    monkeypatch.setattr(unslant, "pairs", model)
    unslant.write([replace(pair("Ann", "met", "Bo", "knows"), more_labels=("owns",))], "gold.jsonl")
    for out in ("out.jsonl", "out.csv"):
        assert cli("predict", "python:unslant:pairs", "gold.jsonl", "--out", out)[0] == 0
        assert cli("score", "gold.jsonl", out, "--json", "score.json")[0] == 0
        assert json.loads((tmp_path / "score.json").read_text())["metrics"]["micro_f1"] == 1
