"""What a relation report says, and in what order."""

from collections.abc import Iterator, Mapping
from typing import Any

from unslant.report.blocks import Block, Heading, Paragraph, Table, interval, percent, signed

_METRICS = {"micro_f1": "micro-F1", "macro_f1": "macro-F1", "semeval_f1": "SemEval F1"}
_SYSTEMS = {
    "original": "Model",
    "constraint_only": "Type constraint only",
    "mitigator_only": "Mitigator only",
    "debiased": "Debiased",
}
_CONTRASTS = {
    "total": "Change",
    "constraint": "  constraint alone",
    "mitigator": "  mitigator alone",
    "mitigator_after_constraint": "  mitigator on top of constraint",
}
_CHANGES_SHOWN = 5


def score_blocks(data: Mapping[str, Any]) -> Iterator[Block]:
    yield Heading(f"Relation scores: {data['records']:,} pairs")
    rows = [
        [title, interval(data["intervals"][name], 2)]
        for name, title in _METRICS.items()
        if name in data["metrics"]
    ]
    yield Table(["Metric", "% [95% interval]"], rows)
    yield Table(
        ["Label", "Gold", "Predicted", "Precision", "Recall", "F1"],
        [
            [
                label,
                str(row["gold"]),
                str(row["predicted"]),
                *(percent(row[k]) for k in ("precision", "recall", "f1")),
            ]
            for label, row in data["per_label"].items()
        ],
    )
    yield from map(Paragraph, data["notes"])


def audit_blocks(data: Mapping[str, Any]) -> Iterator[Block]:
    yield Heading(f"Relation audit: {data['records']:,} pairs")
    yield from _verdict(data)
    if data["labelled"]:
        yield Heading("F1, in percent [95% interval]")
        yield _comparison(data, "whole", "Whole set", _METRICS)
        if data["challenge_records"]:
            yield _comparison(data, "challenge", f"Challenge set ({data['challenge_records']:,})", _METRICS)
            yield Paragraph(
                "The challenge set keeps the pairs whose names alone point to a wrong label. Subtraction wins on it "
                "by construction, so judge a debiaser by the whole set."
            )
    yield Heading("Reliance on names")
    yield _hits(data)
    yield _comparison(data, "bias", "Imbalance", {"rei": "REI (lower is more even)"})
    yield Heading("By label")
    yield _by_label(data)
    if data["changes"]:
        yield from _changes(data)


def _verdict(data: Mapping[str, Any]) -> Iterator[Block]:
    hit = data["hit_at_k"]["positive"][0]
    if hit["value"] is not None:
        yield Paragraph(
            f"Shown the mentions alone, the model repeats {interval(hit)}% of the relations it predicts."
        )
    if data["debiaser"]:
        yield Paragraph(
            f"{data['debiaser']['summary']} It changed {len(data['changes']):,} prediction(s) here."
        )
    yield from map(Paragraph, data["notes"])


def _comparison(data: Mapping[str, Any], part: str, title: str, titles: Mapping[str, str]) -> Table:
    shown = [name for name in titles if name in data["systems"]["original"][part]]
    rows = [[_SYSTEMS[name], *(interval(s[part][m]) for m in shown)] for name, s in data["systems"].items()]
    rows += [
        [_CONTRASTS[name], *(signed(d[part][m]) for m in shown)] for name, d in data["differences"].items()
    ]
    return Table([title, *(titles[name] for name in shown)], rows)


def _hits(data: Mapping[str, Any]) -> Table:
    hits = data["hit_at_k"]
    rows = {"All pairs": hits["overall"], "Predicted relations": hits["positive"]}
    return Table(
        ["Prediction is in the entity-only top k", *(f"Hit@{k + 1}" for k in range(len(hits["overall"])))],
        [[title, *(percent(hit["value"]) for hit in row)] for title, row in rows.items()],
    )


def _by_label(data: Mapping[str, Any]) -> Table:
    hits = data["hit_at_k"]["by_relation"]
    systems = {
        title: data["systems"][name]["per_label"]
        for name, title in (("original", "F1"), ("debiased", "F1 debiased"))
        if name in data["systems"] and data["labelled"]
    }
    rows = []
    for label in dict.fromkeys([*systems.get("F1", ()), *hits]):
        hit = hits.get(label, {"predicted": 0, "hits": [None]})
        gold = [str(systems["F1"].get(label, {}).get("gold", 0))] if systems else []
        scores = [percent(per_label.get(label, {}).get("f1")) for per_label in systems.values()]
        rows.append([label, str(hit["predicted"]), percent(hit["hits"][0]), *gold, *scores])
    return Table(["Label", "Predicted", "Hit@1", *(["Gold"] if systems else []), *systems], rows)


def _changes(data: Mapping[str, Any]) -> Iterator[Block]:
    changes = data["changes"]
    yield Heading(
        f"Changed predictions: {min(len(changes), _CHANGES_SHOWN)} of {len(changes):,} (the JSON has all)"
    )
    yield Table(
        ["Subject → object", "Original", "Entity-only", "Debiased", "Gold"],
        [
            [
                " → ".join(
                    " ".join(change["tokens"][slice(*change[role])]) for role in ("subject", "object")
                ),
                *(change[key] or "-" for key in ("original", "entity_only", "debiased", "gold")),
            ]
            for change in changes[:_CHANGES_SHOWN]
        ],
        numeric=False,
    )
