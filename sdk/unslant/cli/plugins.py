"""`unslant plugins`."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from unslant.registry.component import Component

_WIDTH = 100
_TITLES = {"options": "options", "train_options": "training options", "repair_options": "repair options"}


def plugins(as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False) -> None:
    """List the installed components, their options, and any plugin that failed."""
    from unslant.registry import KINDS, registry

    with redirect_stdout(sys.stderr):  # what a plugin prints on import must not break the JSON
        components = [_described(component) for kind in KINDS for component in registry().of_kind(kind)]
    problems = [asdict(problem) for problem in registry().problems]
    if as_json:
        print(json.dumps({"components": components, "problems": problems}, indent=2))
        return
    for kind in KINDS:
        if of_kind := [component for component in components if component["kind"] == kind]:
            print(f"{kind.capitalize()}s")
            print("\n".join(line for component in of_kind for line in _lines(component)), end="\n\n")
    for problem in problems:
        print("Problem with the plugin {plugin!r} of {distribution}: {cause}".format(**problem))


def _described(component: "Component") -> dict[str, Any]:
    return {
        "kind": component.kind,
        "name": component.name,
        "aliases": component.aliases,
        "distribution": component.distribution,
        "summary": component.summary,
        **{key: _options(component, key) for key in _TITLES},
        "missing": component.missing,
        "install": component.install_command if component.missing else None,
    }


def _options(component: "Component", key: str) -> dict[str, Any]:
    flags = ("device", "negative") if component.kind in ("model", "tagger") else ()
    return {
        name: {
            "default": _plain(option.default),
            "required": option.required,
            "choices": option.choices and list(map(_plain, option.choices)),
        }
        for name, option in getattr(component, key).items()
        if name not in flags
    }


def _plain(value: Any) -> Any:
    value = value.value if isinstance(value, Enum) else value
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return str(value)
    return value


def _lines(component: dict[str, Any]) -> list[str]:
    names = ", ".join([component["name"], *component["aliases"]])
    lines = [f"  {names} ({component['distribution']}): {component['summary']}".rstrip(": ")]
    for key, title in _TITLES.items():
        shown = [_option(name, **option) for name, option in component[key].items()]
        if shown:
            lines.append(f"      {title}:")
        for option in shown:
            if len(lines[-1]) + len(option) > _WIDTH and not lines[-1].endswith(":"):
                lines.append(" " * 7)
            lines[-1] += f" {option},"
        lines[-1] = lines[-1].removesuffix(",")
    if component["missing"]:
        how = f": {component['install']}" if component["install"] else ""
        lines.append(f"      needs {', '.join(component['missing'])}{how}")
    return lines


def _option(name: str, default: Any, required: bool, choices: list[Any] | None) -> str:
    notes = ["required"] if required else []
    if choices:
        notes.append("|".join(map(str, choices)))
    return name + ("" if default is None else f"={default}") + (f" ({': '.join(notes)})" if notes else "")
