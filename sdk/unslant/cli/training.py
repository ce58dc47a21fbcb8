"""The commands that write a model: `train`, `repair` and `export`."""

import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unslant
from unslant.cli import arguments as arg
from unslant.cli.outputs import check_outputs
from unslant.cli.reading import Reader
from unslant.cli.rewriting import RULE_HELP, Copies, Policy
from unslant.errors import UnslantError
from unslant.files import check_new_folder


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
    from unslant.models import find_adapter
    from unslant.training import check_out

    adapter, location = find_adapter(base)
    check_outputs([], [data, dev], specs=[*loading.options, *(rule or ())], folder=out)
    check_out(location, out)
    reader = replace(reader, task=task)
    records, held_out = reader.read(data), reader.read(dev)
    options = loading.parsed("records", "dev", "out", "rules", "policy", "copies")
    if "seed" in options:
        if seed is not None or not options["seed"].isdecimal():
            raise UnslantError("Give the seed once, as --seed N, which sets the adapter's too.")
        seed = int(options.pop("seed"))
    before = None
    if type(records[0]) is unslant.Document and Path(location).expanduser().exists():
        shared = {name: value for name, value in options.items() if name in adapter.options}
        with suppress(UnslantError):  # it is only an encoder, or training says next what is wrong with it
            before = unslant.load(base, device=loading.device, **shared)
    options |= {"rules": rule or (), "policy": policy, "copies": copies, "device": loading.device}
    model = unslant.train(base, records, held_out, out, negative=reader.negative, seed=seed, **options)
    print(f"Saved the model. Use it as {adapter.name}:{out}", flush=True)
    if before is not None:
        comparison = unslant.compare(before, model, held_out, seed=seed or 0, singletons=False)
        _show_before_and_after(comparison, base, f"{adapter.name}:{out}")


def repair(
    model: Annotated[str, Argument(metavar="MODEL", help="The trained model, as ADAPTER:LOCATION.")],
    data: Annotated[str, Argument(metavar="TRAIN", help="The records to learn from. They need no labels.")],
    dev: Annotated[str, Option(metavar="FILE", help="Other records, which choose the strength.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the repaired model to.")],
    tagger: arg.Tagger = None,
    rule: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"In place of the default rewriting. {RULE_HELP}")
    ] = None,
    names: arg.Names = None,
    name_groups: arg.NameGroups = None,
    common_nouns: arg.CommonNouns = None,
    relabel: Annotated[
        bool, Option("--relabel", help="For distant labels: take a fact that other names undo as unstated.")
    ] = False,
    max_cost: Annotated[
        float | None, Option(metavar="F1", help="The most to lose on dev's original text.  [default: 0.01]")
    ] = None,
    strength: Annotated[
        float | None,
        Option(metavar="SHARE", help="How much of the fine-tune to keep, in place of dev's choice."),
    ] = None,
    seed: arg.Seed = 0,
    *,
    loading: arg.Loading,
    reader: Reader,
) -> None:
    """Fine-tune a model briefly, so that it leans less on names or pronouns."""
    from unslant.interfaces.task import Options
    from unslant.repairing import Repair

    check_outputs([], [data, dev, names], specs=[model, tagger, *loading.options, *(rule or ())], folder=out)
    check_new_folder(out)
    job = Repair.open(model, loading.device, reader.negative, loading.parsed())
    reader = reader.for_model(job.model, built := loading.tagger(tagger))
    how = Options(
        seed=seed,
        rules=rule or (),
        tagger=built,
        names=names,
        name_groups=name_groups,
        common_nouns=common_nouns,
        relabel=relabel,
    )
    choice = job.run(reader.read(data), reader.read(dev), out, how, max_cost, strength)
    print(f"{choice.summary()}\nSaved the model. Use it as {job.adapter.name}:{out}")
    if relabel:
        print(
            "Distant labels reward knowing the names, so confirm the gain on pairs that a person has checked."
        )
    elif choice.comparison:
        _show_before_and_after(choice.comparison, model, f"{job.adapter.name}:{out}")


def _show_before_and_after(comparison: "unslant.Report", before: str, after: str) -> None:
    titled = unslant.Report(comparison.to_dict() | {"models": {"a": "before", "b": "after"}})
    command = shlex.join(["unslant", "compare", before, after, "TEST"])
    print(f"\n{titled}\n\nDev chose these weights, so confirm them on other data:\n    {command}")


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
    options = loading.parsed("out", "data", "int8", "fp16")
    options |= {"device": loading.device, "negative": reader.negative}
    check_outputs([], [data], specs=[model, *loading.options], folder=out)
    records = reader.read(data) if data else ()
    print(unslant.export(model, out, data=records, int8=int8, fp16=fp16, **options))
    print(f"Saved the export. Use it as onnx:{out}")
