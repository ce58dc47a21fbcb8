import json
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest

import unslant_formats.storage
from unslant import Pair, Prediction, Span, UnslantError, UnslantWarning, read, write
from unslant.plugin import hookimpl
from unslant.registry import Registry

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats"
PAIR = Pair("1", ("a", "b", "c"), Span(0, 1), Span(2, 3), "r")


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("pairs-v1.jsonl", None),
        ("predictions-v1.jsonl", "jsonl"),
        ("key.txt", None),
        ("tacred.json", None),
        ("semeval.txt", None),
        ("kbp37.txt", "kbp37"),
        ("spert.json", "spert"),
    ],
)
def test_a_file_comes_back_byte_for_byte_through_jsonl(name, format, tmp_path):
    write(read(FIXTURES / name), tmp_path / "between.JSONL.gz")
    write(iter(read(tmp_path / "between.JSONL.gz")), tmp_path / name, format=format)
    assert (tmp_path / name).read_bytes() == (FIXTURES / name).read_bytes()


def test_opennre_keeps_entity_ids(tmp_path):
    write(read(FIXTURES / "opennre.txt"), tmp_path / "out", format="opennre")
    first = json.loads((tmp_path / "out").read_text("utf-8").splitlines()[0])
    assert first["t"] == {"name": "Acme", "id": "Q1", "pos": [3, 4]}


def test_nested_mentions_nest_their_tags(tmp_path):
    write([replace(PAIR, subject=Span(0, 3), object=Span(0, 1), label=None)], tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == '1\t"<e1><e2>a</e2> b c</e1>"\n'


def test_offsets_from_numpy(tmp_path):
    write([replace(PAIR, subject=Span(*np.arange(2)))], tmp_path / "out.jsonl")
    assert read(tmp_path / "out.jsonl") == [PAIR]


def test_losses_are_told(tmp_path):
    with pytest.warns(UnslantWarning, match="stanford_head; entity types"):
        write(read(FIXTURES / "tacred.json"), tmp_path / "out.txt")
    with pytest.warns(UnslantWarning) as told:
        write([replace(PAIR, label="Other")], tmp_path / "out", format="spert")
    assert "1 more pairs" in str(told[0].message)
    assert 'negative="Other"' in str(told[1].message)


@pytest.mark.parametrize(
    ("records", "name", "format", "message"),
    [
        ([PAIR], "out.xml", None, "format="),
        ([PAIR], "out.json", "conll04", "format="),
        ([], "out.jsonl", None, "no records"),
        ([PAIR, Prediction("1", "r")], "out.jsonl", None, "both a Pair and a Prediction"),
        ([PAIR, replace(PAIR, subject=Span(1, 1))], "out.jsonl", None, "subject is empty"),
        ([PAIR, replace(PAIR, meta={"x": {1}})], "out.jsonl", None, "set"),
        ([PAIR, replace(PAIR, tokens=("a", "\ud800", "c"))], "out.jsonl", None, "half a character"),
        ([PAIR, replace(PAIR, tokens=("a", "<e1>", "c"))], "out.txt", None, "already holds"),
        ([PAIR, replace(PAIR, id="a\tb")], "out.txt", None, "read back"),
        ([PAIR, replace(PAIR, label=None)], "out.txt", None, "some have none"),
        ([replace(PAIR, label="NA"), replace(PAIR, label="Other")], "out", "spert", "negative="),
    ],
)
def test_a_refusal_leaves_the_earlier_file(records, name, format, message, tmp_path):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(UnslantError, match=message):
        write(records, tmp_path / name, format=format)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


class Arrows:
    def __init__(self):
        self.writes = {Pair: (".arrows",)}

    def recognises(self, source):
        return " -> " in source.head[0]

    def read(self, source):
        for number, line in source.lines():
            with source.at(number):
                words = line.split()
                yield Pair(str(number), words, Span(0, 1), Span(2, 3))

    def write(self, pairs, sink):
        for pair in pairs:
            sink.write(f"{pair.text}\n")


class Plugin:
    @hookimpl
    def register_formats(self, register):
        register("arrows", Arrows)


PLUGIN = Plugin()


def test_a_plugin_adds_a_format(tmp_path, monkeypatch):
    found = Registry()
    found.add_entry_point(metadata.EntryPoint("formats", "unslant_formats", "unslant"))
    monkeypatch.setattr(metadata.EntryPoint, "load", lambda self: PLUGIN)
    found.add_entry_point(metadata.EntryPoint("arrows", "arrows", "unslant"))
    for module in (unslant_formats.reading, unslant_formats.storage):
        monkeypatch.setattr(module, "registry", lambda: found)
    (tmp_path / "in").write_text("a -> b\nc\n")
    with pytest.raises(UnslantError, match="in, line 2: the object"):
        read(tmp_path / "in")
    with pytest.warns(UnslantWarning, match="Skipped 1"):
        write(read(tmp_path / "in", skip_invalid=True), tmp_path / "out.arrows")
    assert (tmp_path / "out.arrows").read_text() == "a -> b\n"
