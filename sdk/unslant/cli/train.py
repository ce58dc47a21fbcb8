"""`unslant train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

import unslant
from unslant.cli import arguments as arg
from unslant.cli.augment import RULE_HELP, Copies, Policy

if TYPE_CHECKING:
    from unslant.training import Training


def train(
    base: Annotated[str, Argument(metavar="ADAPTER:BASE", help="Such as ire:FacebookAI/roberta-base.")],
    data: Annotated[str, Argument(metavar="TRAIN", help="The annotated records to learn from.")],
    dev: Annotated[str, Option(metavar="FILE", help="Annotated records that choose the best epoch.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the model to.")],
    rule: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Add rewritten copies to TRAIN and to dev. {RULE_HELP}"),
    ] = None,
    policy: Policy = "together",
    copies: Copies = 1,
    seed: Annotated[
        int | None, Option(min=0, metavar="N", help="Fixes the draws of the rules and of the adapter.")
    ] = None,
    option: arg.AdapterOptions = None,
    device: arg.Device = "cpu",
    negative: arg.Negative = None,
    format: arg.Format = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Train a model into a folder that describes itself. A resolver is audited on dev, before and after."""
    from unslant.training import prepare

    reader = arg.Reader(format, negative, skip_invalid, encoding, ends)
    options = arg.adapter_options(option)
    records, held_out = reader.read(data), reader.read(dev)
    training = prepare(
        base, records, held_out, rule or (), cast(Any, policy), copies, seed, device, negative, options
    )
    for role, tally in training.tallies.items():
        print(f"Enlarged the {role} set: {tally}", flush=True)
    for_coref = isinstance(records[0], unslant.Document)
    before = _show_audit("Before", training.base_model(), training) if for_coref else None
    model = training.run(out)
    print(f"Saved the model. Use it as {training.adapter.name}:{out}", flush=True)
    after = _show_audit("After", model, training) if for_coref else None
    if before is not None and after is not None:
        print(
            f"LEA F1 on dev: {100 * before:.1f} before, {100 * after:.1f} after. "
            "Dev chose the epoch, so confirm this on other data."
        )


def _show_audit(when: str, model: "unslant.Model[Any] | None", training: "Training") -> float | None:
    """Print the audit, and return its LEA F1."""
    if model is None:
        return None
    report = unslant.audit(model, training.dev)
    print(
        f"\n{when} training, on the {'enlarged ' if training.tallies else ''}dev set\n\n{report}\n",
        flush=True,
    )
    f1: float | None = report.metrics.get("lea", {}).get("f1")
    return f1
