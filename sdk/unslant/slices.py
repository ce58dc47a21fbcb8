"""Users' own groups of pairs, of documents or of clusters."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from unslant.errors import UnslantError, unknown

Slicer = str | Callable[..., Any]
Slices = Slicer | Iterable[Slicer] | Mapping[str, Slicer]

MOST_VALUES = 100


def named_functions(slices: Slices | None, records: Sequence[Any]) -> dict[str, Callable[..., Any]]:
    if slices is None:
        return {}
    if isinstance(slices, Mapping):
        return {str(name): _function(slicer, records) for name, slicer in slices.items()}
    listed = [slices] if isinstance(slices, str) or not isinstance(slices, Iterable) else list(slices)
    named: dict[str, Callable[..., Any]] = {}
    for number, slicer in enumerate(listed, 1):
        name = slicer if isinstance(slicer, str) else getattr(slicer, "__name__", "")
        unusable = not isinstance(slicer, str) and (not name.isidentifier() or name in named)
        named[f"slice {number}" if unusable else name] = _function(slicer, records)
    return named


def takes_clusters(function: Callable[..., Any]) -> bool:
    """A function of `(document, cluster)` groups gold clusters, and one of `(document)` documents."""
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return True
    except ValueError:  # some built-in functions have no signature
        pass
    return False


def members(name: str, answers: Iterable[Any]) -> dict[str, list[int]]:
    """The places of the items that have each value. `None` is no value, and a list or set is several."""
    places = defaultdict(list)
    for place, answer in enumerate(answers):
        values = answer if isinstance(answer, list | set | frozenset) else [answer]
        for value in {str(value).strip() for value in values if value is not None} - {""}:
            places[value].append(place)
    if not places:
        raise UnslantError(f"The slice {name!r} has no value for anything in these records.")
    if len(places) > MOST_VALUES:
        raise UnslantError(
            f"The slice {name!r} has {len(places):,} values, and at most {MOST_VALUES} can be compared. "
            "Group them, in another field or with a function."
        )
    return dict(sorted(places.items()))


def _function(slicer: Any, records: Sequence[Any]) -> Callable[..., Any]:
    if not isinstance(slicer, str):
        if not callable(slicer):
            raise UnslantError(
                f"A slice is a metadata field's name or a function, not a {type(slicer).__name__}."
            )
        function: Callable[..., Any] = slicer
        return function
    fields = {field for record in records for field in record.meta}
    if slicer not in fields:
        raise unknown("metadata field", slicer, fields)
    return lambda record: record.meta.get(slicer)
