"""How much of a fine-tune to keep: mixtures of the old and new weights are compared with the model on dev."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from unslant.interfaces import Model
from unslant.interfaces.task import FineTuned, Gains
from unslant.progress import progress
from unslant.report import Report

_MAX_COST = 0.01
_STRENGTHS = (1.0, 0.75, 0.5, 0.25)
# With no gold to measure the cost by. On four corpora, going half way cost half a point at most.
_BLIND_STRENGTH = 0.5


class Mixture(NamedTuple):
    """One strength, and what it changed on dev."""

    strength: float
    gains: Gains

    @property
    def total(self) -> float:
        return (self.gains.original or 0) + self.gains.rewritten

    def changes(self) -> Mapping[str, float]:
        original, rewritten, _, details = self.gains
        return details or (
            {"flips": -rewritten} if original is None else {"original": original, "rewritten": rewritten}
        )

    def __str__(self) -> str:
        return f"{self.strength:.0%}: " + ", ".join(
            f"{name} {100 * by:+z.1f}" for name, by in self.changes().items()
        )


@dataclass(frozen=True)
class Choice:
    """The share of the fine-tune that is kept, and that mixture's `comparison` with the model. 0 has none."""

    strength: float
    comparison: Report | None
    trials: Sequence[Mixture]
    max_cost: float

    def findings(self) -> dict[str, Any]:
        trials = [{"strength": trial.strength, **trial.changes()} for trial in self.trials]
        return {"strength": self.strength, "max_cost": self.max_cost, "trials": trials}

    def summary(self) -> str:
        tried = "; ".join(map(str, self.trials))
        if self.strength:
            return f"Kept {self.strength:.0%} of the fine-tune. Points on dev at {tried}."
        costed = self.trials[0].gains.original is not None
        within = f" at a cost of {100 * self.max_cost:g} point(s) or less" if costed else ""
        return f"Nothing helped on dev{within}, so the original weights are kept. Points at {tried}."


def choose(
    judge: Callable[[Model[Any]], Gains],
    tuned: FineTuned,
    max_cost: float | None,
    fixed: float | None = None,
    *,
    labelled: bool,
) -> Choice:
    """The strength with the best sum of the two gains, going down from the full one until that falls.

    A `fixed` strength is kept whatever it gives.
    """
    max_cost = _MAX_COST if max_cost is None else max_cost
    strengths = (fixed,) if fixed else _STRENGTHS if labelled else (_BLIND_STRENGTH,)
    trials: list[Mixture] = []
    best = Mixture(0.0, Gains(None, 0.0))
    with progress("Choosing the strength", len(strengths), logged=True) as advance:
        for strength in strengths:
            trials.append(trial := Mixture(strength, judge(tuned.model(strength))))
            advance(1)
            helps = trial.gains.rewritten > 0 and -(trial.gains.original or 0) <= max_cost
            if fixed or (helps and trial.total > best.total):
                best = trial
            elif best.strength:
                break
    return Choice(best.strength, best.gains.comparison, trials, max_cost)
