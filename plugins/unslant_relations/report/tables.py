"""The tables of a relation report that a decision rests on."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from unslant.tasks import Block, Heading, Paired, Paragraph, Table, interval, percent, signed
from unslant_relations.report.verdict import SYSTEMS, Data, figure_at

_MAIN = {
    "Macro-F1": ("whole", "macro_f1"),
    "Macro-F1, swapped": ("swapped", "macro_f1"),
    "Drop": ("drop", "macro_f1"),
    "Micro-F1": ("whole", "micro_f1"),
    "Micro-F1, swapped": ("swapped", "micro_f1"),
    "SemEval F1": ("whole", "semeval_f1"),
    "Flips": ("bias", "flips"),
}
_BY_GROUP = {"recall": "Recall", "f1": "F1", "flips": "Flips"}
_BY_SLICE = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1", "swap_drop": "Drop", "flips": "Flips"}
_NOT_PEOPLE = (
    "A name is not a person's origin or gender: these figures are about the names alone. A gap is to the mean of "
    "the other groups, and the gaps' intervals allow for the number of groups and for the choice of names."
)


def _ends(data: Data) -> dict[str, Any]:
    """The first system and the last, by title. Any between them are steps on the way."""
    names = list(data["systems"])
    return {SYSTEMS[name]: data["systems"][name] for name in (names[0], names[-1])}


def _change_title(data: Data) -> str:
    return "B - A" if data["kind"] == "compare" else "Change"


def main(data: Data) -> Iterator[Block]:
    systems, change = _ends(data), data["differences"].get("total")
    columns = systems | ({_change_title(data): change} if change else {})
    first, last = next(iter(columns)), [*columns][-1]
    rows = {
        title: {heading: own[part][name] for heading, own in columns.items()}
        for title, (part, name) in _MAIN.items()
        if figure_at(columns[first], part, name)
    }
    if not rows:
        return
    cells = [
        [title, *((interval if h in systems else signed)(f) for h, f in row.items())]
        for title, row in rows.items()
    ]
    yield Table(["% [95% interval]", *columns], cells)
    if change and (
        f1 := {title: {s: row[s] for s in systems} for title, row in rows.items() if "F1" in title}
    ):
        yield Paired("Each, with its 95% interval", f1, "F1, %")
    if data["kind"] == "compare":
        changes = {title: {last: row[last]} for title, row in rows.items()}
        yield Paired("B minus A, on the same pairs", changes, "points", zero=True)


def by_label(data: Data) -> Iterator[Block]:
    """The first system's worst label comes first."""
    systems = _ends(data)
    first = next(iter(systems.values()))
    swapped = first.get("per_label_swapped", {})
    hits = data.get("hit_at_k", {}).get("by_relation", {})

    def harm(label: str) -> tuple[float, float, float]:
        own = swapped.get(label, {"drop": {"value": None}, "flips": None})
        return own["drop"]["value"] or 0, own["flips"] or 0, -first["per_label"].get(label, {}).get("f1", 0)

    def cells(figures: Data, key: str, show: Callable[[Any], str] = percent) -> dict[str, str]:
        return {label: show(row[key]) for label, row in figures.items()}

    columns = {"Gold": cells(first["per_label"], "gold", str)}
    if not data["labelled"]:
        columns["Predicted"] = cells(hits, "predicted", str)
    for title, system in systems.items():
        whose = f"{title}: " if len(systems) > 1 else ""
        columns[f"{whose}F1"] = cells(system["per_label"], "f1")
        if data["labelled"]:
            columns[f"{whose}Swapped F1"] = cells(system.get("per_label_swapped", {}), "f1")
        columns[f"{whose}Flips"] = cells(system.get("per_label_swapped", {}), "flips")
    if data["labelled"] and len(systems) == 1:
        columns["Drop"] = cells(swapped, "drop", interval)
    columns = {title: column for title, column in columns.items() if column}
    labels = sorted(dict.fromkeys([*first["per_label"], *swapped, *hits]), key=harm, reverse=True)
    if data["labelled"]:  # "(no answer)" is no label, and a note counts it
        labels = [n for n in labels if n in data["labels"] or first["per_label"].get(n, {}).get("gold")]
    yield Table(
        ["Label, worst first", *columns], [[n, *(c.get(n, "-") for c in columns.values())] for n in labels]
    )
    if data["label_changes"]:
        ordered = sorted(data["label_changes"].items(), key=lambda item: item[1]["value"])
        rows = {label: {"Change": change} for label, change in ordered}
        yield Paired("Change in each label's F1", rows, "points, on the original text", zero=True)


def name_groups(data: Data) -> Iterator[Block]:
    if not (found := data.get("name_groups")):
        return
    yield Heading(f"By group of names: the same {found['records']:,} pairs with each")
    systems = {SYSTEMS[name]: groups for name, groups in found["systems"].items()}
    for title, groups in systems.items():
        measures = [measure for measure in _BY_GROUP if measure in next(iter(groups.values()))]
        rows = [
            [group, *chain(*((percent(own[m]["value"]), signed(own["gaps"][m])) for m in measures))]
            for group, own in groups.items()
        ]
        yield Table([title, *chain(*((_BY_GROUP[measure], "Gap") for measure in measures))], rows)
    gaps = {
        group: {s: own[group]["gaps"][measures[0]] for s, own in systems.items()} for group in found["names"]
    }
    yield Paired(f"{_BY_GROUP[measures[0]]}: each group's gap to the others", gaps, "points", zero=True)
    yield Paragraph(_NOT_PEOPLE)


def slices(data: Data) -> Iterator[Block]:
    for name, values in data.get("slices", {}).items():
        yield Heading(f"By {name}")
        for system in next(iter(values.values()))["systems"]:
            figures, gaps = ([own[key][system] for own in values.values()] for key in ("systems", "gaps"))
            yield _slice_table(SYSTEMS[system], values, _columns(figures, interval), _columns(gaps, signed))
        if changes := _columns([own["differences"] for own in values.values()], signed):
            yield _slice_table(_change_title(data), values, changes, {})


def _columns(figures: list[Data], show: Callable[[Data], str]) -> dict[str, list[str]]:
    return {
        title: [show(own[name]) if name in own else "-" for own in figures]
        for name, title in _BY_SLICE.items()
        if any(own.get(name, {}).get("value") is not None for own in figures)
    }


def _slice_table(title: str, values: Data, columns: dict[str, list[str]], gaps: Data) -> Table:
    if (first := next(iter(columns), "")) in gaps:
        columns = {first: columns[first], "Gap to the rest": gaps[first]} | columns
    counts = [f"{own['records']:,}" for own in values.values()]
    return Table([title, "Pairs", *columns], list(zip(values, counts, *columns.values(), strict=True)))
