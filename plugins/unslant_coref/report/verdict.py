"""The plain statements that a coreference report opens with."""

from collections.abc import Iterator, Mapping
from typing import Any

from unslant.tasks import direction, interval, signed
from unslant_coref.report.figures import JUDGED, QUALITY, Bias, known

Figures = Mapping[str, Any]

# Ze fits no one else, so a fair resolver changes few links for it: only those that a gender cue decided.
_LINKS_CHANGED_BY_ZE = ("stress", "links_changed", "values", "to ze/hir")
_TOLERATED_CHANGE = 0.1


def verdicts(data: Mapping[str, Any]) -> Iterator[str]:
    model = next(iter(data["systems"].values()))
    if found := " ".join(_bias(model)):
        yield found
    if data.get("debiaser"):
        debiased, change = data["systems"]["debiased"], data["differences"]["total"]
        effects = [*_bias_changes("Debiasing", model, debiased, change), *_quality_changes(change)]
        yield " ".join([data["debiaser"]["summary"], *effects])


def leans(system: Figures) -> bool | None:
    """Whether a system shows a clear bias. `None` if no figure has an interval."""
    gaps = [gap for bias in JUDGED.values() if bias.sides and (gap := known(system, bias.path))]
    if sure := [gap for gap in gaps if gap["low"] is not None]:
        return any(map(direction, sure))
    changed = known(system, _LINKS_CHANGED_BY_ZE)
    return None if not changed or changed["low"] is None else bool(changed["low"] > _TOLERATED_CHANGE)


def comparison_verdicts(data: Mapping[str, Any]) -> Iterator[str]:
    a, b, change = data["systems"]["a"], data["systems"]["b"], data["differences"]["total"]
    quality = [figure for name in QUALITY if (figure := known(change, ("scores", name)))]
    biases = [figure for bias in JUDGED.values() if (figure := known(change, bias.path))]
    accuracy = set(map(direction, quality))
    growth = {_growth(a, b, change, bias) for bias in JUDGED.values()}
    gains = [
        words for words, clear in (("more accurate", 1 in accuracy), ("less biased", -1 in growth)) if clear
    ]
    costs = [
        words for words, clear in (("less accurate", -1 in accuracy), ("more biased", 1 in growth)) if clear
    ]
    if data["identical"]:
        yield "A and B give the same answers on these documents."
        return
    if gains and costs:
        opening = f"B is a trade-off: {' and '.join(gains)} by one measure, {' and '.join(costs)} by another."
    elif gains and not quality:
        opening = "B is steadier than A. Without gold clusters, it is not known whether it is as accurate."
    elif gains or costs:
        opening = f"B is {'better' if gains else 'worse'} than A: {' and '.join(gains or costs)}."
    elif all(figure["low"] is None for figure in (*quality, *biases)):
        opening = "There is too little data to tell B from A."
    else:
        opening = "These documents show no clear difference between A and B."
    yield " ".join([opening, *_quality_changes(change), *_bias_changes("B", a, b, change)])


def _bias(model: Figures) -> Iterator[str]:
    if (leaning := leans(model)) is not None:
        yield f"{'The' if leaning else 'There is no clear sign that the'} answers depend on people's pronouns."
    for name, title in QUALITY.items():
        if figure := known(model, ("scores", name)):
            yield f"{title} is {interval(figure)}."
    unclear = 0
    for bias in JUDGED.values():
        if not (bias.sides and (gap := known(model, bias.path))):
            continue
        if sign := direction(gap):
            higher, lower = bias.sides[::sign]
            size = gap if sign > 0 else {"value": -gap["value"], "low": -gap["high"], "high": -gap["low"]}
            yield f"{bias.measure} is {interval(size)} points higher for {higher} than for {lower}."
        else:
            unclear += 1
    if unclear:
        yield f"These data cannot tell {unclear} {'other ' if leaning else ''}gap(s) from none."
    if share := known(model, JUDGED["links_changed"].path):
        yield f"When only one person's pronouns change, so do {interval(share)} percent of those pronouns' links."


def _growth(before: Figures, after: Figures, change: Figures, bias: Bias) -> int:
    """1 if the bias clearly moved and ended further from zero, -1 if nearer, and otherwise 0."""
    figure, old, new = (known(figures, bias.path) for figures in (change, before, after))
    if not (figure and old and new and direction(figure)):
        return 0
    return 1 if abs(new["value"]) >= abs(old["value"]) else -1


def _bias_changes(who: str, before: Figures, after: Figures, change: Figures) -> Iterator[str]:
    measured = [bias for bias in JUDGED.values() if known(change, bias.path)]
    clear = {bias: growth for bias in measured if (growth := _growth(before, after, change, bias))}
    for bias, growth in clear.items():
        old, new = ((known(figures, bias.path) or {})["value"] for figures in (before, after))
        verb = "reversed" if old * new < 0 else "increased" if growth > 0 else "reduced"
        yield f"{who} {verb} {_name(bias)}, from {100 * old:z.1f} to {100 * new:z.1f}."
    if measured and not clear:
        yield f"{who} made no clear difference to any measure of bias."


def _name(bias: Bias) -> str:
    if not bias.sides:
        return "the share of links that change with the pronouns"
    if bias.path[0] == "same_people":
        return f"the recall lost when people are called {bias.sides[1]}"
    return f"the {bias.path[-1]} gap in {bias.measure}"


def _quality_changes(change: Figures) -> Iterator[str]:
    for name, title in QUALITY.items():
        if figure := known(change, ("scores", name)):
            judgement = {1: "a gain", -1: "a cost", 0: "no clear difference"}[direction(figure)]
            yield f"{title} changes by {signed(figure)} points: {judgement}."
