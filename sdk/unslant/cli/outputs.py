"""Refuses, before any long work, an output that cannot be written or would replace an input."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from unslant import files
from unslant.errors import UnslantError

# What a model's folder holds. A report saved there earlier may be replaced.
_MODEL_FILE = re.compile(
    r".*(config|vocab|token|label|merges|unslant|rel2id|index).*\.(json|txt)|.*\.(safetensors|bin|pt|onnx|model)"
)


def check_outputs(
    outputs: Sequence[Path | None],
    inputs: Sequence[str | Path | None],
    *,
    specs: Iterable[str | None] = (),
    folder: Path | None = None,
) -> None:
    """`specs` are the model, its options, rules and the like: the files that they name are inputs too. `folder`
    is an output that is a folder. If an output is standard output, what is printed goes to standard error.
    """
    data = [file for path in inputs if path is not None for file in _files_of(Path(path))]
    named = [path for spec in filter(None, specs) for path in _paths_in(spec)]
    taken = dict.fromkeys([*data, *named], "an input")
    if folder is not None:
        files.check_writable(folder, folder=True)
        _refuse_if_taken(folder, taken)
    for output in filter(None, outputs):
        files.check_writable(output)
        if files.descriptor(output) == 1:
            sys.stdout = sys.stderr  # until `main` ends
        if output.is_char_device():  # a terminal, or /dev/null
            continue
        parents = output.resolve().parents
        in_model = output.is_file() and any(path.resolve() in parents for path in named if path != Path())
        if in_model and _MODEL_FILE.fullmatch(output.name):
            taken[output] = "an input"
        _refuse_if_taken(output, taken)
        if any(path.resolve() in parents for path in data):
            raise UnslantError(f"{output} lies in an input folder, and would be read as data. Move it.")
        taken[output] = "another output"


def _refuse_if_taken(output: Path, taken: dict[Path, str]) -> None:
    for path, role in taken.items():
        is_linked = output.exists() and path.exists() and output.samefile(path)
        if is_linked or output.resolve() == path.resolve():
            raise UnslantError(f"{output} is also {role}, and would be overwritten. Give another name.")


def _files_of(data: Path) -> list[Path]:
    """What reading `data` opens: the workbook of a named sheet, and the text beside brat's annotation."""
    book = data.with_name(data.name.partition("#")[0] or "#") if "#" in data.name else data
    return [data, book, *([data.with_suffix(".txt")] if data.suffix.lower() == ".ann" else [])]


def _paths_in(spec: str) -> Iterator[Path]:
    """The existing paths in `NAME:LOCATION` or `KEY=VALUE,...`. A path may itself hold those marks."""
    starts = [found.end() for found in re.finditer("[:=]", spec)]
    ends = [found.start() for found in re.finditer("[:,]|$", spec)]
    for start in starts[:20]:
        for end in [end for end in ends if end > start][:20]:
            text = os.path.expanduser(spec[start:end].strip(" \"'"))  # noqa: PTH111
            for path in (text, f"{text.replace('.', '/')}.py"):
                if os.path.exists(path):  # noqa: PTH110, as a prompt may be too long for a name
                    yield Path(path)
