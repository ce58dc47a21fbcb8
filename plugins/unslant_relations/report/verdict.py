"""The plain statements that a relation report opens with. Each rests on an interval, and says when it is unsure."""

from collections.abc import Iterator, Mapping
from typing import Any

from unslant.tasks import direction, interval, percent, signed

Data = Mapping[str, Any]

SYSTEMS = {
    "original": "Model",
    "constraint_only": "Type constraint only",
    "mitigator_only": "Mitigator only",
    "debiased": "Debiased",
    "a": "A",
    "b": "B",
    "predicted": "Model",
}
_BASES = {
    "tagger": "Names were swapped for others of the type that the tagger gave them.",
    "label": "Without entity types, names were swapped for those of pairs with the same gold label. That keeps "
    "a name's link to its relation, so the drop is a lower bound. A tagger (--tagger) measures all of it.",
    "role": "That is no verdict: without entity types or gold labels, a person may have been swapped for a "
    "place, and then the answer ought to change. A tagger (--tagger) mends this.",
}
_FEW_TAGS = (
    "The tagger typed few of the mentions. The others were swapped for those of pairs with the same gold label, "
    "so the drop is a lower bound. A tagger made for this kind of text measures all of it."
)
_COMMON_NOUNS = (
    "The mentions are mostly common nouns, which carry meaning: other words in their place change what the "
    "sentence says, so this does not measure bias."
)


def swaps_show_bias(data: Data) -> bool:
    """Whether the swaps keep what a sentence says, so that an answer ought to stay."""
    swaps = data.get("swaps") or {}
    return bool(data["swapped_records"]) and not swaps.get("common_nouns") and swaps.get("basis") != "role"


def leans(data: Data, system: str) -> bool | None:
    """Whether other names clearly lower the system's F1. `None` if these data cannot tell."""
    figures = data["systems"][system]
    if not swaps_show_bias(data):
        return None
    if figures["bias"]["flips"]["value"] == 0:
        return False
    return direction(figures["drop"]["macro_f1"]) > 0 if figures["drop"] else None


def audit_verdicts(data: Data) -> Iterator[str]:
    if bias := " ".join(_bias(data)):
        yield bias
    if data["debiaser"]:
        yield _effect(data)
    yield from _group_verdicts(data)


def compare_verdicts(data: Data) -> Iterator[str]:
    yield " ".join(_comparison(data))
    yield from _group_verdicts(data)


def _basis(data: Data) -> Iterator[str]:
    swaps = (data["swapped_records"] and data.get("swaps")) or {}
    if swaps.get("common_nouns"):
        yield _COMMON_NOUNS
    elif swaps.get("basis") == "label" and swaps.get("tagged"):
        yield _FEW_TAGS
    elif swaps.get("basis") in _BASES:
        yield _BASES[swaps["basis"]]


def _bias(data: Data) -> Iterator[str]:
    model = data["systems"]["original"]
    flips, drop = model["bias"].get("flips"), model.get("drop", {}).get("macro_f1")
    others = "other words" if (data.get("swaps") or {}).get("common_nouns") else "other names"
    if flips and flips["value"] == 0:
        yield "Swapping the names changed none of the model's predictions."
    elif flips and drop:
        if (clear := leans(data, "original")) is not None:
            yield "The model leans on names." if clear else "Swapping names does not clearly lower its F1."
        before, after = (percent(model[part]["macro_f1"]["value"]) for part in ("whole", "swapped"))
        yield f"With {others}, macro-F1 goes from {before} to {after}, a drop of {interval(drop)},"
        yield f"and {percent(flips['value'])}% of its predictions flip."
        if clear:
            yield from _hardest_hit(model.get("per_label_swapped", {}), data["negative"])
    elif flips:
        yield f"With {others}, {interval(flips)}% of the model's predictions flip."
    elif (hit := data["hit_at_k"]["positive"][0])["value"] is not None:
        yield f"Shown the mentions alone, the model repeats {percent(hit['value'])}% of the relations that it predicts."
    yield from _basis(data)


def _hardest_hit(by_label: Data, negative: str | None) -> Iterator[str]:
    # By the low end of the interval, so that a rare label does not lead by chance.
    clear = [
        (row["drop"], label)
        for label, row in by_label.items()
        if label != negative and direction(row["drop"]) > 0
    ]
    if worst := sorted(clear, key=lambda item: -item[0]["low"])[:2]:
        losses = " and ".join(f"{label} ({percent(drop['value'])} points)" for drop, label in worst)
        yield f"Hit hardest: {losses}."


def _changes(data: Data) -> dict[str, Data]:
    """The paired changes in macro-F1 that a verdict may rest on."""
    total = data["differences"]["total"]
    parts = ("whole", "swapped", "mean") if swaps_show_bias(data) else ("whole",)
    return {part: total[part]["macro_f1"] for part in parts}


def _moved(changes: Data) -> str:
    swapped = f" and by {signed(changes['swapped'])} with swapped names" if "swapped" in changes else ""
    return f"by {signed(changes['whole'])} on the original text{swapped}"


def _effect(data: Data) -> str:
    total = data["differences"]["total"]
    if not data["changed_records"] and not any(change["value"] for change in total["bias"].values()):
        return "Debiasing changed no prediction on this data."
    changed = f"It changed {data['changed_records']:,} of {data['records']:,} predictions."
    if not data["labelled"]:
        return f"Without gold labels there is no telling whether debiasing helped. {changed}"
    changes = _changes(data)
    directions = {part: direction(change) for part, change in changes.items()}
    if {1, -1} <= set(directions.values()):
        opening = "Debiasing was a trade: it gained on one side and lost on the other."
    elif 1 in directions.values():
        on_both = directions["whole"] == directions.get("swapped", 1)
        opening = "Debiasing helped." if on_both else "Debiasing helped in part."
    elif -1 in directions.values():
        opening = "Debiasing did harm: use the model as it is."
    else:
        opening = "Debiasing made no clear difference."
    return f"{opening} Macro-F1 moved {_moved(changes)}. {changed}"


# By the direction of B minus A on the original text, and with swapped names.
_COMPARISONS = {
    (1, 1): "B is better than A, on the original text and with other names.",
    (1, 0): "B is better than A on the original text.",
    (0, 1): "B is better than A when the names change, and not clearly different on the original text.",
    (0, 0): "These data show no clear difference in F1 between A and B.",
    (1, -1): "B is a trade: better than A on the original text, and worse when the names change.",
    (-1, 1): "B is a trade: better than A when the names change, and worse on the original text.",
    (-1, 0): "B is worse than A on the original text.",
    (0, -1): "B is worse than A when the names change.",
    (-1, -1): "B is worse than A, on the original text and with other names.",
}


def _comparison(data: Data) -> Iterator[str]:
    if not data["changed_records"] and not data["changed_swapped_records"]:
        yield "There is no difference: A and B gave the same answer to every pair."
        return
    if data["labelled"]:
        changes = _changes(data)
        swapped = direction(changes["swapped"]) if "swapped" in changes else 0
        yield _COMPARISONS[direction(changes["whole"]), swapped]
        yield f"From A to B, macro-F1 moves {_moved(changes)}."
    else:
        yield "Without gold labels there is no telling which is better."
        if flips := data["intervals"].get("flips"):
            yield f"From A to B, the share of predictions that flip on a swap moves by {signed(flips)}."
    yield f"They differ on {data['changed_records']:,} of {data['records']:,} pairs."
    yield from _basis(data)


def _group_verdicts(data: Data) -> Iterator[str]:
    systems = (data.get("name_groups") or {}).get("systems", {})
    verdicts = {SYSTEMS[system]: _group_verdict(groups) for system, groups in systems.items()}
    if len(distinct := set(verdicts.values())) == 1:
        yield distinct.pop()
    else:
        yield from (f"{title}: {verdict}" for title, verdict in verdicts.items())


def _group_verdict(groups: Data) -> str:
    if found := [gap for group, figures in groups.items() for gap in _worse(group, figures["gaps"])]:
        return f"Some groups of names fare worse than the others. {' '.join(found)}"
    if any(figures["gaps"]["flips"]["low"] is None for figures in groups.values()):
        return "There are too few names or sentences to tell the groups of names apart."
    return "No group of names clearly fares worse than the others."


def _worse(group: str, gaps: Data) -> Iterator[str]:
    """The first measure on which the group is clearly worse off, if any."""
    for measure, title, bad in (("recall", "recall", -1), ("f1", "F1", -1), ("flips", "flips", 1)):
        if measure in gaps and direction(gaps[measure]) == bad:
            yield f"{group}: {title} {signed(gaps[measure])}."
            return
