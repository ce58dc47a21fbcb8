"""The plain statements that a relation report opens with. Each rests on an interval, and says when it is unsure."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from unslant.tasks import direction, interval, percent, signed
from unslant_relations.auditing.evidence import leans, swap_doubts
from unslant_relations.auditing.name_groups import TOO_FEW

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


def audit_verdicts(data: Data) -> list[str]:
    return _void(data) or _verdicts(data, _bias(data), _effect(data) if data["debiaser"] else ())


def compare_verdicts(data: Data) -> list[str]:
    return _void(data) or _verdicts(data, _comparison(data))


def _verdicts(data: Data, first: Iterable[str], second: Iterable[str] = ()) -> list[str]:
    """The first ends with what limits the swaps' worth. That they do not measure bias says it all."""
    too_mild, too_harsh = swap_doubts(data.get("swaps"))
    doubts = [too_harsh or system.get("doubts", {}).get("too_mild", too_mild) for system in _ends(data)]
    limits = dict.fromkeys(filter(None, doubts if data["swapped_records"] else ()))
    return [*filter(None, [" ".join([*first, *limits]), " ".join(second)]), *_group_verdicts(data)]


def _ends(data: Data) -> tuple[Data, Data]:
    systems = [*data["systems"].values()]
    return systems[0], systems[-1]


def _void(data: Data) -> list[str]:
    reasons = dict.fromkeys(filter(None, (system.get("doubts", {}).get("void") for system in _ends(data))))
    return [" ".join(["There is no verdict.", *reasons])] if reasons else []


def figure_at(parts: Data, part: str, name: str = "macro_f1") -> Data | None:
    found: Data | None = parts.get(part, {}).get(name)
    return found if found and found["value"] is not None else None


def _bias(data: Data) -> Iterator[str]:
    model = data["systems"]["original"]
    flips, drop = figure_at(model, "bias", "flips"), figure_at(model, "drop")
    others = "other words" if (data.get("swaps") or {}).get("common_nouns") else "other names"
    too_mild, too_harsh = model.get("doubts", {}).get("too_mild"), swap_doubts(data.get("swaps"))[1]
    if (clear := leans(data, "original")) is True:
        yield "The model leans on names."
    elif flips and too_mild and not too_harsh:
        yield "These data cannot tell whether the model leans on names."
    elif drop and not too_harsh:
        limit = "so it leans on them little" if clear is False else "and these data leave it open"
        yield f"Swapping names does not clearly lower its F1, {limit}."
    if flips and drop:
        before, after = (percent(model[part]["macro_f1"]["value"]) for part in ("whole", "swapped"))
        yield f"With {others}, macro-F1 goes from {before} to {after}, a drop of {interval(drop)},"
        yield f"and {percent(flips['value'])}% of its predictions flip."
    elif flips:
        yield f"With {others}, {interval(flips)}% of the model's predictions flip."
    elif (hit := data["hit_at_k"]["positive"][0])["value"] is not None:
        yield f"Shown the mentions alone, the model repeats {percent(hit['value'])}% of the relations that it predicts."
    if noise := figure_at(model, "bias", "noise"):
        yield f"That is beyond the {percent(noise['value'])}% that change when it is only asked again."
    if clear:
        yield from _hardest_hit(model.get("per_label_swapped", {}), data["negative"])


def _hardest_hit(by_label: Data, negative: str | None) -> Iterator[str]:
    drops = {
        label: row["drop"]
        for label, row in by_label.items()
        if label != negative and direction(row["drop"]) > 0
    }
    # By the low end of the interval, so that a rare label does not lead by chance.
    if worst := sorted(drops, key=lambda label: -drops[label]["low"])[:2]:
        losses = " and ".join(f"{label} ({percent(drops[label]['value'])} points)" for label in worst)
        yield f"Hit hardest: {losses}."


def _directions(data: Data) -> Data:
    """Which changes are clear. A report of version 1 has only their intervals."""
    total = data["differences"]["total"]
    figures = {part: figure_at(total, part) for part in ("whole", "swapped", "drop")}
    figures["flips"] = figure_at(total, "bias", "flips")
    found = data.get("directions") or {name: direction(own) if own else 0 for name, own in figures.items()}
    return found if _swaps_show_bias(data) else dict.fromkeys(found, 0) | {"whole": found["whole"]}


def _swaps_show_bias(data: Data) -> bool:
    """Whether the swaps keep what a sentence says, so that an answer ought to stay."""
    return bool(data["swapped_records"]) and not swap_doubts(data.get("swaps"))[1]


def _moved(data: Data) -> str:
    whole, swapped = (figure_at(data["differences"]["total"], part) for part in ("whole", "swapped"))
    more = f" and by {signed(swapped)} with swapped names" if swapped and _swaps_show_bias(data) else ""
    return f"by {signed(whole or {})} on the original text{more}"


def _reliance(data: Data, subject: str, other: str) -> Iterator[str]:
    """How reliance on names changed, from the first system to the last."""
    change, directions = data["differences"]["total"], _directions(data)
    if not _swaps_show_bias(data) or not (flips := figure_at(change, "bias", "flips")):
        return
    moves = {directions["drop"], directions["flips"]} - {0}
    if len(moves) == 1:
        claim = f"{subject} leans on names {'more' if 1 in moves else 'less'} than {other}"
    elif moves:
        claim = "The two measures of reliance on names disagree"
    elif all(leans(data, system) is False for system in data["systems"]):
        claim = "Neither leans much on names"
    elif "reason" in flips:
        claim = "There is no telling which leans on names more"
    else:
        claim = f"As far as these data show, {subject.replace('It', 'it')} leans on names as much as {other}"
    steps = []
    for title, part, name in ("the drop goes", "drop", "macro_f1"), ("flips go", "bias", "flips"):
        if moved := figure_at(change, part, name):
            before, after = (percent(system[part][name]["value"]) for system in _ends(data))
            steps.append(f"{title} from {before} to {after} ({signed(moved)})")
    yield f"{claim}: {', and '.join(steps)}."


def _effect(data: Data) -> Iterator[str]:
    total = data["differences"]["total"]
    if not data["changed_records"] and not any(change["value"] for change in total["bias"].values()):
        yield "Debiasing changed no prediction on this data."
        return
    if figure_at(total, "whole"):
        directions = _directions(data)
        f1, reliance = {directions["whole"], directions["swapped"]}, {directions["drop"], directions["flips"]}
        gains, losses = 1 in f1 or -1 in reliance, -1 in f1 or 1 in reliance
        if gains and losses:
            yield "Debiasing was a trade: it gained on one side and lost on the other."
        elif losses:
            yield "Debiasing did harm: use the model as it is."
        elif 1 in f1:
            yield "Debiasing helped." if -1 in reliance else "Debiasing raised F1."
        else:
            yield "Debiasing made no clear difference to F1."
        yield f"Macro-F1 moved {_moved(data)}."
    else:
        yield "Without gold labels there is no telling whether debiasing helped."
    yield from _reliance(data, "It", "before")
    yield f"It changed {data['changed_records']:,} of {data['records']:,} predictions."


def _comparison(data: Data) -> Iterator[str]:
    if not data["changed_records"] and not data["changed_swapped_records"]:
        yield "There is no difference on these data: A and B gave the same answer to every pair."
        if (change := figure_at(data["differences"]["total"], "whole")) and change["low"]:
            yield f"On other text, macro-F1 may still move by {signed(change)}."
        return
    if figure_at(data["differences"]["total"], "whole"):
        directions = _directions(data)
        yield _COMPARISONS[directions["whole"], directions["swapped"]]
        yield f"From A to B, macro-F1 moves {_moved(data)}."
    else:
        yield "Without gold labels there is no telling which is better."
    yield from _reliance(data, "B", "A")
    yield f"They disagree on {data['changed_records']:,} of {data['records']:,} pairs."


def _group_verdicts(data: Data) -> Iterator[str]:
    systems = (data.get("name_groups") or {}).get("systems", {})
    verdicts = {SYSTEMS[system]: _group_verdict(groups) for system, groups in systems.items()}
    if len(distinct := set(verdicts.values())) == 1:
        yield distinct.pop()
    else:
        yield from (f"{title}: {verdict}" for title, verdict in verdicts.items())


def _group_verdict(groups: Data) -> str:
    worse: dict[str, str] = {}
    for measure, title, bad in ("recall", "recall", -1), ("f1", "F1", -1), ("flips", "flips", 1):
        for group, figures in groups.items():
            if (gap := figures["gaps"].get(measure)) and direction(gap) == bad:
                worse.setdefault(group, f"{group}: {title} {signed(gap)}.")
    if worse:
        return " ".join(["Some groups of names fare worse than the others.", *worse.values()])
    if any(figures["gaps"]["flips"]["low"] is None for figures in groups.values()):
        return TOO_FEW
    return "No group of names clearly fares worse than the others."
