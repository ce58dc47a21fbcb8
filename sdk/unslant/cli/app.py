"""The list of commands. Each imports what it needs only when it runs, which keeps `--help` quick."""

from typing import Annotated

import typer

import unslant
from unslant.cli import debiasing, measuring, plugins, rewriting, training, verify
from unslant.cli.arguments import with_flag_groups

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


_VERBS = verify.verify, measuring.audit, training.repair, debiasing.fit, measuring.compare
_ON_RECORDS = debiasing.predict, measuring.score, rewriting.augment, rewriting.convert, rewriting.merge

for command in (plugins.plugins, *_VERBS, *_ON_RECORDS, training.train, training.export):
    app.command()(with_flag_groups(command))
