"""`unslant repair`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unslant.cli import arguments as arg
from unslant.cli.augment import RULE_HELP
from unslant.cli.train import show_before_and_after


def repair(
    model: Annotated[str, Argument(metavar="MODEL", help="The trained model, as ADAPTER:LOCATION.")],
    data: Annotated[str, Argument(metavar="TRAIN", help="The records to learn from. They need no labels.")],
    dev: Annotated[str, Option(metavar="FILE", help="Other records, which choose the strength.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the repaired model to.")],
    tagger: arg.Tagger = None,
    rule: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"In place of the default rewriting. {RULE_HELP}")
    ] = None,
    names: Annotated[
        Path | None,
        Option(metavar="FILE", help="Relations: the names to swap in, as a JSON list for each type."),
    ] = None,
    name_groups: Annotated[
        str | None, Option(metavar="origin|gender|FILE", help="Relations: more names for people to take.")
    ] = None,
    max_cost: Annotated[
        float | None, Option(metavar="F1", help="The most to lose on dev's original text.  [default: 0.01]")
    ] = None,
    strength: Annotated[
        float | None,
        Option(metavar="SHARE", help="How much of the fine-tune to keep, in place of dev's choice."),
    ] = None,
    seed: arg.Seed = 0,
    option: arg.AdapterOptions = None,
    device: arg.Device = "cpu",
    negative: arg.Negative = None,
    format: arg.Format = None,
    column: arg.Columns = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Fine-tune a model briefly, so that it leans less on names or pronouns."""
    from unslant.interfaces.task import Options
    from unslant.repairing import Repair

    arg.check_outputs(
        [], [data, dev, names], specs=[model, tagger, *(option or ()), *(rule or ())], folder=out
    )
    job = Repair.open(model, device, negative, arg.adapter_options(option))
    built, task = arg.open_tagger(tagger, device), job.model.task
    reader = arg.Reader(
        format, job.negative, skip_invalid, encoding, ends, task=task, column=column, tagger=built
    )
    how = Options(seed=seed, rules=rule or (), tagger=built, names=names, name_groups=name_groups)
    choice = job.run(reader.read(data), reader.read(dev), out, how, max_cost, strength)
    print(f"{choice.summary()}\nSaved the model. Use it as {job.adapter.name}:{out}")
    if choice.comparison:
        show_before_and_after(choice.comparison, model, f"{job.adapter.name}:{out}")
