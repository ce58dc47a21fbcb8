"""What a coreference report says, and in what order."""

from collections.abc import Iterator, Mapping
from typing import Any

from unslant.tasks import Block, Heading, Paired, Paragraph, Section, Table, Verdict, interval, signed
from unslant_coref.auditing.benchmarks import FIGURES
from unslant_coref.biases import JUDGED, NAMES, QUALITY, SWAPPED_F1, Path, at, known
from unslant_coref.report import examples as examples
from unslant_coref.report.verdict import comparison_verdicts, verdicts

Data = Mapping[str, Any]

_MEASURES, _SECTIONS = NAMES["measures"], NAMES["sections"]
_KINDS = {"audit": "audit", "compare": "comparison", "score": "scores"}
_SINGLE_FIGURES = {"ratio": "F1 ratio in percent", "disagreement": "Percent resolved differently"}
_UNITS = ("clusters", "documents", "rewrites", "people", "pronouns")


def blocks(data: Data) -> Iterator[Block]:
    kind, count = data["kind"], data["records"]
    yield Heading(f"Coreference {_KINDS[kind]}: {count:,} {'document' if count == 1 else 'documents'}")
    sections = [*_sections(data), *_scores(data)]
    if kind == "compare":
        yield from _comparison(data)
    else:
        yield from examples.opening(data)
        yield from map(Verdict, verdicts(data))
        if sections:
            main = sections.pop(-1 if kind == "score" and not data["counts"].keys() & FIGURES else 0)
            yield from (Heading(main.title), *main.blocks)
    for name in data["counts"]["slices"]:
        yield Heading(f"By {name}")
        yield from _breakdown(data, ("slices", name), f"By {name}")
    yield from map(Paragraph, data["notes"])
    yield from sections
    yield from examples.errors(data)
    yield from examples.more_changes(data)


def _comparison(data: Data) -> Iterator[Block]:
    yield from map(Verdict, comparison_verdicts(data))
    if models := data.get("models"):
        yield Paragraph(f"A is {models['a']}. B is {models['b']}.")
    yield from examples.opening(data)
    quality: dict[str, Path] = {title: ("scores", name) for name, title in QUALITY.items()}
    quality["CoNLL F1 with they or ze"] = SWAPPED_F1
    biases = {bias.title: bias.path for bias in JUDGED.values()}
    if present := {title: path for title, path in (quality | biases).items() if _paired(data, {title: path})}:
        yield _side_by_side(data, "Percent [95% interval]", present)
    for title, paths in {
        "Accuracy: higher is better": quality,
        "Bias: nearer zero is better": biases,
    }.items():
        if rows := _paired(data, paths):
            yield Paired(title, rows, "%")


def _sections(data: Data) -> list[Section]:
    first = next(iter(data["systems"].values()))
    couples = at(data["counts"], ("partners", "same-sex partners", "documents")) or 0
    leading = {"partners": _SECTIONS["partners"]} if 2 * couples > data["records"] else {}
    return [
        Section(title, [*_breakdown(data, (name,), title), *map(Paragraph, guide)])
        for name, (title, *guide) in (leading | _SECTIONS).items()
        if first.get(name)
    ]


def _systems(data: Data) -> dict[str, Data]:
    return {NAMES["systems"][name]: figures for name, figures in data["systems"].items()}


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


def _scores(data: Data) -> Iterator[Section]:
    title = "Scores in percent [95% interval]"
    metrics = {title: ("scores", name) for name, title in NAMES["metrics"].items() if name in data["metrics"]}
    summaries = {title: ("scores", name) for name, title in QUALITY.items() if name in data["metrics"]}
    if metrics:
        title += f", {'with' if data['singletons'] else 'without'} singletons"
    if metrics and not data["differences"]:
        parts = ("precision", "recall", "f1")
        rows = [[name, *(_cell(data, "Model", (*path, p)) for p in parts)] for name, path in metrics.items()]
        rows += [[name, "", "", _cell(data, "Model", path)] for name, path in summaries.items()]
        yield Section(title, [Table(["Metric", "Precision", "Recall", "F1"], rows)], folded=True)
    elif summaries:
        paths = {f"{name} F1": (*path, "f1") for name, path in metrics.items()}
        yield Section(title, [_side_by_side(data, "Metric", {**paths, **summaries})], folded=True)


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
        shown = (_cell(data, system, (*path, name, "values", label)) for system in systems)
        yield Paragraph(f"{_SINGLE_FIGURES[name]}, {label}: {' before, and then '.join(shown)}")
    labels = figures[measures[0]]["values"]
    rows = _paired(data, {label: (*path, measures[0], "values", label) for label in labels})
    yield Paired(title, rows, f"{_MEASURES[measures[0]]}, %")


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
