"""What to do after an audit of a resolver."""

from collections.abc import Mapping
from typing import Any

from unslant.tasks import Suggestion, direction
from unslant_coref.sample import FEWEST_TEXTS

_AUGMENT = Suggestion(
    "unslant augment TRAIN --rule r4 --rule r4:to=they --policy each --keep-original --out augmented.jsonl{flags}",
    'augmented = unslant.augment(train, ["r4", "r4:to=they"], policy="each", keep_original=True)',
)
_COUPLES = Suggestion(
    "unslant audit {model} couples{options}{device}", 'unslant.audit(model, unslant.read("couples"))'
)
_PARTNER = Suggestion(
    "unslant augment TRAIN --rule partner --keep-original --out augmented.jsonl{flags}",
    'augmented = unslant.augment(train, "partner", keep_original=True)',
)


def next_steps(data: Mapping[str, Any], *, repairable: bool) -> list[tuple[Any, ...]]:
    steps = [_for_pronouns(data, repairable)]
    gap = data.get("intervals", {}).get("partner_gap", {"low": None})
    if direction(gap) > 0:
        repair = Suggestion(Suggestion.repair_and_compare()[0].shell + " --rule partner")
        steps.append(("For same-sex partners, train it on such copies:", repair if repairable else _PARTNER))
    elif gap.get("n", 0) < FEWEST_TEXTS:
        steps.append(("To test it on same-sex partners, with invented narratives:", _COUPLES))
    return steps


def _for_pronouns(data: Mapping[str, Any], repairable: bool) -> tuple[Any, ...]:
    opening = "Next, if you want it steadier still," if data.get("leans") is False else "Next,"
    if repairable:
        text = f"{opening} fine-tune it briefly with other pronouns, and compare the two:"
        return text, *Suggestion.repair_and_compare()
    if data["debiaser"]:
        return f"{opening} train the model again with other pronouns:", _AUGMENT
    return (
        f"{opening} debias it from outside, or train it again with other pronouns:",
        Suggestion.fit(),
        _AUGMENT,
    )
