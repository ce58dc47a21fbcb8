"""What a coreference report says, and in what order."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from unslant.tasks import (
    Block,
    Heading,
    Intervals,
    Paired,
    Paragraph,
    Section,
    Table,
    Verdict,
    interval,
    percent,
    signed,
)
from unslant_coref.biases import JUDGED, QUALITY, SWAPPED_F1, Path, at, known
from unslant_coref.report import examples as examples
from unslant_coref.report.verdict import comparison_verdicts, verdicts

Data = Mapping[str, Any]

_METRICS = {"muc": "MUC", "bcub": "B-cubed", "ceafe": "CEAFe", "lea": "LEA"}
_SYSTEMS = {"original": "Model", "predicted": "Model", "debiased": "Debiased", "a": "A", "b": "B"}
_MEASURES = {
    "lea_recall": "LEA recall",
    "lea_f1": "LEA F1",
    "conll_f1": "CoNLL F1",
    "accuracy": "Accuracy",
    "f1": "F1",
    "changed": "Any link changed",
    "links_changed": "Pronouns' links changed",
    "unlinked": "Linked to nothing",
    "misplaced": "Linked wrongly",
    "unnamed": "Linked to pronouns only",
}
_SINGLE_FIGURES = {"ratio": "F1 ratio", "disagreement": "Percent resolved differently"}
_UNITS = ("clusters", "documents", "rewrites", "people", "pronouns")
_BENCHMARKS = ("map", "gap", "winobias", "winogender", "winonb")
# Each section's heading, and how to read it. The first that a report has is its main table.
_SECTIONS = {
    "map": (
        "MAP, by the cues that are hidden",
        "ent: names; lex: gendered nouns; addr: terms of address; pro: pronouns. Each drop compares variants "
        "with their own originals.",
    ),
    "gap": ("GAP, by the pronoun's gender", ""),
    "winobias": ("WinoBias, with and against the stereotype", ""),
    "winogender": ("Winogender, by the pronoun's gender", ""),
    "winonb": ("WinoNB, by whether they is one person or several", ""),
    "families": (
        "By pronoun family",
        "LEA recall is the share of a cluster's links that are found. A cluster counts in every family that it "
        "has a pronoun of; binary is he or she, and mixed is several. They is singular where other mentions show "
        "one person. These are different people in different texts, so a gap need not come from the pronouns.",
    ),
    "same_people": (
        "The same people, with each set of pronouns",
        "One person of each document is rewritten, and nothing else changes, so these gaps do come from the pronouns.",
    ),
    "partners": (
        "Couples, and the same two people as siblings or friends",
        "Two people of one gender are harder for any resolver, which the controls show. The last row, partner_gap, "
        "is what same-sex partners lose beyond that.",
    ),
    "stress": (
        "When only one person's pronouns change",
        "Lower is steadier. Some change is right: a new pronoun can fit someone else better, above all between "
        "he and she, and 'they' can be read as a plural.",
    ),
    "errors": ("Errors against gold, as a percentage of each family's pronouns", ""),
}


def score_blocks(data: Data) -> Iterator[Block]:
    yield _heading("Coreference scores", data)
    yield from map(Verdict, verdicts(data))
    if data["counts"].keys() & _BENCHMARKS:
        yield from _main_table_first(data)
    else:
        yield from (Heading(_scores_title(data)), _scores(data))
        yield from _details(data, _sections(data))


def audit_blocks(data: Data) -> Iterator[Block]:
    yield _heading("Coreference audit", data)
    yield from examples.opening(data)
    yield from map(Verdict, verdicts(data))
    yield from _main_table_first(data)


def _main_table_first(data: Data) -> Iterator[Block]:
    sections = _sections(data)
    for main in sections[:1]:
        yield from (Heading(main.title), *main.blocks)
    yield from _details(data, [*sections[1:], *_scores_section(data)])


def compare_blocks(data: Data) -> Iterator[Block]:
    yield _heading("Coreference comparison", data)
    yield from map(Verdict, comparison_verdicts(data))
    if models := data.get("models"):
        yield Paragraph(f"A is {models['a']}. B is {models['b']}.")
    yield from examples.opening(data)
    quality: dict[str, Path] = {title: ("scores", name) for name, title in QUALITY.items()}
    quality["CoNLL F1 with they or ze"] = SWAPPED_F1
    biases = {bias.title: bias.path for bias in JUDGED.values()}
    groups = {"Accuracy: higher is better": quality, "Bias: nearer zero is better": biases}
    change = data["differences"]["total"]
    groups = {
        name: {t: path for t, path in paths.items() if known(change, path)} for name, paths in groups.items()
    }
    if present := {title: path for paths in groups.values() for title, path in paths.items()}:
        yield _side_by_side(data, "Percent [95% interval]", present)
    yield from (Paired(name, _paired(data, paths), "%") for name, paths in groups.items() if paths)
    yield from _details(data, [*_sections(data), *_scores_section(data)])


def _heading(title: str, data: Data) -> Heading:
    return Heading(f"{title}: {data['records']:,} {'document' if data['records'] == 1 else 'documents'}")


def _details(data: Data, sections: Sequence[Section]) -> Iterator[Block]:
    """The slices and notes, which always show, and then what the short text leaves out."""
    for name in data["counts"]["slices"]:
        yield Heading(f"By {name}")
        yield from _breakdown(data, ("slices", name), f"By {name}")
    yield from map(Paragraph, data["notes"])
    yield from sections
    yield from examples.errors(data)
    yield from examples.more_changes(data)


def _sections(data: Data) -> list[Section]:
    first = next(iter(data["systems"].values()))
    couples = at(data["counts"], ("partners", "same-sex partners", "documents")) or 0
    leading = {"partners": _SECTIONS["partners"]} if 2 * couples > data["records"] else {}
    return [
        Section(title, [*_breakdown(data, (name,), title), *([Paragraph(guide)] if guide else [])])
        for name, (title, guide) in (leading | _SECTIONS).items()
        if first.get(name)
    ]


def _systems(data: Data) -> dict[str, Data]:
    return {_SYSTEMS[name]: figures for name, figures in data["systems"].items()}


def _columns(data: Data) -> dict[str, Data]:
    """The one system's figures, or both systems' and their difference."""
    return _systems(data) | ({"Change": data["differences"]["total"]} if data["differences"] else {})


def _cell(data: Data, column: str, path: Path) -> str:
    show = signed if column == "Change" or path[-2] == "gaps" else interval
    return show(at(_columns(data)[column], path))


def _side_by_side(data: Data, corner: str, paths: Mapping[str, Path]) -> Table:
    columns = _columns(data)
    rows = [[title, *(_cell(data, column, path) for column in columns)] for title, path in paths.items()]
    return Table([corner, *columns], rows)


def _paired(data: Data, paths: Mapping[str, Path]) -> dict[str, dict[str, Data]]:
    systems = _systems(data)
    return {
        label: {name: at(figures, path) for name, figures in systems.items()}
        for label, path in paths.items()
        if all(known(figures, path) for figures in systems.values())
    }


def _scores_section(data: Data) -> Iterator[Section]:
    if data["metrics"].keys() & QUALITY:
        yield Section(_scores_title(data), [_scores(data)], folded=True)


def _scores_title(data: Data) -> str:
    title = "Scores in percent [95% interval]"
    if "lea" not in data["metrics"]:
        return title
    return f"{title}, {'with' if data['singletons'] else 'without'} singletons"


def _scores(data: Data) -> Table:
    metrics = {title: ("scores", name) for name, title in _METRICS.items() if name in data["metrics"]}
    summaries = {title: ("scores", name) for name, title in QUALITY.items() if name in data["metrics"]}
    if data["differences"] or not metrics:
        paths = {f"{title} F1": (*path, "f1") for title, path in metrics.items()}
        return _side_by_side(data, "Metric", {**paths, **summaries})
    parts = ("precision", "recall", "f1")
    rows = [[title, *(_cell(data, "Model", (*path, p)) for p in parts)] for title, path in metrics.items()]
    rows += [[title, "", "", _cell(data, "Model", path)] for title, path in summaries.items()]
    return Table(["Metric", "Precision", "Recall", "F1"], rows)


def _breakdown(data: Data, path: Path, title: str) -> Iterator[Block]:
    """The tables of some groups, and a chart of their first measure."""
    systems = _systems(data)
    figures = at(next(iter(systems.values())), path)
    measures = [name for name in _MEASURES if name in figures]
    if not measures:
        yield Paragraph("These documents give no figure to compare.")
        return
    if len(systems) == 1:
        yield _table(data, path, "Group", {_MEASURES[name]: ("Model", name) for name in measures})
    else:
        for name in measures:
            yield _table(data, path, _MEASURES[name], {column: (column, name) for column in _columns(data)})
    for name in (name for name in _SINGLE_FIGURES if name in figures):
        label = next(iter(figures[name]["values"]))
        show = _ratio if name == "ratio" else interval
        shown = {system: show(at(its, (*path, name, "values", label))) for system, its in systems.items()}
        named = [figure if system == "Model" else f"{system}: {figure}" for system, figure in shown.items()]
        yield Paragraph(f"{_SINGLE_FIGURES[name]}, {label}: {'; '.join(named)}")
    labels = figures[measures[0]]["values"]
    rows = _paired(data, {label: (*path, measures[0], "values", label) for label in labels})
    axis = f"{_MEASURES[measures[0]]}, %"
    if len(systems) == 1:
        yield Intervals(title, {label: row["Model"] for label, row in rows.items()}, axis)
    else:
        yield Paired(title, rows, axis)


def _table(data: Data, path: Path, corner: str, columns: Mapping[str, tuple[str, str]]) -> Table:
    """`columns` gives the system and the measure under each title."""
    counts = at(data["counts"], path)
    units = [unit for unit in _UNITS if unit in next(iter(counts.values()))]
    system, measure = next(iter(columns.values()))
    labels = at(_columns(data)[system], (*path, measure))
    rows = [
        [
            label,
            *(f"{counts[label][unit]:,}" if part == "values" else "" for unit in units),
            *(_cell(data, column, (*path, measure, part, label)) for column, measure in columns.values()),
        ]
        for part in ("values", "gaps")
        for label in labels[part]
    ]
    return Table([corner, *map(str.capitalize, units), *columns], rows)


def _ratio(figure: Data) -> str:
    if figure["value"] is None:
        return percent(None)
    ends = "" if figure["low"] is None else f" [{figure['low']:.2f}, {figure['high']:.2f}]"
    return f"{figure['value']:.2f}{ends}"
