"""`unslant convert` and `unslant merge`."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unslant
from unslant.cli import arguments as arg
from unslant.cli.outputs import check_outputs
from unslant.cli.reading import Reader
from unslant.errors import UnslantError


def convert(
    source: Annotated[str, Argument(metavar="IN", help="A file, folder, archive or benchmark.")],
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write.")],
    task: arg.Task = None,
    to: arg.To = None,
    *,
    reader: Reader,
) -> None:
    """Write records in another format."""
    check_outputs([out], [source])
    records = replace(reader, task=task).stream(source)
    first = next(records)
    if reader.negative is not None and not isinstance(first, unslant.Pair):
        raise UnslantError(f"--negative does not apply to {source}, which holds no pairs. Leave it out.")
    unslant.write(chain([first], records), out, format=to, negative=reader.negative)
    print(f"Wrote {out}.")


def merge(
    annotations: Annotated[
        list[str], Argument(metavar="A B C ...", help="A file or folder from each annotator.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The file to write.")],
    to: arg.To = None,
    *,
    reader: Reader,
) -> None:
    """Merge several annotations of the same documents by majority vote."""
    from unslant.registry.tasks import task_of_record

    check_outputs([out], [*annotations])
    reader = replace(reader, task=task_of_record(unslant.Document("", ())).name)
    unslant.write(unslant.merge([list(reader.stream(path)) for path in annotations]), out, format=to)
    print(f"Wrote {out}.")
