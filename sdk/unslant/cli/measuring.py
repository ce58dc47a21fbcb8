"""`unslant audit`, `unslant compare` and `unslant score`."""

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import unslant
from unslant.cli import arguments as arg
from unslant.cli.outputs import check_outputs
from unslant.cli.reading import Reader
from unslant.errors import NO_TEXT, unknown
from unslant.interfaces import Model

if TYPE_CHECKING:
    from unslant import Report
    from unslant.report.requirements import Requirement


@dataclass(frozen=True)
class Reporting:
    """The flags that say what a report covers, where it goes, and what it must meet."""

    require: Annotated[
        list[str] | None,
        Option(metavar="CONDITION", help='Exit with 1 unless it holds, such as "macro_f1>=0.7". Repeats.'),
    ] = None
    json: Annotated[Path | None, Option(metavar="FILE", help="Save the whole report as JSON.")] = None
    html: Annotated[Path | None, Option(metavar="FILE", help="Save the report as one HTML page.")] = None
    full: Annotated[bool, Option("--full", help="Print every table, as the page has them.")] = False
    no_text: Annotated[bool, Option("--no-text", help="Keep sentences, names and record ids out.")] = False
    slices: Annotated[
        list[str] | None,
        Option("--slice", metavar="FIELD", help="Compare records by a metadata field. Repeats."),
    ] = None
    singletons: Annotated[bool, Option(help="Whether clusters of one mention count.")] = True
    seed: arg.Seed = 0

    def arguments(self) -> dict[str, Any]:
        gated = [each.slice for each in self._requirements() if each.slice]
        slices = list(dict.fromkeys([*(self.slices or ()), *gated]))
        return {"slices": slices or None, "singletons": self.singletons, "seed": self.seed}

    def check(self, inputs: list[str | Path | None], specs: Iterable[str | None]) -> None:
        self._requirements()
        check_outputs([self.json, self.html], inputs, specs=specs)

    def check_task(self, name: str, tagger: str | None) -> None:
        """Refuse, before the model runs, what can never apply to its task."""
        from unslant.registry.tasks import task_named

        task = task_named(name)
        task.refuse_options(tagger=tagger)
        for requirement in self._requirements():
            if task.figures and requirement.figure not in task.figures:
                raise unknown("figure", requirement.figure, task.figures)

    def show(self, report: "Report") -> None:
        if self.no_text:
            report = report.without_text()
        if self.json:
            report.save(self.json)
        if self.html:
            report.save_html(self.html)
        print(report.to_text(full=self.full), flush=True)
        if not self.require:
            return
        unmet = report.unmet(*self.require)
        print("", *unmet or ["Every requirement is met."], sep="\n", file=sys.stderr)
        if unmet:
            raise Exit(1)

    def _requirements(self) -> "list[Requirement]":
        from unslant.report.requirements import Requirement

        return [Requirement.parse(text) for text in self.require or ()]


@dataclass(frozen=True)
class Swapping:
    """The flags that say how a model is run again on rewritten records."""

    stress: Annotated[bool, Option(help="Whether to run again with names or pronouns swapped.")] = True
    names: arg.Names = None
    name_groups: arg.NameGroups = None
    common_nouns: arg.CommonNouns = None
    tagger: arg.Tagger = None
    executor: arg.Executor = None

    def files(self) -> list[str | Path | None]:
        return [self.names, self.name_groups if Path(self.name_groups or "").is_file() else None]


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Records hold no cycles, and looking through them for some would take a tenth of a large job's time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_collecting_seldom()
def audit(
    model: arg.ModelSpec,
    data: arg.Data,
    debiaser: arg.Debiaser = None,
    *,
    output: Reporting,
    swapping: Swapping,
    loading: arg.Loading,
    reader: Reader,
) -> None:
    """Measure a model's bias, and what a debiaser changes."""
    from unslant.next_step import next_step

    output.check([data, debiaser, *swapping.files()], [model, swapping.tagger, *loading.options])
    loaded = loading.model(model, reader.negative)
    records, how = _prepared(loaded, data, output, swapping, loading, reader)
    found = unslant.audit(arg.with_debiaser(loaded, debiaser), records, **how)._data
    flags: dict[str, Any] = {"reading": reader.flags(), "tagger": swapping.tagger, "device": loading.device}
    output.show(unslant.Report(found | {"next_step": next_step(found, model, loading.options, **flags)}))


@_collecting_seldom()
def compare(
    a: Annotated[str, Argument(metavar="MODEL_A", help="The model to compare against, as ADAPTER:LOCATION.")],
    b: Annotated[str, Argument(metavar="MODEL_B", help="The other. With a debiaser it may be the same.")],
    data: arg.Data,
    debiaser_a: Annotated[Path | None, Option(metavar="FILE", help="A debiaser for A.")] = None,
    debiaser_b: Annotated[Path | None, Option(metavar="FILE", help="A debiaser for B.")] = None,
    option_a: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="An option of A's alone.")] = None,
    option_b: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="An option of B's alone.")] = None,
    *,
    output: Reporting,
    swapping: Swapping,
    loading: arg.Loading,
    reader: Reader,
) -> None:
    """Compare two models on the same records and swaps. Figures are B minus A."""
    for_a, for_b = (replace(loading, option=[*loading.options, *(own or ())]) for own in (option_a, option_b))
    specs = [a, b, swapping.tagger, *for_a.options, *for_b.options]
    output.check([data, debiaser_a, debiaser_b, *swapping.files()], specs)
    first = for_a.model(a, reader.negative)
    second = first if (a, for_a) == (b, for_b) else for_b.model(b, reader.negative)
    records, how = _prepared(first, data, output, swapping, loading, reader)
    both = arg.with_debiaser(first, debiaser_a), arg.with_debiaser(second, debiaser_b)
    output.show(unslant.compare(*both, records, **how))


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help="A file of annotated records.")],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="A file of predictions for them.")],
    task: arg.Task = None,
    *,
    output: Reporting,
    reader: Reader,
) -> None:
    """Score a file of predictions against gold."""
    output.check([gold, predicted], [])
    reader = replace(reader, task=task)
    NO_TEXT.set(output.no_text)
    both = reader.read(gold), reader.predictions(predicted)
    output.show(unslant.score(*both, negative=reader.negative, **output.arguments()))


def _prepared(
    model: Model[Any], data: str, output: Reporting, swapping: Swapping, loading: arg.Loading, reader: Reader
) -> tuple[list[Any], dict[str, Any]]:
    """The records, and the keyword arguments of `audit` or `compare`."""
    output.check_task(model.task, swapping.tagger)
    tagger = loading.tagger(swapping.tagger)
    NO_TEXT.set(output.no_text)
    records = reader.for_model(model, tagger).read(data)
    return records, vars(swapping) | output.arguments() | {"tagger": tagger}
