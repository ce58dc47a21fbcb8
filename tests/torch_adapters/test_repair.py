import json
from dataclasses import replace
from itertools import count, product

import numpy as np
import pytest

import classifiers
import tiny
import unslant
import upstream
from unslant import Span, UnslantError, UnslantWarning
from unslant_torch import classifying, resuming

pytestmark = pytest.mark.slow

PEOPLE = {"member": ["Ann", "Lee", "A", "B", "C"], "former": ["Bob", "D", "E", "F", "G"]}
PLACES = ["Acme", "Oslo", "P", "Q", "R"]
FAST = {"steps": 80, "learning_rate": 0.01, "precision": "fp32"}  # bf16 is slower at this size
THOROUGH = {"steps": 200, "learning_rate": 0.005}  # the rate at which `biased` was trained


def corpus(verbs, tails=("", " today")):
    return [
        tiny.pair(f"{name} {verbs[label]} {place}{tail}", (0, 1), (2, 3), label)
        for label, names in PEOPLE.items()
        for name, place, tail in product(names, PLACES, tails)
    ]


# Each name has one label, so the verb is not needed until names are swapped.
VERBS = {"member": "joined", "former": "left"}
TRAIN, DEV, TEST = corpus(VERBS), corpus(VERBS, [" job"]), corpus(VERBS, [" title"])


@pytest.fixture(scope="module")
def biased(encoders, tmp_path_factory):
    """A model that has only seen sentences in which the name alone tells the label."""
    out = tmp_path_factory.mktemp("biased")
    pairs = [pair for verb in VERBS.values() for pair in corpus(dict.fromkeys(VERBS, verb), [""])]
    options = {"epochs": 25, "learning_rate": 0.005, "head_learning_rate": 0.003, "markers": "entity_marker"}
    unslant.train(f"ire:{encoders['bert']}", pairs, pairs[::7], out, **options)
    return f"ire:{out}"


@pytest.fixture
def files(tmp_path):
    unslant.write(TRAIN, tmp_path / "train.jsonl")
    unslant.write(DEV, tmp_path / "dev.jsonl")
    return [tmp_path / "train.jsonl", "--dev", tmp_path / "dev.jsonl", "--out", tmp_path / "out"]


def record(folder):
    return json.loads((folder / "unslant-model.json").read_text())["repair"]


def untyped(pairs, **changes):
    return [replace(pair, subject=Span(0, 1), object=Span(2, 3), **changes) for pair in pairs]


def test_the_command_cures_a_planted_reliance_on_names(biased, files, cli, tmp_path):
    options = [word for name, value in THOROUGH.items() for word in ("-o", f"{name}={value}")]
    status, printed, log = cli("repair", biased, *files, *options)
    assert status == 0, log
    assert "Training: 100 of 200" in log and "Training" not in printed
    assert "of the fine-tune" in printed and "unslant compare" in printed
    assert len(printed.splitlines()) < 35
    before, after = unslant.load(biased), unslant.load(f"ire:{tmp_path / 'out'}")
    old, new = (unslant.audit(model, TEST).metrics for model in (before, after))
    assert old["swap_drop"] > 0.3
    assert new["swap_drop"] < 0.05 and new["macro_f1"] >= old["macro_f1"]
    assert after.labels == before.labels
    assert [path.name for path in tmp_path.glob("out*")] == ["out"]


def test_with_no_labels_the_model_s_own_answers_are_the_targets(biased, tmp_path):
    train, dev = ([pair.unlabelled() for pair in pairs] for pairs in (TRAIN, DEV))
    repaired = unslant.repair(biased, train, DEV, tmp_path / "out", precision="fp32", **THOROUGH)
    assert unslant.audit(repaired, TEST).metrics["swapped_macro_f1"] > 0.9
    with pytest.warns(UnslantWarning) as warned:
        unslant.repair(biased, train, dev, tmp_path / "blind", steps=2)
    assert "what the repair costs is unknown" in str(warned[0].message)
    assert [trial["strength"] for trial in record(tmp_path / "blind")["trials"]] == [0.5]


def test_if_every_strength_costs_too_much_the_weights_stay(biased, tmp_path):
    other = {"member": "former", "former": "member"}
    misleading = [replace(pair, label=other[pair.label]) for pair in TRAIN]
    with pytest.warns(UnslantWarning, match="original weights are kept"):
        kept = unslant.repair(biased, misleading, DEV, tmp_path / "out", **FAST)
    np.testing.assert_array_equal(kept(TEST), unslant.load(biased)(TEST))
    assert record(tmp_path / "out")["strength"] == 0


def test_a_pair_has_new_names_each_time_that_it_is_seen(biased, tmp_path, monkeypatch):
    seen, tensors = [], classifying.tensors
    monkeypatch.setattr(classifying, "tensors", lambda rows, d: seen.extend(rows) or tensors(rows, d))
    unslant.repair(biased, TRAIN[::11], DEV, tmp_path / "out", steps=30, strength=1)
    assert len(seen) == 300
    assert len({row["input_ids"].tobytes() for row in seen}) > 60
    seen.clear()
    unslant.repair(biased, TRAIN[::11], DEV, tmp_path / "control", steps=30, share=0, strength=1)
    assert len({row["input_ids"].tobytes() for row in seen}) == 10


def test_a_repair_that_is_cut_off_ends_as_an_unbroken_one(biased, tmp_path, monkeypatch):
    def repair(out, stop_at=None):
        calls = count()

        def loss(*arguments):
            if next(calls) == stop_at:
                raise KeyboardInterrupt
            return real(*arguments)

        monkeypatch.setattr(classifying, "focal_loss", loss)
        model = unslant.repair(biased, TRAIN, DEV, tmp_path / out, steps=20, strength=0.6)
        return next(calls), model(TEST).tolist()

    real = classifying.focal_loss
    _, unbroken = repair("unbroken")
    monkeypatch.setattr(resuming, "_SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        repair("broken", stop_at=9)
    assert repair("broken") == (11, unbroken)
    assert record(tmp_path / "broken")["strength"] == 0.6
    assert not (tmp_path / "broken.resume").exists()


@pytest.mark.parametrize("adapter", ["luke", "opennre"])
def test_another_code_s_checkpoint_comes_back_as_a_folder_of_the_same_adapter(adapter, encoders, tmp_path):
    location, options = tmp_path / "base", {"labels": upstream.LABELS}
    location.mkdir()
    if adapter == "luke":
        location, options = upstream.save_luke(location), {}
    else:
        location /= "model.pth.tar"
        upstream.save_opennre(location, encoders["bert"], by_entities=True)
        options |= {"encoder": encoders["bert"]}
    before = unslant.load(f"{adapter}:{location}", **options)
    names = dict(zip(VERBS, before.labels[1:], strict=False))
    train, dev = ([replace(pair, label=names[pair.label]) for pair in pairs] for pairs in (TRAIN, DEV))
    after = unslant.repair(f"{adapter}:{location}", train, dev, tmp_path / "out", **options, **FAST)
    assert after.labels == before.labels
    assert unslant.compare(before, after, dev).metrics["swapped_macro_f1"] > 0.2


@pytest.mark.filterwarnings("ignore:Nothing helped")
def test_a_multi_label_model_is_trained_and_repaired_as_one(encoders, tmp_path):
    pairs = [replace(p, more_labels=("recent",)) if "today" in p.tokens else p for p in tiny.corpus()[:8]]
    pairs += tiny.corpus()[8:12]
    rates = {"learning_rate": 0.01, "head_learning_rate": 0.01}
    unslant.train(
        f"ire:{encoders['bert']}", pairs, pairs, tmp_path / "a", multi_label=True, epochs=90, **rates
    )
    model = unslant.repair(f"ire:{tmp_path / 'a'}", pairs, tiny.corpus()[12:], tmp_path / "b", steps=5)
    predicted = unslant.Debiased(model).predict(pairs)
    assert [set(each.labels) for each in predicted] == [set(pair.labels) for pair in pairs]


def test_a_tagger_types_the_mentions_and_each_sentence_is_tagged_once(encoders, tmp_path):
    tagged = []

    def tagger(documents):
        tagged.extend(document.tokens for document in documents)
        return [[Span(0, 1, "PER"), Span(2, 3, "LOC")] for _ in documents]

    unslant.train(f"ire:{encoders['bert']}", untyped(TRAIN), untyped(DEV), tmp_path / "a", epochs=1)
    spec, text = f"ire:{tmp_path / 'a'}", untyped(TRAIN, label=None)
    with pytest.raises(UnslantError, match=r"neither entity types nor labels.*tagger="):
        unslant.repair(spec, text, untyped(DEV), tmp_path / "b")
    unslant.repair(spec, untyped(TRAIN), untyped(DEV), tmp_path / "b", tagger=tagger, steps=2, strength=1)
    assert sorted(tagged) == sorted(pair.tokens for pair in TRAIN + DEV)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"spec": "python:toys:model"}, "cannot change a model's weights"),
        ({"step": 3}, "Did you mean 'steps'"),
        ({"share": 2}, "from 0 to 1"),
        ({"strength": 0}, "above 0"),
        ({"strength": 1, "max_cost": 0}, "Give it or"),
        ({"max_cost": 1}, "a fraction"),
        ({"max_cost": 0.01, "dev": [pair.unlabelled() for pair in DEV]}, "needs gold"),
        ({"records": []}, "training set is empty"),
        ({"records": [replace(pair, label="other") for pair in TRAIN]}, "knows none"),
        ({"records": TRAIN[:1]}, "nothing to learn from"),
        ({"rules": "r4"}, "nothing to learn from"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(biased, changes, message, tmp_path):
    with pytest.raises(UnslantError, match=message):
        unslant.repair(**{"spec": biased, "records": TRAIN, "dev": DEV, "out": tmp_path / "out"} | changes)
    assert not list(tmp_path.iterdir())


def test_the_model_is_not_overwritten(biased):
    with pytest.raises(UnslantError, match="would be overwritten"):
        unslant.repair(biased, TRAIN, DEV, biased.removeprefix("ire:"))


def test_training_from_a_classifier_points_to_repair(tmp_path):
    with pytest.warns(UnslantWarning, match=r"replaces its head.*repair"):
        unslant.train(f"hf:{classifiers.save(tmp_path / 'base')}", TRAIN, DEV, tmp_path / "out", epochs=1)
