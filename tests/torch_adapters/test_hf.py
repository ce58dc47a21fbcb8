"""Any sequence classifier, against transformers' own tokenizer and model."""

import json
import pickle
from itertools import combinations_with_replacement, product
from random import Random

import numpy as np
import pytest
import torch
import transformers

import classifiers
import tiny
import unslant
import upstream
from classifiers import FAMILIES, LABELS, MARKERS
from tiny import pair
from unslant import MASK, Pair, UnslantError, UnslantWarning
from unslant.testing import checks
from unslant_torch.runner import in_precision

CORPUS = tiny.corpus()
MARKED = {
    "[E1] Ann Lee [/E1] joined [E2] Acme [/E2] today": pair("Ann Lee joined Acme today", (0, 2), (3, 4)),
    "today [E2] Oslo [/E2] saw [E1] Bob [/E1]": pair("today Oslo saw Bob", (3, 4), (1, 2)),
    "([E1] Bob [/E1])'s café,  [E2] Oslo [/E2].": Pair.from_text("(Bob)'s café,  Oslo.", (1, 4), (15, 19)),
    "[E1] Ann [/E1] [E2] Lee [/E2]": pair("Ann Lee", (0, 1), (1, 2)),
}
PAIRS = list(MARKED.values())


def assert_as_in_transformers(folder, model, marked=MARKED):
    expected = classifiers.logits(folder, marked)
    assert np.ptp(expected, axis=0).max() > 1e-2 or len(marked) == 1
    np.testing.assert_allclose(model(list(marked.values())), expected, atol=1e-4, rtol=0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return classifiers.save(tmp_path_factory.mktemp("hf"))


@pytest.fixture(scope="module")
def model(folder):
    return unslant.load(f"hf:{folder}")


@pytest.mark.parametrize("family", [*FAMILIES, "electra", "bart", "gpt2", "xlnet"])
def test_logits_are_transformers_own_and_so_are_those_of_a_saved_copy(tmp_path, family, capfd):
    folder = classifiers.save(tmp_path / "model", family, special=family != "distilbert")
    capfd.readouterr()
    model = unslant.load(f"hf:{folder}")
    model(PAIRS)
    assert capfd.readouterr() == ("", "")
    assert (model.labels, model.multi_label) == (tuple(LABELS), False)
    assert_as_in_transformers(folder, model)

    model.save(model.build(), tmp_path / "copy")
    assert_as_in_transformers(tmp_path / "copy", model)
    np.testing.assert_array_equal(unslant.load(f"hf:{tmp_path / 'copy'}")(PAIRS), model(PAIRS))


@pytest.mark.parametrize("family", ["bert", "modernbert", "gpt2"])
def test_it_conforms_on_any_two_spans_and_any_length(tmp_path, family):
    model = unslant.load(f"hf:{classifiers.save(tmp_path, family)}")
    for check in checks("model"):
        check(model, records=CORPUS[::5])
    spans = list(combinations_with_replacement(range(4), 2))
    pairs = [pair(f"Ann {MASK} Acme", *mentions) for mentions in product(spans, spans)]
    pairs += [pair("Ann" + " sawn" * 500 + " Acme", *two) for two in product([(0, 1), (501, 502)], repeat=2)]
    assert np.isfinite(model(pairs)).all()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model))(PAIRS), model(PAIRS))


def test_long_text_keeps_both_mentions_and_nearly_fills_the_room(model):
    random, pieces = Random(0), model.featurise.pieces
    for _ in range(40):
        words = random.choices(["saw", "xyz", "left", ","], k=200)
        first, second = random.sample(range(200), 2)
        words[first], words[second] = "Ann", "Bob"
        ids = model.featurise(pair(" ".join(words), (first, first + 1), (second, second + 1)))["input_ids"]
        assert tiny.POSITIONS - 6 <= len(ids) <= tiny.POSITIONS
        for marker, name in (("[E1]", "Ann"), ("[E2]", "Bob")):
            assert ids[ids.tolist().index(pieces.id(marker)) + 1] == pieces.id(name)
    with pytest.raises(UnslantError, match="too long"):
        model([pair("Ann " * 99 + "Acme", (0, 99), (99, 100))])


@pytest.mark.parametrize(("family", "special"), [("bert", True), ("distilbert", False), ("roberta", False)])
def test_markers_and_masks_in_the_text_are_text(tmp_path, family, special):
    featurise = unslant.load(f"hf:{classifiers.save(tmp_path, family, special=special)}").featurise
    ids = featurise(pair(f"[E1] [e1] [MASK] <mask> {MASK} Bob", (0, 1), (5, 6)))["input_ids"].tolist()
    assert [ids.count(featurise.pieces.id("[E1]")), ids.count(featurise.pieces.mask)] == [1, 1]


@pytest.mark.parametrize(
    ("markers", "options", "text"),
    [
        (["<e1>", "</e1>", "<e2>", "</e2>"], {}, "<e1> Ann </e1> saw <e2> Oslo </e2>"),
        (
            ["<S:PERSON>", "</S:PERSON>", "<O:JOB_TITLE>", "</O:JOB_TITLE>"],
            {},
            "<S:PERSON> Ann </S:PERSON> saw <O:JOB_TITLE> Oslo </O:JOB_TITLE>",
        ),
        ([], {"subject": "@ * {type} * {name} @", "object": "#{name}#"}, "@ * PERSON * Ann @ saw #Oslo#"),
        ([], {"prompt": "{subject} [SEP] {object} [SEP] {text}"}, "Ann [SEP] Oslo [SEP] Ann saw Oslo"),
        (MARKERS, {"prompt": "{text} {a b}: {subject}"}, "[E1] Ann [/E1] saw [E2] Oslo [/E2] {a b}: Ann"),
        ([], {"subject": "@{type}$", "object": "[X]"}, "@PERSON$ saw [X]"),
    ],
)
def test_other_markers_and_prompts(tmp_path, markers, options, text):
    model = unslant.load(f"hf:{classifiers.save(tmp_path, markers=markers)}", **options)
    assert_as_in_transformers(tmp_path, model, {text: pair("Ann saw Oslo", (0, 1), (2, 3))})
    assert model.sees_names == ("Ann" in text)


def test_typed_markers_need_types_that_training_had(tmp_path):
    markers = ["[SUBJ-PER]", "[/SUBJ-PER]", "[OBJ-ORG]", "[/OBJ-ORG]"]
    model = unslant.load(f"hf:{classifiers.save(tmp_path, markers=markers)}")
    assert model.entity_types == ["PER", "ORG"]
    for types, message in ((("PER", "LOC"), r"marker \[OBJ-LOC\]"), ((None, None), "need entity types")):
        with pytest.raises(UnslantError, match=message):
            model([pair("Ann saw Oslo", (0, 1), (2, 3), types=types)])


def test_spacing_within_tags_is_pointed_out_where_it_matters(tmp_path):
    classifiers.save(tmp_path, "roberta", markers=["<e1>", "</e1>", "<e2>", "</e2>"])
    with pytest.warns(UnslantWarning, match="no spaces"):
        unslant.load(f"hf:{tmp_path}")


@pytest.mark.parametrize(
    ("saved", "options", "message"),
    [
        ({"markers": []}, {}, "subject, object: how training marked"),
        ({"markers": MARKERS[:3]}, {}, "subject, object: how training marked"),
        ({"markers": [*MARKERS, "<e1>", "</e1>", "<e2>", "</e2>"]}, {}, "several sets of markers"),
        ({"markers": [], "id2label": None, "num_labels": 3}, {}, "(?s)subject, object.*labels: the 3 names"),
        ({}, {"labels": ["a", "b"]}, "3 outputs, but 2 labels"),
        ({}, {"subject": "@ {name} @"}, "together"),
        ({}, {"subject": "@ {nam} @", "object": "{name}"}, r"has \{nam\}"),
        ({}, {"subject": "[E1] [/E1]", "object": "{name}"}, r"has no \{name\}"),
        ({}, {"prompt": "{subject}"}, r"needs \{text\}"),
        ({}, {"max_length": 49}, "48 positions"),
        ({"id2label": None, "num_labels": 1}, {}, "gives numbers"),
        ({"vocab_size": 100}, {}, "but the model only 100"),
        ({"auto": transformers.AutoModel}, {}, "unslant train hf:"),
        ({"auto": transformers.AutoModelForTokenClassification}, {}, "not a sequence classifier"),
    ],
)
def test_it_never_guesses(tmp_path, saved, options, message):
    with pytest.raises(UnslantError, match=message):
        unslant.load(f"hf:{classifiers.save(tmp_path, **saved)}", **options)


def test_a_trainers_checkpoint_takes_its_tokenizer_from_elsewhere(tmp_path, model):
    whole, step = classifiers.save(tmp_path / "whole"), tmp_path / "run" / "checkpoint-5"
    step.mkdir(parents=True)
    for name in ("config.json", "model.safetensors"):
        (whole / name).rename(step / name)
    with pytest.raises(UnslantError, match=r"such as .*checkpoint-5"):
        unslant.load(f"hf:{step.parent}")
    with pytest.raises(UnslantError, match="tokenizer=FOLDER"):
        unslant.load(f"hf:{step}")
    np.testing.assert_array_equal(unslant.load(f"hf:{step}", tokenizer=whole)(PAIRS), model(PAIRS))


def edit_config(folder, name="config.json", **changes):
    upstream.write_json(folder / name, json.loads((folder / name).read_text()) | changes)


def test_no_weight_is_left_random_or_ignored(tmp_path):
    classifiers.save(tmp_path, auto=transformers.AutoModel)
    edit_config(tmp_path, architectures=None)
    with pytest.raises(UnslantError, match="lacks 2 weights"):
        unslant.load(f"hf:{tmp_path}")
    classifiers.save(tmp_path)
    edit_config(tmp_path, num_hidden_layers=1)
    with pytest.raises(UnslantError, match="no place for 16 weights"):
        unslant.load(f"hf:{tmp_path}")


def test_a_models_own_code_is_never_run(tmp_path, model):
    folder = classifiers.save(tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    edit_config(
        folder, auto_map=dict.fromkeys(["AutoConfig", "AutoModelForSequenceClassification"], "own.It")
    )
    edit_config(folder, "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.It", "own.It"]})
    np.testing.assert_array_equal(unslant.load(f"hf:{folder}")(PAIRS), model(PAIRS))
    edit_config(folder, model_type="own")
    with pytest.raises(UnslantError, match="never run"):
        unslant.load(f"hf:{folder}")
    assert not (tmp_path / "ran").exists()


def test_given_labels_and_a_multi_label_head_are_saved(tmp_path):
    config = {"id2label": None, "num_labels": 3, "problem_type": "multi_label_classification"}
    model = unslant.load(f"hf:{classifiers.save(tmp_path / 'model', **config)}", labels=["a", "b", "c"])
    model.save(model.build(), tmp_path / "copy")
    (tmp_path / "copy/unslant-model.json").rename(tmp_path / "aside")
    for copy in (model, unslant.load(f"hf:{tmp_path / 'copy'}")):
        assert (copy.labels, copy.multi_label) == (("a", "b", "c"), True)


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("roberta", {"subject": "<S:{type}> {name} </S:{type}>", "object": "<O> {name} </O>"}),
        ("modernbert", {}),
    ],
)
def test_it_learns_and_transformers_opens_the_result(tmp_path, family, options):
    base = classifiers.save(tmp_path / "base", family, markers=[], auto=transformers.AutoModelForMaskedLM)
    settings = {"epochs": 25, "batch_size": 12, "learning_rate": 0.01, "head_learning_rate": 0.01}
    model = unslant.train(f"hf:{base}", CORPUS, CORPUS, tmp_path / "out", **settings, **options)
    assert [model.labels[column] for column in model(CORPUS).argmax(1)] == [p.label for p in CORPUS]
    marked = {model.featurise.text(record): record for record in CORPUS[:12:4]}
    assert_as_in_transformers(tmp_path / "out", model, marked)
    assert next(iter(marked)).split()[0] in model.featurise.pieces.added()


@pytest.mark.parametrize("family", ["distilbert", "modernbert"])
def test_repair_writes_what_transformers_opens(tmp_path, family):
    folder = classifiers.save(tmp_path / "model", family, markers=[])
    options = {
        "subject": "@ {name} @",
        "object": "# {name} #",
        "steps": 2,
        "strength": 1,
        "precision": "bf16",
    }
    repaired = unslant.repair(f"hf:{folder}", CORPUS[::2], CORPUS[1::2], tmp_path / "out", **options)
    assert_as_in_transformers(tmp_path / "out", repaired, {"@ Ann @ joined # Acme #": CORPUS[0]})


@pytest.mark.parametrize("precision", ["fp16", "bf16"])
def test_half_precision_leaves_in_fp32_what_transformers_does(tmp_path, precision):
    folder = classifiers.save(tmp_path, "modernbert")
    found = unslant.load(f"hf:{folder}", precision=precision)(PAIRS)
    np.testing.assert_allclose(found, classifiers.logits(folder, MARKED), atol=0.2)
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2, "vocab_size": 9}
    t5 = transformers.T5EncoderModel(transformers.T5Config(**sizes))
    for network, kept in ((unslant.load(f"hf:{folder}").build(), "inv_freq"), (t5, "wo.weight")):
        in_precision(network, precision)
        tensors = [*network.named_parameters(), *network.named_buffers()]
        full = [name for name, tensor in tensors if tensor.dtype == torch.float32]
        assert full and full == [name for name, _ in tensors if name.endswith(kept)]
    assert t5(torch.tensor([[1, 2]])).last_hidden_state.isfinite().all()


def test_an_adapter_beside_the_weights_is_not_ignored(tmp_path, monkeypatch):
    (classifiers.save(tmp_path) / "adapter_config.json").write_text("{}")
    monkeypatch.setattr("unslant_torch.pretrained.hf_hub_download", lambda _, name: tmp_path / name)
    for location in (tmp_path, tmp_path / "model.safetensors", "someone/model"):
        with pytest.raises(UnslantError, match="merge_and_unload"):
            unslant.load(f"hf:{location}")
