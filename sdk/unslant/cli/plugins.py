"""`unslant plugins`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from unslant.registry.component import Component


def plugins(as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False) -> None:
    """List the installed components, their options, and any plugin that failed."""
    from unslant.registry import KINDS, registry

    components = [_described(component) for kind in KINDS for component in registry().of_kind(kind)]
    problems = [asdict(problem) for problem in registry().problems]
    if as_json:
        print(json.dumps({"components": components, "problems": problems}, indent=2, default=str))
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
        **{
            key: {
                name: option.default for name, option in options.items() if name not in ("device", "negative")
            }
            for key, options in (("options", component.options), ("train_options", component.train_options))
        },
        "missing": component.missing,
        "install": component.install_command if component.missing else None,
    }


def _lines(component: dict[str, Any]) -> list[str]:
    names = ", ".join([component["name"], *component["aliases"]])
    lines = [f"  {names} ({component['distribution']}): {component['summary']}".rstrip(": ")]
    for key, title in (("options", "options"), ("train_options", "training options")):
        if shown := [name if value is None else f"{name}={value}" for name, value in component[key].items()]:
            lines.append(f"      {title}: {', '.join(shown)}")
    if component["missing"]:
        lines.append(f"      needs {', '.join(component['missing'])}: {component['install']}")
    return lines
