"""Where AllenNLP's environment is, and how it is built."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from unslant import UnslantError

BUILD_COMMAND = "python -m unslant_allennlp"
_REQUIREMENTS = Path(__file__).with_name("requirements.txt")
# Empty while a build is under way, then a copy of the requirements.
_MARKER = "unslant-requirements.txt"


def folder_of(given: str | Path | None) -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(given or Path(cache, "unslant", "allennlp-2.10.1")).expanduser().absolute()


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def build(folder: Path, python: str) -> None:
    """Do nothing if `folder` is up to date, and otherwise finish or redo what is there."""
    marker, wanted = folder / _MARKER, _REQUIREMENTS.read_bytes()
    if marker.is_file():
        if marker.read_bytes() == wanted and python_in(folder).exists():
            return
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UnslantError(f"{folder} exists and holds something else. Name a new or empty folder.")
    base = _find_python(python)
    folder.mkdir(parents=True, exist_ok=True)
    marker.write_bytes(b"")
    for link in python_in(folder).parent.glob("python*"):  # venv would keep links to a Python that is gone
        link.unlink()
    print(f"Installing AllenNLP (about 2.5 GB) in {folder}", file=sys.stderr, flush=True)
    _run("Making the environment", base, "-I", "-m", "venv", folder)
    _run("pip", python_in(folder), "-I", "-m", "pip", "install", "-q", "--no-compile", "-r", _REQUIREMENTS)
    _run("Importing AllenNLP", python_in(folder), "-I", "-Wignore", "-c", "import allennlp_models.coref")
    marker.write_bytes(wanted)


def _find_python(name: str) -> str:
    candidates = [str(Path(name).expanduser())]
    if shutil.which("pyenv"):  # its stand-in on the PATH runs only the version that is switched on
        candidates += reversed(_output("pyenv", "whence", "--path", name).splitlines())
    for candidate in candidates:
        if _output(candidate, "--version").startswith("Python 3.10."):
            return candidate
    raise UnslantError(
        f"AllenNLP needs Python 3.10, and {name} is missing or is another version. Install one (for example "
        f"with `pyenv install 3.10` or `conda create -n py310 python=3.10`), then run: {BUILD_COMMAND} --python PATH"
    )


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    except OSError:
        return ""


def _run(step: str, *command: str | Path) -> None:
    if subprocess.run(command).returncode:
        raise UnslantError(f"{step} failed, for the reason above. Mend that and run this command again.")
