"""The saved answers of the study of `verify`, as Markdown tables. What is not finished is left out."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from markdown_tables import shown, table

DRAWS, KEPT, THRESHOLD = 2000, 0.8, 0.5
RANKINGS = {
    "confidence": "The model's confidence",
    "core": "CoRE",
    "scores": "`verify`",
    "labels": "`verify`, labels only",
    "untyped": "`verify`, no types",
}

Run = dict[str, Any]  # a column for each answer, and a row for each judged pair


def runs(work: Path, corpus: str, split: str, step: str, *more: str) -> list[Run]:
    """For each seed that has these steps. `found` is the first's, and another's is under that step's name."""
    found = []
    for path in sorted(work.glob(f"{corpus}-*/{step}-{split}.json")):
        run = json.loads(path.read_text("utf-8"))
        for name in more:
            if (other := path.with_name(f"{name}-{split}.json")).exists():
                columns = json.loads(other.read_text("utf-8"))
                run[name] = columns.get(name, columns.get("found"))
        # A fact that could not be tested stays, as it would without `verify`.
        found.append({k: np.array([THRESHOLD if v is None else v for v in own]) for k, own in run.items()})
    return found


def estimate(seeds: Sequence[Run], figure: Callable[[Run, Any], float], sign: str = "") -> str:
    """The mean over seeds, with a 95% interval from resampling the pairs of names."""
    groups = np.unique(seeds[0]["names"], return_inverse=True)[1]
    size = groups.max() + 1
    counts = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), DRAWS)
    value, *draws = (
        np.mean([figure(run, each[groups]) for run in seeds]) for each in (np.ones(size), *counts)
    )
    low, high = np.percentile(draws, [2.5, 97.5])
    return shown({"value": value, "low": low, "high": high}, sign=sign)


def precision_at(ranking: str, run: Run, weights: Any, kept: float = KEPT) -> float:
    """Of the best facts that hold this share of the true ones. Ties are taken in proportion."""
    found = run["found"]
    levels = np.unique(-run[ranking][found], return_inverse=True)[1]
    true, every = (
        np.r_[0, np.bincount(levels, w[found]).cumsum()] for w in (weights * run["stated"], weights)
    )
    wanted = kept * true[-1]
    end = np.searchsorted(true, wanted - 1e-9)
    return wanted / np.interp(wanted, true[end - 1 : end + 1], every[end - 1 : end + 1])


def share(part: Any, whole: Any, weights: Any) -> float:
    return weights[part & whole].sum() / weights[whole].sum()


def rankings(seeds: Sequence[Run], title: str) -> str:
    def gain(ranking: str, run: Run, weights: Any) -> float:
        return precision_at(ranking, run, weights) - precision_at("confidence", run, weights)

    rows = [["None: every fact", estimate(seeds, lambda r, w: share(r["stated"], r["found"], w)), "", ""]]
    for name, label in RANKINGS.items():
        if name != "labels" and all(name in run for run in seeds):
            each = ", ".join(f"{100 * gain(name, run, np.ones(len(run['found']))):+.1f}" for run in seeds)
            gains = ["", ""] if name == "confidence" else [estimate(seeds, partial(gain, name), "+"), each]
            rows.append([label, estimate(seeds, partial(precision_at, name)), *gains])
    header = ["Ranked by", "Precision", "Over confidence", "Each seed"]
    return table(f"{title}: with {KEPT:.0%} of the true facts kept", header, rows)


def decisions(seeds: Sequence[Run], title: str) -> str:
    def kept(name: str, run: Run, weights: Any) -> float:
        return share(run[name] >= THRESHOLD, run["found"] & run["stated"], weights)

    def precision(name: str, run: Run, weights: Any) -> float:
        return share(run["stated"], run["found"] & (run[name] >= THRESHOLD), weights)

    def gain(name: str, run: Run, weights: Any) -> float:
        return precision(name, run, weights) - precision_at(
            "confidence", run, weights, kept(name, run, weights)
        )

    figures = ((kept, ""), (precision, ""), (gain, "+"))
    rows = [
        [RANKINGS[name], *(estimate(seeds, partial(figure, name), sign) for figure, sign in figures)]
        for name in ("scores", "labels", "untyped")
        if all(name in run for run in seeds)
    ]
    header = ["", "True facts kept", "Precision", "Over confidence at that recall"]
    return table(f"{title}: at the default threshold", header, rows)


def repairs(seeds: Sequence[Run]) -> str:
    def precision(name: str, run: Run, weights: Any) -> float:
        return share(run["stated"], run[name], weights)

    def recall(name: str, run: Run, weights: Any) -> float:
        return share(run[name], run["stated"], weights)

    def f1(name: str, run: Run, weights: Any) -> float:
        return 2 / (1 / precision(name, run, weights) + 1 / recall(name, run, weights))

    def change(figure: Callable[..., float], new: str, old: str, run: Run, weights: Any) -> float:
        return figure(new, run, weights) - figure(old, run, weights)

    figures = precision, recall, f1
    rows = [["The trained model", *(estimate(seeds, partial(figure, "found")) for figure in figures), ""]]
    changes = {
        "`repair --relabel`": ("relabel", "found"),
        "Control": ("control", "found"),
        "`--relabel` less its control": ("relabel", "control"),
    }
    for label, both in changes.items():
        if own := [run for run in seeds if set(both) <= run.keys()]:
            each = ", ".join(
                f"{100 * change(f1, *both, run, np.ones(len(run['found']))):+.1f}" for run in own
            )
            rows.append([label, *(estimate(own, partial(change, f, *both), "+") for f in figures), each])
    return table("Changing the model", ["", "Precision", "Recall", "F1", "Each seed"], rows)


def tables(work: Path, split: str) -> str:
    parts = []
    if news := runs(work, "nyt", split, "verify", "relabel", "control"):
        parts += [rankings(news, "News"), decisions(news, "News"), repairs(news)]
    if proteins := runs(work, "aimed", split, "verify", "untyped"):
        parts += [rankings(proteins, "AIMed"), decisions(proteins, "AIMed")]
    return "\n".join(parts)
