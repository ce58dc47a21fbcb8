"""What differs between relations and coreference, behind one face, so that debiasing is written once."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from unslant.errors import UnslantError
from unslant.interfaces import Evidence


class TaskOfModel(Protocol):
    """A task, bound to one model's labels."""

    record_type: type

    def check_batch(self, records: Sequence[Any], answer: Any) -> Sequence[Any]:
        """The model's answer as an output per record, or an error that says what is wrong with it."""

    def evidence(
        self, records: Sequence[Any], outputs: Sequence[Any], terms: Mapping[str, Sequence[Any]]
    ) -> Evidence[Any]: ...

    def annotated(self, records: Sequence[Any]) -> list[Any]:
        """The records that a mitigator can be fitted on."""

    def gold(self, records: Sequence[Any]) -> Any: ...

    def predictions(self, records: Sequence[Any], outputs: Any) -> list[Any]: ...

    def signature(self) -> dict[str, Any]:
        """What a saved debiaser remembers of its model."""

    def check_signature(self, saved: Mapping[str, Any]) -> None: ...


def task_of(model: Any) -> TaskOfModel:
    task = getattr(model, "task", None)
    if task == "relations":
        from unslant.relations.task import RelationTask

        return RelationTask(model)
    if task == "coref":
        from unslant.coref.task import CorefTask

        return CorefTask()
    raise UnslantError(
        f"A {type(model).__name__} is not a model that unslant can run. Make one with unslant.load, "
        "or with unslant.wrap(function, labels=[...])."
    )


def as_records(records: Any, record_type: type, needed_by: str = "This model") -> list[Any]:
    """The records as a list, having checked that they are of the right kind."""
    if isinstance(records, str) or not hasattr(records, "__iter__"):
        raise UnslantError(
            f"Give a list of records, such as unslant.read(path), not a {type(records).__name__}."
        )
    listed = list(records)
    for record in listed:
        if not isinstance(record, record_type):
            raise UnslantError(
                f"{needed_by} takes {record_type.__name__} records, and was given a {type(record).__name__}. "
                "Relation models take pairs, and coreference resolvers documents; "
                "a function wrapped without labels= is taken for a resolver."
            )
    return listed
