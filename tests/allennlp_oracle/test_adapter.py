"""The allennlp adapter: its worker process, its options, and what it refuses."""

import io
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import pytest
import torch

import unslant
from allennlp_oracle.documents import annotated, document
from allennlp_oracle.stories import story
from unslant import MASK, Document, UnslantError
from unslant_allennlp.environment import folder_of
from unslant_allennlp.process import Worker

STORY = document(story(1000)[0])


@pytest.fixture(scope="module")
def model(archives):
    return unslant.load(f"allennlp:{archives / 'bert.tar.gz'}")


@pytest.fixture
def unpacked(archives, tmp_path):
    with tarfile.open(archives / "bert.tar.gz") as tar:
        tar.extractall(tmp_path / "mon modèle", filter="data")
    return tmp_path / "mon modèle"


def rewrite(folder, old, new):
    text = (folder / "config.json").read_text()
    assert old in text
    (folder / "config.json").write_text(text.replace(old, new))


def test_documents_too_short_for_allennlp_have_no_clusters(model):
    words = [[], ["Ann"], ["Ann", "left"], ["\u200b"] * 5]
    assert model([Document("short", tokens) for tokens in words]) == [[]] * 4


def test_a_masked_word_is_the_tokenizers_mask(model):
    first, second = model([document([[mask, *STORY.tokens]]) for mask in (MASK, "[MASK]")])
    assert first == second != []


def test_the_worker_outlives_a_failure_and_is_replaced_once_dead(model):
    expected, worker = model([STORY]), model._worker
    with pytest.raises(UnslantError, match="AllenNLP could not go on: TypeError"):
        worker.ask("go on", "predict", sentences=None)
    assert model([STORY]) == expected
    assert model._worker is worker

    worker._process.kill()
    with pytest.raises(UnslantError, match="ran out of memory"):
        worker.ask("go on", "predict", sentences=[])
    assert model([STORY]) == expected


def test_an_interrupted_request_leaves_no_stale_answer(model):
    expected = model([STORY])
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    os.kill(model._worker._process.pid, signal.SIGSTOP)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        with pytest.raises(KeyboardInterrupt):
            model([document(story(7, 200)[0])])
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert model([STORY]) == expected


def test_a_pickled_model_starts_its_own_worker_when_called(model):
    twin = pickle.loads(pickle.dumps(model))
    assert twin._worker is None
    assert twin([STORY]) == model([STORY])
    process = twin._worker._process
    assert process.pid != model._worker._process.pid
    del twin
    assert process.poll() is not None


def test_the_worker_dies_with_a_parent_that_is_killed():
    script = (
        "import os; from unslant_allennlp.process import Worker, folder_of\n"
        "worker = Worker(folder_of(None)); print(worker._process.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    pid = int(subprocess.run([sys.executable, "-c", script], capture_output=True).stdout)

    def running():
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
        return state.strip()[:1] not in ("", "Z")

    deadline = time.monotonic() + 60
    while running():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_training_folder_with_a_moved_encoder_is_read_whole(
    model, archives, unpacked, tmp_path, monkeypatch
):
    rewrite(unpacked, str(archives / "bert"), "/the/trainers/bert")
    rewrite(unpacked, "validation_dataset_reader", "unused")  # the other reader stops after 12 sentences
    (unpacked / "weights.th").rename(unpacked / "best.th")
    with pytest.raises(UnslantError, match=r"no encoder folder /the/trainers/bert.*encoder="):
        unslant.load(f"allennlp:{unpacked}")

    shutil.copytree(archives / "bert", tmp_path / "moved", ignore=shutil.ignore_patterns("*.bin"))
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", None)
    long = document(story(3, 300)[0])
    [clusters] = unslant.load(f"allennlp:{unpacked}", encoder=tmp_path / "moved")([long])
    assert [clusters] == model([long])
    assert max(span.start for cluster in clusters for span in cluster) > long.sentences[12].start
    assert not list(scratch.iterdir())


def test_an_encoder_on_the_hub_is_fetched_without_its_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    worker = Worker(folder_of(None))
    folder = worker.ask("fetch", "fetch", name="sentence-transformers/all-MiniLM-L6-v2", revision=None)
    names = {path.name for path in Path(folder).iterdir()}
    assert {"config.json", "vocab.txt"} <= names
    assert not any(name.endswith((".bin", ".safetensors")) for name in names)


def test_the_command_line_predicts_with_an_archive_that_e2e_refuses(cli, archives, tmp_path):
    unslant.write(annotated([1000]), tmp_path / "in.jsonl")
    spec = f"allennlp:{archives / 'self-attention.tar.gz'}"
    status, _, errors = cli("predict", spec, tmp_path / "in.jsonl", "--out", tmp_path / "out.jsonl")
    assert status == 0, errors
    assert json.loads((tmp_path / "out.jsonl").read_text())["clusters"]


class _MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_the_worker_runs_nothing_that_an_archive_names(unpacked, tmp_path):
    worker, weights = Worker(folder_of(None)), unpacked / "weights.th"
    state = torch.load(weights, weights_only=True)

    def refused(cause, gpu=-1):
        with pytest.raises(UnslantError, match=cause):
            worker.ask("load it", "load", folder=str(unpacked), gpu=gpu)

    for zipped in (True, False):
        torch.save({"x": _MakesFolder(tmp_path / "ran")}, weights, _use_new_zipfile_serialization=zipped)
        refused(r"posix\.mkdir besides tensors")
    assert not (tmp_path / "ran").exists()

    torch.jit.save(torch.jit.script(torch.nn.Identity()), weights)
    refused("TorchScript")
    with tarfile.open(weights, "w") as tar:  # torch's oldest format
        tar.addfile(tarfile.TarInfo("storages"), io.BytesIO())
    refused("unchecked tar")

    torch.save(state, weights, _use_new_zipfile_serialization=False)
    worker.ask("load it", "load", folder=str(unpacked), gpu=-1)
    refused("no CUDA device 99", gpu=99)
    rewrite(unpacked, '"relu"', '"this.module"')
    refused("names 'this.module'")
