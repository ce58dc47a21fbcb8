import json
import shutil
from dataclasses import replace
from itertools import count
from random import Random

import pytest
import torch

import tiny
import unslant
from e2e.archives import story
from unslant import Document, UnslantError, UnslantWarning
from unslant_e2e_coref import training
from unslant_e2e_coref.archive import read_archive, write_archive
from unslant_e2e_coref.chunks import excerpt, plan
from unslant_torch import resuming

TRAIN, DEV, TEST = ([story(seed) for seed in seeds] for seeds in (range(30), range(30, 34), range(40, 50)))


def record(folder):
    return json.loads((folder / "unslant-e2e.json").read_text())


def f1(model):
    return unslant.score(TEST, unslant.Debiased(model).predict(TEST), singletons=False).metrics["conll_f1"]


def test_a_new_head_learns_and_its_folder_needs_no_encoder(tmp_path):
    encoder = tiny.save_encoder(tmp_path / "encoder", spread=0.02)
    options = {"steps": 150, "head_learning_rate": 0.01, "learning_rate": 0.002, "max_span_width": 2}
    unslant.train(f"e2e:{encoder}", TRAIN, DEV, tmp_path / "out", **options)
    shutil.rmtree(encoder)
    assert f1(unslant.load(f"e2e:{tmp_path / 'out/model.tar.gz'}")) > 0.9


@pytest.mark.parametrize(("kind", "precision"), [("bert", "bf16"), ("lstm", "fp32")])
def test_fine_tuning_keeps_an_archive_s_layout_and_moves_its_weights(kind, precision, archives, tmp_path):
    unslant.train(f"e2e:{archives[kind]}", TRAIN, DEV, tmp_path, steps=4, precision=precision)
    before, after = read_archive(archives[kind]), read_archive(tmp_path)
    assert after.config == before.config
    assert before.files.items() <= after.files.items()
    assert after.weights.keys() == before.weights.keys()
    still = [name for name, weight in after.weights.items() if torch.equal(weight, before.weights[name])]
    # A softmax ignores a shift of all its inputs, and nothing reads the pooler.
    assert all("pooler" in name or name.endswith(("key.bias", "attention._module.bias")) for name in still)


def test_the_mention_loss_is_on_for_a_new_head_and_for_models_that_had_it(encoders, archives, tmp_path):
    def weight(base, out, **options):
        unslant.train(f"e2e:{base}", TRAIN, DEV[:1], tmp_path / out, steps=1, **options)
        return record(tmp_path / out)["mention_loss"]

    assert weight(encoders["roberta"], "new") == weight(tmp_path / "new", "again") == 1
    assert weight(archives["lstm"], "theirs") == weight(tmp_path / "theirs", "theirs again") == 0
    assert weight(archives["lstm"], "asked", mention_loss=0.5) == 0.5
    assert (tmp_path / "asked/model.tar.gz").read_bytes() != (tmp_path / "theirs/model.tar.gz").read_bytes()


def test_it_stops_early_and_keeps_the_best_weights(archives, tmp_path, monkeypatch):
    scores, seen = iter([0.2, 0.6, 0.5, 0.4, 0.9]), []

    def scripted(resolver, dev):
        seen.append(resolver._network.distances.weight.detach().clone())
        return next(scores)

    monkeypatch.setattr(training, "_conll_f1", scripted)
    unslant.train(f"e2e:{archives['lstm']}", TRAIN, DEV, tmp_path, steps=50, check_every=2, patience=2)
    assert [check["step"] for check in record(tmp_path)["training"]["checks"]] == [2, 4, 6, 8]
    kept = read_archive(tmp_path).weights["_distance_embedding.weight"]
    assert [torch.equal(kept, weight) for weight in seen] == [False, True, False, False]


@pytest.mark.parametrize("kind", ["bert", "lstm"])
def test_a_resumed_run_ends_as_an_unbroken_one(kind, archives, tmp_path, monkeypatch):
    def train(out, stop_at=None, seed=0):
        calls = count()

        def loss(*arguments):
            if next(calls) == stop_at:
                raise KeyboardInterrupt
            return real_loss(*arguments)

        monkeypatch.setattr(training, "loss", loss)
        options = {"epochs": 2, "chunk_words": 10, "seed": seed}
        unslant.train(f"e2e:{archives[kind]}", TRAIN[:2], DEV[:1], tmp_path / out, **options)
        return next(calls), (tmp_path / out / "model.tar.gz").read_bytes()

    real_loss = training.loss
    steps, unbroken = train("unbroken")
    monkeypatch.setattr(resuming, "_SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        train("broken", stop_at=5)
    assert not (tmp_path / "broken").exists()
    shutil.copy(tmp_path / "broken.resume", tmp_path / "other.resume")
    assert (steps, train("broken")) == (8, (3, unbroken))
    assert not (tmp_path / "broken.resume").exists()
    with pytest.warns(UnslantWarning, match="starts from the beginning"):
        steps, other = train("other", seed=1)
    assert steps == 8 and other != unbroken


def test_empty_and_one_word_documents_do_not_stop_training(archives, tmp_path):
    short = [Document("empty", [], clusters=[]), Document("word", ["Ann"], clusters=[[(0, 1)]])]
    for weight in (0, 1):
        out, options = tmp_path / str(weight), {"epochs": 1, "mention_loss": weight}
        unslant.train(f"e2e:{archives['bert']}", [*short, story(0)], [*short, story(1)], out, **options)
        assert record(out)["training"]["kept"]["step"] == 2


@pytest.mark.parametrize("seed", range(5))
def test_an_epoch_has_every_word_once_with_its_mentions(seed):
    random = Random(seed)
    documents, size = [story(n, random.randint(1, 30)) for n in range(6)], random.randint(3, 60)
    chunks = plan(documents, size, random)
    assert len(chunks) == len(plan(documents, size, random))
    for document in documents:
        parts = [excerpt(*c) for c in sorted((c for c in chunks if c[0] is document), key=lambda c: c[1])]
        assert sum((part.tokens for part in parts), ()) == document.tokens
        assert sum(len(c) for part in parts for c in part.clusters) == sum(map(len, document.clusters))
        assert all(len({part.words(m) for m in cluster}) == 1 for part in parts for cluster in part.clusters)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epochs": 1, "steps": 1}, "Give one of them"),
        ({"steps": 0}, "steps"),
        ({"mention_loss": -1}, "mention_loss"),
        ({"hidden_size": 8}, "hidden_size is settled"),
        ({"epoch": 2}, "epochs"),
        ({"steps": 9, "head_learning_rate": 1e30}, "diverged"),
        ({"records": [replace(story(0), clusters=[])]}, "training set has no cluster"),
        ({"records": tiny.corpus(), "dev": tiny.corpus()}, "holds no documents"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(options, message, archives, tmp_path):
    with pytest.raises(UnslantError, match=message):
        unslant.train(
            f"e2e:{archives['lstm']}", **{"records": TRAIN, "dev": DEV} | options, out=tmp_path / "out"
        )
    assert not list(tmp_path.iterdir())


def test_mentions_out_of_reach_are_warned_of(archives, tmp_path):
    wide = replace(story(0), clusters=[[(0, 4), (5, 6), (9, 11)]])
    with pytest.warns(UnslantWarning, match="2 of 3 training mentions"):
        unslant.train(f"e2e:{archives['lstm']}", [wide], DEV, tmp_path, steps=1)


def test_one_command_trains_with_a_rule_and_compares(archives, cli, tmp_path):
    def write(name, people):
        words = [[person, "said", "she", "saw", "her", "dog"] for person in people]
        documents = [Document(each[0], each, clusters=[[(0, 1), (2, 3), (4, 5)]]) for each in words]
        unslant.write(documents, tmp_path / name)
        return tmp_path / name

    train, dev, out = write("train.jsonl", ["Ann", "Lee"]), write("dev.jsonl", ["Kim"]), tmp_path / "out"
    status, printed, _ = cli(
        "train",
        f"e2e:{archives['bert']}",
        train,
        "--dev",
        dev,
        "--rule",
        "r4",
        "--out",
        out,
        "-o",
        "epochs=1",
    )
    assert status == 0
    assert printed.count("before") >= 1 and "unslant compare" in printed
    assert len(printed.splitlines()) < 35
    assert record(out)["training"]["kept"]["step"] == 4


def people(names, pronoun, theirs):
    words = [[name, "said", pronoun, "saw", theirs, "dog"] for name in names]
    return [Document(each[0], each, clusters=[[(0, 1), (2, 3), (4, 5)]]) for each in words]


def test_repair_teaches_a_resolver_the_pronouns_that_it_missed(tmp_path):
    encoder = tiny.save_encoder(tmp_path / "encoder", spread=0.02)
    rates = {"head_learning_rate": 0.01, "learning_rate": 0.002}
    train, dev = people(["Ann", "Lee", "Bob"], "she", "her"), people(["Kim"], "she", "her")
    shape = {"max_span_width": 1, "spans_per_word": 1}
    before = unslant.train(f"e2e:{encoder}", train, dev, tmp_path / "a", steps=60, **rates, **shape)
    # The second is unannotated, and so is to keep the model's own clusters.
    mixed = [train[0], replace(train[1], clusters=None), train[2]]
    after = unslant.repair(f"e2e:{tmp_path / 'a'}", mixed, dev, tmp_path / "b", steps=100, **rates)
    change = unslant.compare(before, after, people(["Lee"], "she", "her"), singletons=False).metrics
    assert change["conll_f1"] >= 0 and change["swapped_conll_f1"] > 0.1
    assert read_archive(tmp_path / "b").config == read_archive(tmp_path / "a").config

    with (tmp_path / "b/model.tar.gz").open("ab") as archive:
        archive.write(bytes(512))
    with pytest.raises(UnslantError, match="checksum differs"):
        unslant.load(f"e2e:{tmp_path / 'b'}")


def test_a_cased_vocabulary_with_no_settings_stays_cased(tmp_path):
    encoder = tiny.save_encoder(tmp_path / "encoder")
    vocabulary = tiny.tokenizer("bert").get_vocab()
    for path in encoder.glob("tokenizer*"):
        path.unlink()
    (encoder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
    model = unslant.train(f"e2e:{encoder}", TRAIN, DEV[:1], tmp_path / "out", steps=1)
    capital, small = (model._scores(Document("", [word, "saw", "Bob"])).mentions for word in ("Ann", "ann"))
    assert not torch.equal(capital, small)


def test_an_archive_from_before_the_mention_scorer_was_renamed_gives_the_same_clusters(archives, tmp_path):
    archive = read_archive(archives["lstm"])
    renamed = {
        "_mention_feedforward.": "_mention_pruner._scorer.0.",
        "_mention_scorer.": "_mention_pruner._scorer.1.",
    }
    weights = archive.weights
    for new, old in renamed.items():
        weights = {name.replace(new, old): weight for name, weight in weights.items()}
    write_archive(replace(archive, weights=weights), tmp_path / "model.tar.gz")
    assert unslant.load(f"e2e:{tmp_path}")(TEST) == unslant.load(f"e2e:{archives['lstm']}")(TEST)
