"""The mitigators that are tuned for original and swapped names together, and `auto`, which chooses among them."""

from typing import Annotated

from pydantic import Field, PositiveInt

from unslant import UnslantError
from unslant.support import unknown
from unslant_relations.metrics import Metric
from unslant_relations.mitigators.blends import PARTS, Blend
from unslant_relations.mitigators.candidates import Candidate
from unslant_relations.mitigators.core_paper import core_blend
from unslant_relations.mitigators.dev_folds import Goal
from unslant_relations.mitigators.per_label import PerLabel
from unslant_relations.mitigators.registered import Registered
from unslant_relations.mitigators.search import Mask, MitigatorSearch
from unslant_relations.swapping.swaps import TaggerOption

Share = Annotated[float, Field(ge=0, le=1)]
Points = Annotated[float, Field(ge=0, le=100)]

_MOST_PARTS = 3  # the grid grows by a factor of 11 to 41 with each


def auto(
    balance: Share = 0.5,
    metric: Metric = "macro_f1",
    passes: PositiveInt = 5,
    max_cost: Points = 0.3,
    tagger: TaggerOption = None,
    also: str | list[str] | None = None,
) -> MitigatorSearch:
    """Choose a mitigator by cross-validation on dev, or leave the model unchanged if none clearly helps."""
    if isinstance(also, str):
        also = [also] if ":" in also else also.split("+")
    count = max(passes - 2, 1)
    # The empty input is the same for all pairs of the same types, so it costs next to nothing.
    cost = {"names": count, "entity": 1, "label": 0, "masked": 1}
    candidates: list[Candidate] = [
        Blend("prior"),
        Blend("entity"),
        core_blend("logits"),
        core_blend("probabilities"),
        Blend("cfie"),
        PerLabel("entity"),
        Blend("sure-names"),
        Blend("names"),
        Blend("sure-names", "entity"),
        Blend("sure-names", "prior"),
        Blend("names", "entity"),
        PerLabel("entity", "names"),
    ]
    affordable = [each for each in candidates if 1 + sum(cost[term] for term in each.terms()) <= passes]
    goal, others = Goal(metric, balance, max_cost / 100), [Registered(spec.strip()) for spec in also or ()]
    return MitigatorSearch([*affordable, *others], goal, tagger, count=count, gated=True)


def vote(
    balance: Share = 0.5,
    metric: Metric = "macro_f1",
    passes: Annotated[int, Field(ge=2)] = 5,
    max_cost: Points = 0.3,
    tagger: TaggerOption = None,
) -> MitigatorSearch:
    """Let the same sentence with other names outvote the real answer. It needs only labels, not scores."""
    candidate, goal = Blend("votes", name="vote", space="votes"), Goal(metric, balance, max_cost / 100)
    return MitigatorSearch([candidate], goal, tagger, count=passes - 1, gated=True)


def names(
    count: PositiveInt = 3,
    similar: bool = False,
    sure: bool = False,
    balance: Share = 0.5,
    metric: Metric = "macro_f1",
    tagger: TaggerOption = None,
) -> MitigatorSearch:
    """Mix in the mean log-probabilities of the same sentence with other names."""
    candidate = Blend("sure-names" if sure else "names")
    return MitigatorSearch([candidate], Goal(metric, balance), tagger, count=count, similar=similar)


def prior(balance: Share = 0.5, metric: Metric = "macro_f1", tagger: TaggerOption = None) -> MitigatorSearch:
    """Subtract a multiple of each label's log-prior. It needs no extra pass."""
    return MitigatorSearch([Blend("prior")], Goal(metric, balance), tagger)


def cfie(
    mask: Mask = "mentions", balance: Share = 0.5, metric: Metric = "macro_f1", tagger: TaggerOption = None
) -> MitigatorSearch:
    """CFIE-style: subtract a multiple of the scores with the mentions masked."""
    return MitigatorSearch([Blend("cfie")], Goal(metric, balance), tagger, mask=mask)


def per_label(
    names: bool = False, balance: Share = 0.5, metric: Metric = "macro_f1", tagger: TaggerOption = None
) -> MitigatorSearch:
    """A regularised scale and offset for each label, over the real and the entity-only scores."""
    candidate = PerLabel("entity", "names") if names else PerLabel("entity")
    return MitigatorSearch([candidate], Goal(metric, balance), tagger)


def blend(
    of: str,
    count: PositiveInt = 3,
    balance: Share = 0.5,
    metric: Metric = "macro_f1",
    tagger: TaggerOption = None,
) -> MitigatorSearch:
    """Tune up to three corrections together, such as of=names+entity+prior."""
    parts = list(dict.fromkeys(part.strip() for part in of.split("+")))
    for part in parts:
        if part not in PARTS:
            raise unknown("part of a blend", part, PARTS)
    if len(parts) > _MOST_PARTS:
        raise UnslantError(f"A blend has at most {_MOST_PARTS} parts, not {len(parts)}.")
    return MitigatorSearch([Blend(*parts)], Goal(metric, balance), tagger, count=count)
