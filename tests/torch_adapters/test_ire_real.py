"""A checkpoint trained outside unslant. Its encoder's configuration and tokenizer come from the hub."""

import json

import numpy as np
import pytest

import unslant
from unslant import Pair, Span


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "models" / "ire-minilm-semeval"


@pytest.fixture(scope="module")
def model(folder):
    return unslant.load(
        f"ire:{folder / 'model.safetensors'}",
        encoder="sentence-transformers/all-MiniLM-L6-v2",
        markers="entity_marker_punct",
        labels=folder / "labels.txt",
    )


@pytest.fixture(scope="module")
def pairs(shared):
    return list(unslant.read(shared / "data" / "relations" / "semeval2010_task8" / "TEST_FILE_FULL.TXT"))


def entity_only(pair):
    subject, words = pair.words(pair.subject), pair.words(pair.subject) + pair.words(pair.object)
    return Pair(pair.id, words, Span(0, len(subject)), Span(len(subject), len(words)))


@pytest.mark.parametrize(("key", "shown"), [("logits", Pair.unlabelled), ("entity_only", entity_only)])
def test_expected_logits(folder, model, pairs, key, shown):
    expected = [json.loads(line)[key] for line in (folder / "expected_logits.jsonl").read_text().splitlines()]
    np.testing.assert_allclose(model([shown(pair) for pair in pairs[:100]]), expected, atol=1e-3, rtol=0)


def test_expected_labels_on_the_whole_test_set(folder, model, pairs):
    found = [f"{p.id}\t{model.labels[n]}" for p, n in zip(pairs, model(pairs).argmax(1), strict=True)]
    assert found == (folder / "expected_labels.tsv").read_text().splitlines()
