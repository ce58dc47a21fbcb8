"""What holds for every adapter on the kit."""

import json
import pickle
import subprocess
import sys
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import tiny
import unslant
import upstream
from tiny import pair
from unslant import UnslantError
from unslant.registry import registry
from unslant.testing import checks

CORPUS = tiny.corpus()
KINDS = [
    "luke",
    "spanbert:ner",
    "spanbert:ner_text",
    "spanbert:text_ner",
    "opennre",
    "opennre:masked",
    "cp",
    "knowprompt",
]


@pytest.fixture(scope="module", params=KINDS)
def model(request, tmp_path_factory, encoders):
    adapter, _, variant = request.param.partition(":")
    folder = tmp_path_factory.mktemp(adapter)
    if adapter == "luke":
        return unslant.load(f"luke:{upstream.save_luke(folder)}")
    if adapter in ("cp", "knowprompt"):
        encoder = tiny.save_encoder(folder / "encoder", "bert" if adapter == "cp" else "roberta")
        getattr(upstream, f"save_{adapter}")(folder / "model.ckpt", encoder)
        return unslant.load(f"{adapter}:{folder / 'model.ckpt'}", labels=upstream.LABELS, encoder=encoder)
    if adapter == "spanbert":
        upstream.save_spanbert(folder)
        options = {"features": variant, "type_tokens": upstream.TYPE_TOKENS}
        return unslant.load(f"spanbert:{folder}", labels=upstream.LABELS, **options)
    upstream.save_opennre(folder / "model.pth.tar", encoders["bert"], by_entities=True)
    options = {"encoder": encoders["bert"], "mask_entity": bool(variant)}
    return unslant.load(f"opennre:{folder / 'model.pth.tar'}", labels=upstream.LABELS, **options)


def test_it_conforms(model):
    typed = [pair("Bob Lee left Oslo today", (0, 2), (3, 4), types=("PERSON", "CITY")), *CORPUS[::5]]
    for check in checks("model"):
        check(model, records=typed)


def test_any_two_spans_under_any_masker(model):
    spans = list(combinations_with_replacement(range(4), 2))
    pairs = [pair("Ann saw Acme", subject, object) for subject, object in product(spans, spans)]
    pairs += [
        pair("Ann" + " saw" * 500 + " Acme", *mentions)
        for mentions in product([(0, 1), (501, 502)], repeat=2)
    ]
    maskers = [unslant.registry.build("masker", component.name) for component in registry().of_kind("masker")]
    assert len(maskers) >= 6
    pairs += [masker(record) for masker in maskers for record in pairs]
    logits = model(pairs)
    assert logits.shape == (len(pairs), 3) and np.isfinite(logits).all()
    np.testing.assert_allclose([model([record])[0] for record in pairs[::37]], logits[::37], atol=1e-4)


def test_it_says_truly_whether_it_sees_names(model):
    first, renamed = model([pair("Ann saw Acme", (0, 1), (2, 3)), pair("Bob Lee saw Oslo", (0, 2), (3, 4))])
    assert np.allclose(first, renamed, atol=1e-5) != model.sees_names


def test_mentions_that_cannot_fit_are_refused(model):
    long = [pair("Ann " * 99 + "Acme", (0, 99), (99, 100))]
    if model.sees_names:
        with pytest.raises(UnslantError, match="too long"):
            model(long)
    else:
        np.testing.assert_array_equal(model(long), model([pair("Ann Acme", (0, 1), (1, 2))]))


def test_a_changed_network_is_saved_so_that_the_adapter_loads_it_with_no_options(model, tmp_path):
    network = model.build()
    model.save(network, tmp_path / "same")
    adapter = json.loads((tmp_path / "same/unslant-model.json").read_text())["adapter"]
    same = unslant.load(f"{adapter}:{tmp_path / 'same'}")
    np.testing.assert_array_equal(same(CORPUS), model(CORPUS))
    assert (same.labels, same.negative, same.sees_names) == (model.labels, model.negative, model.sees_names)

    for weight in network.parameters():
        weight.data *= 1.1
    model.save(network, tmp_path / "changed")
    changed = unslant.load(f"{adapter}:{tmp_path / 'changed'}")(CORPUS)
    assert not np.allclose(changed, same(CORPUS), atol=1e-3)
    pickled = pickle.dumps(model)
    assert b"torch._utils" not in pickled
    np.testing.assert_array_equal(pickle.loads(pickled)(CORPUS), same(CORPUS))

    weights = tmp_path / "same/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-64] + bytes(60) + b"\0\0\x80?")
    with pytest.raises(UnslantError, match=r"model\.safetensors has changed since it was saved"):
        unslant.load(f"{adapter}:{weights.parent}")


def test_listing_the_adapters_imports_none_of_their_libraries():
    code = "import sys, unslant_torch.folder, unslant_torch.inputs, unslant.registry as r\n"
    code += "assert not r.registry().problems\n"
    code += "sys.exit(sorted({'torch', 'transformers', 'tokenizers'} & sys.modules.keys()) or 0)"
    subprocess.run([sys.executable, "-c", code], check=True)
