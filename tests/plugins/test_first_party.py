"""Everything that unslant registers passes the checks that it asks of others."""

from pathlib import Path

import pytest

import unslant
from unslant.registry import registry
from unslant.testing import checks

FIXTURES = Path(__file__).parents[1] / "fixtures"
FOR_DOCUMENTS = ("unslant.coref", "unslant_english")
SAMPLES = {
    "jsonl": "pairs-v1.jsonl",
    "tacred": "tacred.json",
    "semeval": "semeval.txt",
    "kbp37": "kbp37.txt",
    "opennre": "opennre.txt",
    "spert": "spert.json",
    "conll04": "conll04.json",
    "crossre": "crossre.json",
    "table": "offsets.csv",
    "predictions": "predictions-v1.jsonl",
    "semeval-key": "key.txt",
    "conll2012": "coref/ontonotes.conll",
    "conllu": "coref/corefud.conllu",
    "coref-jsonl": "coref/field.jsonl",
    "coref-gold": "coref/field.jsonl",
    "map": "coref/map.csv",
    "gap": "coref/gap.tsv",
    "winogender": "coref/winogender.tsv",
    "winobias": "coref/winobias.txt",
    "text": "coref/notes.txt",
}
# A model needs a checkpoint, so it is checked beside its other tests.
MODELS_CHECKED_IN = {
    "python": "plugins/test_examples.py",
    "luke": "torch_adapters/test_every_adapter.py",
    "spanbert": "torch_adapters/test_every_adapter.py",
    "opennre": "torch_adapters/test_every_adapter.py",
    "e2e": "e2e/test_predicting.py",
    "onnx": "onnx_export/test_running.py",
}
# It runs only in AllenNLP's own environment, where its answers are compared with e2e's.
UNCHECKED_MODELS = {"allennlp"}
# A second reading of files that coref-jsonl recognises, so it is only ever chosen by name.
EXEMPT = {("coref-gold", "recognises_its_samples")}
WITH_OPTIONS = {"blend": "blend:of=entity+label"}
OURS = [component for component in registry().components if component.distribution == "unslant"]


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
@pytest.mark.parametrize(
    ("component", "check"),
    [
        pytest.param(component, check, id=f"{component.kind}-{component.name}-{check.__name__}")
        for component in OURS
        if component.kind not in ("model", "executor")
        for check in checks(component.kind)
        if (component.name, check.__name__) not in EXEMPT
    ],
)
def test_a_component_conforms(component, check):
    has_sample = component.kind == "format" and component.name in SAMPLES
    check(
        WITH_OPTIONS.get(component.name, component.name),
        task="coref" if component.factory.__module__.startswith(FOR_DOCUMENTS) else None,
        files=[FIXTURES / "formats" / SAMPLES[component.name]] if has_sample else (),
    )


def test_ire_conforms():
    pytest.importorskip("transformers")
    import tiny

    model = unslant.load(f"ire:{FIXTURES / 'ire-v1'}")
    for check in checks("model"):
        check(model, records=tiny.corpus()[::5])


def test_no_plugin_has_a_problem_and_every_model_is_accounted_for():
    assert registry().problems == []
    models = {component.name for component in OURS if component.kind == "model"}
    assert models == {"ire", *MODELS_CHECKED_IN, *UNCHECKED_MODELS}
    for tests in MODELS_CHECKED_IN.values():
        assert 'checks("model")' in (FIXTURES.parent / tests).read_text("utf-8"), tests
