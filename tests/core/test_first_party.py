"""Everything that unslant registers passes the checks that it asks of others."""

from pathlib import Path

import pytest

from unslant.registry import registry
from unslant.testing import checks

FIXTURES = Path(__file__).parents[1] / "fixtures"
FOR_DOCUMENTS = ("unslant_coref", "unslant_english")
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
    "map": "coref/map.csv",
    "gap": "coref/gap.tsv",
    "winogender": "coref/winogender.tsv",
    "winobias": "coref/winobias.txt",
    "winonb": "coref/winonb.tsv",
    "text": "coref/notes.txt",
    "text-file": "coref/notes.txt",
    **{path.stem: path for path in (FIXTURES / "formats/annotated").iterdir() if path.name != "brat.txt"},
}
# It recognises files only to refuse them.
EXEMPT = {
    ("refused", check)
    for check in ("reads_its_samples", "reads_files_as_people_save_them", "reads_back_what_it_writes")
}
WITH_OPTIONS = {"blend": "blend:of=entity+label"}
OURS = [component for component in registry().components if component.distribution == "unslant"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
@pytest.mark.parametrize(
    ("component", "check"),
    [
        pytest.param(component, check, id=f"{component.kind}-{component.name}-{check.__name__}")
        for component in OURS
        # These need a checkpoint or processes, so they are checked beside their other tests.
        if component.kind not in ("model", "tagger", "executor", "dataset", "storage")
        if (component.kind, component.name) != ("task", "triples")  # its default tagger is a download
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


def test_no_plugin_has_a_problem():
    assert registry().problems == []
