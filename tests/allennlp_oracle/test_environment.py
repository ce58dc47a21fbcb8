"""The command that builds AllenNLP's environment."""

import subprocess
import sys

import pytest

import unslant
from unslant_allennlp.environment import folder_of, python_in


def build(*arguments):
    command = [sys.executable, "-m", "unslant_allennlp", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_a_finished_environment_is_left_alone():
    assert build("--python", "no-such-python") == (0, f"AllenNLP is ready in {folder_of(None)}\n")


@pytest.mark.parametrize("python", ["no-such-python", sys.executable], ids=["missing", "newer"])
def test_only_python_3_10_will_do(python, tmp_path):
    status, said = build(tmp_path / "new", "--python", python)
    assert status == 2
    assert "needs Python 3.10" in said
    assert not (tmp_path / "new").exists()


def test_a_folder_in_use_is_not_built_in(tmp_path):
    (tmp_path / "notes.txt").touch()
    status, said = build(tmp_path)
    assert status == 2
    assert "holds something else" in said


def test_a_failed_build_is_not_taken_for_finished(tmp_path, monkeypatch, archives):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    folder = tmp_path / "mon environnement"
    for _ in range(2):
        status, said = build(folder, "--python", python_in(folder_of(None)))
        assert status == 2
        assert "pip failed" in said
    with pytest.raises(unslant.UnslantError, match=r"No module named.*python -m unslant_allennlp .*mon env"):
        unslant.load(f"allennlp:{archives / 'lstm.tar.gz'}", environment=folder)


def test_a_missing_environment_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(unslant.UnslantError, match=r"Run: python -m unslant_allennlp$"):
        unslant.load(f"allennlp:{tmp_path}")
