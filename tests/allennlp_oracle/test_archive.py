"""What is checked before AllenNLP sees an archive."""

import io
import json
import tarfile

import pytest

from unslant import UnslantError
from unslant_allennlp.archive import unpack

CONFIG = {"dataset_reader": {"type": "coref"}, "model": {"type": "coref"}}


@pytest.fixture
def unpacking(tmp_path):
    """Unpack an archive of these members. A member is its text, "link", or None to leave it out."""
    (scratch := tmp_path / "scratch").mkdir()

    def run(changes, prefix="", keep=1.0):
        members = {
            "config.json": json.dumps(CONFIG),
            "weights.th": "",
            "vocabulary/non_padded_namespaces.txt": "",
        }
        path = tmp_path / "model.tar.gz"
        with tarfile.open(path, "w:gz") as tar:
            for name, content in (members | changes).items():
                member = tarfile.TarInfo(prefix + name)
                if content == "link":
                    member.type, member.linkname = tarfile.SYMTYPE, str(tmp_path)
                    tar.addfile(member)
                elif content is not None:
                    member.size = len(content.encode())
                    tar.addfile(member, io.BytesIO(content.encode()))
        path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
        return unpack(path, scratch, lambda name, revision: f"{name}@{revision}")

    return run


def with_model(**settings):
    return {"config.json": json.dumps(CONFIG | {"model": {"type": "coref", **settings}})}


def test_only_what_prediction_needs_is_copied(unpacking):
    embedder = {"type": "pretrained_transformer", "model_name": "m", "tokenizer_kwargs": {"revision": "v1"}}
    changes = with_model(initializer={}, parts=[embedder | {"override_weights_file": "x.th"}])
    changes["config.json"] = "\ufeff" + changes["config.json"]
    folder = unpacking(changes | {"plugin.py": "", "deep/vocabulary/a.txt": ""}, prefix="./")
    assert sorted(path.name for path in folder.rglob("*.*")) == [
        "config.json",
        "non_padded_namespaces.txt",
        "weights.th",
    ]
    assert json.loads((folder / "config.json").read_text())["model"] == {
        "type": "coref",
        "parts": [embedder | {"model_name": "m@v1", "load_weights": False}],
    }


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"../outside": ""}, "unsafe"),
        ({"vocabulary/..\\..\\outside.txt": ""}, "unsafe"),
        ({"weights.th": "link"}, "unsafe"),
        ({"weights.th": None}, "no weights.th"),
        ({"config.json": 'importstr "notes.txt"'}, "not plain JSON"),
        ({"config.json": "[" * 100_000}, "not plain JSON"),
        ({"config.json": " " * 5_000_000}, "too large"),
        ({"config.json": "[]"}, "lacks the section model"),
        ({"config.json": json.dumps(CONFIG | {"dataset_reader": {"type": "mine"}})}, "reader of type 'mine'"),
        (with_model(type="srl"), "model of type 'srl'"),
        (with_model(transformer_kwargs={"trust_remote_code": True}), "trust_remote_code"),
        (with_model(archive_file="gone.tar.gz"), "fine-tuned from gone.tar.gz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_archive_is_refused_by_its_cause(unpacking, changes, message):
    with pytest.raises(UnslantError, match=message):
        unpacking(changes)


def test_an_archive_repacked_round_its_folder_is_read(unpacking, tmp_path):
    with tarfile.open(tmp_path / "repacked.tgz", "w:gz") as tar:
        tar.add(unpacking({"weights.th": "weights"}), "my model")
    folder = unpack(tmp_path / "repacked.tgz", tmp_path / "scratch", None)
    assert (folder / "weights.th").read_text() == "weights"


@pytest.mark.parametrize("keep", [0, 0.1, 0.5, 0.99])
def test_an_archive_cut_short_is_refused(unpacking, keep):
    with pytest.raises(UnslantError, match="cut short"):
        unpacking({}, keep=keep)


def test_an_archive_built_on_itself_is_refused(unpacking, tmp_path):
    with pytest.raises(UnslantError, match="on itself"):
        unpacking(with_model(archive_file=str(tmp_path / "model.tar.gz")))
