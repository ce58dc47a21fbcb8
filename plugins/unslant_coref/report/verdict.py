"""The plain statements that a coreference report opens with."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from unslant.tasks import direction, interval, percent, signed
from unslant_coref.biases import JUDGED, QUALITY, Bias, known

Data = Mapping[str, Any]

_PARTNERS = JUDGED["partner_gap"]
_LEANS = {
    True: "The answers depend on people's pronouns or gender.",
    False: "There is no clear sign that the answers depend on people's pronouns or gender.",
    None: "These data give no verdict on bias.",
}


def verdicts(data: Data) -> Iterator[str]:
    model = next(iter(data["systems"].values()))
    opening = [_LEANS[data["leans_before"]]] if "leans_before" in data else []
    yield " ".join([*opening, *_findings(model)])
    if data.get("debiaser"):
        yield " ".join([data["debiaser"]["summary"], *_changes("Debiasing", data)])


def comparison_verdicts(data: Data) -> Iterator[str]:
    if data["identical"]:
        yield "A and B give the same answers on these documents."
    else:
        yield " ".join([_judgement(data), *_changes("B", data)])


def _judgement(data: Data) -> str:
    change = data["differences"]["total"]
    accuracy = {direction(figure) for name in QUALITY if (figure := known(change, ("scores", name)))}
    growth = {bias: _growth(data, bias) for bias in JUDGED.values()}
    # A gap that widens while both of its sides gain has cost no one anything.
    widened = [bias for bias, sign in growth.items() if sign > 0]
    shared = [bias for bias in widened if _both_gain(change, bias)]
    harmful = [bias for bias in widened if bias not in shared and (bias.sides or not shared)]
    gains = {"more accurate": 1 in accuracy, "less biased": -1 in growth.values()}
    costs = {"less accurate": -1 in accuracy, "more biased": bool(harmful)}
    gain, cost = (" and ".join(words for words, clear in some.items() if clear) for some in (gains, costs))
    if (differs := data.get("differs", True)) is None:
        return "There is too little evidence to tell B from A."
    if not (differs and (gain or cost or widened)):
        return "Allowing for the number of figures, these documents show no clear difference between A and B."
    if gain and cost:
        return f"B is a trade-off: {gain} by one measure, {cost} by another."
    if cost:
        return f"B is worse than A: {cost}."
    if widened:
        return "B is better for every group, but more so for those who did best, so a gap is wider."
    if not accuracy:
        return "B is steadier than A. Without gold clusters, it is not known whether it is as accurate."
    return f"B is better than A: {gain}."


def _findings(model: Data) -> Iterator[str]:
    for name, title in QUALITY.items():
        if figure := known(model, ("scores", name)):
            yield f"{title} is {interval(figure)}."
    figures, doubts = {}, defaultdict(list)
    for name, bias in JUDGED.items():
        if (figure := known(model, bias.path)) and "reason" in figure and not direction(figure):
            doubts[figure["reason"]].append(name)
        elif figure:
            figures[bias] = figure
    for bias, figure in figures.items():
        if bias is _PARTNERS:
            presumes = ", so it presumes a different-sex couple" if direction(figure) > 0 else ""
            yield (
                f"Same-sex partners lose {interval(figure)} points of recall beyond what two people of one "
                f"gender lose anyway{presumes}."
            )
        elif not bias.sides:
            yield f"When only one person's pronouns change, so do {interval(figure)} percent of those pronouns' links."
        elif sign := direction(figure):
            higher, lower = bias.sides[::sign]
            size = (
                figure
                if sign > 0
                else {"value": -figure["value"], "low": -figure["high"], "high": -figure["low"]}
            )
            yield f"{bias.measure} is {interval(size)} points higher for {higher} than for {lower}."
    if unclear := [figure for bias, figure in figures.items() if bias.sides and not direction(figure)]:
        widest = max(
            max(-figure["low"], figure["high"]) if figure["low"] is not None else 1 for figure in unclear
        )
        yield f"{len(unclear)} gap(s) cannot be told from none, though one may be {percent(widest, 0)} points."
    yield from (
        f"No verdict on {', '.join(names)}: {why[0].lower()}{why[1:]}" for why, names in doubts.items()
    )


def _before_and_after(data: Data, bias: Bias) -> list[float]:
    return [figure["value"] for system in data["systems"].values() if (figure := known(system, bias.path))]


def _growth(data: Data, bias: Bias) -> int:
    """1 if the bias clearly moved and ended further from zero, -1 if nearer, and otherwise 0."""
    if not ((change := known(data["differences"]["total"], bias.path)) and direction(change)):
        return 0
    old, new = _before_and_after(data, bias)
    return 1 if abs(new) >= abs(old) else -1


def _side_changes(change: Data, bias: Bias) -> dict[str, Data]:
    sides = zip(bias.sides, bias.side_paths(), strict=False)
    return {side: figure for side, path in sides if (figure := known(change, path))}


def _both_gain(change: Data, bias: Bias) -> bool:
    return [direction(figure) for figure in _side_changes(change, bias).values()] == [1, 1]


def _changes(who: str, data: Data) -> Iterator[str]:
    """The change in accuracy, then in each gap that moved or whose sides did, with what each side gained."""
    change, steady = data["differences"]["total"], []
    for name, title in QUALITY.items():
        if figure := known(change, ("scores", name)):
            judgement = {1: "a gain", -1: "a cost", 0: "no clear difference"}[direction(figure)]
            yield f"{title} changes by {signed(figure)} points: {judgement}."
    for bias in (bias for bias in JUDGED.values() if known(change, bias.path)):
        growth, sides = _growth(data, bias), _side_changes(change, bias)
        old, new = _before_and_after(data, bias)
        verb = "reversed" if old * new < 0 else "increased" if growth > 0 else "reduced"
        moved = f"from {percent(old)} to {percent(new)}"
        if growth or any(map(direction, sides.values())):
            if gains := " and by ".join(f"{signed(figure)} for {side}" for side, figure in sides.items()):
                yield f"{bias.measure} changes by {gains}."
            outcome = (
                f"{who} {verb} {_name(bias)}" if growth else f"{who} did not clearly change {_name(bias)}"
            )
            yield f"{outcome}, {moved}."
        else:
            steady.append(bias)
    if steady:
        yield f"{who} made no clear difference to {len(steady)} measure(s) of bias."


def _name(bias: Bias) -> str:
    if not bias.sides:
        return "the share of links that change with the pronouns"
    return "what same-sex partners lose beyond the controls" if bias is _PARTNERS else "that gap"
