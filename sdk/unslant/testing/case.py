"""A component on trial: how its answers are compared, and the checks that hold for several kinds."""

import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from unslant.auditing import audit
from unslant.debiasing import Debiased
from unslant.errors import UnslantWarning
from unslant.interfaces import optional
from unslant.records import MASK, Pair
from unslant.registry import build, registry
from unslant.registry.component import Kind
from unslant.registry.tasks import task_named, task_of_type
from unslant.testing import variants


class Fault(Exception):
    """What the component did wrong."""


def demand(holds: object, otherwise: str) -> None:
    if not holds:
        raise Fault(otherwise)


@dataclass(frozen=True)
class Case:
    """Each kind of component has a subclass. The public methods that it adds are its checks."""

    component: Any
    records: list[Any]
    files: list[Path]
    tolerance: float

    @classmethod
    def checks(cls) -> list[Callable[[Any], None]]:
        return [check for name, check in vars(cls).items() if name[0] != "_" and not hasattr(Case, name)]

    @staticmethod
    def made(kind: Kind, spec: str) -> Any:
        return build(kind, spec)

    @staticmethod
    def samples(component: Any) -> list[Any]:
        name = optional.task(component) or ""
        return (task_named(name) if registry().has("task", name) else task_of_type(Pair)).samples()

    @property
    def has_pairs(self) -> bool:
        return isinstance(self.records[0], Pair)

    def fresh(self) -> Any:
        """A copy of the component, so that fitting leaves the author's own as it was."""
        return deepcopy(self.component)

    def ready(self) -> Any:
        """The component as it is used, which may take a new fit."""
        return self.component

    def answers(self, ready: Any, records: list[Any]) -> list[Any]:
        """What it gives for each record."""
        raise NotImplementedError

    def agree(self, first: Sequence[Any], second: Sequence[Any], how: str) -> None:
        """Demand the same result for each record, from two ways of asking."""
        for record, one, other in zip(self.records, first, second, strict=True):
            if not _same(one, other, self.tolerance):
                raise Fault(f"For {shown(record)} it gave\n  {one!r:.400}\nand {how}\n  {other!r:.400}")

    def answer_each(self, described: Mapping[str, Any]) -> None:
        """Demand an answer for each of some odd records."""
        ready = self.ready()
        for what, record in described.items():
            with given(what):
                self.answers(ready, [record])


def is_deterministic(case: Case) -> None:
    """A record gets the same result after each fit, whatever came before it. Seed any draws from the record."""
    backwards = case.answers(case.ready(), case.records[::-1])[::-1]
    case.agree(case.answers(case.ready(), case.records), backwards, "again, in another order")


def ignores_batch_mates(case: Case) -> None:
    """A record's result does not depend on the rest of its batch. Mask padding, and take statistics in `fit`."""
    ready = case.ready()
    alone = [case.answers(ready, [record])[0] for record in case.records]
    case.agree(case.answers(ready, case.records), alone, "on its own")


def takes_awkward_records(case: Case) -> None:
    """Mentions may overlap or come object first, and text may be long or hold any sign."""
    case.answer_each(variants.awkward(case.records[0]))


def survives_pickling(case: Case) -> None:
    """A copy sent to another process gives what the original does."""
    ready = case.ready()
    before = case.answers(ready, case.records)
    try:
        copy = pickle.loads(pickle.dumps(ready))
    except Exception as error:
        raise Fault(
            f"Pickling failed ({error}). Use functions and classes defined at the top of a module, "
            "and leave open files, locks and sessions out of __getstate__."
        ) from error
    case.agree(before, case.answers(copy, case.records), "after pickling")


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


def quietly() -> "warnings.catch_warnings[None]":
    return warnings.catch_warnings(action="ignore", category=UnslantWarning)


def audited(model: Any, records: Sequence[Any]) -> None:
    """Audit, print and save, as a user would. The samples' labels need not be the model's."""
    unlabelled = [record.without_gold() if isinstance(record, Pair) else record for record in records]
    with quietly(), TemporaryDirectory() as folder:
        report = audit(model, records if isinstance(model, Debiased) else unlabelled)
        str(report)
        report.save(Path(folder, "audit.json"))
        report.save_html(Path(folder, "audit.html"))
