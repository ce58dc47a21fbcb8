"""`unslant fit` and `unslant predict`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import unslant
from unslant.cli import arguments as arg
from unslant.cli.chunks import Executor, in_chunks, open_executor


def fit(
    model: arg.ModelSpec,
    dev: Annotated[str, Argument(metavar="DEV", help="Labelled records that the model was not trained on.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the debiaser.")],
    mitigator: Annotated[str, Option(metavar="NAME[:KEY=VALUE,...]", help="See `unslant plugins`.")] = "auto",
    type_constraint: Annotated[
        str | None,
        Option(
            metavar="FILE", help="Forbid labels never seen with a pair's entity types in this labelled file."
        ),
    ] = None,
    option: arg.AdapterOptions = None,
    device: arg.Device = "cpu",
    negative: arg.Negative = None,
    format: arg.Format = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Fit a debiaser on a dev set, and save it."""
    arg.check_outputs([out], [dev, type_constraint])
    loaded, negative = arg.open_model(model, option, device, negative)
    reader = arg.Reader(format, negative, skip_invalid, encoding, ends)
    typed = reader.read(type_constraint) if type_constraint else False
    debiased = unslant.debias(loaded, reader.read(dev), mitigator, type_constraint=typed)
    debiased.save(out)
    print(debiased.summary)
    print(
        f"Saved {out}."
        + (" It holds names from the dev set: share it with care." if debiased.holds_names else "")
    )


def predict(
    model: arg.ModelSpec,
    data: arg.Data,
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the predictions.")],
    debiaser: arg.Debiaser = None,
    executor: Executor = None,
    to: arg.To = None,
    option: arg.AdapterOptions = None,
    device: arg.Device = "cpu",
    negative: arg.Negative = None,
    format: arg.Format = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Write a prediction for each record, in the order of the input."""
    arg.check_outputs([out], [data, debiaser])
    execute = open_executor(executor)
    loaded, negative = arg.open_model(model, option, device, negative)
    debiased = arg.with_debiaser(loaded, debiaser)
    records = arg.Reader(format, negative, skip_invalid, encoding, ends).stream(data)
    count = 0

    def predictions() -> Iterator[Any]:
        nonlocal count
        for predicted in execute(debiased.predict, in_chunks(records)):
            yield from predicted
            count += len(predicted)

    unslant.write(predictions(), out, format=to)
    print(f"Wrote {count:,} prediction(s) to {out}.")
