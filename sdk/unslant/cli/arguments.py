"""Arguments that several commands share."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import unslant
from unslant.errors import UnslantError

if TYPE_CHECKING:
    from unslant import Debiased, Model

ModelSpec = Annotated[str, Argument(metavar="MODEL", help="ADAPTER:LOCATION, or python:package.module:name.")]
Data = Annotated[str, Argument(metavar="DATA", help="A file, folder, tar archive or benchmark.")]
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


@dataclass(frozen=True)
class Reader:
    """Reads input files as the flags say."""

    format: str | None
    negative: str | None
    skip_invalid: bool
    encoding: str
    ends: str | None

    def stream(self, path: str | Path) -> Iterator[Any]:
        from unslant.formats import stream

        return stream(path, **asdict(self))

    def read(self, path: str | Path) -> list[Any]:
        return list(self.stream(path))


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
    from unslant.relations.labels import Labels

    model = unslant.load(spec, device=device, negative=negative, **adapter_options(options))
    return model, Labels.of_model(model).negative if model.task == "relations" else None


def with_debiaser(model: "Model[Any]", debiaser: Path | None) -> "Debiased":
    return unslant.Debiased(model) if debiaser is None else unslant.restore(model, debiaser)


def check_outputs(outputs: list[Path | None], inputs: list[str | Path | None]) -> None:
    """Refuse, before any long work, an output that would replace an input or another output."""
    taken = {Path(path).resolve(): "an input" for path in inputs if path is not None}
    for output in filter(None, outputs):
        if output.is_dir():
            raise UnslantError(f"Cannot write {output}: it is a folder. Give a file name.")
        if (place := output.resolve()) in taken:
            raise UnslantError(
                f"{output} is also {taken[place]}, and would be overwritten. Give another name."
            )
        if any(taken.get(folder) == "an input" for folder in place.parents):
            raise UnslantError(
                f"{output} lies in an input folder, and would be read as data. Put it elsewhere."
            )
        taken[place] = "another output"
