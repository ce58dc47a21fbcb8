"""`unslant train`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

import unslant
from unslant.cli import arguments as arg
from unslant.cli.augment import RULE_HELP, Copies, Policy
from unslant.cli.outputs import check_outputs
from unslant.cli.reading import Reader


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
    task: arg.Task = None,
    *,
    loading: arg.Loading,
    reader: Reader,
) -> None:
    """Train a model into a folder that describes itself. A trained resolver is compared before and after."""
    from unslant.training import check_out, prepare

    check_outputs([], [data, dev], specs=[*loading.options, *(rule or ())], folder=out)
    check_out(base, out)
    reader = replace(reader, task=task)
    options = loading.parsed()
    records, held_out = reader.read(data), reader.read(dev)
    training = prepare(
        base,
        records,
        held_out,
        rule or (),
        cast(Any, policy),
        copies,
        seed,
        loading.device,
        reader.negative,
        options,
    )
    for role, tally in training.tallies.items():
        print(f"Enlarged the {role} set: {tally}", flush=True)
    before = training.base_model() if isinstance(records[0], unslant.Document) else None
    model = training.run(out)
    print(f"Saved the model. Use it as {training.adapter.name}:{out}", flush=True)
    if before is not None:
        comparison = unslant.compare(before, model, held_out, seed=seed or 0, singletons=False)
        show_before_and_after(comparison, base, f"{training.adapter.name}:{out}")


def show_before_and_after(comparison: "unslant.Report", before: str, after: str) -> None:
    titled = unslant.Report(comparison.to_dict() | {"models": {"a": "before", "b": "after"}})
    command = shlex.join(["unslant", "compare", before, after, "TEST"])
    print(f"\n{titled}\n\nDev chose these weights, so confirm them on other data:\n    {command}")
