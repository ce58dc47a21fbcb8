"""`unslant repair`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unslant.cli import arguments as arg
from unslant.cli.augment import RULE_HELP
from unslant.cli.outputs import check_outputs
from unslant.cli.reading import Reader
from unslant.cli.train import show_before_and_after
from unslant.files import check_new_folder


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
        show_before_and_after(choice.comparison, model, f"{job.adapter.name}:{out}")
