"""What to do after an audit of a relation model."""

from collections.abc import Mapping
from typing import Any

from unslant.tasks import Suggestion
from unslant_relations.candidate_pairs import TAGGER

_FIT_CORE = Suggestion(
    "unslant fit {model} DEV --mitigator core --out debiaser.json{options}{device}{reading}",
    'debiased = unslant.debias(model, dev, "core")',
)
_AUGMENT = Suggestion(
    "unslant augment TRAIN --rule swap-names --keep-original --out augmented.jsonl{flags}",
    'augmented = unslant.augment(train, ["swap-names"], keep_original=True)',
)
_TAG = Suggestion(
    f"unslant audit {{model}} DATA --tagger {TAGGER}{{options}}{{device}}{{flags}}",
    f'unslant.audit(model, data, tagger="{TAGGER}")',
)


def next_steps(data: Mapping[str, Any], *, repairable: bool) -> list[tuple[Any, ...]]:
    if data["systems"]["original"].get("doubts", {}).get("void"):
        return []
    swaps = data.get("swaps") or {}
    if swaps.get("common_nouns"):
        text = "Next, if you want a correction, fit it on a dev set. Do not train on swaps of common nouns."
        return [(text, Suggestion.fit() if data["labels_only"] else _FIT_CORE)]
    steps: list[tuple[Any, ...]] = []
    opening = "Next, if you want it steadier still," if data.get("leans") is False else "Next,"
    if swaps.get("basis") in ("label", "role") and not swaps.get("tagged"):
        steps.append(("Next, audit with a tagger, so that each name is swapped for one of its kind:", _TAG))
        opening = "To mend it," if data["leans"] else "If that shows a drop,"
    if repairable:
        text = f"{opening} fine-tune it briefly with swapped names, and compare the two:"
        return [*steps, (text, *Suggestion.repair_and_compare())]
    if data["debiaser"]:
        return [*steps, (f"{opening} train the model again with swapped names:", _AUGMENT)]
    text = f"{opening} debias it from outside, or train it again with swapped names:"
    return [*steps, (text, Suggestion.fit(), _AUGMENT)]
