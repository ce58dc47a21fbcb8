"""The members that a component may have beyond its interface.

Each is declared by a protocol, and read by the function below it and nowhere else. The functions do not use
`isinstance`, which overlooks a model that forwards its members, and takes an option named `fit` for a method.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from unslant.errors import UnslantError
from unslant.interfaces import BiasEstimator, Evidence

EvidenceFor = Callable[[Sequence[Any], Mapping[str, BiasEstimator[Any]]], Evidence[Any]]


def method(component: object, name: str) -> Callable[..., Any] | None:
    found = getattr(component, name, None)
    return found if callable(found) else None


# Models


class Batched(Protocol):
    """A model that takes another number of records in one call than 32."""

    batch_size: int


def batch_size(model: object) -> int:
    size: int = getattr(model, "batch_size", 32)
    return size


class HasNegative(Protocol):
    """A relation model whose "no relation" label is not `no_relation`, `Other` or `NA`."""

    negative: str | None


def negative(model: object) -> str | None:
    return getattr(model, "negative", None)


class NameBlind(Protocol):
    """A relation model that sets `sees_names` to false, since the words of a mention cannot reach it."""

    sees_names: bool


def sees_names(model: object) -> bool:
    return bool(getattr(model, "sees_names", True))


class MultiLabel(Protocol):
    """A relation model that sets `multi_label`: each label whose logit is above 0 holds."""

    multi_label: bool


def multi_label(model: object) -> bool:
    return bool(getattr(model, "multi_label", False))


class AnswersInWords(Protocol):
    """A relation model that may answer a pair with a label's name in place of a row of scores.

    `labels_only` is true if it never gives scores, and `None` if only its answers can tell.
    """

    labels_only: bool | None


def labels_only(model: object) -> bool | None:
    return getattr(model, "labels_only", False)


class Metered(Protocol):
    """A model whose calls cost money or time. A job says how many it will make before it starts."""

    def count_calls(self, records: Sequence[Any], /) -> int:
        """How many of these distinct records it has no cached answer for."""


def call_counter(model: object) -> Callable[[Sequence[Any]], int] | None:
    return method(model, "count_calls")


class Samples(Protocol):
    """A model that sets `samples`, since it may answer one input in several ways. An audit measures how often.

    `resampled` is needed only by a model with a cache.
    """

    samples: bool

    def resampled(self) -> Any:
        """The same model, but with none of the answers that this one has given."""


def second_draw(model: object) -> Any | None:
    """The model to ask for second answers, if they can differ. Some find that out only by answering."""
    if getattr(model, "samples", False) is not True:
        return None
    again = method(model, "resampled")
    return again() if again else model


class CountsCharacters(Protocol):
    """A resolver that finds mentions in running text, so that one may lie inside a word, as `she` in `she's`."""

    def in_characters(self, documents: Sequence[Any], /) -> Any:
        """The clusters of each document, with each mention as `(start, end)` in `document.text`."""


def in_characters(model: object) -> Callable[[Sequence[Any]], Any] | None:
    return method(model, "in_characters")


class LowPrecision(Protocol):
    """A relation model whose decisions closer than `rerun_margin` logits are made again in full precision."""

    rerun_margin: float

    def in_fp32(self, records: Sequence[Any], /) -> Any:
        """The logits, in full precision."""


def rerun_margin(model: object) -> float:
    return getattr(model, "rerun_margin", 0) or 0


def in_fp32(model: object) -> Callable[[Sequence[Any]], Any]:
    if found := method(model, "in_fp32"):
        return found
    raise UnslantError(f"The model {type(model).__name__} has rerun_margin, so it needs in_fp32(records).")


class Exportable(Protocol):
    """A model that serves `unslant export`."""

    def export(self, folder: Path, /) -> Any:
        """Save its preprocessing in the folder, and return its torch network."""


def can_export(model: object) -> bool:
    return method(model, "export") is not None


# Estimators and rules


class Learns(Protocol):
    """An estimator or a rule that learns from the data before it is used."""

    def fit(self, records: Sequence[Any], /) -> None:
        """Learn from the records. An estimator is given the dev set without its gold annotation."""


def learns(component: object) -> bool:
    return method(component, "fit") is not None


class UsesSubstitutes(Protocol):
    """An estimator that puts other names into pairs. The audit swaps in none of them, which would flatter it."""

    def substitute_names(self) -> Iterable[tuple[str, ...]]:
        """Each name, as its words."""


def substitute_names(estimators: Iterable[object]) -> set[tuple[str, ...]]:
    methods = filter(None, (method(estimator, "substitute_names") for estimator in estimators))
    return {tuple(name) for names in methods for name in names()}


class HoldsNames(Protocol):
    """An estimator or a mitigator that sets `holds_names`, since its saved state has users' text in it."""

    holds_names: bool


def holds_names(component: object) -> bool:
    return bool(getattr(component, "holds_names", False))


# Mitigators


class ForOneTask(Protocol):
    """A mitigator or a rule that serves only the task of this name."""

    task: str


def task(component: object) -> str | None:
    found: Any = getattr(component, "task", None)
    return found if isinstance(found, str) else None


class TakesLabels(Protocol):
    """A mitigator that sets `takes_labels`, since it makes sense for a model that gives no scores."""

    takes_labels: bool


def takes_labels(mitigator: object) -> bool:
    return bool(getattr(mitigator, "takes_labels", False))


class ExpandsDev(Protocol):
    """A mitigator that is fitted on more than the dev set, such as on altered copies of it."""

    def expand(self, dev: Sequence[Any], /) -> Iterable[Any]:
        """The annotated records to fit on, in the place of dev."""


def expanded(mitigator: object, dev: Sequence[Any]) -> list[Any]:
    expand = method(mitigator, "expand")
    return list(expand(dev) if expand else dev)


class Gathers(Protocol):
    """A mitigator that makes its own evidence, to skip the passes that cannot change an answer."""

    def gather(self, records: Sequence[Any], run: EvidenceFor, /) -> Evidence[Any]:
        """The evidence for `apply`, from calls of `run(records, estimators)`."""


def gatherer(mitigator: object) -> Callable[[Sequence[Any], EvidenceFor], Evidence[Any]] | None:
    return method(mitigator, "gather")


class HasSummary(Protocol):
    """A mitigator that says what fitting found."""

    def summary(self) -> str:
        """A sentence or two, which `fit` and the audit print."""


def summary(mitigator: object) -> str | None:
    describe = method(mitigator, "summary")
    return str(describe()) if describe else None


class HasFindings(Protocol):
    """A mitigator that puts what fitting found into an audit's JSON."""

    def findings(self) -> Mapping[str, Any]:
        """Any JSON object. No key has a set meaning."""


def findings(mitigator: object) -> dict[str, Any]:
    found: Any = (method(mitigator, "findings") or dict)()
    try:
        # NumPy's numbers and arrays have tolist.
        plain: dict[str, Any] = json.loads(
            json.dumps(dict(found), default=lambda value: value.tolist()), parse_constant=lambda _: None
        )
    except (AttributeError, TypeError, ValueError) as error:
        raise UnslantError(
            f"{type(mitigator).__name__}.findings() must return a dictionary that JSON can hold ({error})."
        ) from error
    return plain
