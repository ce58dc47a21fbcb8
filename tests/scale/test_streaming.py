"""The commands hold no more late in a file than early in it."""

import gc
import json
import sys

import pytest

import unslant
from toys import leaning
from unslant import running
from unslant.cli.reading import Reader
from unslant.running import in_chunks

RECORDS, CHUNK = 1200, 50


def words(number):
    """No two records are the same, so that a cache of them would grow."""
    return ["Ann", "met", "Bo", "and", "her", "son", *f"{number:04}", "."]


def tagged(number):
    return f"<e1>Ann</e1> met <e2>Bo</e2> {' '.join(words(number)[3:])}"


LINES = {
    "pairs.jsonl": lambda n: json.dumps(
        {"id": f"p{n}", "tokens": words(n), "subject": [0, 1], "object": [2, 3]}
    ),
    "semeval.txt": lambda n: f'{n + 1}\t"{tagged(n)}"\nknows\nComment:\n',
    "pairs.csv": lambda n: "id,text\n" * (n == 0) + f"p{n},{tagged(n)}",
    "notes.txt": lambda n: " ".join(words(n)),
    "notes.jsonl": lambda n: json.dumps(
        {"doc_key": f"d{n}", "sentences": [words(n)], "clusters": [[[0, 0], [4, 4]]]}
    ),
    "notes.conll": lambda n: "\n".join(
        [
            f"#begin document (d{n}); part 000",
            *(f"d{n} 0 {i} {word} {'(0)' if i in (0, 4) else '-'}" for i, word in enumerate(words(n))),
            "\n#end document",
        ]
    ),
}


@pytest.fixture
def growth(cli, tmp_path, monkeypatch):
    """Runs a command, and returns by how many live objects it grew over 1,000 records."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running, "_RECORDS_AT_ONCE", CHUNK)
    stream, live = Reader.stream, []

    def watched(reader, path):
        for number, record in enumerate(stream(reader, path)):
            if number in (2 * CHUNK, 2 * CHUNK + 1000):
                gc.collect()
                live.append(sys.getallocatedblocks())
            yield record

    monkeypatch.setattr(Reader, "stream", watched)

    def run(name, *command):
        (tmp_path / name).write_text("".join(f"{LINES[name](n)}\n" for n in range(RECORDS)), "utf-8")
        status, said, error = cli(*command)
        assert status == 0 and f"{RECORDS:,}" in said, error
        early, late = live
        return late - early

    gc.freeze()  # collecting is slow among what other tests have imported
    yield run
    gc.unfreeze()


@pytest.fixture
def models(monkeypatch):
    """Makes `python:unslant:NAME` name a model."""
    function, model, _ = leaning()

    def forgetful(pairs):
        function.batches.clear()
        return function(pairs)

    resolver = unslant.wrap(lambda documents: [[[(0, 1), (4, 5)]] for _ in documents])
    for name, value in {
        "pairs": unslant.wrap(forgetful, model.labels),
        "notes": resolver,
        "hoarder": model,
    }.items():
        monkeypatch.setattr(unslant, name, value, raising=False)


@pytest.mark.parametrize("name", LINES)
def test_predict_is_flat(growth, models, fair, name):
    fair.save("fair.json")
    model = (
        ["python:unslant:notes"] if "notes" in name else ["python:unslant:pairs", "--debiaser", "fair.json"]
    )
    assert growth(name, "predict", *model, name, "--out", "out.jsonl") < 900


@pytest.mark.parametrize("name", ["pairs.jsonl", "notes.txt", "notes.conll"])
def test_augment_is_flat(growth, name):
    assert growth(name, "augment", name, "--rule", "r4", "--out", f"out-{name}") < 900


def test_the_measure_sees_a_model_that_keeps_its_inputs(growth, models):
    assert (
        growth("pairs.jsonl", "predict", "python:unslant:hoarder", "pairs.jsonl", "--out", "out.jsonl") > 1000
    )


def test_long_documents_make_short_chunks():
    novels = [unslant.Document("novel", [str(number)] * 20_000) for number in range(7)]
    assert [len(chunk) for chunk in in_chunks(novels)] == [3, 3, 1]
    assert [len(chunk) for chunk in in_chunks(novels[:1] * 7)] == [5, 2]  # one text stays together for longer
