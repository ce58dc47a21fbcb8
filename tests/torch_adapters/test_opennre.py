"""Checkpoints in OpenNRE's layout, against a forward pass of transformers' parts on inputs written by hand."""

import numpy as np
import pytest
import torch

import tiny
import unslant
import upstream
from tiny import pair
from unslant import MASK, Pair, UnslantError

PAIRS = [
    pair("Ann Lee joined Acme -L", (0, 2), (3, 4)),
    pair(f"Oslo {MASK} Bo today", (2, 3), (0, 1)),
    Pair.from_text("AnnBob, saw a€", (0, 3), (3, 6)),
    pair("Ann Lee left", (0, 3), (1, 2)),
    pair("", (0, 0), (0, 0)),
]
# By mask_entity. A number stands for that unused token.
EXPECTED = {
    False: "0 Ann Lee 1 joined 2 Acme 3 - L; 2 Oslo 3 [MASK] 0 B ##o 1 today; 0 Ann 1 2 Bob 3 , saw [UNK];"
    "0 Ann 2 Lee 3 left 1; 0 1 2 3",
    True: "4 joined 5 - L; 5 [MASK] 4 today; 4 5 , saw [UNK]; 4 5; 4 5",
}


@pytest.fixture
def checkpoint(tmp_path):
    return tmp_path / "wiki80_bert_softmax.pth.tar"


@pytest.mark.parametrize("by_entities", [False, True])
@pytest.mark.parametrize("masked", [False, True])
def test_both_encoders_give_the_original_ids_and_logits(tmp_path, checkpoint, encoders, by_entities, masked):
    forward = upstream.save_opennre(checkpoint, encoders["bert"], by_entities)
    upstream.write_json(tmp_path / "rel2id.json", {"Other": 2, "member": 0, "na": 1})
    model = unslant.load(
        f"opennre:{checkpoint}", encoder=encoders["bert"], labels=tmp_path / "rel2id.json", mask_entity=masked
    )
    assert (model.labels, model.negative, model.sees_names) == (("member", "na", "Other"), "na", not masked)
    vocabulary = tiny.tokenizer("bert").get_vocab()
    for record, text, logits in zip(PAIRS, EXPECTED[masked].split(";"), model(PAIRS), strict=True):
        words = ["[CLS]", *text.split(), "[SEP]"]
        ids = [vocabulary[f"[unused{word}]" if word.isdigit() else word] for word in words]
        assert model.featurise(record)["input_ids"].tolist() == ids
        places = [words.index(marker) for marker in ("45" if masked else "02")]
        np.testing.assert_allclose(logits, forward(ids, places), atol=1e-4, rtol=0)


def test_a_cnn_is_refused_by_name(checkpoint, encoders):
    torch.save(
        {"state_dict": {"sentence_encoder.conv.weight": torch.ones(2), "fc.weight": torch.ones(3)}},
        checkpoint,
    )
    with pytest.raises(UnslantError, match="CNN or PCNN"):
        unslant.load(f"opennre:{checkpoint}", encoder=encoders["bert"], labels="a,b")


def test_mistakes_name_their_fix(checkpoint, encoders):
    upstream.save_opennre(checkpoint, encoders["bert"], True)

    def load(labels=upstream.LABELS):
        return unslant.load(f"opennre:{checkpoint}", encoder=encoders["bert"], labels=labels)

    assert load(["a", "b", "c"]).negative is None
    with pytest.raises(UnslantError, match="labels: the rel2id"):
        load(None)
    with pytest.raises(UnslantError, match="3 outputs, but 2 labels"):
        load(["a", "b"])
    saved = torch.load(checkpoint, weights_only=True)
    del saved["state_dict"]["sentence_encoder.linear.bias"]
    torch.save(saved, checkpoint)
    with pytest.raises(UnslantError, match="1 missing"):
        load()
