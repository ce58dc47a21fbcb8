"""The contracts of the interfaces, as checks that can be run. They need no test framework. With pytest:

```
@pytest.mark.parametrize("check", checks("model"))
def test_conforms(check, my_model):
    check(my_model)
```
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from unslant.errors import UnslantError, unknown
from unslant.files import PathLike
from unslant.interfaces import Task
from unslant.models import load
from unslant.registry import build
from unslant.registry.component import Kind
from unslant.testing import estimators, formats, maskers, mitigators, models, rules
from unslant.testing.case import Case, Fault

__all__ = ["Check", "checks"]

_CHECKS: dict[Kind, list[Callable[[Case], None]]] = {
    "model": models.CHECKS,
    "masker": maskers.CHECKS,
    "estimator": estimators.CHECKS,
    "mitigator": mitigators.CHECKS,
    "rule": rules.CHECKS,
    "format": formats.CHECKS,
}


class Check:
    """One demand on a component. `__name__` names it, and `__doc__` says what it demands."""

    def __init__(self, kind: Kind, function: Callable[[Case], None]) -> None:
        self._kind, self._function = kind, function
        self.__name__, self.__doc__ = function.__name__, function.__doc__

    def __repr__(self) -> str:
        return f"<{self._kind} check {self.__name__}>"

    def __call__(
        self,
        component: Any,
        *,
        records: Iterable[Any] | None = None,
        task: Task | None = None,
        files: Iterable[PathLike] = (),
        tolerance: float = 1e-4,
    ) -> None:
        """Raise `AssertionError`, with the cause, if the component falls short.

        `component` is the object, or its name as users type it. It is tried on `records`, or else on
        built-in ones of its `task`: pairs, unless it or you say "coref". `files` are samples for a format.
        `tolerance` is how far two scores may differ and still be the same.
        """
        __tracebackhide__ = True
        if isinstance(component, str):
            component = load(component) if self._kind == "model" else build(self._kind, component)
        if isinstance(component, type):
            raise UnslantError(f"Give the check a {self._kind}, not its class: {component.__name__}(...).")
        paths = [Path(path) for path in ([files] if isinstance(files, str | Path) else files)]
        case = Case.of(component, records, task, paths, tolerance)
        heading = f"The {self._kind} fails {self.__name__}. {self.__doc__}"
        try:
            self._function(case)
        except Fault as fault:
            raise AssertionError(f"{heading}\n{fault}") from fault.__cause__
        except Exception as error:
            raise AssertionError(f"{heading}\n{type(error).__name__}: {error}") from error


def checks(kind: Kind) -> list[Check]:
    """The checks for a "model", "masker", "estimator", "mitigator", "rule" or "format"."""
    if kind not in _CHECKS:
        raise unknown("kind of component", kind, _CHECKS)
    return [Check(kind, function) for function in _CHECKS[kind]]
