"""The list of commands. Each imports what it needs only when it runs, which keeps `--help` quick."""

from typing import Annotated

import typer

import unslant
from unslant.cli import augment, convert, debiasing, export, measuring, plugins, repair, train

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"unslant {unslant.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Measure and remove name and gender bias in relation-extraction and coreference models."""


@app.command()
def demo() -> None:
    """Show the verbs on a small model of an invented corpus. It needs no torch."""
    from unslant.registry.tasks import all_tasks

    for task in all_tasks():
        task.demo()


app.command()(plugins.plugins)
app.command()(measuring.audit)
app.command()(repair.repair)
app.command()(debiasing.fit)
app.command()(measuring.compare)
app.command()(debiasing.predict)
app.command()(measuring.score)
app.command()(augment.augment)
app.command()(convert.convert)
app.command()(convert.merge)
app.command()(train.train)
app.command()(export.export)
