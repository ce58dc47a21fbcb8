"""Users' own groups of pairs, of documents or of clusters."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from unslant.errors import UnslantError, unknown
from unslant.figures import estimate, estimates
from unslant.report.blocks import direction
from unslant.report.requirements import folded

Slicer = str | Callable[..., Any]
Slices = Slicer | Iterable[Slicer] | Mapping[str, Slicer]
BySlice = Mapping[str, Mapping[str, Mapping[str, Any]]]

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
    """The places of the items that have each value. `None` is no value, and a list or set is several.

    Values that differ only in case are one, under the commonest spelling.
    """
    spelt = defaultdict(list)
    for place, answer in enumerate(answers):
        for value in answer if isinstance(answer, list | set | frozenset) else [answer]:
            if value is not None and value == value and str(value).strip():  # NaN is a table's empty cell
                spelt[str(value).strip()].append(place)
    places: dict[str, set[int]] = defaultdict(set)
    commonest: dict[str, str] = {}
    for value in sorted(spelt, key=lambda value: (-len(spelt[value]), value)):
        places[commonest.setdefault(folded(value), value)].update(spelt[value])
    if not places:
        raise UnslantError(f"The slice {name!r} has no value for anything in these records.")
    if len(places) > MOST_VALUES:
        raise UnslantError(
            f"The slice {name!r} has {len(places):,} values, and at most {MOST_VALUES} can be compared. "
            "Group them, in another field or with a function."
        )
    return {value: sorted(places[value]) for value in sorted(places)}


def slice_results(inside: BySlice, judged: Mapping[str, int], rest: BySlice | None = None) -> dict[str, Any]:
    """What a report needs for requirements on slices, and for its verdict on those that are clearly worse.

    Args:
        inside: For each slice and each of its values, the figures by their names in `metrics`, which may be nested.
        judged: The names of those that the verdict looks at, with 1 if more is better and -1 if less is.
        rest: The judged figures of all other records. Without it, `inside` are B minus A.
    """
    gaps = {
        (name, value, figure): own[figure] if rest is None else own[figure] - rest[name][value][figure]
        for name, values in inside.items()
        for value, own in values.items()
        for figure in judged
        if figure in own and (rest is None or figure in rest[name].get(value, ()))
    }
    worse: list[dict[str, Any]] = [
        {"slice": name, "value": value, "figure": figure, "gap": gap}
        for (name, value, figure), each in gaps.items()
        if each.value * judged[figure] < 0 and direction(gap := estimate(each, len(gaps))) == -judged[figure]
    ]
    worse.sort(key=lambda each: -min(abs(each["gap"]["low"]), abs(each["gap"]["high"])))
    return {"by_slice": estimates(inside), "worse_slices": worse}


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
