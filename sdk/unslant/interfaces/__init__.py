"""The interfaces. They are structural: nothing needs to inherit from them.

    file -> records -> counterfactual records -> model -> outputs -> mitigator -> predictions -> report

`R` is the task's record, such as a `Pair` or a `Document`. `optional` declares what else a component may have.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, Protocol, TypeVar, runtime_checkable

from unslant.records import Document, Edit, Span

R = TypeVar("R")
R_contra = TypeVar("R_contra", contravariant=True)


class Model(Protocol[R_contra]):
    """A trained model of any task. It knows nothing of debiasing, and never sees gold annotation.

    A relation model also has `labels`, the names of its columns. `unslant.plugin.optional` declares the other
    members that a model may have.

    Example:
        >>> import unslant
        >>> class Keyword:
        ...     task = "relations"
        ...     labels = ["no_relation", "employee_of"]
        ...
        ...     def __call__(self, pairs):
        ...         return [[0, 4] if "joined" in pair.tokens else [4, 0] for pair in pairs]
        >>> pair = unslant.Pair.from_text("Ada joined Acme.", (0, 3), (11, 15))
        >>> unslant.Debiased(Keyword()).predict([pair])[0].label
        'employee_of'
    """

    @property
    def task(self) -> str:
        """The name of its task."""

    def __call__(self, records: Sequence[R_contra], /) -> Any:
        """Logits of shape `(len(records), len(labels))` for pairs, or the clusters of each document.

        The word `MASK` stands for the model's own mask token, and a counterfactual's mention may be empty.
        """


class LabelledModel(Model[R_contra], Protocol):
    """A model with fixed labels, as a relation model is."""

    @property
    def labels(self) -> Sequence[str]: ...


class Masker(Protocol[R]):
    """An intervention: the same record with something hidden or taken away."""

    def __call__(self, record: R, /) -> R:
        """The counterfactual of a record, which comes without its gold annotation. A pair keeps its entity types."""


class BiasEstimator(Protocol[R]):
    """A way to turn a model's answers on counterfactual records into a bias term.

    It never calls the model: the core removes duplicates and makes the batches. One that learns from the
    dev set also has `fit(records)` and is `Stateful`.
    """

    def counterfactuals(self, record: R, /) -> Sequence[R]:
        """What the model is to be asked: any number of altered copies, the same ones each time."""

    def estimate(self, record: R, counterfactuals: Sequence[R], outputs: Sequence[Any], /) -> Any:
        """One record's term, from the model's output for each copy. For a pair it is a number for each label.

        Other terms share the outputs, so leave them as they are.
        """


@dataclass(frozen=True)
class Evidence(Generic[R]):
    """All that a mitigator sees, so that a search never runs the model again.

    Args:
        records: The pairs or documents, without their gold annotation.
        outputs: The model's own outputs: an array with a row per pair and a column per label, or a list with
            the clusters of each document.
        terms: Each estimator's terms under its name, as an array or a list like `outputs`.
        labels: The names of the columns. Documents have none.
        negative: The column of the "no relation" label, if there is one.
        labels_only: Whether the model gave no scores. A row is then 0 for the label that it named and far
            below for the others, or level where it named none.
    """

    records: Sequence[R]
    outputs: Any
    terms: Mapping[str, Any]
    labels: tuple[str, ...] = ()
    negative: int | None = None
    labels_only: bool = False


class Mitigator(Protocol[R]):
    """A way to combine a model's real outputs with bias terms. One that is to be saved is also `Stateful`.

    `unslant.plugin.optional` declares the other members that a mitigator may have.
    """

    def terms(self) -> Mapping[str, BiasEstimator[R]]:
        """An estimator for each term that it needs, by name. The core fits and keeps them.

        It is asked again after `fit`, when it may need fewer.
        """

    def fit(self, evidence: Evidence[R], gold: Any, /) -> None:
        """Learn from the dev set.

        For pairs, `gold` is an array of label columns, with -1 for a label that the model lacks. For documents it
        is a list of their clusters.
        """

    def apply(self, evidence: Evidence[R], /) -> Any:
        """New outputs, in the form of `evidence.outputs`. A record's result must not depend on the others."""


class AugmentationRule(Protocol[R_contra]):
    """A way to rewrite a record. It only proposes edits: the core makes them, and moves the spans."""

    def __call__(self, record: R_contra, random: Random, /) -> Iterable[Edit]:
        """Edits that do not overlap, or none to decline. `random` is the only source of chance that it may use."""


class Tagger(Protocol):
    """A finder of named entities and their types."""

    def __call__(self, documents: Sequence[Document], /) -> Sequence[Sequence[Span]]:
        """The entities of each document, which is most often a sentence, as typed spans of its words."""


class Executor(Protocol):
    """A way to share work among processes. The built-in `map` is one, which shares nothing."""

    def __call__(self, function: Callable[[Any], Any], chunks: Iterable[Any], /) -> Iterable[Any]:
        """The function's result for each chunk, in order.

        Both can be pickled. The chunks can be read only once, and may not all fit in memory. An `UnslantError` is
        raised again with its message.
        """


@runtime_checkable
class Stateful(Protocol):
    """A mitigator or an estimator whose fitted state is JSON, so that a debiaser can be saved.

    It sets `holds_names = True` if the state has users' text in it.
    """

    def get_state(self) -> dict[str, Any]:
        """All that `fit` learnt, as JSON."""

    def set_state(self, state: Mapping[str, Any], /) -> None:
        """Take back what `get_state` returned, after a round trip through JSON."""
