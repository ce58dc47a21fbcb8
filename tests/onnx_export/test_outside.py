"""An adapter from outside opts in with `export` and `reopen`, and its network is traced."""

import json
import os
from importlib import metadata
from zlib import crc32

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers import BertConfig, BertForSequenceClassification

import tiny
import unslant
import upstream
from unslant import UnslantError
from unslant.plugin import hookimpl
from unslant.registry import registry

CORPUS = tiny.corpus()


def row_of(pair, words):
    ids = [0, *(crc32(word.encode()) % words for word in pair.tokens[:40])]
    return {"input_ids": ids, "attention_mask": [1] * len(ids)}


class Bert(nn.Module):
    def __init__(self, words):
        super().__init__()
        config = BertConfig(vocab_size=words, num_labels=3, initializer_range=0.2, **upstream.SIZES)
        self.bert = BertForSequenceClassification(config)

    def forward(self, input_ids, attention_mask):
        return self.bert(input_ids, attention_mask).logits


class Unmasked(nn.Module):
    def __init__(self, words):
        super().__init__()
        self.table = nn.Embedding(words, 3)

    def forward(self, input_ids, attention_mask):
        return self.table(input_ids).sum(1)


class Masked(Unmasked):
    def forward(self, input_ids, attention_mask):
        return (self.table(input_ids) * attention_mask[:, :, None]).sum(1)


class Outsider:
    task, labels = "relations", upstream.LABELS

    def __init__(self, location, words: int = 50):
        torch.manual_seed(0)
        self.network, self.words = globals()[location](words).eval(), words

    @torch.no_grad()
    def __call__(self, pairs):
        rows = [row_of(pair, self.words) for pair in pairs]
        return self.network(
            **{n: pad_sequence([torch.tensor(row[n]) for row in rows], True) for n in rows[0]}
        )

    def export(self, folder):
        (folder / "words.txt").write_text(str(self.words))
        return self.network


def reopen(folder, run):
    words = int((folder / "words.txt").read_text())
    return lambda pairs: run(row_of(pair, words) for pair in pairs)


class ByWord(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(50, 2)

    def forward(self, input_ids, attention_mask):
        return self.table(input_ids)


def linked(scores, document):
    found = [
        unslant.Span(n, n + 1)
        for n in range(min(len(document.tokens), 40))
        if scores[n + 1][0] > scores[0][0]
    ]
    return [found] if len(found) > 1 else []


class WordResolver:
    task = "coref"

    def __init__(self, location):
        torch.manual_seed(0)
        self.network = ByWord()

    def __call__(self, documents):
        return [linked(self.network.table(torch.tensor(row_of(d, 50)["input_ids"])), d) for d in documents]

    def export(self, folder):
        return self.network


def reopen_resolver(folder, run):
    return lambda documents: list(map(linked, run(row_of(d, 50) for d in documents), documents))


class Plugin:
    @hookimpl
    def register_models(self, register):
        register("outsider", Outsider, reopen=reopen)
        register("by-word", WordResolver, reopen=reopen_resolver)


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    registry.cache_clear()
    registry()
    monkeypatch.setattr(metadata.EntryPoint, "load", lambda _: Plugin())
    registry().add_entry_point(metadata.EntryPoint("outsider", "outsider", "unslant"))
    yield
    registry.cache_clear()


def test_a_transformer_is_traced_fused_and_quantised(tmp_path):
    unslant.export("outsider:Bert", tmp_path, int8=True, fp16=True)
    expected = Outsider("Bert")(CORPUS)
    for precision, tolerance in (("fp32", 1e-4), ("fp16", 0.02), ("int8", 0.1)):
        found = unslant.load(f"onnx:{tmp_path}", precision=precision, rerun_margin=0)(CORPUS)
        np.testing.assert_allclose(found, expected, atol=tolerance)
    fused = json.loads((tmp_path / "unslant-export.json").read_text())["graphs"]["fp32"]["fused"]
    assert fused.get("MultiHeadAttention", 0) + fused.get("Attention", 0) == 2, fused
    assert fused["SkipLayerNormalization"] >= 4


def test_a_resolver_may_have_an_output_for_each_word(tmp_path):
    unslant.export("by-word:x", tmp_path)
    documents = [unslant.Document("a", ["Kit", "said", "so"] * size) for size in (2, 13)]
    assert unslant.load(f"onnx:{tmp_path}")(documents) == WordResolver("x")(documents) != [[], []]


def test_a_network_that_reads_its_padding_is_caught(tmp_path):
    with pytest.raises(UnslantError, match="must mask its padding"):
        unslant.export("outsider:Unmasked", tmp_path / "out")
    assert not any(tmp_path.iterdir())


@pytest.mark.opt_in
@pytest.mark.skipif(
    not os.environ.get("UNSLANT_TEST_LARGE"), reason="set UNSLANT_TEST_LARGE=1; needs 5 GB of memory"
)
def test_a_model_over_2_gb(tmp_path):
    unslant.export("outsider:Masked", tmp_path, words=180_000_000)
    weights = tmp_path / "graphs" / "fp32.weights"
    assert weights.stat().st_size > 2**31
    weights.unlink()
