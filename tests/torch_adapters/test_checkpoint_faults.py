"""The ways in which real checkpoints and real text differ from clean ones, for each adapter."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import tiny
import unslant
import upstream
from tiny import pair
from unslant import MASK, UnslantError

PAIRS = tiny.corpus()[::7]


class Checkpoint:
    """A sound checkpoint that can be loaded with other weights."""

    def __init__(self, adapter, folder, encoder):
        self.adapter, self.folder, self.options = adapter, folder, {"labels": upstream.LABELS}
        self.file = folder / "pytorch_model.bin"
        if adapter == "luke":
            upstream.save_old_luke(folder)
        elif adapter == "spanbert":
            upstream.save_spanbert(folder)
            self.options["features"] = "text"
        else:
            shutil.copytree(encoder, folder, dirs_exist_ok=True)
            upstream.save_opennre(self.file, folder, by_entities=True)
            self.options["encoder"] = folder
        saved = torch.load(self.file, weights_only=True)
        self.state = {k: v for k, v in saved.get("state_dict", saved).items() if "position_ids" not in k}
        if adapter == "ire":
            shapes = {"0.weight": (16, 32), "0.bias": (16,), "3.weight": (3, 16), "3.bias": (3,)}
            self.state = {f"encoder.{k}": v for k, v in load_file(Path(folder, "model.safetensors")).items()}
            self.state |= {f"classifier.{name}": torch.randn(shape) / 4 for name, shape in shapes.items()}
            self.options["markers"] = "entity_marker_punct"
        [self.words] = [name for name in self.state if "word_embeddings" in name]
        self.model = self.load(self.state)

    def load(self, state):
        torch.save(state, self.file)
        return unslant.load(f"{self.adapter}:{self.file}", **self.options)


@pytest.fixture(scope="module", params=["ire", "luke", "spanbert", "opennre"])
def saved(request, tmp_path_factory, encoders):
    return Checkpoint(request.param, tmp_path_factory.mktemp(request.param), encoders["bert"])


def test_a_module_prefix_and_stale_position_ids(saved):
    stale = {saved.words.replace("word_embeddings.weight", "position_ids"): torch.arange(512)[None]}
    state = {f"module.{name}": weight for name, weight in (saved.state | stale).items()}
    np.testing.assert_array_equal(saved.load(state)(PAIRS), saved.model(PAIRS))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_weights_run_in_full_precision(saved, dtype):
    halved = {name: weight.to(dtype) for name, weight in saved.state.items()}
    widened = saved.load({name: weight.float() for name, weight in halved.items()})
    np.testing.assert_array_equal(saved.load(halved)(PAIRS), widened(PAIRS))


def test_a_resized_vocabulary_names_a_fix_that_works(saved):
    words, path = saved.state[saved.words], saved.folder / "config.json"
    state = saved.state | {saved.words: torch.cat([words, torch.ones(8, words.shape[1])])}
    with pytest.raises(UnslantError, match=rf"{len(words) + 8} word embeddings.*(vocab_size|added_tokens)"):
        saved.load(state)
    config = json.loads(path.read_text())
    upstream.write_json(path, config | {"vocab_size": len(words) + 8})
    try:
        np.testing.assert_array_equal(saved.load(state)(PAIRS), saved.model(PAIRS))
    finally:
        upstream.write_json(path, config)


def test_no_weight_is_left_random_or_ignored(saved):
    with pytest.raises(UnslantError, match="2 missing"):
        saved.load({k: v for k, v in saved.state.items() if not k.endswith("intermediate.dense.bias")})
    with pytest.raises(UnslantError, match="1 unexpected"):
        saved.load(saved.state | {"adapter.weight": torch.ones(1)})


def test_each_placing_of_the_mentions_is_told_apart(saved):
    placings = [((0, 1), (2, 3)), ((2, 3), (0, 1)), ((0, 3), (1, 2)), ((0, 2), (1, 3)), ((1, 2), (1, 2))]
    logits = saved.model([pair("Ann saw Acme", *placing) for placing in placings])
    assert np.isfinite(logits).all() and len(np.unique(logits.round(4), axis=0)) == len(placings)


def test_markers_and_masks_in_the_text_are_text(saved):
    featurise = saved.model.featurise
    plain = pair("saw saw Ann left Acme", (2, 3), (4, 5))
    rows = {
        words: featurise(replace(plain, tokens=(*words, *plain.tokens[2:])))
        for words in [("@", "#"), ("!", "?"), ("[MASK]", "<mask>"), (MASK, MASK)]
    }
    masks = [row["input_ids"].tolist().count(featurise.pieces.mask) for row in rows.values()]
    assert masks == [0, 0, 0, 2]
    signs, others = rows["@", "#"], rows["!", "?"]
    assert (signs["input_ids"] != others["input_ids"]).sum() == 2
    assert all(np.array_equal(signs[name], others[name]) for name in signs if name != "input_ids")
