"""Data that could be read wrongly is read rightly, refused, or read with a warning."""

import gzip
import json
import pickle
import warnings
from dataclasses import replace

import pytest

from unslant import Document, Edit, Pair, Prediction, Span, UnslantError, UnslantWarning, read, write
from unslant.cli.reading import Reader

pytestmark = pytest.mark.filterwarnings("error::unslant.UnslantWarning")

WORDS = ["Ann", "Lee", "joined", "Acme", "Steel", "in", "May"]
OURS = {"text": "Ann joined Acme.", "subject": "Ann", "object": "Acme"}
TACRED = {"token": WORDS, "subj_start": 0, "subj_end": 1, "obj_start": 3, "obj_end": 4}
OPENNRE = {
    "token": WORDS,
    "h": {"name": "ann lee", "pos": [0, 2]},
    "t": {"name": "Acme Steel", "pos": [3, 5]},
}
NAMES = ("Ann", "Lee"), ("Acme", "Steel")


def names(pairs):
    return pairs[0].words(pairs[0].subject), pairs[0].words(pairs[0].object)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (OURS | {"label": "a", "relation": "b"}, "'label' and 'relation' could both be the label"),
        (TACRED | {"label": "a", "relation": "b"}, "could both be the label"),
        (OPENNRE | {"label": "a", "relation": "b"}, "could both be the label"),
        (TACRED | {"tokens": WORDS[::-1]}, "could both be the tokens"),
        (TACRED | {"subj": "Acme"}, "\"subj\" is 'Acme'"),
        ({"id": 1, "label": "a", "pred": "b"}, "'label' and 'pred'"),
        ({"sentence": "a b", "context": "c d"}, "could both be the text"),
        (OURS | {"subject_text": "Acme"}, "subject's text twice"),
        (OURS | {"text": "<e1>Acme</e1> hired <e2>Ann</e2>"}, "the marked subject must be 'Ann'"),
        (OURS | {"subject_start": 4, "object_start": 11}, "subject's offsets must be 'Ann'"),
        (OPENNRE | {"h": {"name": "May", "pos": [0, 2]}}, "named 'May'"),
    ],
)
def test_what_is_said_twice_must_agree(row, message):
    with pytest.raises(UnslantError, match=message):
        read([row])


@pytest.mark.parametrize("row", [OURS, TACRED, OPENNRE])
def test_fields_that_agree_are_read_and_columns_settle_the_others(row):
    assert read([row | {"label": "a", "relation": "a"}])[0].label == "a"
    assert read([row | {"label": "a", "relation": "b"}], columns={"label": "relation"})[0].label == "b"


def test_our_own_key_outranks_a_synonym_aloud():
    with pytest.warns(UnslantWarning, match="'context' as metadata"):
        [pair] = read([{"context": "Before.", **OURS}])
    assert (pair.text, pair.meta) == (OURS["text"], {"context": "Before."})


@pytest.mark.parametrize("key", ["prediction", "pred", "predicted_label", "Predicted Relation", "y_pred"])
@pytest.mark.parametrize("row", [{}, OURS, TACRED, OPENNRE])
def test_gold_beside_a_prediction_is_never_taken_for_it(row, key):
    reader = Reader()
    rows = [row | {"id": "1", "label": "gold", key: "guess"}, row | {"id": "2", "label": "gold"}]
    assert [(each.id, each.label) for each in reader.predictions(rows[:1])] == [("1", "guess")]
    with pytest.raises(UnslantError, match="has no label"):
        reader.predictions(rows)


def test_answers_under_an_unknown_name_are_asked_for():
    rows = [
        {"id": "1", "label": "a", "bert": "b", "site": "x"},
        {"id": "2", "label": "b", "bert": "a", "site": "y"},
    ]
    with pytest.raises(UnslantError, match="'bert' holds labels too"):
        Reader().predictions(rows)
    named = Reader(column=["prediction=bert"])
    assert named.predictions(rows) == [Prediction("1", "b"), Prediction("2", "a")]


def test_score_reads_gold_and_predictions_from_one_table(cli, tmp_path):
    (path := tmp_path / "both.csv").write_text("text,subject,object,label,pred\na b,a,b,x,y\nc d,c,d,y,x\n")
    assert cli("score", path, path, "--json", tmp_path / "report.json")[0] == 0
    assert json.loads((tmp_path / "report.json").read_text())["metrics"]["micro_f1"] == 0


def test_ends_apply_to_every_format_of_offsets():
    exclusive = TACRED | {"subj_end": 2, "obj_end": 5}
    assert names(read([exclusive], ends="exclusive")) == NAMES
    assert names(read([{"tokens": WORDS, "subject": [0, 1], "object": [3, 4]}], ends="inclusive")) == NAMES
    assert (
        names(
            read(
                [{"tokens": WORDS, "entities": [{"start": 0, "end": 1}, {"start": 3, "end": 4}]}],
                ends="inclusive",
            )
        )
        == NAMES
    )
    assert read([{"sentences": [WORDS], "clusters": [[[0, 2]]]}], ends="exclusive")[0].clusters == (
        (Span(0, 2),),
    )
    with pytest.warns(UnslantWarning, match="seem to be exclusive"):
        read([exclusive])
    with pytest.raises(UnslantError, match="seem to be exclusive"):
        read([exclusive] * 5)
    assert names(read([TACRED] * 5)) == NAMES


def test_names_settle_the_ends_of_opennre():
    inclusive = {
        "token": WORDS,
        "h": {"name": "Ann Lee", "pos": [0, 1]},
        "t": {"name": "acme steel", "pos": [3, 4]},
    }
    assert names(read([inclusive])) == NAMES
    assert names(read([OPENNRE | {"text": " ".join(WORDS)}])) == NAMES
    with pytest.warns(UnslantWarning, match="not in the sentence"):
        assert names(read([OPENNRE | {"h": {"name": "A. B. Lee", "pos": [0, 2]}}])) == NAMES


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('1\t"<e1>a</e1> <e2>b</e2>"', {"ends": "inclusive"}),
        ("text,subject,object\na b,a,b", {"ends": "exclusive"}),
        ("word\t(0)\n", {"columns": {"text": "word"}, "format": "conll"}),
        (json.dumps(TACRED), {"columns": {"text": "token"}}),
        ("id,text,kind\n1,a b,c", {"columns": {"label": "kind"}}),
    ],
)
def test_an_option_that_does_not_apply_is_refused(content, options, tmp_path):
    (tmp_path / "data").write_text(content)
    with pytest.raises(UnslantError, match="does not apply"):
        read(tmp_path / "data", **options)


@pytest.mark.parametrize(
    ("row", "task"),
    [(OURS, "coref"), ({"sentences": [WORDS]}, "relations"), ({"id": 1, "label": "a"}, "relations")],
)
def test_other_records_than_were_asked_for_are_refused(row, task):
    with pytest.raises(UnslantError, match="it holds"):
        read([row], task)


@pytest.mark.parametrize(
    "row",
    [
        {
            "tokens": WORDS,
            "entities": [{"start": 0, "end": 2}, {"start": 3, "end": 5}],
            "rels": [[0, 1, "r"]],
        },
        {"sentences": [WORDS], "coref_chains": [[[0, 1]]]},
    ],
)
def test_annotation_that_is_not_read_is_pointed_out(row):
    with pytest.warns(UnslantWarning, match="annotation, which is not read"):
        read([row])


@pytest.mark.parametrize(
    ("content", "nearest"),
    [
        ('{"words": ["a"], "relation_mentions": [{"arguments": []}]}', "jsonl"),
        ('{"tokens": ["a"], "entities": [["a", "PER"]], "relations": []}\n' * 30, "spert"),
        ('{"id": 1, "story": "Bo left the house early.", "label": "a"}', "predictions"),
        ('{"colour": "green"}', "jsonl"),
        ("a\tb\tc\n" * 3, "plain text"),
    ],
)
def test_an_unknown_layout_is_called_that(content, nearest, cli, tmp_path):
    (tmp_path / "data").write_text(content)
    status, _, error = cli("convert", tmp_path / "data", tmp_path / "out.jsonl")
    assert (status, "layout is unknown" in error, nearest in error.partition("nearest")[2]) == (2, True, True)
    assert "--skip-invalid" not in error
    assert "--encoding" not in error


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "Git LFS pointer"),
        (b"\n\n<!DOCTYPE html>\n<html>", "web page"),
        (gzip.compress(b"Bo left.", mtime=0), "ends in .gz"),  # the workers must agree on the test's id
        (pickle.dumps([1]), "pickle"),
        (bytes(range(256)), "not text, Parquet or a workbook"),
        (b'{"text": "cut \\ud83d"}', "half a character"),
    ],
)
def test_what_is_not_data_is_named(content, message, tmp_path):
    (tmp_path / "data.txt").write_bytes(content)
    with pytest.raises(UnslantError, match=message):
        read(tmp_path / "data.txt")


def test_control_characters_do_not_reach_the_terminal(cli, tmp_path):
    (path := tmp_path / "a\x1b[2J.csv").write_text("text,relation\nBo left.,r")
    for arguments in ([], ["--task", "relations"]):
        error = cli("convert", path, tmp_path / "out.jsonl", *arguments)[2]
        assert ("\x1b" in error, "\\x1b[2J" in error) == (False, True)


@pytest.mark.parametrize("format", ["jsonl", "tacred", "opennre", "spert"])
def test_what_we_write_reads_back_whatever_its_metadata(format, tmp_path):
    meta = {
        "t": {"id": "Q2"},
        "h": {"id": "Q1"},
        "label": "x",
        "text": "y",
        "subj_start": 4,
        "sentences": [],
        "n": 1,
    }
    pair = Pair("a", WORDS, Span(0, 2), Span(3, 5), "r", more_labels=["s"], meta=meta)
    with warnings.catch_warnings(action="ignore"):  # of the reverse pair that SpERT adds
        write([pair], tmp_path / "out", format=format)
    back = read(tmp_path / "out")[0]
    assert (back.subject, back.object, back.labels) == (pair.subject, pair.object, ("r", "s"))
    assert {key: back.meta[key] for key in meta} == meta


def test_a_format_of_one_label_refuses_several(tmp_path):
    pair = Pair("a", WORDS, Span(0, 2), Span(3, 5), "r", more_labels=["s"])
    for record in (pair, Prediction("a", "r", more_labels=("s",))):
        with pytest.raises(UnslantError, match="several labels"):
            write([record], tmp_path / "out.txt")


def test_no_field_outlives_the_words_that_it_describes():
    kept = {"t": {"id": "Q2"}, "tail_id": "Q2", "headline": "News", "year": 2020, "topics": ["a", "b"]}
    stale = {"h": {"id": "Q1"}, "subjectId": "Q1", "pos": ["X"] * 7, "ner": [[0, 1, "PER"]], "cue_offset": 8}
    pair = Pair("a", WORDS, Span(0, 2), Span(3, 5), columns={"lemma": WORDS}, meta=kept | stale)
    edited = pair.edit([Edit(0, 2, ["Bo"])])
    assert (edited.meta, edited.columns["lemma"][0]) == (kept, "Bo")
    assert pair.edit([Edit(0, 1, ["Ann"])]) == pair
    document = replace(Document("a", WORDS), meta={"ner": [[3, 4, "ORG"]], "site": "north"})
    assert document.edit([Edit(0, 2, ["Bo"])]).meta == {"site": "north"}
