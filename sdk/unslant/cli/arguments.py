"""Arguments that several commands share."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import unslant
from unslant import files
from unslant.errors import UnslantError

if TYPE_CHECKING:
    from unslant import Debiased, Model
    from unslant.data.options import ReadOptions
    from unslant.interfaces import Tagger as TaggerFunction

# What a model's folder holds. A report saved there earlier may be replaced.
_MODEL_FILE = re.compile(
    r".*(config|vocab|token|label|merges|unslant|rel2id|index).*\.(json|txt)|.*\.(safetensors|bin|pt|onnx|model)"
)

ModelSpec = Annotated[str, Argument(metavar="MODEL", help="ADAPTER:LOCATION, or python:package.module:name.")]
Data = Annotated[str, Argument(metavar="DATA", help="A file, folder, archive or benchmark.")]
AdapterOptions = Annotated[
    list[str] | None, Option("--option", "-o", metavar="KEY=VALUE", help="An option of the adapter. Repeats.")
]
Device = Annotated[str, Option(metavar="cpu|cuda", help="Where the model runs.")]
Debiaser = Annotated[Path | None, Option(metavar="FILE", help="A file written by `unslant fit`.")]
Negative = Annotated[
    str | None, Option(metavar="LABEL", help="The no-relation label, if it is not no_relation, Other or NA.")
]
Seed = Annotated[int, Option(min=0, metavar="N", help="Fixes every random draw.")]
Json = Annotated[Path | None, Option("--json", metavar="FILE", help="Save the whole report as JSON.")]
Format = Annotated[str | None, Option(metavar="NAME", help="The input's format, where it is not recognised.")]
To = Annotated[str | None, Option(metavar="NAME", help="The output's format, in place of its extension's.")]
SkipInvalid = Annotated[bool, Option("--skip-invalid", help="Leave out faulty records, and report how many.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The input's text encoding.")]
Ends = Annotated[
    str | None,
    Option(metavar="inclusive|exclusive", help="What end offsets mean, where a table leaves it open."),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="ROLE=NAME", help="Which column is which, such as text=narrative. Repeats."),
]
Task = Annotated[
    str | None,
    Option(metavar="NAME", help="Whose records to make of a file that could give several kinds."),
]
Tagger = Annotated[
    str | None,
    Option(metavar="NAME:LOCATION", help="Finds and types mentions, such as hf:dslim/bert-base-NER."),
]
Executor = Annotated[
    str | None,
    Option(metavar="NAME[:KEY=VALUE,...]", help="Share the work among processes, such as ray:workers=4."),
]


@dataclass(frozen=True)
class Reader:
    """Reads a command's data as its flags say. With a `tagger`, plain text gives candidate pairs."""

    format: str | None
    negative: str | None
    skip_invalid: bool
    encoding: str
    ends: str | None
    _: KW_ONLY
    task: str | None = None
    column: Sequence[str] | None = None
    tagger: "TaggerFunction | None" = None
    # A flag has to apply to one of the command's inputs, not to each.
    _used: set[str] = field(default_factory=set)

    def stream(self, path: str | Path, *, gold: bool = False) -> Iterator[Any]:

        from unslant.data import storage
        from unslant.registry.tasks import task_named

        options = self._options()
        # That column is in the file of predictions.
        columns = {role: name for role, name in options.columns.items() if role != "prediction"}
        records = storage().read(path, replace(options, columns=columns, gold=gold))
        yield from records if self.task is None else task_named(self.task).convert(records, self.tagger)

    def read(self, path: str | Path) -> list[Any]:
        """Annotated records. Where the file has both gold labels and predictions, the gold."""
        return list(self.stream(path, gold=True))

    def predictions(self, path: str | Path) -> list[Any]:
        """A model's answers. Where the file has both gold labels and predictions, the predictions."""

        from unslant.data import storage

        return list(storage().read(path, replace(self._options(), format=None, predicted=True)))

    def _options(self) -> "ReadOptions":
        from unslant.data.options import ReadOptions

        columns: dict[str, str] = {}
        for assignment in self.column or ():
            role, _, name = map(str.strip, assignment.partition("="))
            if not (role and name):
                raise UnslantError(f"Write --column ROLE=NAME, such as text=narrative, not {assignment!r}.")
            if columns.setdefault(role, name) != name:
                raise UnslantError(f"--column names two columns for {role}. Keep one.")
        flags = self.format, self.negative, self.skip_invalid, self.encoding, self.ends
        return ReadOptions(*flags, self.task, columns, tagged=self.tagger is not None, used=self._used)


def open_tagger(spec: str | None, device: str = "cpu") -> "TaggerFunction | None":
    from unslant.tagging import as_tagger

    return None if spec is None else as_tagger(spec, device)


def adapter_options(options: list[str] | None) -> dict[str, Any]:
    from unslant.registry.options import parse_assignments

    parsed = parse_assignments(options or ())
    if flags := sorted(parsed.keys() & {"device", "negative"}):
        raise UnslantError(f"Write --{flags[0]} {parsed[flags[0]]} in place of -o {flags[0]}=...")
    return parsed


def open_model(
    spec: str, options: list[str] | None, device: str, negative: str | None
) -> "tuple[Model[Any], str | None]":
    """The model, and its negative label, which readers give to the pairs that a file does not list."""

    from unslant.registry.tasks import task_of

    model = unslant.load(spec, device=device, negative=negative, **adapter_options(options))
    return model, task_of(model).bind(model).negative


def with_debiaser(model: "Model[Any]", debiaser: Path | None) -> "Debiased":
    return unslant.Debiased(model) if debiaser is None else unslant.restore(model, debiaser)


def check_outputs(
    outputs: Sequence[Path | None],
    inputs: Sequence[str | Path | None],
    *,
    specs: Iterable[str | None] = (),
    folder: Path | None = None,
) -> None:
    """Refuse, before any long work, an output that cannot be written or would replace an input.

    `specs` are the model, its options, rules and the like: the files that they name are inputs too. `folder`
    is an output that is a folder. If an output is standard output, what is printed goes to standard error.
    """
    data = [file for path in inputs if path is not None for file in _files_of(Path(path))]
    named = [path for spec in filter(None, specs) for path in _paths_in(spec)]
    if folder is not None:
        files.check_writable(folder, folder=True)
        for path in (*data, *named):
            if _same(folder, path):
                raise UnslantError(f"{folder} is also an input, and would be overwritten. Give another name.")
    earlier: list[Path] = []
    for output in filter(None, outputs):
        files.check_writable(output)
        if files.descriptor(output) == 1:
            sys.stdout = sys.stderr  # until `main` ends
        if output.is_char_device():  # a terminal, or /dev/null
            continue
        parents = output.resolve().parents
        in_model = output.is_file() and any(path.resolve() in parents for path in named if path != Path())
        if (in_model and _MODEL_FILE.fullmatch(output.name)) or any(
            _same(output, path) for path in (*data, *named)
        ):
            raise UnslantError(f"{output} is also an input, and would be overwritten. Give another name.")
        if any(_same(output, path) for path in earlier):
            raise UnslantError(
                f"{output} is also another output, and would be overwritten. Give another name."
            )
        if any(path.resolve() in parents for path in data):
            raise UnslantError(
                f"{output} lies in an input folder, and would be read as data. Put it elsewhere."
            )
        earlier.append(output)


def _files_of(data: Path) -> list[Path]:
    """What reading `data` opens: the workbook of a named sheet, and the text beside brat's annotation."""
    book = data.with_name(data.name.partition("#")[0] or "#") if "#" in data.name else data
    return [data, book, *([data.with_suffix(".txt")] if data.suffix.lower() == ".ann" else [])]


def _same(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve() or (one.exists() and other.exists() and one.samefile(other))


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
