"""`unslant audit` and `unslant score`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

import unslant
from unslant.cli import arguments as arg

if TYPE_CHECKING:
    from unslant import Report


def audit(
    model: arg.ModelSpec,
    data: arg.Data,
    debiaser: arg.Debiaser = None,
    json: arg.Json = None,
    seed: arg.Seed = 0,
    option: arg.AdapterOptions = None,
    device: arg.Device = "cpu",
    negative: arg.Negative = None,
    format: arg.Format = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Measure a model's bias, and what a debiaser changes."""
    arg.check_outputs([json], [data, debiaser])
    loaded, negative = arg.open_model(model, option, device, negative)
    records = arg.Reader(format, negative, skip_invalid, encoding, ends).read(data)
    _show(unslant.audit(arg.with_debiaser(loaded, debiaser), records, seed=seed), json)


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help="A file of annotated records.")],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="A file of predictions for them.")],
    json: arg.Json = None,
    seed: arg.Seed = 0,
    negative: arg.Negative = None,
    format: arg.Format = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Score a file of predictions against gold."""
    arg.check_outputs([json], [gold, predicted])
    reader = arg.Reader(format, negative, skip_invalid, encoding, ends)
    records, predictions = reader.read(gold), replace(reader, format=None).read(predicted)
    _show(unslant.score(records, predictions, negative=negative, seed=seed), json)


def _show(report: "Report", json: Path | None) -> None:
    if json:
        report.save(json)
    print(report)
