import numpy as np
import pytest
import transformers
from tokenizers.pre_tokenizers import ByteLevel

import unslant
from unslant.testing import checks

RELATIONS = """{
  "employee_of": {"says": "$subject works for $object."},
  "spouse_of": {"says": "$subject married $object.", "types": ["PERSON", "PERSON"]}
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tiny BART with random weights, which spells words letter by letter."""
    folder = tmp_path_factory.mktemp("model")
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    vocab = {piece: number for number, piece in enumerate(pieces)}
    transformers.RobertaTokenizer(vocab=vocab, merges=[], model_max_length=160).save_pretrained(folder)
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "max_position_embeddings": 160}
    classes = dict(enumerate(["contradiction", "neutral", "entailment"]))
    config = transformers.BartConfig(vocab_size=len(vocab), id2label=classes, init_std=0.3, **sizes)
    transformers.set_seed(0)
    transformers.BartForSequenceClassification(config).save_pretrained(folder)
    (folder / "relations.json").write_text(RELATIONS)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return unslant.load(f"zero-shot:{folder}", relations=folder / "relations.json")


@pytest.mark.parametrize("check", checks("model"))
def test_conforms(check, model):
    check(model)


def test_a_score_is_the_log_odds_of_entailment(model, folder):
    pair = unslant.Pair.from_text("Ada joined Acme.", (0, 3, "PERSON"), (11, 15, "FIRM"))
    classify = transformers.pipeline("text-classification", str(folder), top_k=None, device="cpu")
    answers = classify({"text": "Ada joined Acme.", "text_pair": "Ada works for Acme."})
    [share] = [answer["score"] for answer in answers if answer["label"] == "entailment"]
    assert model([pair])[0] == pytest.approx([0, np.log(share / (1 - share)), -np.inf], abs=1e-4)
