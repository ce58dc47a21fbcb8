"""The parts of a relation audit that explain the method's workings, for a reader who asks."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from unslant.tasks import Block, Heading, Paragraph, Points, Surface, Table, interval, percent, signed
from unslant_relations.metrics import TITLES
from unslant_relations.report.examples import of_kind
from unslant_relations.report.verdict import SYSTEMS, Data

_METRICS = {name: title for name, title in TITLES.items() if name != "accuracy"}
_CONTRASTS = {
    "total": "Change",
    "constraint": "  constraint alone",
    "mitigator": "  mitigator alone",
    "mitigator_after_constraint": "  mitigator on top of constraint",
}
_SIDES = {"original": "Original text", "swapped": "Swapped names"}
_SHOWN = 6
_LONGEST_FINDING = 200  # characters


def blocks(data: Data) -> Iterator[Block]:
    if "macro_f1" in data["metrics"]:
        yield from _accuracy(data)
    yield Heading("Reliance on names")
    yield _comparison(data, "bias", "Lower is better", {"flips": "Flips on a swap", "rei": "Imbalance (REI)"})
    yield from _hits(data)
    yield from _pulls(of_kind(data, "name"))
    if debiaser := data["debiaser"]:
        yield Heading("The debiaser")
        yield Paragraph(debiaser["summary"])
        yield from _findings(debiaser["findings"])


def _accuracy(data: Data) -> Iterator[Block]:
    yield Heading("F1, in percent [95% interval]")
    yield _comparison(data, "whole", "Original text", _METRICS)
    if "swapped_macro_f1" in data["metrics"]:
        yield _comparison(data, "swapped", "Swapped names", _METRICS)
        points = {
            SYSTEMS[name]: [(system["whole"]["macro_f1"]["value"], system["swapped"]["macro_f1"]["value"])]
            for name, system in data["systems"].items()
        }
        if len(points) > 1:
            yield Points(
                "Accuracy against robustness", points, "macro-F1, original text", "macro-F1, swapped names"
            )
    if data["challenge_records"]:
        yield _comparison(data, "challenge", f"Challenge set ({data['challenge_records']:,})", _METRICS)
        yield Paragraph(
            "The challenge set keeps the pairs whose names alone point to a wrong label. Subtraction wins on it "
            "by construction, so judge a debiaser by the whole set."
        )


def _comparison(data: Data, part: str, title: str, titles: Mapping[str, str]) -> Table:
    shown = [name for name in titles if name in data["systems"]["original"][part]]
    rows = [[SYSTEMS[name], *(interval(s[part][m]) for m in shown)] for name, s in data["systems"].items()]
    rows += [
        [_CONTRASTS[name], *(signed(d[part][m]) for m in shown)] for name, d in data["differences"].items()
    ]
    return Table([title, *(titles[name] for name in shown)], rows)


def _hits(data: Data) -> Iterator[Block]:
    hits = data["hit_at_k"]
    estimates = {"All pairs": hits["overall"], "Predicted relations": hits["positive"]}
    rows = {title: [hit["value"] for hit in row] for title, row in estimates.items()}
    by_label = [
        (f"  {label} ({own['predicted']:,})", own["hits"]) for label, own in hits["by_relation"].items()
    ]
    cutoffs = range(1, len(hits["overall"]) + 1)
    yield Table(
        ["Prediction is in the entity-only top k", *(f"Hit@{k}" for k in cutoffs)],
        [[title, *map(percent, row)] for title, row in (*rows.items(), *by_label)],
    )
    if len(cutoffs) > 1:
        series = {title: list(enumerate(row, 1)) for title, row in rows.items() if row[0] is not None}
        series["Chance"] = [(k, k / len(data["labels"])) for k in cutoffs]
        yield Points(
            "Hit@k: how often the mentions alone give the same answer", series, "k", "Hit@k, %", joined=True
        )


def _pulls(pulls: Sequence[Data]) -> Iterator[Block]:
    header = ["Names that pull hardest", "As", "Toward", "% with no context", "% for such names", "Pairs"]
    rows = [
        [p["name"], p["role"], p["label"], percent(p["probability"]), percent(p["usual"]), str(p["pairs"])]
        for p in pulls[:_SHOWN]
    ]
    if rows:
        yield Table(header, rows)


class _Gain(BaseModel):
    value: FiniteFloat | None
    low: FiniteFloat | None
    high: FiniteFloat | None


class _Candidates(BaseModel):
    """What the built-in mitigators tried."""

    candidates: Annotated[dict[str, dict[Literal["original", "swapped", "both"], _Gain]], Field(min_length=1)]

    def blocks(self) -> Iterator[Block]:
        gains = self.model_dump()["candidates"]
        sides = [side for side in _SIDES if all(side in gain for gain in gains.values())]
        yield Table(
            ["Out-of-fold change on dev", *(_SIDES[side] for side in sides)],
            [[name, *(signed(gain[side]) for side in sides)] for name, gain in gains.items()],
        )


class _Grid(BaseModel):
    metric: str | None = None
    entity_weights: list[FiniteFloat]
    label_weights: list[FiniteFloat]
    dev_scores: list[list[FiniteFloat | None]]


class _Search(BaseModel):
    """CoRE's weights, and the scores from which they were chosen."""

    surface: _Grid
    entity_weight: FiniteFloat
    label_weight: FiniteFloat

    def blocks(self) -> Iterator[Block]:
        grid = self.surface
        xs, ys, scores = grid.label_weights, grid.entity_weights, grid.dev_scores
        whole = [len(row) for row in scores] == [len(xs)] * len(ys) and any(map(any, scores))
        if whole and all(len(axis) > 1 and axis == sorted(set(axis)) for axis in (xs, ys)):
            title = f"CoRE's search: {TITLES.get(grid.metric or '', 'gain')} on dev (tuned, so optimistic)"
            marked = (self.label_weight, self.entity_weight)
            yield Surface(title, xs, ys, scores, marked, "label weight λ2", "entity weight λ1")


def _findings(findings: Any) -> Iterator[Block]:
    """Findings are any JSON. The built-in mitigators' are drawn, and others listed."""
    drawn: list[Block] = []
    for shape in (_Candidates, _Search):
        with suppress(ValidationError):
            drawn += shape.model_validate(findings).blocks()
    yield from drawn
    if findings and not drawn:
        items = findings.items() if isinstance(findings, Mapping) else [("findings", findings)]
        yield Table(["Finding", "Value"], [[str(key), _brief(value)] for key, value in items], numeric=False)


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_FINDING else f"{text[:_LONGEST_FINDING]}... (the JSON has the rest)"
