"""How much of a fine-tune to keep: mixtures of the old and new weights are compared with the model on dev."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from unslant.interfaces import Model
from unslant.interfaces.repairing import FineTuned
from unslant.interfaces.task import Gains
from unslant.progress import progress
from unslant.report import Report

MAX_COST = 0.01
_STRENGTHS = (1.0, 0.75, 0.5, 0.25)
# With no gold to measure the cost by. On four corpora, going half way cost half a point at most.
_BLIND_STRENGTH = 0.5


class Trial(NamedTuple):
    """What one strength changed on dev. With no gold, `rewritten` is the fall in flips."""

    strength: float
    original: float | None
    rewritten: float

    @property
    def gain(self) -> float:
        return (self.original or 0) + self.rewritten

    def __str__(self) -> str:
        if self.original is None:
            return f"{self.strength:.0%}: flips {-100 * self.rewritten:+z.1f}"
        return f"{self.strength:.0%}: original {100 * self.original:+z.1f}, rewritten {100 * self.rewritten:+z.1f}"


@dataclass(frozen=True)
class Choice:
    """The share of the fine-tune that is kept, and that mixture's `comparison` with the model. 0 has none."""

    strength: float
    comparison: Report | None
    trials: Sequence[Trial]
    max_cost: float

    def findings(self) -> dict[str, Any]:
        trials = [trial._asdict() for trial in self.trials]
        return {"strength": self.strength, "max_cost": self.max_cost, "trials": trials}

    def summary(self) -> str:
        tried = "; ".join(map(str, self.trials))
        if self.strength:
            return f"Kept {self.strength:.0%} of the fine-tune. Points on dev at {tried}."
        return (
            f"Nothing helped on dev at a cost of {100 * self.max_cost:g} point(s) or less, so the original "
            f"weights are kept. Points at {tried}."
        )


def choose(
    judge: Callable[[Model[Any]], Gains],
    tuned: FineTuned,
    max_cost: float,
    fixed: float | None = None,
    *,
    labelled: bool,
) -> Choice:
    """The strength with the best sum of the two gains, going down from the full one until that falls.

    A `fixed` strength is kept whatever it gives.
    """
    strengths: Sequence[float] = _STRENGTHS if labelled else (_BLIND_STRENGTH,)
    if fixed:
        strengths = (fixed,)
    trials: list[Trial] = []
    best, comparison = Trial(0.0, None, 0.0), None
    with progress("Choosing the strength", len(strengths), logged=True) as advance:
        for strength in strengths:
            original, rewritten, report = judge(tuned.model(strength))
            trial = Trial(strength, original, rewritten)
            trials.append(trial)
            advance(1)
            helps = trial.rewritten > 0 and -(trial.original or 0) <= max_cost
            if fixed or (helps and trial.gain > best.gain):
                best, comparison = trial, report
            elif best.strength:
                break
    return Choice(best.strength, comparison, trials, max_cost)
