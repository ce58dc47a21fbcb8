"""What a task implements. The core's verbs check their arguments, and hand the rest to the model's task."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn, Protocol

from unslant.errors import UnslantError, option
from unslant.interfaces import Evidence, Executor, Model, Tagger
from unslant.records import Fact

if TYPE_CHECKING:
    from unslant.debiasing import Debiased
    from unslant.models.wrapping import Wrapping
    from unslant.report import Report
    from unslant.report.blocks import Block
    from unslant.running import Runner
    from unslant.slices import Slices


@dataclass(frozen=True, kw_only=True)
class Options:
    """A verb's keyword arguments, as the verb describes them. The tagger and the executor are built already."""

    seed: int = 0
    stress: bool = True
    slices: "Slices | None" = None
    executor: Executor | None = None
    # A task names those of the rest that it takes, in `Task.options`.
    tagger: Tagger | None = None
    names: Any = None
    name_groups: Any = None
    common_nouns: bool | None = None
    negative: str | None = None
    singletons: bool = True
    threshold: float | None = None
    rules: Sequence[Any] = ()
    relabel: bool = False


_DEFAULTS = {field.name: field.default for field in fields(Options)[4:]}


class Gains(NamedTuple):
    """What a repair changed on dev, as fractions. Above 0 is better.

    Attributes:
        original: The change in accuracy on the text as written. `None` if dev cannot tell.
        rewritten: The change in what the repair is for, such as accuracy on the rewritten text.
        comparison: The report that they come from, if there is one.
        details: Named changes to show the user in place of the first two.
    """

    original: float | None
    rewritten: float
    comparison: "Report | None" = None
    details: Mapping[str, float] | None = None


class RepairPlan(NamedTuple):
    """A task's part in `repair`.

    Attributes:
        records: What the adapter trains on.
        rewrite: Gives a copy of a record whose annotation still holds, another at each call.
        judge: Measures a fine-tuned model on dev, against the model as it was.
    """

    records: list[Any]
    rewrite: Callable[[Any, Random], Any]
    judge: Callable[[Model[Any]], Gains]


class FineTuned(Protocol):
    """A model that was fine-tuned, and can be had at any strength from 0, its old weights, to 1, its new ones.

    An adapter's hook `repair(model, records, rewrite, out, **options)` trains a copy of the loaded `model` and
    returns this. `rewrite(record, random)` gives a copy of a record whose annotation still holds, with other
    names or pronouns at each call. A pair with no label is to keep the model's own answer. The options `seed`,
    `device` and `negative` are filled in where the hook has them.
    """

    def model(self, strength: float) -> Model[Any]:
        """The model at a share of the way from the old weights to the new. It need only last until the next call."""

    def save(self, strength: float, findings: Mapping[str, Any]) -> None:
        """Write the model to `out`, so that the same adapter loads it with no options.

        `findings` says how the strength was chosen, as JSON that holds no text of the user's.
        """


class BoundTask:
    """A task bound to one model for one job: it checks the model's answers, and turns them into predictions.

    A subclass needs `check_batch` and `predictions`, and `gold` if a mitigator is to be fitted.
    """

    negative: str | None = None  # the label that readers give to what a file leaves unlisted

    def check_batch(self, records: Sequence[Any], answer: Any) -> Sequence[Any]:
        """The model's answer as an output for each record, or an error that says what is wrong with it."""
        raise NotImplementedError

    def predictions(self, records: Sequence[Any], outputs: Any) -> list[Any]:
        """What `predict` returns and writes for these outputs."""
        raise NotImplementedError

    def evidence(
        self, records: Sequence[Any], outputs: Sequence[Any], terms: Mapping[str, Sequence[Any]]
    ) -> Evidence[Any]:
        """The outputs and the estimators' terms, in the form that mitigators take."""
        return Evidence(records, list(outputs), {name: list(items) for name, items in terms.items()})

    def gold(self, records: Sequence[Any]) -> Any:
        """The annotation, in the form that mitigators are fitted on."""
        return list(records)

    def checked(self, records: Sequence[Any], outputs: Any) -> Any:
        """A mitigator's outputs, or an error that says what is wrong with them."""
        return self.check_batch(records, outputs)

    def comparable(self, output: Any) -> Any:
        """An output in a form that is equal for equal answers, for the conformance checks."""
        return output

    def signature(self) -> dict[str, Any]:
        """What a saved debiaser remembers of its model, as JSON."""
        return {}

    def check_signature(self, saved: Mapping[str, Any]) -> None:
        """Raise `UnslantError` if a debiaser with this signature does not fit the model."""

    def warn_of_answers(self) -> None:
        """Tell the user of the answers so far that could not be used."""

    def retokenize(self, records: Sequence[Any], runner: "Runner") -> list[Any]:
        """The records, with their words split where the model's answers need it."""
        return list(records)

    def margins(self, outputs: Any) -> Any:
        """How far each output is from another decision, for a model in low precision."""
        raise UnslantError("rerun_margin does not apply to this model's task.")

    def constraint(self, records: Iterable[Any] | None = None, *, state: Any = None) -> Any:
        """A type constraint, learnt from records or restored from what its `get_state()` gave."""
        raise UnslantError(f"{option('type_constraint')} does not apply to this model's task. Leave it out.")

    def constrained(self, constraint: Any, records: Sequence[Any], outputs: Any) -> Any:
        """The outputs without what the constraint forbids."""
        raise NotImplementedError


class Task:
    """A kind of model, with its counterfactuals, metrics and reports. Register one with `register_tasks`.

    A subclass needs `name`, `record_types`, `bind` and `has_gold`, and implements the verbs that it serves.

    Attributes:
        name: What its models have as their `task`, and the name that it is registered under.
        record_types: The record that its models take, and then any other type that is only its own.
        options: The fields of `Options` that it takes, beyond the first four.
        figures: The names in a report's `metrics`, if they are fixed, so that a misspelt one is refused early.
        default_tagger: The tagger that `verify` is given, unloaded, where the user names none.
    """

    name: ClassVar[str]
    record_types: ClassVar[tuple[type, ...]]
    options: ClassVar[frozenset[str]] = frozenset()
    figures: ClassVar[Sequence[str] | None] = None
    default_tagger: ClassVar[str | None] = None

    def bind(self, model: Any) -> BoundTask:
        """Get ready for one job of a model. Raises `UnslantError` if the model lacks a member."""
        raise NotImplementedError

    def has_gold(self, record: Any) -> bool:
        """Whether a record is annotated."""
        raise NotImplementedError

    def convert(self, records: Iterator[Any], tagger: Tagger | None) -> Iterator[Any]:
        """Its own records, from others that a user may give, such as plain strings. The core checks the result."""
        return records

    def wrap(self, wrapping: "Wrapping") -> Model[Any] | None:
        """The model that the arguments of `wrap` ask for, or `None` if they ask for another task's."""
        return None

    def audit(self, model: "Debiased", records: list[Any], options: Options) -> dict[str, Any]:
        """A report's content, as JSON: `metrics`, their `intervals`, and whatever `layout` needs.

        Users' text stands only under `examples` and `errors`, which `--no-text` empties.
        """
        self._lacks("audit")

    def compare(self, a: "Debiased", b: "Debiased", records: list[Any], options: Options) -> dict[str, Any]:
        """As `audit`, with B minus A as the `metrics`."""
        self._lacks("compare")

    def score(self, gold: list[Any], predicted: list[Any], options: Options) -> dict[str, Any]:
        """As `audit`, for predictions that were made already."""
        self._lacks("score")

    def layout(self, data: Mapping[str, Any]) -> "Iterable[Block]":
        """How a report is shown. `data["kind"]` is the verb."""
        raise NotImplementedError

    def next_steps(self, data: Mapping[str, Any], *, repairable: bool) -> list[tuple[Any, ...]]:
        """What to do after an audit: for each step a sentence, and then its `Suggestion`s."""
        return []

    def verify(self, model: "Debiased", records: Iterator[Any], options: Options) -> Iterator[Fact]:
        """The facts that the model finds, in the order of the records, which need not fit in memory."""
        self._lacks("verify")

    def default_mitigator(self, *, labels_only: bool) -> str:
        """The mitigator that `auto` stands for."""
        self._lacks("default mitigator")

    def plan_repair(
        self, model: Model[Any], records: list[Any], dev: list[Any], options: Options
    ) -> RepairPlan:
        """What a repair learns from, and how it is judged."""
        self._lacks("repair")

    def training_options(self, base: str, records: list[Any], negative: str | None) -> dict[str, Any]:
        """The options that the data imply, for an adapter's `train` that has them."""
        return {}

    def merge(self, annotations: list[Any]) -> Any:
        """One annotation from several annotators' records, or lists of records."""
        self._lacks("merge")

    def samples(self) -> list[Any]:
        """A few invented, annotated records of different lengths, for the conformance checks."""
        self._lacks("samples")

    def toy_model(self, records: Sequence[Any]) -> Model[Any]:
        """A quick model for such records that is often wrong, for the conformance checks."""
        self._lacks("toy model")

    def demo(self) -> None:
        """Print its part of `unslant demo`."""

    def refuse_options(self, **given: Any) -> None:
        """Raise `UnslantError` for an option that was set, and that this task does not take."""
        for name, value in given.items():
            if name in _DEFAULTS.keys() - self.options and value not in (_DEFAULTS[name], []):
                shown = option(name, value if isinstance(value, bool) else None)
                raise UnslantError(f"{shown} does not apply to the task {self.name!r}. Leave it out.")

    def _lacks(self, what: str) -> NoReturn:
        raise UnslantError(f"The task {self.name!r} has no {what}.")
