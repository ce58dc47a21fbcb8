"""Checkpoints in the original layout, against transformers' own classifier on inputs written by hand."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

import tiny
import unslant
import upstream
from tiny import pair
from unslant import MASK, Span, UnslantError
from unslant_spanbert.tables import read_type_tokens
from upstream import LABELS, TYPE_TOKENS

PAIRS = [
    pair("Ann Lee joined Acme -LRB-", (0, 2), (3, 4)),
    pair(f"Oslo {MASK} Bo", (2, 3), (0, 1), types=("PERSON", "CITY")),
    pair("Ann Lee left", (0, 2), (1, 3)),
    pair("Ann Lee", (0, 1), (0, 1)),
    pair("", (0, 0), (0, 0)),
]
# A number stands for that unused token, and | for [SEP].
EXPECTED = {
    "ner": "5 joined 6 ( |; 7 [MASK] 5 |; 5 6 |; 5 6 Lee |; 5 6 |",
    "ner_text": "5 joined 6 ( | Ann Lee | Acme |; 7 [MASK] 5 | B ##o | Oslo |; 5 6 | Ann Lee | left |;"
    "5 6 Lee | Ann | |; 5 6 | | |",
    "text": "1 Ann Lee 2 joined 3 Acme 4 ( |; 3 Oslo 4 [MASK] 1 B ##o 2 |; 1 Ann 3 Lee 2 left 4 |;"
    "1 3 Ann 2 4 Lee |; 1 2 3 4 |",
    "text_ner": "1 Ann Lee 2 joined 3 Acme 4 ( | 5 | 6 |; 3 Oslo 4 [MASK] 1 B ##o 2 | 5 | 7 |;"
    "1 Ann 3 Lee 2 left 4 | 5 | 6 |; 1 3 Ann 2 4 Lee | 5 | 6 |; 1 2 3 4 | 5 | 6 |",
}
VOCABULARY = tiny.tokenizer("bert").get_vocab()


def ids(text):
    words = ["[CLS]", *text.replace("|", "[SEP]").split()]
    return [VOCABULARY[f"[unused{word}]" if word.isdigit() else word] for word in words]


@pytest.fixture
def original(tmp_path):
    return upstream.save_spanbert(tmp_path)


@pytest.fixture
def load(tmp_path, original):
    return lambda **options: unslant.load(f"spanbert:{tmp_path}", **options)


@pytest.mark.parametrize("mode", EXPECTED)
def test_each_mode_gives_the_original_ids_and_logits(load, original, mode):
    model = load(features=mode, labels=LABELS, type_tokens=TYPE_TOKENS)
    expected = [ids(text) for text in EXPECTED[mode].split(";")]
    assert [model.featurise(record)["input_ids"].tolist() for record in PAIRS] == expected
    logits = [original(torch.tensor([row])).logits[0].tolist() for row in expected]
    np.testing.assert_allclose(model(PAIRS), logits, atol=1e-4, rtol=0)
    assert model.sees_names == (mode != "ner")


def test_a_long_input_keeps_its_mentions_and_what_follows_the_sentence(load):
    model = load(features="ner_text", labels=LABELS, type_tokens=TYPE_TOKENS, max_length=10)
    row = model.featurise(pair("saw " * 50 + "Ann left Acme" + " today" * 50, (50, 51), (52, 53)))
    assert row["input_ids"].tolist() == ids("saw 5 left 6 | Ann | Acme |")


def test_the_tables_are_rebuilt_as_the_original_builds_them(load, tmp_path):
    splits = {
        "train": [("b", "PERSON", "CITY"), ("a", "ORG", "CITY"), ("a", "ORG", "DATE")],
        "dev": [("b", "ORG", "PERSON")],
        "test": [("b", "CITY", "DATE")],
    }
    for split, rows in splits.items():
        records = [
            pair(f"Ann saw {n}", (0, 1), (2, 3), label, types) for n, (label, *types) in enumerate(rows)
        ]
        unslant.write(records, tmp_path / f"{split}.jsonl")
    train, dev, test = (tmp_path / f"{split}.jsonl" for split in splits)
    model = load(features="ner", training_files=f"{train},{dev},{test}")
    assert model.labels == ("no_relation", "a", "b")
    roles = ["SUBJ=ORG", "OBJ=PERSON", "SUBJ=PERSON", "OBJ=CITY", "OBJ=DATE", "SUBJ=CITY"]
    assert model.featurise.type_tokens == {role: f"[unused{n}]" for n, role in enumerate(roles, 5)}
    assert load(features="ner", training_files=train).featurise.type_tokens["SUBJ=PERSON"] == "[unused5]"
    assert load(features="text", training_files=train, negative_label="none").negative == "none"
    with pytest.raises(UnslantError, match="3 outputs, but 2 labels"):
        load(features="ner", training_files=train, negative_label="b")
    with pytest.raises(UnslantError, match="in this order"):
        load(features="ner", training_files=[dev, train])


def test_type_tokens_in_every_form(tmp_path):
    table = {"SUBJ=PERSON": "[unused5]", "OBJ=CITY": "[unused6]"}
    (tmp_path / "lines").write_bytes(b"\xef\xbb\xbfSUBJ=PERSON\r\n\r\nOBJ=CITY ")
    upstream.write_json(tmp_path / "table", {"SUBJ_START": "[unused1]", **dict(reversed(table.items()))})
    with_markers = ["SUBJ_START", "SUBJ_END", "OBJ_START", "OBJ_END", *table]
    for source in (table, with_markers, tmp_path / "lines", tmp_path / "table"):
        assert read_type_tokens(source) == table


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"(?s)features: one of.*labels:.*type_tokens:"),
        ({"features": "ner", "labels": LABELS}, r"VALUE\):\n  type_tokens"),
        ({"features": "text", "labels": LABELS[:2]}, "3 outputs, but 2 labels"),
        ({"features": "ner", "labels": LABELS, "type_tokens": ["PERSON"]}, "like SUBJ=PERSON"),
        ({"features": "ner", "labels": LABELS, "type_tokens": {"OBJ=A": "[unused2]"}}, "its own token"),
        ({"features": "ner", "labels": LABELS, "type_tokens": {"OBJ=A": "[unused99]"}}, "lacks"),
    ],
)
def test_nothing_is_guessed(load, options, message):
    with pytest.raises(UnslantError, match=message):
        load(**options)


def test_unknown_and_missing_types_are_refused(load):
    model = load(features="ner", labels=LABELS, type_tokens=TYPE_TOKENS)
    for kind, message in (("CITY", "needs a token for SUBJ=CITY"), (None, "needs entity types")):
        with pytest.raises(UnslantError, match=message):
            model([replace(PAIRS[0], subject=Span(0, 1, kind))])


def test_the_vocabulary_and_its_case(load, tmp_path, encoders):
    text = {"features": "text", "labels": LABELS}
    expected, words = load(**text)(PAIRS), (tmp_path / "vocab.txt").read_text()
    assert load(**text, lowercase=True).featurise.pieces.of("Saw") == (VOCABULARY["saw"],)
    (tmp_path / "vocab.txt").write_text(words.replace("\nA\n", "\nå\n"), encoding="utf-8")
    with pytest.raises(UnslantError, match="lowercase=true"):
        load(**text)
    (tmp_path / "vocab.txt").unlink()
    with pytest.raises(UnslantError, match="the option tokenizer"):
        load(**text)
    np.testing.assert_array_equal(load(**text, tokenizer=encoders["bert"])(PAIRS), expected)


@pytest.mark.parametrize("mode", ["text", "ner_text"])
def test_it_learns_and_the_folder_stands_alone(encoders, tmp_path, mode):
    base, corpus, out = (
        shutil.copytree(encoders["bert"], tmp_path / "base"),
        tiny.corpus(),
        tmp_path / "model",
    )
    options = {"epochs": 20, "batch_size": 12, "learning_rate": 0.01, "head_learning_rate": 0.01}
    unslant.train(f"spanbert:{base}", corpus, corpus, out, features=mode, **options)
    shutil.rmtree(base)
    model = unslant.load(f"spanbert:{out}")
    assert [model.labels[column] for column in model(corpus).argmax(1)] == [p.label for p in corpus]
    assert json.loads((out / "unslant-model.json").read_text())["features"] == mode
    with pytest.raises(UnslantError, match="describes itself"):
        unslant.load(f"spanbert:{out}", features="ner")
