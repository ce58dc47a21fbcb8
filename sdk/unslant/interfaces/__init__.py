"""The interfaces. They are structural: nothing needs to inherit from them.

    file -> records -> counterfactual records -> model -> outputs -> mitigator -> predictions -> report

`R` is the record: a `Pair` for relations, a `Document` for coreference. A model's output for one record is a
row of logits, or clusters. The members that a component may also have are declared in `optional`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, Protocol, TypeVar, runtime_checkable

from unslant.records import Document, Edit, Span

R = TypeVar("R")
R_contra = TypeVar("R_contra", contravariant=True)


class Model(Protocol[R_contra]):
    """A relation model or a coreference resolver. It knows nothing of debiasing, and never sees gold annotation.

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
        """Answer a batch.

        Args:
            records: Pairs or documents. The word `MASK` stands for the model's own mask token, and a
                counterfactual's mention may be empty.

        Returns:
            Logits of shape `(len(records), len(labels))`, or the clusters of each document.
        """


class LabelledModel(Model[R_contra], Protocol):
    """A model with fixed labels, as a relation model is."""

    @property
    def labels(self) -> Sequence[str]: ...


class Masker(Protocol[R]):
    """An intervention: the same record with something hidden or taken away.

    Example:
        >>> from unslant import MASK, Edit, Pair
        >>> def mask_subject(pair):
        ...     return pair.edit([Edit(pair.subject.start, pair.subject.end, [MASK])])
        >>> mask_subject(Pair.from_text("Ada Obi joined Acme", (0, 7), (15, 19))).tokens == (MASK, "joined", "Acme")
        True
    """

    def __call__(self, record: R, /) -> R:
        """Make the counterfactual.

        Args:
            record: A pair or a document, without its gold annotation.

        Returns:
            A record of the same kind. A pair keeps its entity types.
        """


class BiasEstimator(Protocol[R]):
    """A way to turn a model's answers on counterfactual records into a bias term.

    It never calls the model: the core removes duplicates and makes the batches. One that learns from the
    dev set also has `fit(records)` and is `Stateful`.

    Example:
        >>> from dataclasses import replace
        >>> from unslant import Pair
        >>> class LowerCase:
        ...     def counterfactuals(self, pair):
        ...         return [replace(pair, tokens=[word.lower() for word in pair.tokens])]
        ...
        ...     def estimate(self, pair, counterfactuals, outputs):
        ...         return outputs[0]
        >>> LowerCase().counterfactuals(Pair.from_text("Ada joined Acme.", (0, 3), (11, 15)))[0].text
        'ada joined acme.'
    """

    def counterfactuals(self, record: R, /) -> Sequence[R]:
        """Say what the model is to be asked.

        Args:
            record: A pair or a document, without its gold annotation.

        Returns:
            Any number of altered copies, the same ones each time.
        """

    def estimate(self, record: R, counterfactuals: Sequence[R], outputs: Sequence[Any], /) -> Any:
        """Make one record's term.

        Args:
            record: The record itself.
            counterfactuals: Its copies.
            outputs: The model's output for each copy. Other terms share them, so leave them as they are.

        Returns:
            For a pair, a number for each label. For a document, whatever the mitigator takes.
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

    Example:
        >>> import numpy as np
        >>> from unslant import Pair
        >>> pair = Pair.from_text("Ada joined Acme.", (0, 3), (11, 15))
        >>> evidence = Evidence([pair], np.array([[1, 3]]), {"entity": np.array([[0, 5]])}, ("NA", "employee_of"), 0)
        >>> (evidence.outputs - evidence.terms["entity"]).tolist()
        [[1, -2]]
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

    Example:
        >>> import unslant
        >>> from unslant.plugin import build
        >>> class HalfTheNames:
        ...     def terms(self):
        ...         return {"entity": build("estimator", "entity")}
        ...
        ...     def fit(self, evidence, gold):
        ...         pass
        ...
        ...     def apply(self, evidence):
        ...         return evidence.outputs - evidence.terms["entity"] / 2
        >>> model = unslant.wrap(lambda pairs: [[len(p.tokens), 3] for p in pairs], ["NA", "employee_of"])
        >>> dev = [unslant.Pair.from_text("Ada joined Acme.", (0, 3), (11, 15), "employee_of")]
        >>> unslant.debias(model, dev, HalfTheNames()).summary
        'Fitted HalfTheNames.'
    """

    def terms(self) -> Mapping[str, BiasEstimator[R]]:
        """Say which terms it needs. It is asked again after `fit`, when it may need fewer.

        Returns:
            An estimator under each term's name. They may be made anew in each call: the core fits and keeps them.
        """

    def fit(self, evidence: Evidence[R], gold: Any, /) -> None:
        """Learn from the dev set.

        Args:
            evidence: The model's outputs on dev, and the terms.
            gold: For pairs, an array of label columns, with -1 for a label that the model lacks. For documents,
                a list of their clusters.
        """

    def apply(self, evidence: Evidence[R], /) -> Any:
        """Correct the outputs. A record's result must not depend on the others.

        Args:
            evidence: The model's outputs and the terms. Leave them as they are.

        Returns:
            New outputs, in the form of `evidence.outputs`.
        """


class AugmentationRule(Protocol[R_contra]):
    """A way to rewrite a record. It only proposes edits: the core makes them, and moves the spans.

    Example:
        >>> import unslant
        >>> def shout(record, random):
        ...     return [unslant.Edit(0, 1, [record.tokens[0].upper()])]
        >>> unslant.augment([unslant.Document.from_text("Ada left.")], shout)[-1].text
        'ADA left.'
    """

    def __call__(self, record: R_contra, random: Random, /) -> Iterable[Edit]:
        """Propose edits.

        Args:
            record: A pair or a document.
            random: The only source of chance that it may use.

        Returns:
            Edits that do not overlap. None at all declines the record.
        """


class Tagger(Protocol):
    """A finder of named entities and their types.

    Example:
        >>> from unslant import Document, Span
        >>> def capitals(documents):
        ...     return [
        ...         [Span(n, n + 1, "NAME") for n, word in enumerate(document.tokens) if word.istitle()]
        ...         for document in documents
        ...     ]
        >>> capitals([Document.from_text("They hired Ada.")])[0][-1]
        Span(start=2, end=3, type='NAME')
    """

    def __call__(self, documents: Sequence[Document], /) -> Sequence[Sequence[Span]]:
        """Tag a batch.

        Args:
            documents: Texts as words, most often a sentence each.

        Returns:
            The entities of each document, as typed spans of its words.
        """


class Executor(Protocol):
    """A way to share work among processes. The built-in `map` is one, which shares nothing.

    Example:
        >>> from unslant.testing import checks
        >>> for check in checks("executor"):
        ...     check(lambda function, chunks: (function(chunk) for chunk in chunks))
    """

    def __call__(self, function: Callable[[Any], Any], chunks: Iterable[Any], /) -> Iterable[Any]:
        """Run a function on each chunk.

        Args:
            function: It can be pickled. An `UnslantError` that it raises is raised again with its message.
            chunks: They can be pickled, and read only once. They may not all fit in memory.

        Returns:
            The results, in the order of the chunks.
        """


@runtime_checkable
class Stateful(Protocol):
    """A mitigator or an estimator whose fitted state is JSON, so that a debiaser can be saved.

    It sets `holds_names = True` if the state has users' text in it.

    Example:
        >>> class Weighted:
        ...     weight = 0.5
        ...
        ...     def get_state(self):
        ...         return {"weight": self.weight}
        ...
        ...     def set_state(self, state):
        ...         self.weight = state["weight"]
        >>> isinstance(Weighted(), Stateful)
        True
    """

    def get_state(self) -> dict[str, Any]:
        """Give up the state.

        Returns:
            All that `fit` learnt, as JSON.
        """

    def set_state(self, state: Mapping[str, Any], /) -> None:
        """Take the state back.

        Args:
            state: What `get_state` returned, after a round trip through JSON.
        """
