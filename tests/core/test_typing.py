"""Users' code passes mypy when it is right, and fails when it is wrong. One run of mypy serves every test."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
PAGES = {
    re.sub(r"\W", "_", f"page_{page.relative_to(ROOT).with_suffix('')}"): "\n".join(blocks)
    for page in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md")))
    if (blocks := re.findall(r"^```python\n((?:.*\n)*?)```", page.read_text("utf-8"), re.M))
}
RIGHT = """
from collections.abc import Sequence
from typing import assert_type

import unslant
from unslant import Document, Edit, Pair, Prediction

class Mine:
    task = "relations"
    labels = ["a", "b"]

    def __call__(self, pairs: Sequence[Pair]) -> list[list[float]]:
        return []

def answer(pairs: list[Pair]) -> list[str]:
    return []

story = Document("s", "a b".split()).edit([Edit(0, 1, ["a"])])
pairs: list[Pair] = unslant.read("pairs.csv", task="relations")
assert_type(unslant.debias(Mine(), pairs).predict(pairs), list[Prediction])
assert_type(unslant.Debiased(unslant.load("e2e:folder")).predict([story]), list[Document])
assert_type(unslant.load("hf:folder").labels, Sequence[str])
assert_type(unslant.wrap(answer, ["a", "b"], output="labels").labels, Sequence[str])
assert_type(unslant.__version__, str)
unslant.audit(unslant.debias(Mine(), unslant.read("dev.json"), executor=map), unslant.read("test.json"))
"""
WRONG = {
    "unslant.debais": 'no attribute "debais"',
    "unslant.wrap(list[unslant.Pair].copy, ['a', 'b'], output='label')": "wrap",
    "unslant.wrap(print).labels": 'no attribute "labels"',
    "unslant.Debiased(unslant.load('x:y')).predict(list[unslant.Pair]())[0].lable": '"lable"',
    "unslant.debias('hf:folder', [])": 'incompatible type "str"',
}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """mypy's errors in a module, as (line, message). It runs as a user would run it, with no settings."""
    pytest.importorskip("mypy")
    folder = tmp_path_factory.mktemp("typed")
    modules = PAGES | {"right": RIGHT, "wrong": "\n".join(["import unslant", *WRONG])}
    for name, code in modules.items():
        (folder / f"{name}.py").write_text(code, "utf-8")
    # Other people's libraries are not under test, and reading them takes minutes.
    skipped = ",".join(
        f"{name}.*" for name in ["torch", "transformers", "ray", "pandas", "polars", "datasets", "openai"]
    )
    settings = ["[mypy]", "follow_imports = silent", "disable_error_code = import-untyped"]
    (folder / "mypy.ini").write_text("\n".join([*settings, f"[mypy-{skipped}]", "follow_imports = skip"]))
    files = [f"{name}.py" for name in modules]
    done = subprocess.run(
        [sys.executable, "-m", "mypy", f"--cache-dir={ROOT / '.mypy_cache/manual'}", *files],
        cwd=folder,
        env=os.environ | {"MYPYPATH": os.pathsep.join([str(ROOT / "sdk"), str(ROOT / "plugins")])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and not done.stderr, done.stdout + done.stderr
    return lambda name: re.findall(rf"^{name}\.py:(\d+): error: (.*)", done.stdout, re.M)


@pytest.mark.parametrize("page", PAGES)
def test_the_manuals_code_passes(errors, page):
    lines = PAGES[page].splitlines()
    # A fragment may use a name that the reader is to supply.
    found = [
        (lines[int(line) - 1], message) for line, message in errors(page) if "[name-defined]" not in message
    ]
    assert found == []


def test_ordinary_use_passes_and_has_real_types(errors):
    assert errors("right") == []


@pytest.mark.parametrize(("line", "code"), list(enumerate(WRONG, start=2)))
def test_a_mistake_is_caught(errors, line, code):
    assert any(int(at) == line and WRONG[code] in message for at, message in errors("wrong"))
