"""A factory's keyword arguments as options that users can type."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack, get_args, get_origin, get_type_hints

from unslant.errors import UnslantError, unknown


@dataclass(frozen=True)
class Option:
    annotation: Any
    default: Any = None
    required: bool = False


def options_of(factory: Callable[..., Any], positional: int = 0) -> dict[str, Option]:
    """The arguments after the first `positional` ones. `**options: Unpack[SomeTypedDict]` is spelt out."""
    try:
        signature = inspect.signature(factory, eval_str=True)
    except NameError:  # annotations imported only for type checkers
        signature = inspect.signature(factory)
    options: dict[str, Option] = {}
    for parameter in list(signature.parameters.values())[positional:]:
        annotation = parameter.annotation
        if annotation is parameter.empty or isinstance(annotation, str):
            annotation = type(parameter.default) if isinstance(parameter.default, bool | int | float) else Any
        if parameter.kind is parameter.VAR_KEYWORD:
            spelt = (
                get_type_hints(get_args(annotation)[0]) if get_origin(annotation) is Unpack else {"**": Any}
            )
            options |= {name: Option(hint) for name, hint in spelt.items()}
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            required = parameter.default is parameter.empty
            options[parameter.name] = Option(annotation, None if required else parameter.default, required)
    return options


def convert(owner: str, options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Check `given` against the options, turning strings into the annotated types."""
    from pydantic import PydanticSchemaGenerationError, TypeAdapter, ValidationError

    converted = {}
    for typed, value in given.items():
        name = typed.replace("-", "_")
        option = options.get(name) or options.get("**")
        if option is None:
            raise unknown(f"{owner} option", typed, options)
        try:
            converted[name] = TypeAdapter(option.annotation).validate_python(value)
        except PydanticSchemaGenerationError:  # an object that only Python can pass
            converted[name] = value
        except ValidationError as error:
            raise UnslantError(f"Option {typed}={value!r} of {owner}: {error.errors()[0]['msg']}.") from None
    if missing := [name for name, option in options.items() if option.required and name not in converted]:
        raise UnslantError(f"The {owner} needs the option {missing[0]}=VALUE.")
    return converted


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    parsed = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not (key and equals):
            raise UnslantError(f"An option is written key=value, not {assignment!r}.")
        if key in parsed:
            raise UnslantError(f"The option {key!r} is given twice.")
        parsed[key] = value
    return parsed


def parse_spec(spec: str) -> tuple[str, dict[str, str]]:
    """`NAME` or `NAME:key=value,key=value`."""
    name, _, rest = spec.partition(":")
    return name.strip(), parse_assignments(rest.split(",") if rest.strip() else [])
