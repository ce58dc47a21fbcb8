"""The relation study's saved reports, as Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import unslant

Reports = Mapping[str, Mapping[str, Any]]


def shown(*estimates: Mapping[str, float], sign: str = "+") -> str:
    """The mean of the values and of the bounds. Averaged bounds are as wide as fully correlated runs need."""
    value, low, high = (
        f"{100 * fmean(e[key] for e in estimates):{sign}z.1f}" for key in ("value", "low", "high")
    )
    return f"{value} [{low}, {high}]"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"### {title}", "", *lines])


def change(report: Mapping[str, Any], part: str, figure: str = "macro_f1") -> Mapping[str, float]:
    estimate: Mapping[str, float] = report["differences"]["total"][part][figure]
    return estimate


def models(runs: Mapping[str, Reports]) -> str:
    rows = []
    for name, reports in runs.items():
        model, hit = reports["Model"]["systems"]["original"], reports["Model"]["hit_at_k"]["positive"][0]
        figures = [model[part]["macro_f1"] for part in ("whole", "swapped", "challenge")]
        shares = [model["whole"]["micro_f1"], model["bias"]["flips"], hit, model["bias"]["rei"]]
        rows.append(
            [name, *(shown(f, sign="") for f in figures), *(f"{100 * s['value']:.1f}" for s in shares)]
        )
    header = ["Run", "Original", "Swapped", "Challenge set", "Micro-F1", "Flips", "Hit@1", "REI"]
    return table("The models", header, rows)


def choices(runs: Mapping[str, Reports]) -> str:
    rows = []
    for name, reports in runs.items():
        auto, findings = reports["auto"], reports["auto"]["debiaser"]["findings"]
        on_test = [shown(change(auto, part)) for part in ("whole", "swapped", "mean")]
        chosen = findings["chosen"] or "unchanged"
        rows.append(
            [name, chosen, shown(findings["gain"]["both"]), *on_test, shown(change(reports["CoRE"], "mean"))]
        )
    header = ["Run", "Choice", "Its estimate on dev", "Original", "Swapped", "Mean", "CoRE's mean"]
    return table("What auto did", header, rows)


def mitigators(title: str, runs: Sequence[Reports]) -> str:
    lost = fmean(reports["Model"]["systems"]["original"]["drop"]["macro_f1"]["value"] for reports in runs)
    rows = []
    for name in (name for name in runs[0] if name != "Model" and all(name in reports for reports in runs)):
        own = [reports[name] for reports in runs]
        figures = [shown(*(change(report, part) for report in own)) for part in ("whole", "swapped", "mean")]
        won, challenge, rei = (
            100 * fmean(change(report, *where)["value"] for report in own)
            for where in (["swapped"], ["challenge"], ["bias", "rei"])
        )
        rows.append([name, *figures, f"{won / lost:z.0f}%", f"{challenge:+z.1f}", f"{rei:+z.1f}"])
    return table(
        title, ["Mitigator", "Original", "Swapped", "Mean", "Won back", "Challenge set", "REI"], rows
    )


def tables(folder: Path, titles: Mapping[str, Sequence[str]]) -> str:
    """`titles` has each run's mitigators. Runs that are not finished are left out."""
    runs = {}
    for name, own in titles.items():
        paths = {title: folder / name / f"{title}.json" for title in ("Model", *own)}
        if all(path.exists() for path in paths.values()):
            runs[name] = {title: unslant.Report.load(path).to_dict() for title, path in paths.items()}
    debiased = {name: reports for name, reports in runs.items() if "auto" in reports}
    groups: dict[str, list[str]] = {}
    for name in debiased:
        groups.setdefault("linear" if name.endswith("linear") else name.partition("-")[0], []).append(name)
    named = [name for name in debiased if not name.startswith("semeval") and not name.endswith("linear")]
    chosen = [*groups.values(), *([named] if len(named) > 1 else [])]
    by_group = [mitigators(", ".join(names), [debiased[name] for name in names]) for names in chosen]
    return "\n\n".join([models(runs), choices(debiased), *by_group])
