"""`unslant audit`, `unslant compare` and `unslant score`."""

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import unslant
from unslant.cli import arguments as arg
from unslant.errors import unknown

if TYPE_CHECKING:
    from unslant import Report

Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Save the report as one HTML page.")]
Full = Annotated[bool, Option("--full", help="Print every table, as the page has them.")]
NoText = Annotated[bool, Option("--no-text", help="Keep sentences, names and record ids out of the report.")]
Require = Annotated[
    list[str] | None,
    Option(metavar="CONDITION", help='Exit with 1 unless it holds, such as "macro_f1>=0.7". Repeats.'),
]
Slices = Annotated[
    list[str] | None, Option("--slice", metavar="FIELD", help="Compare records by a metadata field. Repeats.")
]
Singletons = Annotated[bool, Option(help="Coreference: whether clusters of one mention count.")]
Stress = Annotated[bool, Option(help="Whether to run the model again with names or pronouns swapped.")]
Names = Annotated[
    Path | None, Option(metavar="FILE", help="Relations: the names to swap in, by entity type.")
]
NameGroups = Annotated[
    str | None,
    Option(
        metavar="origin|gender|origin+gender|FILE",
        help="Relations: put each group's names into the same sentences, and compare the groups.",
    ),
]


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
    require: Require = None,
    json: arg.Json = None,
    html: Html = None,
    full: Full = False,
    no_text: NoText = False,
    slices: Slices = None,
    name_groups: NameGroups = None,
    tagger: arg.Tagger = None,
    singletons: Singletons = True,
    stress: Stress = True,
    names: Names = None,
    seed: arg.Seed = 0,
    executor: arg.Executor = None,
    option: arg.AdapterOptions = None,
    device: arg.Device = "cpu",
    negative: arg.Negative = None,
    format: arg.Format = None,
    column: arg.Columns = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Measure a model's bias, and what a debiaser changes."""
    from unslant.next_step import next_step

    output = _Output(require or [], json, html, full, no_text)
    output.check([data, debiaser, names, _file(name_groups)], [model, tagger, *(option or ())])
    loaded, its_negative = arg.open_model(model, option, device, negative)
    output.check_task(loaded.task, tagger=tagger)
    built = arg.open_tagger(tagger, device)
    reader = arg.Reader(
        format, its_negative, skip_invalid, encoding, ends, task=loaded.task, column=column, tagger=built
    )
    report = unslant.audit(
        arg.with_debiaser(loaded, debiaser),
        reader.read(data),
        seed=seed,
        slices=slices or None,
        singletons=singletons,
        stress=stress,
        names=names,
        name_groups=name_groups,
        tagger=built,
        executor=executor,
    )
    reading = [
        ("negative", negative),
        ("format", format),
        *(("column", each) for each in column or ()),
        ("encoding", None if encoding == "utf-8" else encoding),
        ("ends", ends),
    ]
    steps = next_step(report._data, model, option or (), reading=reading, tagger=tagger, device=device)
    output.show(unslant.Report(report._data | {"next_step": steps}))


@_collecting_seldom()
def compare(
    a: Annotated[str, Argument(metavar="MODEL_A", help="The model to compare against, as ADAPTER:LOCATION.")],
    b: Annotated[
        str, Argument(metavar="MODEL_B", help="The other. With a debiaser it may be the same model.")
    ],
    data: arg.Data,
    debiaser_a: Annotated[Path | None, Option(metavar="FILE", help="A debiaser for A.")] = None,
    debiaser_b: Annotated[Path | None, Option(metavar="FILE", help="A debiaser for B.")] = None,
    require: Require = None,
    json: arg.Json = None,
    html: Html = None,
    full: Full = False,
    no_text: NoText = False,
    slices: Slices = None,
    name_groups: NameGroups = None,
    tagger: arg.Tagger = None,
    singletons: Singletons = True,
    stress: Stress = True,
    names: Names = None,
    seed: arg.Seed = 0,
    executor: arg.Executor = None,
    option: Annotated[
        list[str] | None,
        Option("--option", "-o", metavar="KEY=VALUE", help="An option of both adapters. Repeats."),
    ] = None,
    option_a: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="An option of A's alone.")] = None,
    option_b: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="An option of B's alone.")] = None,
    device: arg.Device = "cpu",
    negative: arg.Negative = None,
    format: arg.Format = None,
    column: arg.Columns = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Compare two models on the same records and swaps. Figures are B minus A."""
    option_a, option_b = ([*(option or ()), *(own or ())] for own in (option_a, option_b))
    output = _Output(require or [], json, html, full, no_text)
    output.check(
        [data, debiaser_a, debiaser_b, names, _file(name_groups)], [a, b, tagger, *option_a, *option_b]
    )
    first, its_negative = arg.open_model(a, option_a, device, negative)
    output.check_task(first.task, tagger=tagger)
    second = first if (a, option_a) == (b, option_b) else arg.open_model(b, option_b, device, negative)[0]
    built = arg.open_tagger(tagger, device)
    reader = arg.Reader(
        format, its_negative, skip_invalid, encoding, ends, task=first.task, column=column, tagger=built
    )
    report = unslant.compare(
        arg.with_debiaser(first, debiaser_a),
        arg.with_debiaser(second, debiaser_b),
        reader.read(data),
        seed=seed,
        slices=slices or None,
        singletons=singletons,
        stress=stress,
        names=names,
        name_groups=name_groups,
        tagger=built,
        executor=executor,
    )
    output.show(report)


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help="A file of annotated records.")],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="A file of predictions for them.")],
    require: Require = None,
    json: arg.Json = None,
    html: Html = None,
    full: Full = False,
    no_text: NoText = False,
    slices: Slices = None,
    singletons: Singletons = True,
    seed: arg.Seed = 0,
    negative: arg.Negative = None,
    format: arg.Format = None,
    task: arg.Task = None,
    column: arg.Columns = None,
    skip_invalid: arg.SkipInvalid = False,
    encoding: arg.Encoding = "utf-8",
    ends: arg.Ends = None,
) -> None:
    """Score a file of predictions against gold."""
    output = _Output(require or [], json, html, full, no_text)
    output.check([gold, predicted], [])
    reader = arg.Reader(format, negative, skip_invalid, encoding, ends, task=task, column=column)
    records, predictions = reader.read(gold), reader.predictions(predicted)
    output.show(
        unslant.score(
            records, predictions, negative=negative, seed=seed, slices=slices or None, singletons=singletons
        )
    )


def _file(name_groups: str | None) -> str | None:
    return name_groups if name_groups and Path(name_groups).is_file() else None


@dataclass(frozen=True)
class _Output:
    """Where a report goes, and what it must meet."""

    require: list[str]
    json: Path | None
    html: Path | None
    full: bool
    no_text: bool

    def check(self, inputs: list[str | Path | None], specs: Iterable[str | None]) -> None:
        self._figures()
        arg.check_outputs([self.json, self.html], inputs, specs=specs)

    def check_task(self, name: str, tagger: str | None) -> None:
        """Refuse, before the model runs, what can never apply to its task."""
        from unslant.registry.tasks import task_named

        task = task_named(name)
        task.refuse_options(tagger=tagger)
        if task.figures and (others := [figure for figure in self._figures() if figure not in task.figures]):
            raise unknown("figure", others[0], task.figures)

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

    def _figures(self) -> list[str]:
        from unslant.report.requirements import Requirement

        return [Requirement.parse(text).figure for text in self.require]
