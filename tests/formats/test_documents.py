"""Reading and writing documents, on small files of every dialect."""

import gzip
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import conllu
import pytest

from unslant import Document, Span, UnslantError, UnslantWarning, read, write
from unslant_formats import limits

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats" / "coref"
EVERY = sorted(path.name for path in FIXTURES.iterdir())
CONLL = [name for name in EVERY if ".conll" in name]
FAMILY = [["Zoë Marsh", "her"], ["her son", "He"]]


def gist(document):
    return [[" ".join(document.words(span)) for span in cluster] for cluster in document.clusters]


def sample(name):
    return (FIXTURES / name).read_text("utf-8")


@pytest.fixture
def reads(tmp_path):
    def run(content, **options):
        (tmp_path / "data").write_text(content, encoding="utf-8")
        return read(tmp_path / "data", **options)

    return run


@pytest.mark.parametrize("name", [*CONLL, "field.jsonl"])
def test_every_dialect_gives_the_same_clusters(name):
    document = read(FIXTURES / name)[0]
    assert gist(document) == FAMILY
    assert len(document.sentences) == (1 if name == "ontogum.conll" else 2)


@pytest.mark.parametrize("name", CONLL)
def test_a_file_comes_back_through_jsonl(name, tmp_path, recwarn):
    write(read(FIXTURES / name), tmp_path / "between.jsonl")
    write(read(tmp_path / "between.jsonl"), tmp_path / name)
    written = (tmp_path / name).read_text("utf-8")
    if name in ("gicoref.conll", "ontogum.conll"):  # we put a bar between brackets, and end each sentence
        written = written.replace("|", "").replace("\n\n# end", "\n# end")
    assert written == sample(name)
    assert not recwarn


@pytest.mark.parametrize("name", EVERY)
def test_jsonl_keeps_everything(name, tmp_path):
    write(read(FIXTURES / name), tmp_path / "out.jsonl")
    assert read(tmp_path / "out.jsonl") == read(FIXTURES / name)


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
@pytest.mark.parametrize("extension", ["conll", "conllu"])
@pytest.mark.parametrize("name", [name for name in EVERY if name != "notes.txt"])
def test_any_format_becomes_any_other(name, extension, tmp_path):
    def content(documents):
        return [(d.id, d.tokens, d.sentences, [[s.bounds for s in c] for c in d.clusters]) for d in documents]

    documents = read(FIXTURES / name)
    write(documents, path := tmp_path / f"out.{extension}")
    assert content(read(path)) == content(documents)
    if extension == "conllu":
        words = [w["form"] for s in conllu.parse(path.read_text("utf-8")) for w in s if type(w["id"]) is int]
        assert words == [word for document in documents for word in document.tokens]


def test_jsonl_has_the_fields_layout(tmp_path):
    write(read(FIXTURES / "ontonotes.conll"), tmp_path / "out.jsonl")
    line = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))
    assert (line["doc_key"], line["clusters"]) == ("nw/call", [[[0, 1], [3, 3]], [[3, 4], [6, 6]]])
    assert (line["sentences"][1], line["speakers"][1]) == (["He", "said", "#", "won", "."], ["Ravi"] * 5)


def test_a_version_1_file_still_opens():
    assert read(FIXTURES / "documents-v1.jsonl") == [
        Document(
            "a",
            ("Zoë", "left", ".", "Ze", "rang", "Bo"),
            [(0, 3), (3, 6)],
            [[Span(0, 1, "PERSON"), Span(3, 4)]],
            gaps=("", " ", "", "  ", " ", " ", ""),
            columns={"xpos": ("NNP", "VBD", ".", "PRP", "VBD", "NNP"), "speaker": ("Bo",) * 3 + ("Al",) * 3},
            marks={"pronoun": Span(3, 4)},
            meta={"site": "north", "gaps": "none"},
        )
    ]


def test_jsonl_may_hold_running_text_with_metadata(reads):
    [document] = reads('{"doc_key": "n1", "text": "Bo left.\\n\\nHe rang.", "site": "north"}')
    assert document == replace(Document.from_text("Bo left.\n\nHe rang.", id="n1"), meta={"site": "north"})
    assert reads('{"id": "n1", "text": "Bo left."}') == [Document.from_text("Bo left.", id="n1")]


def test_gold_and_predictions_in_one_file(reads):
    line = '{"sentences": [["a", "b"]], "clusters": [[[0, 0]]], "predicted_clusters": [[[1, 1]]]}'
    with pytest.warns(UnslantWarning, match="predicted_clusters"):
        assert gist(reads(line)[0]) == [["a"]]
    assert gist(reads(line, columns={"clusters": "predicted_clusters"})[0]) == [["b"]]
    assert gist(reads(line.replace("[[[0, 0]]]", "[]"))[0]) == [["b"]]  # as a resolver's input has no gold
    assert gist(reads(line, format="coref-gold")[0]) == [["a"]]


@pytest.mark.parametrize("opening", ["", "word\t-\n" * 60])
def test_one_document_needs_no_delimiters(reads, opening):
    [document] = reads(opening + re.sub(r"#\w+ document call\n", "", sample("gicoref.conll")))
    assert gist(document) == FAMILY


def test_later_parts_get_ids_of_their_own(reads):
    both = sample("ontonotes.conll") + sample("ontonotes.conll").replace("part 000", "part 001")
    assert [document.id for document in reads(both)] == ["nw/call", "nw/call_1"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gap.tsv", [("she", "Zoë Marsh", "Ann", ["A"]), ("his", "Bo", "Ravi", [])]),
        ("map.csv", [("she", "Zoë Marsh", "Ann", ["A"]), ("ze", "A . Roy", "Z . Lund", ["B"])]),
        (
            "winogender.tsv",
            [("she", "The potter", "the buyer", ["A"]), ("they", "The potter", "someone", ["B"])],
        ),
    ],
)
def test_candidate_sets(name, expected):
    assert [
        (*(" ".join(d.words(d.marks[mark])) for mark in ("pronoun", "A", "B")), d.meta["answer"])
        for d in read(FIXTURES / name)
    ] == expected


def test_winobias_takes_pro_and_anti_from_the_names_in_a_folder(tmp_path):
    for side in ("pro", "anti"):
        shutil.copy(FIXTURES / "winobias.txt", tmp_path / f"{side}_stereotyped_type1.txt.dev")
    documents = read(tmp_path)
    assert [d.meta["stereotype"] for d in documents] == ["anti", "anti", "pro", "pro"]
    assert list(map(gist, documents[:2])) == [[["The potter", "she"]], [["the weaver", "his"]]]
    assert read(tmp_path / "pro_stereotyped_type1.txt.dev") == read(FIXTURES / "winobias.txt")


def test_plain_text_keeps_its_spacing_and_blank_lines(reads, tmp_path):
    text = "\n  Dr. Roy\tleft.  He rang.\n \n\nBo (9) didn't. \n\n"
    documents = reads(text)
    assert [(d.id, len(d.sentences), d.clusters) for d in documents] == [("1", 2, None), ("2", 1, None)]
    write(documents, tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == text


AS_SAVED = {
    "crlf.TXT": lambda data: data.replace(b"\n", b"\r\n"),
    "old mac": lambda data: data.replace(b"\n", b"\r"),
    "bom é": lambda data: b"\xef\xbb\xbf" + data,
    "blank lines": lambda data: b"\n \n" + data.replace(b"\n\n", b"\n\n \n\n") + b"\n\t\n",
    "no final newline": lambda data: data.rstrip(b"\n"),
    "packed.GZ": gzip.compress,
}
AS_TYPED = {
    "spaces": lambda data: data.replace(b"\t", b" "),
    "aligned": lambda data: data.replace(b"\t", b"    "),
    "padded": lambda data: data.replace(b"\t", b" \t "),
    "trimmed": lambda data: re.sub(rb"[\t ]+\n", b"\n", data),
    "trailing spaces": lambda data: data.replace(b"\n", b"  \n"),
    "trailing tabs": lambda data: data.replace(b"\n", b"\t\n"),
    "indented": lambda data: data.replace(b"\n", b"\n  "),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EVERY)
def test_what_convert_writes_depends_only_on_the_content(name, cli, tmp_path):
    def converted(path):
        status, _, error = cli("convert", path, tmp_path / "out.jsonl")
        assert status == 0, error
        return (tmp_path / "out.jsonl").read_text("utf-8")

    expected = converted(FIXTURES / name)
    for saved_as, change in (AS_SAVED | AS_TYPED if name in CONLL else AS_SAVED).items():
        (tmp_path / saved_as).write_bytes(change((FIXTURES / name).read_bytes()))
        assert converted(tmp_path / saved_as) == expected, saved_as


@pytest.mark.parametrize("name", ["gap.tsv", "winogender.tsv"])
@pytest.mark.parametrize("delimiter", [",", ";"])
def test_tables_from_a_spreadsheet(name, delimiter, reads):
    header, *rows = [line.split("\t") for line in sample(name).splitlines()]
    rows = [["Our test set"], [], [c.upper() for c in header], *rows, [""] * len(header)]
    saved = "".join(delimiter.join('"' + c.replace('"', '""') + '"' for c in row) + "\n" for row in rows)
    assert reads(saved) == read(FIXTURES / name)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("gicoref.conll", "\t4)", "\t-", "line 2 opens a mention of cluster 4 that is never closed"),
        ("gicoref.conll", "\t(4\n", "\t-\n", "line 3 closes a mention of cluster 4 that was never opened"),
        ("gicoref.conll", "(7)", "seven", "last column of line 9 must be brackets"),
        ("gicoref.conll", "#begin document call", "", "follow no #begin document"),
        ("ontonotes.conll", "\tMarsh\t", "\n", "line 3 has 3 columns where line 2 has 13"),
        ("corefud.conllu", "\tPROPN", "", "line 6 has 9 columns"),
        ("corefud.conllu", "5\tson", "6\tson", "word number on line 10 must be 5"),
        ("corefud.conllu", "\t3\tobj", "\t9\tobj", "lies beyond its words"),
        ("corefud.conllu", "Entity=e4)", "Entity=e4", "Entity= on line 7 must be brackets"),
        ("corefud.conllu", "2-3", "2-9", "multiword token on line 16"),
        ("field.jsonl", "[6, 6]", "[6, 9]", "lies beyond the document"),
        ("field.jsonl", "[3, 3]", "[3, 2]", "is empty"),
        ("field.jsonl", '"site"', '"subtoken_map"', "subwords"),
        ("field.jsonl", '"sentences"', '"text": "Bo", "other"', 'in place of "text"'),
        ("documents-v1.jsonl", 'version": 1', 'version": 2', "Upgrade"),
        ("gap.tsv", "\t23\t", "\t24\t", r"line 2: the text at the offset of pronoun \(24\) must be 'she'"),
        ("gap.tsv", "TRUE", "yes?", "TRUE or FALSE"),
        ("map.csv", "23,0", "23,4", "Answer must be"),
        ("winogender.tsv", "she had", "he had", "a feminine pronoun"),
        ("winogender.tsv", sample("winogender.tsv"), "sentid\tsentence", "holds no records"),
        ("winobias.txt", "his] rug", "his] [rug", "do not pair up"),
        ("notes.txt", "him", "<e1>him", "lacks <e1>"),
        ("notes.txt", "Dr.", "Bo left.\n" * 60 + "<e1>", "line 62: <e1> marks an annotated file"),
    ],
)
def test_faults_are_named(name, old, new, message, reads):
    with pytest.raises(UnslantError, match=message):
        reads(sample(name).replace(old, new, 1))


@pytest.mark.parametrize(("name", "bracket"), [("litbank.conll", "7)\n"), ("corefud.conllu", "e7)|")])
def test_a_faulty_document_can_be_skipped(name, bracket, reads):
    faulty = sample(name).replace(bracket, "9" + bracket, 1)
    with pytest.warns(UnslantWarning, match="Skipped 1 faulty"):
        assert reads(faulty + sample(name), skip_invalid=True) == read(FIXTURES / name)


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        *((limit, name) for limit in ("DOCUMENT", "DOCUMENT_LINES", "MENTIONS", "ROW") for name in CONLL[:2]),
        ("TEXT", "notes.txt"),
    ],
)
def test_limits(limit, name, monkeypatch):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(UnslantError, match=r"(longer|more) than 3 "):
        read(FIXTURES / name)


@pytest.mark.parametrize(
    ("name", "extension", "lost"),
    [
        ("gap.tsv", "conll", "the marked pronoun and candidates; metadata"),
        ("corefud.conllu", "conll", "the column head"),
        ("ontonotes.conll", "conllu", "the column parse"),
        ("gicoref.conll", "txt", "clusters"),
    ],
)
def test_losses_are_told(name, extension, lost, tmp_path):
    with pytest.warns(UnslantWarning, match=lost):
        write(read(FIXTURES / name), tmp_path / f"out.{extension}")


def test_mentions_that_brackets_cannot_hold_leave_the_earlier_file(tmp_path):
    (path := tmp_path / "out.conll").write_text("earlier")
    with pytest.raises(UnslantError, match=r'cross\. Use format="jsonl"'):
        write([Document("d", tuple("abcd"), clusters=[[(0, 3), (1, 4)]])], path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
