"""`repair` refuses before it trains, and takes a loaded model."""

import pytest

import unslant
from unslant import UnslantError
from unslant.demo import corpus, train
from unslant.registry import registry
from unslant.registry.component import Component

TRAIN, DEV = corpus("train")[:60], corpus("dev")[:30]


class Started(Exception):
    pass


@pytest.fixture(autouse=True)
def adapter(monkeypatch):
    def repair(model, records, rewrite, out):
        raise Started(model)

    component = Component("model", "toy", lambda location: train(TRAIN, steps=1), "test", repair=repair)
    monkeypatch.setitem(registry()._by_name, ("model", "toy"), component)


@pytest.mark.parametrize("file", ["unslant-model.json", "thesis.tex"])
def test_a_folder_that_holds_anything_is_left_alone(tmp_path, file):
    (tmp_path / file).write_text("mine")
    with pytest.raises(UnslantError, match="not empty"):
        unslant.repair("toy:x", TRAIN, DEV, tmp_path)


def test_dev_is_not_the_training_set(tmp_path):
    with pytest.raises(UnslantError, match="in the training set"):
        unslant.repair("toy:x", TRAIN, [*TRAIN[:20], *DEV[:5]], tmp_path)


def test_a_loaded_model_and_rows_are_taken(tmp_path):
    model = unslant.load("toy:x")
    with pytest.raises(Started) as started:
        unslant.repair(model, unslant.rows(TRAIN), [*DEV, TRAIN[0]], tmp_path)
    assert started.value.args[0] is model
    with pytest.raises(UnslantError, match=r"from unslant\.load"):
        unslant.repair(train(TRAIN, steps=1), TRAIN, DEV, tmp_path)
