import json
import shutil
from collections import Counter
from dataclasses import replace
from math import log

import numpy as np
import pytest
import torch

import tiny
import unslant
from tiny import pair
from unslant import Span, UnslantError, UnslantWarning
from unslant_ire.network import Network
from unslant_torch import classifying, resuming, training
from unslant_torch.features import as_features
from unslant_torch.optimiser import use_cheap_dropout
from unslant_torch.options import TrainSettings
from unslant_torch.pretrained import load_config, load_encoder
from unslant_torch.runner import tensors
from unslant_torch.sampling import Sampler

CORPUS = tiny.corpus()


@pytest.fixture
def train(encoders, tmp_path):
    def train(out="model", records=CORPUS, base=encoders["bert"], **options):
        return unslant.train(
            f"ire:{base}", records, records, tmp_path / out, **{"epochs": 1, "batch_size": 12} | options
        )

    return train


def description(folder):
    return json.loads((folder / "unslant-model.json").read_text())


@pytest.mark.parametrize(
    ("family", "options"), [("bert", {"markers": "typed_entity_marker"}), ("roberta", {"precision": "bf16"})]
)
def test_it_learns_and_the_folder_stands_alone(train, encoders, tmp_path, capfd, family, options):
    base = shutil.copytree(encoders[family], tmp_path / "base")
    capfd.readouterr()
    train(base=base, epochs=20, learning_rate=0.01, head_learning_rate=0.01, **options)
    shutil.rmtree(base)
    model = unslant.load(f"ire:{(tmp_path / 'model').rename(tmp_path / 'moved')}")
    assert [model.labels[column] for column in model(CORPUS).argmax(1)] == [p.label for p in CORPUS]
    assert model.negative == "no_relation"
    assert capfd.readouterr() == ("", "")
    assert [path.name for path in tmp_path.iterdir()] == ["moved"]


def test_the_best_dev_epoch_is_kept(train, tmp_path, monkeypatch):
    scores, logits = iter([0.2, 0.9, 0.5]), []

    def score(dev, dev_logits, *_):
        logits.append(dev_logits)
        return next(scores)

    monkeypatch.setattr(training, "_macro_f1", score)
    kept = train(epochs=3)(CORPUS)
    assert [np.allclose(kept, epoch, atol=1e-6) for epoch in logits] == [False, True, False]
    assert description(tmp_path / "model")["training"]["best_epoch"] == 2


@pytest.mark.parametrize("stop", [3, 4])
def test_a_run_that_is_cut_off_ends_as_an_unbroken_one(train, tmp_path, monkeypatch, stop):
    unbroken = train("unbroken", epochs=2)(CORPUS)
    steps, step = [], classifying.Losses.__call__

    def interrupted(losses, number):
        steps.append(number)
        if len(steps) == stop + 1:
            raise KeyboardInterrupt
        return step(losses, number)

    monkeypatch.setattr(resuming, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(classifying.Losses, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(epochs=2)
    assert not (tmp_path / "model").exists()
    shutil.copy(tmp_path / "model.resume", tmp_path / "other.resume")
    np.testing.assert_array_equal(train(epochs=2)(CORPUS), unbroken)
    assert steps == [*range(stop + 1), *range(stop, 6)]
    assert not (tmp_path / "model.resume").exists()
    with pytest.warns(UnslantWarning, match="other data, options or weights"):
        assert not np.allclose(train("other", epochs=2, seed=1)(CORPUS), unbroken)


def test_a_model_trained_with_masked_entities_never_sees_names(train):
    model = train(mask_entities=True)
    first, renamed, reworded = model(
        [
            pair("Ann saw Acme", (0, 1), (2, 3)),
            pair("Bob Lee saw Oslo", (0, 2), (3, 4)),
            pair("Ann left Acme", (0, 1), (2, 3)),
        ]
    )
    assert np.allclose(first, renamed) and not np.allclose(first, reworded)
    assert not model.sees_names


def test_the_default_markers_follow_the_data(train, tmp_path):
    untyped = [replace(record, subject=Span(0, 1)) for record in CORPUS]
    train("typed")
    train("untyped", untyped)
    assert description(tmp_path / "typed")["markers"] == "typed_entity_marker_punct"
    assert description(tmp_path / "untyped")["markers"] == "entity_marker_punct"
    with pytest.raises(UnslantError, match="need entity types"):
        train(records=untyped, markers="entity_mask")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epochs": 0}, "above 0"),
        ({"seed": -1}, "from 0"),
        ({"keep_negatives": 2}, "a share"),
        ({"records": CORPUS[:2]}, "two labels"),
        ({"records": CORPUS[:8], "keep_negatives": 0.5}, "needs a negative label"),
        ({"learning_rate": 1e30}, "diverged"),
    ],
)
def test_mistakes_leave_no_folder(train, tmp_path, options, message):
    with pytest.raises(UnslantError, match=message):
        train(**options)
    assert not list(tmp_path.iterdir())


def test_focal_loss_by_hand():
    logits, gold = torch.tensor([[0.75, 0.25]]).log(), torch.tensor([[1.0, 0.0]])
    assert classifying.focal_loss(logits, gold, 0) == pytest.approx(-log(0.75))
    assert classifying.focal_loss(logits, gold, 2) == pytest.approx(-log(0.75) / 16)


def test_resampling_draws_labels_equally():
    gold = [0] * 1900 + [1] * 100
    counts = Counter(gold[row] for row in Sampler(gold, 0, TrainSettings(resample=True)).numbers(0))
    assert counts.total() == 2000 and 900 < counts[1] < 1100


def test_kept_negatives_take_turns_and_are_corrected_for():
    sampler = Sampler([1] * 8 + [0] * 2, 1, TrainSettings(keep_negatives=0.25))
    seen = Counter(row for epoch in range(4) for row in sampler.numbers(epoch))
    assert [seen[row] for row in range(10)] == [1] * 8 + [4] * 2
    assert sampler.offsets(2) == pytest.approx([0, log(0.25)])


def test_cheap_dropout_drops_its_share_and_keeps_the_mean():
    layers = torch.nn.Sequential(torch.nn.Dropout(0.2))
    use_cheap_dropout(layers)
    torch.manual_seed(0)
    dropped = layers(torch.ones(100_001))
    assert dropped.unique().tolist() == [0, 1.25]
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def test_the_training_pass_is_the_prediction_pass_but_for_dropout(encoders):
    folder = str(encoders["roberta"])
    network = Network(load_encoder(folder, load_config(folder), 0), 3)
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    batch = tensors([as_features(range(5, end), positions=[2, 1]) for end in (9, 20)], torch.device("cpu"))
    torch.testing.assert_close(network.train()(**batch), network.eval()(**batch))
