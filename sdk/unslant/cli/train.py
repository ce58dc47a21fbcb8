"""`unslant train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unslant
from unslant.cli import arguments as arg


def train(
    base: Annotated[str, Argument(metavar="ADAPTER:BASE", help="Such as ire:FacebookAI/roberta-base.")],
    data: Annotated[str, Argument(metavar="TRAIN", help="The annotated records to learn from.")],
    dev: Annotated[str, Option(metavar="FILE", help="Annotated records that choose the best epoch.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the model to.")],
    option: arg.AdapterOptions = None,
    device: arg.Device = "cpu",
    negative: arg.Negative = None,
    format: arg.Format = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Train a model into a folder that describes itself."""
    reader = arg.Reader(format, negative, skip_invalid, encoding, ends)
    records, held_out = reader.read(data), reader.read(dev)
    unslant.train(
        base, records, held_out, out, device=device, negative=negative, **arg.adapter_options(option)
    )
    print(f"Saved the model. Use it as {base.partition(':')[0]}:{out}")
