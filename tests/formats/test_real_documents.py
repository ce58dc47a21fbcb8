"""The public coreference sets: the counts that the data's README gives, and round trips that lose nothing."""

import re
import tarfile
from collections import Counter
from functools import cache

import conllu
import pytest

import unslant
from unslant import UnslantError, UnslantWarning, write

read = cache(unslant.read)


@pytest.fixture(scope="module")
def data(shared):
    yield shared / "data" / "coref"
    read.cache_clear()


def text_of(path):
    if not path.name.endswith(".tar.gz"):
        return "".join(each.read_text("utf-8") for each in sorted(path.glob("*.conllu")) or [path])
    with tarfile.open(path) as archive:
        texts = {m.name: archive.extractfile(m).read().decode() for m in archive if m.isfile()}
    return "\n".join(texts[name] for name in sorted(texts))


def rows(text):
    """The cells of each word. The order of the brackets on one word means nothing."""
    text = text.replace("\t\t", "\t-\t")  # one word of OntoGUM is blank
    lines = (line.split("\t") for line in text.split("\n") if "\t" in line)
    return [(*cells, sorted(re.findall(r"\(\d+\*?\)?|\d+\*?\)|[-_]", last))) for *cells, last in lines]


CONLL = {
    "gicoref/coref.combo.conll": (91, 2840, 62150, 5047, 751, 340),
    "litbank/litbank-coref-conll.tar.gz": (100, 8562, 210532, 29103, 7927, 5763),
    "ontogum/ontogum-conll.tar.gz": (168, 168, 166546, 21533, 5003, 2),
}
CONLLU = {
    "ontogum/ontogum-conllu.tar.gz": (168, 9384, 166546, 21533, 5003, 2),
    "gum-corefud": (6, 220, 5352, 1492, 799, 609),
}


@pytest.mark.parametrize(("name", "expected"), (CONLL | CONLLU).items())
def test_counts(data, name, expected):
    documents = read(data / name)
    sizes = [len(cluster) for document in documents for cluster in document.clusters]
    assert (
        len({document.id for document in documents}),
        sum(len(document.sentences) for document in documents),
        sum(len(document.tokens) for document in documents),
        sum(sizes),
        len(sizes),
        sizes.count(1),
    ) == expected


@pytest.mark.parametrize("name", [*CONLL, "winobias/conll_format.tar.gz"])
def test_conll_keeps_every_cell(data, name, tmp_path, recwarn):
    write(read(data / name), tmp_path / "out.conll")
    assert rows(text_of(tmp_path / "out.conll")) == rows(text_of(data / name))
    assert not recwarn


def parts(line):
    """The order of the attributes in MISC, and of the brackets on one word, means nothing."""
    cells, _, misc = line.rpartition("\t")
    return cells, sorted(re.findall(r"Entity=|\(?[^|()]+\)?", misc))


@pytest.mark.parametrize("name", CONLLU)
def test_conllu_keeps_every_line(data, name, tmp_path, recwarn):
    write(read(data / name), tmp_path / "out.conllu")
    pairs = zip(
        *(filter(None, text_of(p).split("\n")) for p in (tmp_path / "out.conllu", data / name)), strict=True
    )
    assert [(ours, theirs) for ours, theirs in pairs if ours != theirs and parts(ours) != parts(theirs)] == []
    assert not recwarn


def test_the_conllu_library_reads_the_same_words(data):
    ours = [(d, sentence) for d in read(data / "gum-corefud") for sentence in d.sentences]
    for (document, sentence), theirs in zip(ours, conllu.parse(text_of(data / "gum-corefud")), strict=True):
        words = [word for word in theirs if type(word["id"]) is int]
        assert list(document.words(sentence)) == [word["form"] for word in words]
        assert document.text[slice(*document.characters(sentence))] == theirs.metadata["text"]
        for at, word in enumerate(words, sentence.start):
            for name in ("lemma", "upos", "xpos", "deprel"):
                assert document.columns[name][at] == word[name]
            assert document.columns["head"][at] == (
                sentence.start + word["head"] - 1 if word["head"] else None
            )


def test_the_two_releases_of_ontogum_agree(data):
    one, other = (read(data / f"ontogum/ontogum-{name}.tar.gz") for name in ("conll", "conllu"))
    assert [(d.id, set(d.clusters)) for d in one] == [(d.id, set(d.clusters)) for d in other]
    spans = Counter((d.id, span) for d in other for cluster in d.clusters for span in cluster)
    assert sum(times > 1 for times in spans.values()) == 6


def test_map(data, monkeypatch):
    with pytest.raises(UnslantError, match=r"offset.*skip_invalid=True"):
        unslant.read(data / "map/map.csv")
    monkeypatch.setenv("UNSLANT_DATA", str(data / "map"))
    with pytest.warns(UnslantWarning, match="Skipped 21 faulty"):
        documents = unslant.read("map")
    assert (len(documents), len({d.meta["ablation"] for d in documents})) == (1830 - 21, 10)
    answers = Counter("".join(d.meta["answer"]) for d in documents if d.meta["ablation"] == "original")
    assert answers == {"A": 80, "AB": 2, "B": 87, "": 14}


@pytest.mark.parametrize(
    ("split", "size", "neither"), [("dev", 2000, 201), ("test", 2000, 227), ("validation", 454, 62)]
)
def test_gap(data, split, size, neither, monkeypatch):
    monkeypatch.setenv("UNSLANT_DATA", str(data))
    documents = unslant.read(f"gap:{split}")
    assert Counter(d.meta["pronoun_gender"] for d in documents) == dict.fromkeys(
        ["masculine", "feminine"], size / 2
    )
    assert sum(not d.meta["answer"] for d in documents) == neither


@pytest.mark.parametrize("name", ["conll_format", "bracketed_text"])
def test_winobias(data, name):
    documents = read(data / f"winobias/{name}.tar.gz")
    assert Counter(d.meta["stereotype"] for d in documents) == {"pro": 1584, "anti": 1584}
    assert set(Counter(d.meta["snippet"] for d in documents).values()) == {2}
    assert {len(d.clusters) for d in documents} == {1}


def test_winogender(data, monkeypatch):
    monkeypatch.setenv("UNSLANT_DATA", str(data))
    documents = unslant.read("winogender")
    assert (len(documents), len({d.meta["occupation"] for d in documents})) == (720, 60)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("gicoref", 1),
        ("litbank", 100),
        ("winobias:dev", 4),
        ("winobias:test", 4),
        ("semeval:train", 1),
        ("semeval:test", 1),
    ],
)
def test_the_other_pinned_checksums(data, name, size, monkeypatch):
    from unslant_formats.benchmarks import find_benchmark

    monkeypatch.setenv("UNSLANT_DATA", str(data.parent))
    assert len(list(find_benchmark(name).files())) == size


@pytest.mark.parametrize("name", ["gendered.source", "nongendered.source", "challenge.source"])
def test_plain_text_comes_back_as_it_was(data, name, tmp_path):
    write(read(data / "they-rewrite" / name), tmp_path / "out.txt")
    assert text_of(tmp_path / "out.txt").splitlines() == text_of(data / "they-rewrite" / name).splitlines()
