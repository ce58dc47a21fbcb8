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
from unslant.models import load
from unslant.records import Document
from unslant.registry import build
from unslant.registry.component import Kind
from unslant.tagging import as_tagger
from unslant.testing import estimators, executors, formats, maskers, mitigators, models, rules, taggers, tasks
from unslant.testing.case import Case, Fault, checks_in, samples_of

__all__ = ["Check", "checks"]

_MODULES = estimators, executors, formats, maskers, mitigators, models, rules, taggers, tasks
_BY_KIND = {module.__name__.rpartition(".")[2].removesuffix("s"): module for module in _MODULES}


class Check:
    """One demand on a component, from `checks`. `__name__` names it, and `__doc__` says what it demands."""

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
        task: str | None = None,
        files: Iterable[PathLike] = (),
        tolerance: float = 1e-4,
    ) -> None:
        """Try the component.

        Args:
            component: The object, or its name as users type it.
            records: At least two records to try it on, if the built-in ones do not suit it.
            task: The task whose built-in records to use in place of pairs, where the component does not say.
            files: Samples for a format. They are needed if it does not write.
            tolerance: How far two scores may differ and still be the same.

        Raises:
            AssertionError: The component falls short. The message says how.
            UnslantError: The check itself was given something that it cannot use.
        """
        __tracebackhide__ = True
        if isinstance(component, str):
            component = _made(self._kind, component)
        if self._kind == "tagger" and task is None and records is None:
            records = samples_of(Document)
        if isinstance(component, type) and component is not map:
            raise UnslantError(f"Give the check a {self._kind}, not its class: {component.__name__}(...).")
        if self._kind == "task" and records is None:
            records = component.samples()
        paths = [Path(path) for path in ([files] if isinstance(files, str | Path) else files)]
        case = Case.of(component, records, task, paths, tolerance)
        heading = f"The {self._kind} fails {self.__name__}. {self.__doc__}"
        try:
            self._function(case)
        except Fault as fault:
            raise AssertionError(f"{heading}\n{fault}") from fault.__cause__
        except Exception as error:
            raise AssertionError(f"{heading}\n{type(error).__name__}: {error}") from error


def _made(kind: Kind, spec: str) -> Any:
    if kind == "model":
        return load(spec)
    return as_tagger(spec) if kind == "tagger" else build(kind, spec)


def checks(kind: Kind) -> list[Check]:
    """The conformance checks for a kind of component, such as "model", "format" or "task"."""
    if kind not in _BY_KIND:
        raise unknown("kind of component", kind, _BY_KIND)
    return [Check(kind, function) for function in checks_in(_BY_KIND[kind])]
