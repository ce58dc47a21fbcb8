"""Finds the task of a model, a record or a saved report."""

from functools import cache
from typing import Any

from unslant.errors import UnslantError
from unslant.interfaces import optional
from unslant.interfaces.task import Task
from unslant.registry import registry
from unslant.registry.component import Component


@cache
def _built(component: Component) -> Task:
    task: Task = component.build({})
    return task


def task_named(name: str) -> Task:
    return _built(registry().get("task", name))


def all_tasks() -> list[Task]:
    return [_built(component) for component in registry().of_kind("task") if not component.missing]


def task_of(model: Any) -> Task:
    name = optional.task(model)
    if name is None or not registry().has("task", name):
        why = "" if name is None else f", since no plugin has the task {name!r}"
        raise UnslantError(
            f"A {type(model).__name__} is not a model that unslant can run{why}. Make one with unslant.load, "
            "or with unslant.wrap(function, labels=[...])."
        )
    return task_named(name)


def task_of_record(record: Any) -> Task:
    return task_of_type(type(record))


def task_of_type(record_type: type) -> Task:
    """The task that lists this class of record, or else its nearest base class."""
    for kind in record_type.__mro__:
        for task in all_tasks():
            if kind in task.record_types:
                return task
    raise UnslantError(f"Give records, such as those of unslant.read(path), not a {record_type.__name__}.")
