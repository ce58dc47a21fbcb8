"""The contracts of the interfaces, as checks that can be run. They need no test framework. With pytest:

```
@pytest.mark.parametrize("check", checks("model"))
def test_conforms(check, my_model):
    check(my_model)
```
"""

from collections.abc import Callable, Iterable
from copy import deepcopy
from pathlib import Path
from typing import Any

from unslant.errors import UnslantError, unknown
from unslant.files import PathLike
from unslant.records.listing import as_records
from unslant.registry.component import Kind
from unslant.registry.tasks import task_named, task_of_record
from unslant.testing.case import Case, Fault
from unslant.testing.debiasing import EstimatorCase, MaskerCase, MitigatorCase
from unslant.testing.executors import ExecutorCase
from unslant.testing.formats import FormatCase
from unslant.testing.models import ModelCase, TaskCase
from unslant.testing.rewriting import RuleCase, TaggerCase

__all__ = ["Check", "checks"]

_CASES: dict[str, type[Case]] = {
    "estimator": EstimatorCase,
    "executor": ExecutorCase,
    "format": FormatCase,
    "masker": MaskerCase,
    "mitigator": MitigatorCase,
    "model": ModelCase,
    "rule": RuleCase,
    "tagger": TaggerCase,
    "task": TaskCase,
}


class Check:
    """One demand on a component, from `checks`. `__name__` names it, and `__doc__` says what it demands."""

    def __init__(self, kind: Kind, function: Callable[[Any], None]) -> None:
        self._kind, self._function = kind, function
        self.__name__, self.__doc__ = function.__name__, function.__doc__

    def __repr__(self) -> str:
        return f"<{self._kind} check {self.__name__}>"

    def __call__(
        self,
        component: Any,
        *,
        records: Iterable[Any] | None = None,
        task: str | None = None,
        files: Iterable[PathLike] = (),
        tolerance: float = 1e-4,
    ) -> None:
        """Try the component. If it falls short, an `AssertionError` says how.

        Args:
            component: The object, or its name as users type it.
            records: At least two records to try it on, if the built-in ones do not suit it.
            task: The task whose built-in records to use in place of pairs, where the component does not say.
            files: Samples for a format. They are needed if it does not write.
            tolerance: How far two scores may differ and still be the same.
        """
        __tracebackhide__ = True
        case = _CASES[self._kind]
        if isinstance(component, str):
            component = case.made(self._kind, component)
        if isinstance(component, type) and component is not map:
            raise UnslantError(f"Give the check a {self._kind}, not its class: {component.__name__}(...).")
        if records is None:
            records = case.samples(component) if task is None else task_named(task).samples()
        else:
            records = _copied(records)
        paths = [Path(path) for path in ([files] if isinstance(files, str | Path) else files)]
        heading = f"The {self._kind} fails {self.__name__}. {self.__doc__}"
        try:
            self._function(case(component, records, paths, tolerance))
        except Fault as fault:
            raise AssertionError(f"{heading}\n{fault}") from fault.__cause__
        except Exception as error:
            raise AssertionError(f"{heading}\n{type(error).__name__}: {error}") from error


def _copied(records: Iterable[Any]) -> list[Any]:
    listed = as_records(records, object)
    if len(listed) < 2:
        raise UnslantError("The checks need at least two records, and work best with different lengths.")
    return deepcopy(as_records(listed, task_of_record(listed[0]).record_types[0], "A check"))


def checks(kind: Kind) -> list[Check]:
    """The conformance checks for a kind of component, such as "model", "format" or "task"."""
    if kind not in _CASES:
        raise unknown("kind of component", kind, _CASES)
    return [Check(kind, function) for function in _CASES[kind].checks()]
