"""A factory's keyword arguments as options that users can type."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from keyword import iskeyword
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, Union, Unpack, get_args, get_origin, get_type_hints

from unslant.errors import UnslantError, unknown


@dataclass(frozen=True)
class Option:
    parameter: str
    annotation: Any
    default: Any = None
    required: bool = False

    @property
    def choices(self) -> list[Any] | None:
        """Every value that it allows, where the annotation lists them."""
        return _choices(self.annotation) or None


def _choices(annotation: Any) -> list[Any] | None:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return [value for value in arguments if value is not None]
    if origin is Annotated:
        return _choices(arguments[0])
    if origin in (Union, UnionType):
        parts = [_choices(part) for part in arguments if part is not NoneType]
        return None if None in parts else [value for part in parts for value in part or ()]
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [member.value for member in annotation]
    return None


def _option_name(parameter: str) -> str:
    """Python cannot call a parameter `from`, so `from_` stands for it."""
    bare = parameter.removesuffix("_")
    return bare if iskeyword(bare) else parameter


def options_of(factory: Callable[..., Any], positional: int = 0) -> dict[str, Option]:
    """The arguments after the first `positional` ones. `**options: Unpack[SomeTypedDict]` is spelt out."""
    options: list[Option] = []
    for parameter in _parameters(factory)[positional:]:
        annotation = parameter.annotation
        if annotation is parameter.empty:
            annotation = type(parameter.default) if isinstance(parameter.default, bool | int | float) else Any
        if parameter.kind is parameter.VAR_KEYWORD:
            spelt: dict[str, Any] = {"**": Any}
            if get_origin(annotation) is Unpack:
                [keys] = get_args(annotation)
                spelt = {name: _evaluated(hint, keys, Any) for name, hint in keys.__annotations__.items()}
            options += [Option(name, hint) for name, hint in spelt.items()]
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            required = parameter.default is parameter.empty
            options.append(
                Option(parameter.name, annotation, None if required else parameter.default, required)
            )
    return {_option_name(option.parameter): option for option in options}


def _parameters(factory: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(factory, eval_str=True).parameters.values())
    except Exception:  # a name imported only for type checkers must not cost the other options their types
        owner = getattr(factory, "func", factory)
        return [
            parameter.replace(annotation=_evaluated(parameter.annotation, owner, parameter.empty))
            for parameter in inspect.signature(factory).parameters.values()
        ]


def _evaluated(annotation: Any, owner: object, otherwise: Any) -> Any:
    holder = SimpleNamespace(__annotations__={"it": annotation})
    try:
        return get_type_hints(holder, getattr(inspect.getmodule(owner), "__dict__", {}))["it"]
    except Exception:
        return otherwise


def convert(owner: str, options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Check `given` against the options, and return it as keyword arguments of the annotated types."""
    converted = {}
    for typed, value in given.items():
        name = _option_name(typed.replace("-", "_"))
        option = options.get(name) or options.get("**")
        if option is None:
            raise unknown(f"{owner} option", typed, options)
        parameter = name if option.parameter == "**" else option.parameter
        if parameter in converted:
            raise UnslantError(f"The option {name!r} is given twice.")
        converted[parameter] = _validated(option.annotation, value, f"Option {typed}={value!r} of {owner}")
    for name, option in options.items():
        if option.required and option.parameter not in converted:
            value = "|".join(map(str, option.choices or ["VALUE"]))
            raise UnslantError(f"The {owner} needs the option {name}={value}.")
    return converted


def _validated(annotation: Any, value: Any, what: str) -> Any:
    # pydantic is slow to import, and most components are built with no options.
    from pydantic import PydanticSchemaGenerationError, TypeAdapter, ValidationError

    if isinstance(value, str):  # pydantic would not take "2" for Literal[1, 2]
        value = next((choice for choice in _choices(annotation) or () if str(choice) == value), value)
    try:
        return TypeAdapter(annotation).validate_python(value)
    except PydanticSchemaGenerationError:  # an object that only Python can pass
        return value
    except ValidationError as error:
        raise UnslantError(f"{what}: {error.errors()[0]['msg']}.") from None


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
