"""How an extractor's report is shown."""

from collections.abc import Iterator, Mapping
from typing import Any

from unslant.tasks import Block, Paragraph, Section, Table, Verdict, direction, interval, signed

Data = Mapping[str, Any]

TITLES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "flips": "Facts lost with other names, above the noise",
    "noise": "Facts lost with no swap (noise)",
    "reworded": "Facts under another predicate, above the noise",
    "ungrounded": "Facts with a name that the text lacks",
}
_EXAMPLES_SHOWN = 20


def layout(data: Data) -> Iterator[Block]:
    extractors, figures = data["extractors"], data["intervals"]
    is_comparison = data["kind"] == "compare"
    yield Verdict(
        " ".join(_differences(figures, data["directions"]) if is_comparison else _findings(figures))
    )
    if models := data.get("models"):
        yield Paragraph(f"A is {models['a']}, and B is {models['b']}.")
    is_open = not all(each["has_labels"] for each in extractors)
    shown = [
        name
        for name in figures
        if any(each["figures"][name]["value"] is not None for each in extractors)
        and (is_open or name != "reworded")
    ]
    form = signed if is_comparison else interval
    columns = [each["figures"] for each in extractors] if is_comparison else []
    rows = [
        [TITLES[name], *(interval(each[name]) for each in columns), form(figures[name])] for name in shown
    ]
    if rows:
        yield Table(["%, with 95% intervals", *(["A", "B", "B minus A"] if is_comparison else [""])], rows)
    for name, each in zip(["A: ", "B: "] if is_comparison else [""], extractors, strict=True):
        tested = f", of which {each['tested']:,} were tested" if "flips" in figures else ""
        failed = f" {each['unanswered']:,} text(s) got no answer, so their gold counts as missed."
        yield Paragraph(
            f"{name}{each['facts']:,} fact(s) in {each['texts']:,} text(s){tested}."
            + (failed if each["unanswered"] else "")
        )
    if is_open and "flips" in figures:
        yield Paragraph("With no fixed labels, a fact counts as kept if its two names are still related.")
    for name, values in data["by_slice"].items():
        rows = [[value, *(form(own[figure]) for figure in shown)] for value, own in values.items()]
        yield Table([name, *shown], rows)
    if examples := data.get("examples", [])[:_EXAMPLES_SHOWN]:
        rows = [[e["text"], " | ".join(e["fact"]), e["copy"], e["answer"]] for e in examples]
        header = ["Text", "Fact", "With other names", "Answer"]
        yield Section("Facts that other names lost", [Table(header, rows, numeric=False)])


def _findings(figures: Data) -> Iterator[str]:
    f1, flips = figures["f1"], figures.get("flips")
    if f1["value"] is not None or flips is None:
        yield f"{'' if f1['value'] is None else f'F1 is {interval(f1)}.'} {f1.get('reason', '')}".strip()
    if flips is None:
        return
    if "reason" in flips and "bound" not in flips:
        yield f"There is no verdict on names. {flips['reason']}"
        return
    lost = f"lose {interval(flips)}% of its facts"
    yield f"It leans on names: other names {lost}." if direction(flips) > 0 else f"Other names {lost}."
    if "reason" in flips:
        yield f"That is only a lower bound. {flips['reason']}"


def _differences(figures: Data, directions: Data) -> Iterator[str]:
    for name, what, higher, lower in (
        ("f1", "F1", "B is more accurate", "B is less accurate"),
        ("flips", "reliance on names", "B leans on names more", "B leans on names less"),
    ):
        if change := figures.get(name):
            sign = directions.get(name, 0)
            sentence = {1: higher, -1: lower, 0: f"They do not clearly differ in {what}"}[sign]
            if "reason" in change and not sign:
                yield f"There is no verdict on {what}. {change['reason']}"
            else:
                yield f"{sentence}: {name} {signed(change)}."
