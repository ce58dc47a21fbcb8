"""`unslant convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import unslant
from unslant.cli import arguments as arg


def convert(
    source: Annotated[str, Argument(metavar="IN", help="A file of records.")],
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write.")],
    to: arg.To = None,
    negative: arg.Negative = None,
    format: arg.Format = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Write records in another format."""
    arg.check_outputs([out], [source])
    records = arg.Reader(format, negative, skip_invalid, encoding, ends).stream(source)
    unslant.write(records, out, format=to, negative=negative)
    print(f"Wrote {out}.")
