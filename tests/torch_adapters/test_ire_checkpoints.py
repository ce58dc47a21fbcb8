"""Checkpoints in the original layout, against a forward pass made of transformers' own parts."""

import json
import pickle
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

import unslant
from tiny import pair
from unslant import UnslantError
from unslant_torch.options import read_names

LABELS = ["member", "no_relation", "former"]
PAIRS = [
    pair("Ann Lee joined Acme", (0, 2), (3, 4), "member"),
    pair("today Oslo saw unknown Bob leave", (4, 5), (1, 2), "former", types=("PERSON", "CITY")),
]
# Per format: the added tokens, then each pair's input. Mentions open at the two numbers.
MARKED = {
    "entity_mask": (
        ["[SUBJ-PERSON]", "[OBJ-JOB_TITLE]", "[OBJ-CITY]"],
        ("[SUBJ-PERSON]|joined|[OBJ-JOB_TITLE]", 0, 2),
        ("today|[OBJ-CITY]|saw|unknown|[SUBJ-PERSON]|leave", 4, 1),
    ),
    "entity_marker": (
        ["[E1]", "[/E1]", "[E2]", "[/E2]"],
        ("[E1]|Ann|Lee|[/E1]|joined|[E2]|Acme|[/E2]", 0, 5),
        ("today|[E2]|Oslo|[/E2]|saw|unknown|[E1]|Bob|[/E1]|leave", 6, 1),
    ),
    "entity_marker_punct": (
        [],
        ("@|Ann|Lee|@|joined|#|Acme|#", 0, 5),
        ("today|#|Oslo|#|saw|unknown|@|Bob|@|leave", 6, 1),
    ),
    "typed_entity_marker": (
        [
            "[SUBJ-PERSON]",
            "[/SUBJ-PERSON]",
            "[OBJ-JOB_TITLE]",
            "[/OBJ-JOB_TITLE]",
            "[OBJ-CITY]",
            "[/OBJ-CITY]",
        ],
        ("[SUBJ-PERSON]|Ann|Lee|[/SUBJ-PERSON]|joined|[OBJ-JOB_TITLE]|Acme|[/OBJ-JOB_TITLE]", 0, 5),
        ("today|[OBJ-CITY]|Oslo|[/OBJ-CITY]|saw|unknown|[SUBJ-PERSON]|Bob|[/SUBJ-PERSON]|leave", 6, 1),
    ),
    "typed_entity_marker_punct": (
        [],
        ("@|*|person|*|Ann|Lee|@|joined|#|^|job title|^|Acme|#", 0, 8),
        ("today|#|^|city|^|Oslo|#|saw|unknown|@|*|person|*|Bob|@|leave", 9, 1),
    ),
}


class Original(torch.nn.Module):
    def __init__(self, folder, markers):
        super().__init__()
        torch.manual_seed(1)
        added, *self.inputs = MARKED[markers]
        self.words = AutoTokenizer.from_pretrained(folder)
        self.words.add_tokens(added)
        self.encoder = AutoModel.from_pretrained(folder)
        self.encoder.resize_token_embeddings(len(self.words), mean_resizing=False)
        layers = torch.nn.Linear(32, 16), torch.nn.ReLU(), torch.nn.Dropout(), torch.nn.Linear(16, 3)
        self.classifier = torch.nn.Sequential(*layers)
        self.eval()

    @torch.no_grad()
    def logits(self):
        rows = []
        for text, *openings in self.inputs:
            cells = [self.words.encode(word, add_special_tokens=False) for word in text.split("|")]
            ids = [self.words.cls_token_id, *(n for cell in cells for n in cell), self.words.sep_token_id]
            states = self.encoder(torch.tensor([ids])).last_hidden_state[0]
            rows.append(self.classifier(torch.cat([states[1 + sum(map(len, cells[:n]))] for n in openings])))
        return torch.stack(rows).numpy()


@pytest.fixture(scope="module")
def original(encoders):
    return Original(encoders["bert"], "entity_marker_punct")


@pytest.fixture
def load(encoders, tmp_path):
    def load(saved, **options):
        torch.save(saved, tmp_path / "model.pt")
        usual = {"encoder": encoders["bert"], "markers": "entity_marker_punct", "labels": LABELS}
        return unslant.load(f"ire:{tmp_path / 'model.pt'}", **usual | options)

    return load


@pytest.mark.parametrize("family", ["bert", "roberta"])
@pytest.mark.parametrize("markers", MARKED)
def test_logits_match_an_independent_pass(load, encoders, family, markers):
    original = Original(encoders[family], markers)
    tokens = {"added_tokens": MARKED[markers][0]} if markers in ("entity_mask", "typed_entity_marker") else {}
    model = load(original.state_dict(), encoder=encoders[family], markers=markers, **tokens)
    np.testing.assert_allclose(model(PAIRS), original.logits(), atol=1e-5)
    assert model.sees_names == (markers != "entity_mask")


def test_added_tokens_are_rebuilt_from_the_training_files_and_never_guessed(load, encoders, tmp_path):
    original = Original(encoders["bert"], "typed_entity_marker")
    state, files = original.state_dict(), [tmp_path / "train.jsonl", tmp_path / "dev.jsonl"]
    for record, file in zip(PAIRS, files, strict=True):
        unslant.write([record], file)
    model = load(state, markers="typed_entity_marker", training_files=f"{files[0]},{files[1]}")
    np.testing.assert_allclose(model(PAIRS), original.logits(), atol=1e-5)
    for options in ({}, {"training_files": files[0]}):
        with pytest.raises(UnslantError, match=r"added_tokens=FILE.*training_files="):
            load(state, markers="typed_entity_marker", **options)
    with pytest.raises(UnslantError, match="Check the options encoder and markers"):
        load(state)


def test_a_tokenizer_saved_with_its_markers_needs_no_list(load, encoders, tmp_path):
    original = Original(encoders["bert"], "typed_entity_marker")
    original.words.save_pretrained(shutil.copytree(encoders["bert"], tmp_path / "encoder"))
    model = load(original.state_dict(), markers="typed_entity_marker", encoder=tmp_path / "encoder")
    np.testing.assert_allclose(model(PAIRS), original.logits(), atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        lambda state: {"epoch": 3, "model_state_dict": state},
        lambda state: {"state_dict": {f"module.{name}": weight for name, weight in state.items()}},
        lambda state: state | {"encoder.embeddings.position_ids": torch.arange(48)[None]},
        lambda state: {
            k.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): v
            for k, v in state.items()
        },
        lambda state: {name: weight for name, weight in state.items() if "pooler" not in name},
    ],
)
def test_checkpoints_as_people_save_them(load, original, change):
    np.testing.assert_allclose(load(change(original.state_dict()))(PAIRS), original.logits(), atol=1e-5)


def test_half_precision_safetensors_in_a_folder(original, encoders, tmp_path):
    save_file({k: v.half() for k, v in original.state_dict().items()}, tmp_path / "model.safetensors")
    model = unslant.load(
        f"ire:{tmp_path}", encoder=encoders["bert"], markers="entity_marker_punct", labels=LABELS
    )
    np.testing.assert_allclose(model(PAIRS), original.logits(), atol=5e-3)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda s: s | {"classifier.0.bias": torch.ones(5)}, {}, r"is \[5\], not \[16\]"),
        (lambda s: {"fc.weight": torch.ones(3, 2)}, {}, "Use the adapter of the code"),
        (lambda s: {"epoch": 3}, {}, "holds no state dict"),
        (lambda s: torch.nn.Linear(1, 1), {}, "whose code is never run"),
        (dict, {"labels": LABELS[:2]}, "3 outputs, but 2 labels"),
        (dict, {"labels": None, "markers": None}, "(?s)markers: one of.*labels: a file"),
        (dict, {"max_length": 49}, "48 positions"),
        (dict, {"batch_tokens": 0}, "above 0"),
        (dict, {"device": "cuda:99"}, "cuda:99 was asked for"),
    ],
)
def test_mistakes_name_their_fix(load, original, change, options, message):
    with pytest.raises(UnslantError, match=message):
        load(change(original.state_dict()), **options)


def test_an_encoder_folder_without_its_files_is_refused(load, original, encoders, tmp_path):
    with pytest.raises(UnslantError, match="no such folder"):
        load(original.state_dict(), encoder=tmp_path / "absent")
    with pytest.raises(UnslantError, match=r"config\.json"):
        load(original.state_dict(), encoder=tmp_path)
    shutil.copy(encoders["bert"] / "config.json", tmp_path)
    with pytest.raises(UnslantError, match="Cannot load the tokenizer"):
        load(original.state_dict(), encoder=tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffmember\r\n no_relation \r\n\r\nformer",
        json.dumps(LABELS, indent=1),
        '{"former": "2", "member": 0.0, "no_relation": 1}',
    ],
)
def test_label_files(tmp_path, text):
    (tmp_path / "labels").write_text(text, encoding="utf-8")
    assert read_names(tmp_path / "labels", "labels") == tuple(LABELS)


@pytest.mark.parametrize(
    "content",
    [b"", b"a\nb\na", b'{"a": 1, "b": 2}', b'["a", 1]', b'["a"', b"caf\xe9", "a".encode("utf-16-le")],
)
def test_faulty_label_files(tmp_path, content):
    (tmp_path / "labels").write_bytes(content)
    with pytest.raises(UnslantError, match="labels="):
        read_names(tmp_path / "labels", "labels")


@pytest.mark.parametrize(
    ("options", "tolerance"),
    [({}, 1e-5), ({"batch_tokens": 1}, 1e-5), ({"precision": "fp16"}, 0.01), ({"precision": "bf16"}, 0.05)],
)
def test_batches_and_precisions(load, original, options, tolerance):
    model = load(original.state_dict(), **options)
    logits = model([PAIRS[0], pair("saw " * 300, (5, 6), (290, 291)), PAIRS[1]])
    np.testing.assert_allclose(logits[::2], original.logits(), atol=tolerance)
    assert (logits.dtype, model([]).shape) == (np.float32, (0, 3))


def test_a_pickle_reads_the_weights_on_first_use(load, original, tmp_path):
    pickled = pickle.dumps(load(original.state_dict()))
    (tmp_path / "model.pt").rename(tmp_path / "away")
    copy = pickle.loads(pickled)
    (tmp_path / "away").rename(tmp_path / "model.pt")
    assert b"_rebuild_tensor" not in pickled
    np.testing.assert_allclose(copy(PAIRS), original.logits(), atol=1e-5)
