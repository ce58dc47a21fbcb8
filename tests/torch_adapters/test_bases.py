"""The pretrained encoders that training starts from, as they are published."""

import shutil
import tarfile
import threading

import pytest
from huggingface_hub.errors import EntryNotFoundError

import tiny
import unslant
import upstream
from unslant import UnslantError
from unslant_torch import pretrained

CORPUS = tiny.corpus()


@pytest.mark.parametrize("adapter", ["ire", "hf"])
def test_a_bare_cased_vocabulary_keeps_its_case_unless_it_says_otherwise(tmp_path, adapter):
    upstream.save_spanbert(tmp_path)

    def spelling():
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        model = unslant.train(f"{adapter}:{tmp_path}", CORPUS, CORPUS, tmp_path / "out", epochs=1)
        return model.featurise.pieces.of("Ann") == (model.featurise.pieces.id("Ann"),)

    assert spelling()
    if adapter == "hf":
        assert pretrained.AutoTokenizer.from_pretrained(tmp_path / "out").tokenize("Ann") == ["Ann"]
    upstream.write_json(tmp_path / "tokenizer_config.json", {"do_lower_case": True})
    assert not spelling()


def test_a_hub_model_without_safetensors_is_not_sent_for_conversion(tmp_path, monkeypatch):
    upstream.save_spanbert(tmp_path)
    config, started = pretrained.load_config(str(tmp_path)), []

    def download(_repository, name):
        if not (tmp_path / name).exists():
            raise EntryNotFoundError(name)
        return tmp_path / name

    def by_name(*arguments, **options):
        pytest.fail("transformers was given the name")

    start = threading.Thread.start
    monkeypatch.setattr(
        threading.Thread, "start", lambda thread: (started.append(thread.name), start(thread))
    )
    monkeypatch.setattr(pretrained, "hf_hub_download", download)
    monkeypatch.setattr("transformers.modeling_utils.cached_file", by_name)
    assert pretrained.load_encoder("someone/spanbert", config, 0).config.hidden_size == 16
    assert not [name for name in started if "conversion" in name.lower()]


def test_a_packed_folder_is_called_that(tmp_path):
    (tmp_path / "model").mkdir()
    upstream.save_spanbert(tmp_path / "model")
    with tarfile.open(packed := tmp_path / "spanbert.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "model", ".")
    with pytest.raises(UnslantError, match="packed folder"):
        unslant.load(f"spanbert:{packed}", features="text", labels=upstream.LABELS)
    for adapter in ("spanbert", "ire", "hf"):
        with pytest.raises(UnslantError, match="packed folder"):
            unslant.train(f"{adapter}:{packed}", CORPUS, CORPUS, tmp_path / "out")
