import gzip
import shutil
import tarfile
from fractions import Fraction
from functools import reduce

import pytest
import torch

import unslant
from e2e.archives import members, pack, story
from unslant import UnslantError
from unslant_e2e_coref import archive

EMBEDDERS = "model.text_field_embedder.token_embedders"


def answers(location, **options):
    found = unslant.load(f"e2e:{location}", **options)([story(0, 8)])
    assert found[0]
    return found


@pytest.mark.parametrize(
    ("kind", "setting", "value"),
    [
        ("bert", "model.type", "srl"),
        ("bert", "model.context_layer.type", "gru"),
        ("bert", "model.speaker_features", True),
        ("bert", f"{EMBEDDERS}.tokens.last_layer_only", False),
        ("bert", f"{EMBEDDERS}.tokens.sub_module", "encoder"),
        ("bert", f"{EMBEDDERS}.tokens.type", "elmo_token_embedder"),
        ("bert", "dataset_reader.wordpiece_modeling_tokenizer", {"model_name": "bert"}),
        ("bert", "dataset_reader.token_indexers.tokens.tokenizer_kwargs", 3),
        ("lstm", "model.context_layer.stateful", True),
        ("lstm", "model.mention_feedforward.activations", "mish"),
        ("lstm", f"{EMBEDDERS}.tokens.projection_dim", 5),
        ("lstm", f"{EMBEDDERS}.token_characters.encoder.type", "lstm"),
        ("lstm", "dataset_reader.max_span_width", 9),
    ],
)
def test_a_setting_that_is_not_implemented_is_refused_by_name(kind, setting, value, encoders, tmp_path):
    contents = members(encoders.get(kind))
    *parents, last = setting.split(".")
    reduce(dict.get, parents, contents["config.json"])[last] = value
    with pytest.raises(UnslantError, match=f"config.json: {setting}.*allennlp:ARCHIVE"):
        answers(pack(tmp_path / "model.tar.gz", contents))


def test_folders_and_other_packings_give_the_same_model(archives, tmp_path):
    (tmp_path / "holder").mkdir()
    shutil.copy(archives["lstm"], tmp_path / "holder/model.tar.gz")
    with tarfile.open(archives["lstm"]) as tar:
        tar.extractall(tmp_path / "unpacked", filter="data")
    (tmp_path / "model.tar").write_bytes(gzip.decompress(archives["lstm"].read_bytes()))
    pack(tmp_path / "dotted.tgz", {f"./{name}": content for name, content in members().items()})
    pack(tmp_path / "nested.tar.gz", {f"my model/{name}": content for name, content in members().items()})
    crlf = {n: c.replace(b"\n", b"\r\n") for n, c in members().items() if n.endswith(".txt")}
    pack(tmp_path / "windows.tar.gz", members() | crlf | {"notes/config.json": b"{}"})
    for name in ("holder", "unpacked", "model.tar", "dotted.tgz", "nested.tar.gz", "windows.tar.gz"):
        assert answers(tmp_path / name) == answers(archives["lstm"])


def test_a_moved_encoder_is_asked_for(encoders, archives, tmp_path):
    contents = members(shutil.copytree(encoders["bert"], tmp_path / "gone"))
    moved = pack(tmp_path / "model.tar.gz", contents)
    shutil.rmtree(tmp_path / "gone")
    with pytest.raises(UnslantError, match="encoder=NAME_OR_FOLDER"):
        answers(moved)
    with pytest.raises(UnslantError, match="word pieces"):
        answers(moved, encoder=encoders["roberta"])
    with pytest.raises(UnslantError, match="no transformer"):
        answers(archives["lstm"], encoder=encoders["bert"])
    assert answers(moved, encoder=encoders["bert"]) == answers(archives["bert"])


def without(name):
    return lambda contents: contents.pop(name)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (without("weights.th"), "holds no weights.th"),
        (without("config.json"), "holds no config.json"),
        (lambda c: c.update({"older/weights.th": c["weights.th"]}), "several models"),
        (without("vocabulary/tokens.txt"), "vocabulary/tokens.txt is missing"),
        (lambda c: c.update({"config.json": b"local x = 1;"}), "not a JSON object"),
        (lambda c: c.update({"weights.th": b"junk"}), "the weights.th of"),
        (lambda c: c["weights.th"].update(note=Fraction(1, 2)), "code is never run"),
        (lambda c: c["weights.th"].pop("_distance_embedding.weight"), "1 missing .*_distance_embedding"),
        (lambda c: c["config.json"]["model"].update(coarse_to_fine=False), "unexpected .*_coarse2fine"),
        (lambda c: c["weights.th"]["_mention_scorer._module.bias"].fill_(torch.nan), "not finite"),
        (lambda c: c["weights.th"]["_antecedent_scorer._module.bias"].fill_(torch.nan), "not finite"),
    ],
)
def test_a_damaged_archive_is_refused_by_its_cause(damage, message, tmp_path):
    damage(contents := members())
    with pytest.raises(UnslantError, match=message):
        answers(pack(tmp_path / "model.tar.gz", contents))


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.95])
def test_an_archive_cut_short_is_refused(share, archives, tmp_path):
    whole = archives["lstm"].read_bytes()
    (tmp_path / "model.tar.gz").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(UnslantError, match="cut short"):
        answers(tmp_path)


def test_a_flipped_bit_is_refused(archives, tmp_path):
    damaged = bytearray(archives["bert"].read_bytes())
    damaged[-8] ^= 1  # in gzip's checksum, which is as if any weight had changed
    (tmp_path / "model.tar.gz").write_bytes(damaged)
    with pytest.raises(UnslantError, match="damaged"):
        answers(tmp_path)


def test_no_member_becomes_a_file_and_no_link_is_followed(archives, tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    strays = dict.fromkeys(["../stray", str(tmp_path / "stray"), "encoder/../../stray"], b"stray")
    assert answers(pack(work / "model.tar.gz", strays | members())) == answers(archives["lstm"])
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model.tar.gz", "work"]

    torch.save((contents := members()).pop("weights.th"), tmp_path / "outside.th")
    link = tarfile.TarInfo("weights.th")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "outside.th")
    with pytest.raises(UnslantError, match=r"holds no weights\.th"):
        answers(pack(work / "model.tar.gz", contents, [link]))


@pytest.mark.parametrize("limit", ["_MOST_BYTES", "_MOST_TEXT_BYTES", "_MOST_MEMBERS"])
def test_an_archive_beyond_the_limits_is_refused(limit, archives, monkeypatch):
    monkeypatch.setattr(archive, limit, 2)
    with pytest.raises(UnslantError, match=r"more than|has over"):
        answers(archives["lstm"])


def test_a_wrong_path_or_a_later_format_is_told(archives, tmp_path):
    with pytest.raises(UnslantError, match="no archive at"):
        answers(tmp_path / "absent.tar.gz")
    shutil.copy(archives["lstm"], tmp_path / "model.tar.gz")
    (tmp_path / "unslant-e2e.json").write_text('{"format": "unslant-e2e", "version": 2}')
    with pytest.raises(UnslantError, match="Upgrade"):
        answers(tmp_path)
