"""`swap-names` for people who train their own models."""

import re
from pathlib import Path

import pandas as pd
import pytest

import unslant
from toys import pair

PAIRS = [pair(f"P{n}", "joined", f"F{n}", "works_for") for n in range(12)]


def test_each_epoch_has_its_own_copies():
    augmenter = unslant.Augmenter("swap-names")
    augmenter.fit(PAIRS)

    def texts(epoch):
        augmenter.set_epoch(epoch)
        return [copy.text for one in PAIRS for copy in augmenter(one)]

    assert texts(1) != texts(2) != texts(0) != texts(1) == texts(1)
    assert texts(0) == [copy.text for copy in unslant.augment(PAIRS, "swap-names")]


def test_a_frame_gives_what_its_records_do():
    rows = [(one.text, one.tokens[0], one.tokens[2], one.label) for one in PAIRS]
    frame = pd.DataFrame(rows, columns=["text", "subject", "object", "label"])
    expected = [copy.text for copy in unslant.augment(PAIRS, "swap-names")]
    assert [copy.text for copy in unslant.augment(frame, "swap-names")] == expected
    augmenter = unslant.Augmenter("swap-names")
    augmenter.fit(frame)
    assert augmenter(PAIRS[0])[0].text == expected[0]


def test_the_negative_label_reaches_the_rule(cli, tmp_path):
    # Under the negative label a role says nothing, so these names stay firms and people.
    unrelated = [pair(f"F{n}", "and", f"P{n}", "nil") for n in range(6)]
    unrelated += [pair(f"P{n}", "or", f"F{n}", "nil") for n in range(6)]
    source, out = tmp_path / "pairs.jsonl", tmp_path / "out.jsonl"
    unslant.write([*PAIRS, *unrelated], source)
    assert cli("augment", source, "--rule", "swap-names", "--negative", "nil", "--out", out)[0] == 0
    for copies in (unslant.augment([*PAIRS, *unrelated], "swap-names", negative="nil"), unslant.read(out)):
        kinds = [copy.tokens[0][0] + copy.tokens[2][0] for copy in list(copies)[12:]]
        assert kinds == ["FP"] * 6 + ["PF"] * 6


def test_the_manuals_recipe_trains_on_new_names_in_each_epoch(tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    import tiny

    page = (Path(__file__).parents[2] / "docs/tasks/augmenting.md").read_text("utf-8")
    [recipe] = [code for code in re.findall(r"```python\n(.*?)```", page, re.S) if "Trainer" in code]
    folder, batches = tiny.save_encoder(tmp_path / "encoder"), []
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, label2id={"works_for": 0, "no_relation": 1}, id2label={0: "works_for", 1: "no_relation"}
    )
    model.register_forward_pre_hook(
        lambda _, __, inputs: batches.append(inputs["input_ids"]), with_kwargs=True
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    monkeypatch.chdir(tmp_path)
    exec(recipe, {"unslant": unslant, "train": PAIRS[:8], "model": model, "tokenizer": tokenizer})
    epochs = [frozenset(tokenizer.batch_decode(batch, skip_special_tokens=True)) for batch in batches]
    assert len(epochs) == len(set(epochs)) == 3
    assert len(frozenset.intersection(*epochs)) >= 8  # the originals
