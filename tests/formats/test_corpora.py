"""Folders, archives, named benchmarks and the merging of annotations."""

import gzip
import hashlib
import io
import shutil
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from unslant import Document, UnslantError, merge, read, write
from unslant_formats import benchmarks

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats" / "coref"
GAP = (FIXTURES / "gap.tsv").read_bytes()
UNNAMED = (FIXTURES / "ontogum.conll").read_bytes()


def pack(path, members):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def test_a_folder_and_its_archive_read_alike(tmp_path):
    members = {"b.conll": UNNAMED, "a.conll.gz": gzip.compress(UNNAMED), "sub/a.conll": UNNAMED}
    members |= {"README.md": b"About", ".DS_Store": b"\0", "__MACOSX/b.conll": b"\0"}
    for name, content in members.items():
        (tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "corpus" / name).write_bytes(content)
    documents = read(tmp_path / "corpus")
    assert [document.id for document in documents] == ["a", "b", "a/a"]
    assert read(pack(tmp_path / "corpus.TAR.GZ", members)) == documents


def test_faulty_corpora(tmp_path):
    pairs = (FIXTURES.parent / "typed.jsonl").read_bytes()
    for members, message in [
        ({"a.conll": UNNAMED, "b.jsonl": pairs}, "one kind"),
        ({"a.conll": UNNAMED, "b.conll": b""}, "b.conll is empty"),
        ({"README": b"About"}, "holds no files"),
    ]:
        with pytest.raises(UnslantError, match=message):
            read(pack(tmp_path / "corpus.tgz", members))
    cut = pack(tmp_path / "cut.tgz", {"a.conll": UNNAMED})
    cut.write_bytes(cut.read_bytes()[:-6])
    with pytest.raises(UnslantError, match="cut short"):
        read(cut)


def test_convert_does_not_write_into_the_folder_that_it_reads(cli, tmp_path):
    (tmp_path / "a.conll").write_bytes(UNNAMED)
    for name in ("a.conll", "all.jsonl"):
        status, _, error = cli("convert", tmp_path, tmp_path / name)
        assert (status, "input folder" in error) == (2, True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [UNNAMED]


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The benchmark "toy" on a loopback server: the served file, and the paths that were asked for."""
    served = tmp_path / "site/owner/toy/abc/data/toy-test.tsv"
    served.parent.mkdir(parents=True)
    served.write_bytes(GAP)
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def do_GET(self):
            busy = tmp_path / "busy"
            if busy.exists():
                busy.unlink()
                self.send_error(429)
            else:
                super().do_GET()

    entry = {"repository": "owner/toy", "commit": "abc", "licence": "MIT"}
    entry["files"] = {"data/toy-test.tsv": hashlib.sha256(GAP).hexdigest(), "data/toy-dev.tsv": "0" * 64}
    entry["parts"] = {"data/toy-test.tsv": ["test"], "data/toy-dev.tsv": ["dev"]}
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(benchmarks, "_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(benchmarks, "_catalogue", lambda: {"toy": entry})
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("UNSLANT_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("UNSLANT_DATA", raising=False)
        monkeypatch.chdir(tmp_path)
        yield served, asked
        server.shutdown()


def test_a_benchmark_is_fetched_once_and_again_if_the_copy_is_damaged(published, cli):
    _, asked = published
    status, _, said = cli("convert", "toy:test", "out.jsonl")
    assert (status, "Downloading toy (MIT)" in said) == (0, True)
    assert read("TOY:test") == read("out.jsonl") == read(FIXTURES / "gap.tsv")
    assert asked == ["/owner/toy/abc/data/toy-test.tsv"]
    Path("cache/toy/toy-test.tsv").write_bytes(GAP[:-30])
    assert (read("toy:test"), len(asked)) == (read("out.jsonl"), 2)


def test_a_busy_server_is_asked_again(published):
    Path("busy").touch()
    assert (read("toy:test"), len(published[1])) == (read(FIXTURES / "gap.tsv"), 2)


def test_every_benchmark_names_a_whole_commit():
    assert {len(entry["commit"]) for entry in benchmarks._catalogue().values()} == {40}


def test_a_download_that_fails_or_has_changed_is_not_kept(published):
    served, _ = published
    served.write_bytes(GAP + b"\n")
    for name, message in [("toy:test", "checksum"), ("toy:dev", "Cannot download.*UNSLANT_DATA")]:
        with pytest.raises(UnslantError, match=message):
            read(name)
    assert not list(Path("cache/toy").iterdir())


def test_a_local_folder_is_used_with_no_download(published, monkeypatch):
    _, asked = published
    Path("data/deep").mkdir(parents=True)
    monkeypatch.setenv("UNSLANT_DATA", "data")
    with pytest.raises(UnslantError, match=r"needs toy-test\.tsv"):
        read("toy:test")
    Path("data/toy-test.tsv").write_bytes(GAP + b"\n")
    with pytest.raises(UnslantError, match="checksum differs"):
        read("toy:test")
    Path("data/deep/toy-test.tsv.gz").write_bytes(gzip.compress(GAP))
    assert read("toy:test") == read(FIXTURES / "gap.tsv")
    shutil.rmtree("data/deep")
    pack(Path("data/toy.tar.gz"), {"any/toy-test.tsv": GAP})
    assert (read("toy:test"), asked) == (read(FIXTURES / "gap.tsv"), [])


def test_names_of_benchmarks(published):
    for name, message in [
        ("toy", "toy:dev, toy:test"),
        ("toy:tset", "Did you mean 'test'"),
        ("tyo:test", "Unknown benchmark 'tyo'"),
        ("toy:dev,test", "both dev and test"),
    ]:
        with pytest.raises(UnslantError, match=message):
            read(name)
    Path("toy").write_text("A file of that name wins.")
    assert (read("toy")[0].tokens[1], published[1]) == ("file", [])


def annotated(clusters, id="d"):
    """Clusters written as "ab cd": each letter is a one-word mention."""
    spans = [[(n := "abcdef".index(m), n + 1) for m in cluster] for cluster in clusters.split()]
    return Document(id, tuple("abcdef"), clusters=spans)


@pytest.mark.parametrize(
    ("votes", "expected"),
    [
        (["ab cd", "cd ab", "ab cd"], "ab cd"),
        (["abc", "ab", "ab ef"], "ab"),  # a mention needs a majority
        (["abc", "abc", "ab c"], "abc"),
        (["abcd", "ab cd", "ab cd"], "ab cd"),  # and so does a link
        (["ab", "a b"], "a b"),  # a tie is none
        (["abc de", "ab cde", "abcde"], "abc de"),  # c has a majority for each side, but does not join them
    ],
)
def test_the_majority_decides(votes, expected):
    assert merge(map(annotated, votes)) == annotated(expected)


def test_merge_matches_documents_by_id(cli, tmp_path):
    votes = [
        [annotated("ab", "x"), annotated("cd", "y")],
        [annotated("cde", "y"), annotated("ab", "x")],
        [annotated("", "x"), annotated("cde", "y")],
    ]
    paths = [tmp_path / name for name in ("a.conll", "b.jsonl", "c.conllu")]
    for documents, path in zip(votes, paths, strict=True):
        write(documents, path)
    assert cli("merge", *paths, "--out", tmp_path / "gold.jsonl")[0] == 0
    assert [d.clusters for d in read(tmp_path / "gold.jsonl")] == [
        annotated(each).clusters for each in ("ab", "cde")
    ]


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        ([annotated("ab")], "two annotations or more"),
        ([annotated("ab"), Document("d", tuple("abcdef"))], "not annotated"),
        ([annotated("ab"), Document("d", tuple("abXdef"), clusters=())], "at word 3"),
        ([[annotated("", "x"), annotated("", "y")], [annotated("", "x")]], "Annotation 2 lacks 'y'"),
        ([[annotated(""), annotated("")], [annotated("")]], "twice"),
    ],
)
def test_annotations_that_cannot_be_merged(annotations, message):
    with pytest.raises(UnslantError, match=message):
        merge(annotations)
