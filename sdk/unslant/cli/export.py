"""`unslant export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import unslant
from unslant.cli import arguments as arg
from unslant.cli.outputs import check_outputs
from unslant.cli.reading import Reader
from unslant.errors import UnslantError


def export(
    model: arg.ModelSpec,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the export to.")],
    int8: Annotated[bool, Option("--int8", help="Add an 8-bit graph, for a CPU.")] = False,
    fp16: Annotated[bool, Option("--fp16", help="Add a half-precision graph, for a GPU.")] = False,
    data: Annotated[
        str | None,
        Option(metavar="FILE", help="Records to check on, and to choose the fastest precision by."),
    ] = None,
    *,
    loading: arg.Loading,
    reader: Reader,
) -> None:
    """Export a model to ONNX, and check the export against it."""
    options = loading.parsed()
    if flags := sorted(options.keys() & {"spec", "out", "data", "int8", "fp16"}):
        raise UnslantError(f"{flags[0]} is not an option of the adapter. See: unslant export --help")
    check_outputs([], [data], specs=[model, *loading.options], folder=out)
    records = reader.read(data) if data else ()
    print(
        unslant.export(
            model,
            out,
            data=records,
            int8=int8,
            fp16=fp16,
            device=loading.device,
            negative=reader.negative,
            **options,
        )
    )
    print(f"Saved the export. Use it as onnx:{out}")
