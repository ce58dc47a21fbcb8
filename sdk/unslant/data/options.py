"""How the user asked for data to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from unslant.errors import UnslantError, option, unknown
from unslant.registry import registry
from unslant.registry.tasks import task_named

_ENDS = ("inclusive", "exclusive")


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read`, and three that only commands set.

    `tagged` lets unannotated text through for relations. Where a file has both, `predicted` reads a model's
    answers and `gold` the annotation.
    `used` collects the options that some file has asked for, so that one that none did can be refused.
    """

    format: str | None = None
    negative: str | None = None
    skip_invalid: bool = False
    encoding: str = "utf-8"
    ends: str | None = None
    task: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    undirected: Sequence[str] = field(default=(), kw_only=True)
    tagged: bool = False
    predicted: bool = False
    gold: bool = False
    used: set[str] = field(default_factory=set, compare=False)

    def __post_init__(self) -> None:
        tasks = [component.name for component in registry().of_kind("task")]
        for name, value, known in (("ends", self.ends, _ENDS), ("task", self.task, tasks)):
            if value is not None and value not in known:
                raise unknown(f"value of {option(name)}", str(value), known)
        if not isinstance(self.columns, Mapping):
            raise UnslantError('columns must map each role to a column, such as {"text": "narrative"}.')
        labels = [self.undirected] if isinstance(self.undirected, str) else self.undirected or ()
        object.__setattr__(self, "undirected", tuple(str(label).strip() for label in labels))

    @cached_property
    def record_type(self) -> type | None:
        """The record that the task's models take."""
        return None if self.task is None else task_named(self.task).record_types[0]

    def refuse_unused(self, data: object) -> None:
        for role, column in self.columns.items():
            if role not in self.used:
                given = option("columns", {role: column})
                raise UnslantError(f"{given} does not apply to {data}. Leave it out.")
        is_default = self.encoding.lower().replace("-", "") == "utf8"
        for name, is_set in {"ends": self.ends, "format": self.format, "encoding": not is_default}.items():
            if is_set and name not in self.used:
                raise UnslantError(f"{option(name)} does not apply to {data}. Leave it out.")
