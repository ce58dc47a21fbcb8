"""Follows each tutorial as a reader would: saves its files, runs its commands, and looks for what it shows.

They run small and offline. A tiny encoder stands in for the hub's, and the demo's corpus for CoNLL04.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import unslant
from unslant.demo import corpus
from unslant.registry import registry

pytestmark = pytest.mark.slow
TUTORIALS = Path(__file__).parents[2] / "docs/tutorials"
BLOCK = re.compile(r"(?:^Save as `(.+)`:\n\n)?^```(\w+)\n((?:.*\n)*?)```", re.M)


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    """Returns all that was printed. A `text` block must be part of what the commands before it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    def output_of(*command):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, command[-1] + done.stdout + done.stderr
        return done.stdout

    def shell(line):
        if not line.startswith("unslant "):
            return output_of("bash", "-ec", line)
        # In this process, since each new one would import torch again. It finds what was installed meanwhile.
        monkeypatch.syspath_prepend(tmp_path / "site")
        registry.cache_clear()
        status, out, error = cli(*shlex.split(line)[1:])
        assert status == 0, line + out + error
        return out

    def run(name, replacements=()):
        page = (TUTORIALS / name).read_text("utf-8")
        for old, new in dict(replacements).items():
            assert old in page
            page = page.replace(old, str(new))
        printed = []
        _installing_unslant, *steps = BLOCK.findall(page)
        for file, language, content in steps:
            if file:
                Path(file).write_text(content, "utf-8")
            elif language == "text":
                assert " ".join(content.split()) in " ".join(printed[-1].split())
            elif language == "sh":
                printed.append("".join(map(shell, content.replace("\\\n", "").splitlines())))
            else:
                printed.append(output_of(sys.executable, "-c", content))
        return "\n".join(printed)

    yield run
    registry.cache_clear()
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    pytest.importorskip("transformers")
    import tiny

    folder = tiny.save_encoder(tmp_path_factory.mktemp("encoder"), positions=128)  # it spells names out
    return {"sentence-transformers/all-MiniLM-L6-v2": folder}


def test_the_classifier(follow, tmp_path, tiny_encoder):
    files = {f"conll04:{split}": tmp_path / f"small-{split}.jsonl" for split in ("train", "dev", "test")}
    for name, file in files.items():
        unslant.write(corpus(name.partition(":")[2])[:60], file)
    follow("classifier.md", tiny_encoder | files | {"--out repaired": "--out repaired -o steps=4"})
    assert "swapped_macro_f1" in unslant.Report.load(tmp_path / "comparison.json").metrics
    assert (tmp_path / "audit.html").exists()


def test_the_classifiers_data_loads_by_name(shared, monkeypatch):
    monkeypatch.setenv("UNSLANT_DATA", str(shared / "data/relations"))
    pairs = unslant.read("conll04:dev")
    assert len(pairs) == 3260
    assert {pair.subject.type for pair in pairs} == {"Peop", "Org", "Loc", "Other"}


def test_the_narratives(follow):
    assert "A3,0,xyr" in follow("narratives.md")  # the debiased resolver finds a neopronoun


def test_the_adapter(follow, tmp_path, tiny_encoder):
    smaller = {"[:300]": "[:60]", "steps=50": "steps=4"}
    installed_aside = {"pip install -e .": "python -m pip install --quiet --no-deps --target site ."}
    printed = follow("adapter.md", tiny_encoder | smaller | installed_aside)
    assert "names-last" in printed and re.search(r"\d+ passed", printed)
    assert (tmp_path / "audit.html").exists()
