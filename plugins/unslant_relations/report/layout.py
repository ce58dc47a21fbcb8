"""What a relation report says, and in what order."""

from collections.abc import Iterator

from unslant.tasks import Block, Heading, Paragraph, Section, Table, Verdict, interval, percent
from unslant_relations.metrics import TITLES
from unslant_relations.report import diagnostics, examples, tables
from unslant_relations.report.verdict import Data, audit_verdicts, compare_verdicts


def score_blocks(data: Data) -> Iterator[Block]:
    yield Heading(f"Relation scores: {data['records']:,} pairs")
    if reason := data["intervals"]["accuracy"].get("reason"):
        yield Verdict(f"There is no verdict. {reason}")
    shown = [name for name in ("micro_f1", "macro_f1", "semeval_f1") if name in data["intervals"]]
    yield Table(
        ["Metric", "% [95% interval]"], [[TITLES[n], interval(data["intervals"][n], 2)] for n in shown]
    )
    rows = [
        [
            label,
            str(row["gold"]),
            str(row["predicted"]),
            *(percent(row[k]) for k in ("precision", "recall", "f1")),
        ]
        for label, row in data["per_label"].items()
    ]
    yield Table(["Label", "Gold", "Predicted", "Precision", "Recall", "F1"], rows)
    yield from tables.slices(data)
    yield from map(Paragraph, data["notes"])


def audit_blocks(data: Data) -> Iterator[Block]:
    yield Heading(f"Relation audit: {data['records']:,} pairs")
    yield from examples.opening(data)
    yield from map(Verdict, audit_verdicts(data))
    yield from _figures(data)
    yield Section("The method's diagnostics", list(diagnostics.blocks(data)), folded=True)


def compare_blocks(data: Data) -> Iterator[Block]:
    yield Heading(f"Relation comparison: {data['records']:,} pairs")
    yield from map(Verdict, compare_verdicts(data))
    if models := data["models"]:
        yield Paragraph(f"A is {models['a']}. B is {models['b']}.")
    yield from examples.opening(data)
    yield from _figures(data)


def _figures(data: Data) -> Iterator[Block]:
    yield from tables.main(data)
    yield from tables.name_groups(data)
    yield from tables.slices(data)
    yield from map(Paragraph, data["notes"])
    yield from examples.replies(data)
    yield Section("By label", list(tables.by_label(data)))
    yield from examples.flips(data)
    yield from examples.changes(data)
