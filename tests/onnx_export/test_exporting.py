import json
import shutil
from pathlib import Path
from random import Random

import numpy as np
import onnx_ir as ir
import pytest

import tiny
import unslant
from e2e.archives import members, pack, story
from unslant import MASK, UnslantError
from unslant_onnx import fused
from unslant_onnx.calibrating import margin_for

FIXTURES = Path(__file__).parents[1] / "fixtures"
KINDS = [
    *("ire:roberta", "ire:entity_mask", "ire:gelu_new", "luke", "luke:plain", "spanbert:ner_text"),
    *("opennre:entities", "opennre:first", "hf:bert", "hf:xlm-roberta", "cp", "knowprompt"),
]


def random_pairs(count=90):
    random, pairs = Random(0), []
    for _ in range(count):
        words = random.choices([*tiny.WORDS, MASK, "zq"], k=random.randint(0, 50))
        starts = random.randint(0, len(words)), random.randint(0, len(words))
        mentions = [(start, min(start + random.randint(0, 2), len(words))) for start in starts]
        pairs.append(tiny.pair(" ".join(words), *mentions))
    return pairs


def description(folder):
    return json.loads((folder / "unslant-export.json").read_text("utf-8"))


@pytest.mark.parametrize("kind", KINDS)
def test_every_precision_follows_the_model(exports, kind):
    (model, folder), pairs = exports(kind), random_pairs()
    expected = model(pairs)
    for precision, tolerance in (("fp32", 1e-4), ("fp16", 0.03), ("int8", 0.15)):
        exported = unslant.load(f"onnx:{folder}", precision=precision, rerun_margin=0)
        np.testing.assert_allclose(exported(pairs), expected, atol=tolerance, rtol=0)
        assert precision == "fp32" or np.abs(exported(pairs) - expected).max() > 1e-5
    assert (exported.labels, exported.negative, exported.sees_names) == (
        model.labels,
        model.negative,
        model.sees_names,
    )
    activation = "FastGelu" if kind == "ire:gelu_new" else "BiasGelu"
    fusions = {
        "MultiHeadAttention": 2,
        "LayerNormalization": 5 + kind.startswith(("luke", "knowprompt")),
        activation: 2,
    }
    assert description(folder)["graphs"]["fp32"]["fused"] == fusions


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
@pytest.mark.parametrize("family", ["distilbert", "deberta-v2", "modernbert"])
def test_any_other_classifier_is_traced(sources, tmp_path, family):
    spec, pairs = sources(f"hf:{family}")[0], random_pairs()
    unslant.export(spec, tmp_path, int8=True)
    expected = unslant.load(spec)(pairs)
    np.testing.assert_allclose(unslant.load(f"onnx:{tmp_path}")(pairs), expected, atol=1e-4, rtol=0)
    rough = unslant.load(f"onnx:{tmp_path}", precision="int8", rerun_margin=0)(pairs)
    assert 1e-5 < np.abs(rough - expected).mean() < 0.05


@pytest.mark.parametrize(("speed_needed", "chosen"), [(0, "int8"), (99, "fp32")])
def test_data_choose_the_precision_and_its_margin(sources, tmp_path, monkeypatch, speed_needed, chosen):
    monkeypatch.setattr("unslant_onnx.exporting._WORTHWHILE", speed_needed)
    monkeypatch.setattr("unslant_onnx.exporting._FEWEST_TO_CHOOSE_BY", 10)
    spec, pairs = sources("hf:bert")[0], random_pairs()
    unslant.export(model := unslant.load(spec), tmp_path, data=pairs)
    exported = unslant.load(f"onnx:{tmp_path}")
    assert {path.stem for path in (tmp_path / "graphs").iterdir()} == {"fp32", chosen}
    assert (description(tmp_path)["precision"], exported.rerun_margin > 0) == (chosen, chosen == "int8")
    assert (exported(pairs).argmax(axis=1) == model(pairs).argmax(axis=1)).all()


@pytest.mark.parametrize("size", [0.01, 1])
def test_the_margin_holds_the_labels_of_other_records(size):
    random = np.random.default_rng(0)
    exact = random.normal(0, 3, (42_000, 8))
    rough = exact + size * random.standard_t(3, exact.shape) / 4
    margin = margin_for(exact[:2000], rough[:2000], multi_label=False)
    clear = np.ptp(np.sort(rough)[:, -2:], axis=1) >= margin
    assert (clear & (exact.argmax(axis=1) != rough.argmax(axis=1)))[2000:].mean() < 0.001 < margin < 10 * size


def test_weights_have_seven_bits_without_vnni(sources, tmp_path, monkeypatch):
    monkeypatch.setattr("unslant_onnx.exporting.safe_weight_bits", lambda: 7)
    unslant.export(sources("hf:bert")[0], tmp_path, int8=True)
    weights = [
        each.const_value.numpy()
        for each in ir.load(tmp_path / "graphs/int8.onnx").graph.initializers.values()
    ]
    assert max(np.abs(each).max() for each in weights if each.dtype == np.int8) == 63


def test_a_multi_label_export_reruns_what_is_close_to_zero(sources, tmp_path):
    spec, pairs = sources("hf:bert")[0], random_pairs()
    unslant.export(spec, tmp_path, int8=True, multi_label=True)
    exact, rough, mixed = (
        unslant.load(f"onnx:{tmp_path}", precision=precision, rerun_margin=margin)
        for precision, margin in (("fp32", 0), ("int8", 0), ("int8", 0.2))
    )
    close = np.abs(rough(pairs)).min(axis=1, keepdims=True) < 0.2
    assert mixed.multi_label and 0 < close.mean() < 1
    np.testing.assert_allclose(mixed(pairs), np.where(close, exact(pairs), rough(pairs)), atol=1e-5)


@pytest.mark.parametrize("name", ["fp32.weights", "int8.weights", "int8.onnx"])
def test_damaged_weights_are_refused(exports, tmp_path, name):
    path = shutil.copytree(exports("luke")[1], tmp_path / "copy") / "graphs" / name
    content = bytearray(path.read_bytes())
    middle, count = len(content) // 2, len(content) // 50
    content[middle : middle + count] = bytes(count)
    path.write_bytes(content)
    with pytest.raises(UnslantError, match=f"{name} has changed since it was saved"):
        unslant.load(f"onnx:{tmp_path / 'copy'}", precision="int8")


def test_an_unwritable_output_is_found_before_the_model_is_loaded(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnslantError, match=r"Cannot write .*file/out"):
        unslant.export("ire:no-such-model", tmp_path / "file/out")


def test_a_full_disk_names_the_export(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, limits[1]))
    try:
        with pytest.raises(UnslantError) as caught:
            unslant.export(f"ire:{FIXTURES / 'ire-v1'}", tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"Cannot write {tmp_path / 'out'}" in str(caught.value) and not any(tmp_path.iterdir())


def test_a_resolver_finds_the_same_clusters(exports):
    model, folder = exports("e2e")
    documents = [story(seed, sentences).unlabelled() for seed, sentences in enumerate((1, 4, 30))]
    expected = model(documents)
    assert any(expected) and unslant.load(f"onnx:{folder}")(documents) == expected
    assert description(folder)["graphs"]["int8"]["clusters"] > 0
    with pytest.raises(UnslantError, match="for relation models"):
        unslant.load(f"onnx:{folder}", cache=folder / "cache")


def test_a_resolver_without_a_transformer_is_refused(tmp_path):
    with pytest.raises(UnslantError, match="this model has 0"):
        unslant.export(f"e2e:{pack(tmp_path / 'model.tar.gz', members())}", tmp_path / "out")


def test_a_model_trained_without_names_stays_so(tmp_path):
    source = shutil.copytree(FIXTURES / "ire-v1", tmp_path / "source")
    saved = json.loads((source / "unslant-model.json").read_text())
    (source / "unslant-model.json").write_text(json.dumps(saved | {"mask_entities": True}))
    unslant.export(f"ire:{source}", tmp_path / "out")
    exported = unslant.load(f"onnx:{tmp_path / 'out'}")
    first, renamed = exported([tiny.pair(text, (0, 1), (2, 3)) for text in ("Ann saw Acme", "Bob saw Oslo")])
    assert not exported.sees_names and (first == renamed).all()


def test_the_command_measures_agreement_and_predicts_alike(cli, tmp_path):
    source, data, out = f"ire:{FIXTURES / 'ire-v1'}", tmp_path / "data.jsonl", tmp_path / "out"
    unslant.write(tiny.corpus(), data)
    status, told, _ = cli("export", source, "--out", out, "--int8", "--data", data)
    graph = description(out)["graphs"]["int8"]
    assert status == 0 and f"{graph['same']} of 36 labels" in told and graph["same"] > 30
    for name, model in (("torch", source), ("onnx", f"onnx:{out}")):
        assert cli("predict", model, data, "--out", tmp_path / f"{name}.jsonl")[0] == 0
    first, second = (
        [p.label for p in unslant.read(tmp_path / f"{name}.jsonl")] for name in ("torch", "onnx")
    )
    assert first == second and len(set(first)) > 1

    assert cli("export", source, "--out", out)[0] == 0
    assert sorted(path.name for path in (out / "graphs").iterdir()) == ["fp32.onnx", "fp32.weights"]
    status, _, error = cli(
        "predict", f"onnx:{out}", data, "--out", tmp_path / "p.jsonl", "-o", "precision=int8"
    )
    assert status == 2 and "Export again with --int8" in error
    for arguments, cause in (
        ((f"onnx:{out}", "--out", tmp_path / "again"), "has no export"),
        ((source, "--out", tmp_path), "holds something else"),
    ):
        status, _, error = cli("export", *arguments)
        assert status == 2 and cause in error


def test_a_wrong_graph_is_caught_and_the_earlier_export_kept(exports, sources, monkeypatch):
    _, folder = exports("luke")
    before = (folder / "graphs" / "fp32.onnx").read_bytes()
    monkeypatch.setitem(fused.ACTIVATIONS, "gelu", "Add")
    with pytest.raises(UnslantError, match="differs from the model by"):
        unslant.export(sources("luke")[0], folder)
    assert (folder / "graphs" / "fp32.onnx").read_bytes() == before


def test_a_real_checkpoint_gives_its_expected_logits(shared, tmp_path):
    folder = shared / "models" / "ire-minilm-semeval"
    options = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "markers": "entity_marker_punct"}
    unslant.export(f"ire:{folder}", tmp_path, labels=folder / "labels.txt", **options)
    pairs = unslant.read(shared / "data" / "relations" / "semeval2010_task8" / "TEST_FILE_FULL.TXT")
    lines = (folder / "expected_logits.jsonl").read_text().splitlines()
    expected = [json.loads(line)["logits"] for line in lines]
    np.testing.assert_allclose(unslant.load(f"onnx:{tmp_path}")(pairs[:100]), expected, atol=1e-3, rtol=0)
