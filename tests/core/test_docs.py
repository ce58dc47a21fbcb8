"""Runs the Python in the manual, a page at a time, and follows its links."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def code_of(page):
    blocks = re.findall(r"(<!-- not run: .*-->\n)?^```python\n((?:.*\n)*?)```", page.read_text("utf-8"), re.M)
    return "\n".join(code for excused, code in blocks if not excused)


# test_tutorials.py follows the tutorials, with their files and commands.
WITH_CODE = [page for page in PAGES if code_of(page) and page.parent.name != "tutorials"]


@pytest.mark.slow
@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.name)
@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("page.py").write_text(code_of(page), "utf-8")
    if "__main__" in code_of(page):  # it starts processes, which import it again
        subprocess.run([sys.executable, "page.py"], check=True)
    else:
        runpy.run_path("page.py")


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
