"""The flags that say how a command reads its data."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from typer import Option

from unslant.errors import UnslantError
from unslant.interfaces import Model, Tagger

if TYPE_CHECKING:
    from unslant.data.options import ReadOptions


@dataclass(frozen=True)
class Reader:
    """Reads a command's data as its flags say. With a `tagger`, plain text gives the task's records."""

    format: Annotated[
        str | None, Option(metavar="NAME", help="The input's format, if it is not recognised.")
    ] = None
    negative: Annotated[
        str | None,
        Option(metavar="LABEL", help="The no-relation label, if it is not no_relation, Other or NA."),
    ] = None
    skip_invalid: Annotated[
        bool, Option("--skip-invalid", help="Leave out faulty records, and count them.")
    ] = False
    encoding: Annotated[str, Option(metavar="NAME", help="The input's text encoding.")] = "utf-8"
    ends: Annotated[
        str | None,
        Option(metavar="inclusive|exclusive", help="What end offsets mean, where a file leaves it open."),
    ] = None
    _: KW_ONLY
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="Which column is which, such as text=narrative. Repeats."),
    ] = None
    undirected: Annotated[
        list[str] | None, Option(metavar="LABEL|all", help="A relation that has no direction. Repeats.")
    ] = None
    task: str | None = None
    tagger: Tagger | None = None
    # A flag has to apply to one of the command's inputs, not to each.
    _used: set[str] = field(default_factory=set)

    def for_model(self, model: Model[Any], tagger: Tagger | None = None) -> Self:
        """Reads the model's kind of record, and gives its negative label to the pairs that a file does not list."""
        from unslant.registry.tasks import task_of

        return replace(self, task=model.task, negative=task_of(model).bind(model).negative, tagger=tagger)

    def stream(self, path: str | Path, *, gold: bool = False, convert: bool = True) -> Iterator[Any]:
        from unslant.data import storage
        from unslant.registry.tasks import task_named

        options = self._options()
        # That column is in the file of predictions.
        columns = {role: name for role, name in options.columns.items() if role != "prediction"}
        records = storage().read(path, replace(options, columns=columns, gold=gold))
        yield from task_named(self.task).convert(records, self.tagger) if self.task and convert else records

    def read(self, path: str | Path) -> list[Any]:
        """Annotated records. Where the file has both gold labels and predictions, the gold."""
        return list(self.stream(path, gold=True))

    def predictions(self, path: str | Path) -> list[Any]:
        """A model's answers. Where the file has both gold labels and predictions, the predictions."""
        from unslant.data import storage

        return list(storage().read(path, replace(self._options(), format=None, predicted=True)))

    def flags(self) -> list[tuple[str, str | None]]:
        """What another command needs to read such data."""
        return [
            ("negative", self.negative),
            ("format", self.format),
            *(("column", each) for each in self.column or ()),
            *(("undirected", each) for each in self.undirected or ()),
            ("encoding", None if self.encoding == "utf-8" else self.encoding),
            ("ends", self.ends),
        ]

    def _options(self) -> "ReadOptions":
        from unslant.data.options import ReadOptions

        columns: dict[str, str] = {}
        for assignment in self.column or ():
            role, _, name = map(str.strip, assignment.partition("="))
            if not (role and name):
                raise UnslantError(f"Write --column ROLE=NAME, such as text=narrative, not {assignment!r}.")
            if columns.setdefault(role, name) != name:
                raise UnslantError(f"--column names two columns for {role}. Keep one.")
        flags = self.format, self.negative, self.skip_invalid, self.encoding, self.ends
        more: dict[str, Any] = {"tagged": self.tagger is not None, "undirected": self.undirected or ()}
        return ReadOptions(*flags, self.task, columns, used=self._used, **more)
