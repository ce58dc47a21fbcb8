"""Pins what the manual shows. `python tests/core/test_surface.py` prints the lines of surface.txt."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest
import typer

import unslant
from unslant.augmentation.tally import Tally
from unslant.cli.app import app
from unslant.plugin import optional
from unslant.registry import hooks, registry

ROOT = Path(__file__).parents[2]
MODULES = [
    "unslant",
    "unslant.plugin",
    "unslant.tasks",
    "unslant.testing",
    "unslant.demo",
    "unslant_ray",
    "unslant_snorkel",
    "unslant_torch",
]


def arguments(name, function):
    """A line for each argument, so that adding one changes no other line."""
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name[0] != "_":
            where = "" if parameter.kind >= parameter.KEYWORD_ONLY else f" at {place}"
            default = parameter.default
            shown = f"={default!r}" if isinstance(default, str | int | float | tuple | None) else ""
            yield f"{name}({parameter.name}{shown}){where}"


def described(name, found):
    yield from arguments(name, found) if inspect.isfunction(found) else [name]
    if not inspect.isclass(found):
        return
    is_protocol = getattr(found, "_is_protocol", False)
    for member in (*vars(found), *inspect.get_annotations(found)):
        value = getattr(found, member, None)
        if member[0] != "_" or member == "__call__" or (member == "__init__" and not is_protocol):
            title = f"{name}.{member}"
            yield from arguments(title, value) if callable(value) else [title]


def python_names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))
    yield from described("Tally", Tally)  # users get one from `augment`
    for name, found in vars(optional).items():
        if getattr(found, "_is_protocol", False) and found.__module__ == optional.__name__:
            yield from described(f"unslant.plugin.optional.{name}", found)
    for name, found in vars(hooks).items():
        if hasattr(found, "unslant_spec"):
            yield from arguments(f"hook {name}", found)


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"unslant {name}"
        for parameter in command.params:
            yield from (
                f"unslant {name} {f}" for f in (*parameter.opts, *parameter.secondary_opts) if f[0] == "-"
            )


def components():
    for component in registry().components:
        if component.distribution == "unslant":
            title = f"{component.kind} {component.name}"
            yield from (f"{component.kind} {name}" for name in (component.name, *component.aliases))
            yield from (f"{title} {option}=" for option in component.options)
            yield from (f"{title} train {option}=" for option in component.train_options)
            yield from (f"{title} repair {option}=" for option in component.repair_options)


def surface():
    return {*python_names(), *flags(), *components()}


def shown():
    """The lines whose names all stand in the manual's pages. An argument goes with its function."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    words = set(re.findall(r"\w+", " ".join(page.read_text("utf-8") for page in pages)))
    words |= {"__init__", "__call__", "self"}
    return sorted(line for line in surface() if set(re.findall(r"\w+", line.partition("(")[0])) <= words)


@pytest.mark.slow  # the kit needs torch
def test_the_public_surface_is_the_pinned_one():
    pinned = set((ROOT / "tests/fixtures/surface.txt").read_text("utf-8").splitlines())
    now = surface()
    assert pinned - now == set(), "this breaks programs that use these"


def test_the_reference_names_every_export_command_and_flag():
    page = (ROOT / "docs/reference/reference.md").read_text("utf-8")
    words = {line.split()[-1] if line.count(" ") == 2 else line for line in flags()} | set(unslant.__all__)
    assert [word for word in sorted(words) if f"`{word}" not in page] == []


if __name__ == "__main__":
    print(*shown(), sep="\n")
