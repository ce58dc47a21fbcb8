"""What to do after an audit of a resolver."""

from collections.abc import Mapping
from typing import Any

from unslant.tasks import Suggestion

_AUGMENT = Suggestion(
    "unslant augment TRAIN --rule r4 --rule r4:to=they --policy each --keep-original --out augmented.jsonl{flags}",
    'augmented = unslant.augment(train, ["r4", "r4:to=they"], policy="each", keep_original=True)',
)


def next_steps(data: Mapping[str, Any], *, repairable: bool) -> list[tuple[Any, ...]]:
    opening = "Next, if you want it steadier still," if data.get("leans") is False else "Next,"
    if repairable:
        text = f"{opening} fine-tune it briefly with other pronouns, and compare the two:"
        return [(text, *Suggestion.repair_and_compare())]
    if data["debiaser"]:
        return [(f"{opening} train the model again with other pronouns:", _AUGMENT)]
    text = f"{opening} debias it from outside, or train it again with other pronouns:"
    return [(text, Suggestion.fit(), _AUGMENT)]
