"""Arguments that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_origin

from typer import Argument, Option

import unslant
from unslant.errors import UnslantError

if TYPE_CHECKING:
    from unslant import Debiased, Model
    from unslant.interfaces import Tagger as TaggerFunction

ModelSpec = Annotated[str, Argument(metavar="MODEL", help="ADAPTER:LOCATION, or python:package.module:name.")]
Data = Annotated[str, Argument(metavar="DATA", help="A file, folder, archive or benchmark.")]
Debiaser = Annotated[Path | None, Option(metavar="FILE", help="A file written by `unslant fit`.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="Fixes every random draw.")]
To = Annotated[str | None, Option(metavar="NAME", help="The output's format, in place of its extension's.")]
Task = Annotated[
    str | None,
    Option(metavar="NAME", help="Whose records to make of a file that could give several kinds."),
]
Tagger = Annotated[
    str | None,
    Option(metavar="NAME:LOCATION", help="Finds and types mentions, such as hf:dslim/bert-base-NER."),
]
Executor = Annotated[
    str | None,
    Option(metavar="NAME[:KEY=VALUE,...]", help="Share the work among processes, such as ray:workers=4."),
]
Names = Annotated[
    Path | None, Option(metavar="FILE", help="The names to swap in, as a JSON list for each type.")
]
CommonNouns = Annotated[
    bool | None,
    Option(help="Whether the mentions are common nouns, and not names. By default the data tell."),
]
NameGroups = Annotated[
    str | None, Option(metavar="origin|gender|origin+gender|FILE", help="Groups of names for people to take.")
]


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer takes it: a parameter that is a dataclass becomes a flag for each annotated field."""
    parameters = signature(command).parameters.values()
    groups = {each: _flags_of(each.annotation) for each in parameters if is_dataclass(each.annotation)}

    @wraps(command, assigned=("__name__", "__doc__"))
    def run(**given: Any) -> None:
        for group, flags in groups.items():
            given[group.name] = group.annotation(**{flag.name: given.pop(flag.name) for flag in flags})
        command(**given)

    flat = [each.replace(kind=each.KEYWORD_ONLY) for own in parameters for each in groups.get(own, [own])]
    run.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run


def _flags_of(group: Any) -> list[Parameter]:
    return [each for each in signature(group).parameters.values() if get_origin(each.annotation) is Annotated]


@dataclass(frozen=True)
class Loading:
    """The flags that say how a model is loaded."""

    option: Annotated[
        list[str] | None,
        Option("--option", "-o", metavar="KEY=VALUE", help="An option of the adapter. Repeats."),
    ] = None
    device: Annotated[str, Option(metavar="cpu|cuda", help="Where the model runs.")] = "cpu"

    @property
    def options(self) -> list[str]:
        return self.option or []

    def parsed(self, *reserved: str) -> dict[str, Any]:
        """The options by name. Those that are `reserved` are the verb's own arguments."""
        from unslant.registry.options import parse_assignments

        parsed = parse_assignments(self.options)
        if flags := sorted(parsed.keys() & {"device", "negative"}):
            raise UnslantError(f"Write --{flags[0]} {parsed[flags[0]]} in place of -o {flags[0]}=...")
        if taken := sorted(parsed.keys() & {"spec", *reserved}):
            raise UnslantError(f"{taken[0]} is not an option of the adapter. See the command's --help.")
        return parsed

    def model(self, spec: str, negative: str | None) -> "Model[Any]":
        return unslant.load(spec, device=self.device, negative=negative, **self.parsed())

    def tagger(self, spec: str | None) -> "TaggerFunction | None":
        from unslant.tagging import as_tagger

        return None if spec is None else as_tagger(spec, self.device)


def with_debiaser(model: "Model[Any]", debiaser: Path | None) -> "Debiased":
    return unslant.Debiased(model) if debiaser is None else unslant.restore(model, debiaser)
