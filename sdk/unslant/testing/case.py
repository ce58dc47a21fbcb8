"""What a check is given, and how it compares and complains."""

import json
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, fields, is_dataclass
from inspect import isfunction
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, Self

import numpy as np

from unslant.auditing import audit
from unslant.debiasing import Debiased
from unslant.errors import UnslantError, UnslantWarning
from unslant.interfaces import optional
from unslant.records import MASK, Pair
from unslant.records.listing import as_records
from unslant.registry import registry
from unslant.registry.tasks import all_tasks, task_named, task_of_record


class Fault(Exception):
    """What the component did wrong."""


def demand(holds: object, otherwise: str) -> None:
    if not holds:
        raise Fault(otherwise)


def checks_in(module: ModuleType) -> list[Callable[["Case"], None]]:
    """A module's checks are its public functions."""
    own = (each for each in vars(module).values() if isfunction(each) and each.__module__ == module.__name__)
    return [function for function in own if not function.__name__.startswith("_")]


def samples_of(record_type: type) -> list[Any]:
    return next(task for task in all_tasks() if record_type in task.record_types).samples()


@dataclass(frozen=True)
class Case:
    component: Any
    records: list[Any]
    files: list[Path]
    tolerance: float

    @classmethod
    def of(
        cls,
        component: Any,
        records: Iterable[Any] | None,
        task: str | None,
        files: list[Path],
        tolerance: float,
    ) -> Self:
        if records is None:
            own = optional.task(component) or ""
            name = task or (own if registry().has("task", own) else None)
            return cls(
                component, samples_of(Pair) if name is None else task_named(name).samples(), files, tolerance
            )
        listed = as_records(records, object)
        if len(listed) < 2:
            raise UnslantError("The checks need at least two records, and work best with different lengths.")
        kind = task_of_record(listed[0]).record_types[0]
        return cls(component, deepcopy(as_records(listed, kind, "A check")), files, tolerance)

    @property
    def has_pairs(self) -> bool:
        return isinstance(self.records[0], Pair)

    def fresh(self) -> Any:
        """A copy of the component, so that fitting leaves the author's own as it was."""
        return deepcopy(self.component)

    def agree(self, first: Sequence[Any], second: Sequence[Any], how: str) -> None:
        """Demand the same result for each record, from two ways of asking."""
        for record, one, other in zip(self.records, first, second, strict=True):
            if not _same(one, other, self.tolerance):
                raise Fault(f"For {shown(record)} it gave\n  {one!r:.400}\nand {how}\n  {other!r:.400}")


def _same(one: Any, other: Any, tolerance: float) -> bool:
    if isinstance(one, np.ndarray | float) and isinstance(other, np.ndarray | float):
        return np.shape(one) == np.shape(other) and np.allclose(
            one, other, rtol=0, atol=tolerance, equal_nan=True
        )
    if is_dataclass(one) and type(one) is type(other):
        return all(_same(getattr(one, f.name), getattr(other, f.name), tolerance) for f in fields(one))
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(_same(one[key], other[key], tolerance) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(_same(a, b, tolerance) for a, b in zip(one, other, strict=True))
    return bool(one == other)


def shown(record: Any) -> str:
    text = record.text.replace(MASK, "<MASK>")
    return repr(text if len(text) <= 70 else f"{text[:70]}...")


@contextmanager
def given(what: str) -> Iterator[None]:
    """Says which input it was that the component failed on."""
    try:
        yield
    except Fault:
        raise
    except Exception as error:
        raise Fault(f"Given {what}, it failed with {type(error).__name__}: {error}") from error


@contextmanager
def untouched(what: str, value: Any) -> Iterator[None]:
    before = deepcopy(value)
    yield
    demand(_same(before, value, 0), f"It changed {what} in place. Work on a copy.")


def repickled(component: Any) -> Any:
    try:
        return pickle.loads(pickle.dumps(component))
    except Exception as error:
        raise Fault(
            f"Pickling failed ({error}). Use functions and classes defined at the top of a module, "
            "and leave open files, locks and sessions out of __getstate__."
        ) from error


def audited(model: Any, records: Sequence[Any]) -> None:
    """Audit, print and save, as a user would. The samples' labels need not be the model's."""
    unlabelled = [record.without_gold() if isinstance(record, Pair) else record for record in records]
    with warnings.catch_warnings(action="ignore", category=UnslantWarning), TemporaryDirectory() as folder:
        report = audit(model, records if isinstance(model, Debiased) else unlabelled)
        str(report)
        report.save(Path(folder, "audit.json"))
        report.save_html(Path(folder, "audit.html"))


def through_json(what: str, value: Any) -> Any:
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise Fault(f"{what} is not JSON ({error}). Turn arrays into lists with .tolist().") from error


def admit_names(state: Any, records: Sequence[Any], admitted: bool) -> None:
    """Demand that a state which holds a name from the records says so."""
    saved = json.dumps(state, ensure_ascii=False).casefold()
    for record in records:
        spans = (
            (record.subject, record.object) if isinstance(record, Pair) else sum(record.clusters or (), ())
        )
        for word in (word for span in spans for word in record.words(span)):
            is_name = word.istitle() and len(word) > 5
            demand(
                admitted or not (is_name and word.casefold() in saved),
                f"Its state holds {word!r} from the data. Set holds_names = True, so that users are told.",
            )
