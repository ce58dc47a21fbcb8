"""From a model's answers about one fact to its support."""

from dataclasses import dataclass, field
from math import exp, log1p
from statistics import fmean

THRESHOLD = 0.5
# These three were chosen on the dev sets of examples/studies/verify.py.
_REAL_WEIGHT = 0.25
_BARE_WEIGHT = 0.75
_SETTLED = 2.0  # in log-odds: this far from the threshold, another name seldom changes the decision


@dataclass
class Odds:
    """The log-odds of a fact in each answer so far.

    Args:
        real: In the sentence as written. On a model's own training set that says nothing.
        renamed: In the sentence with other names.
        bare: For the other names with no sentence, which shows what their types alone suggest.
    """

    real: float | None = None
    renamed: list[float] = field(default_factory=list)
    bare: float | None = None

    @property
    def support(self) -> float:
        return self._support(0)

    def is_lost(self, threshold: float) -> bool:
        return bool(self.renamed) and self._support(_SETTLED) < threshold

    def is_settled(self, threshold: float) -> bool:
        return self.is_lost(threshold) or (bool(self.renamed) and self._support(-_SETTLED) >= threshold)

    def _support(self, shift: float) -> float:
        odds = fmean(self.renamed)
        if self.real is not None and max(self.renamed) > 0:  # or no confidence in the real names can save it
            odds += _REAL_WEIGHT * (self.real - odds)
        # Only ever a penalty: that bare names suggest nothing is no evidence for the fact.
        penalty = 0 if self.bare is None else _BARE_WEIGHT * log1p(exp(self.bare))
        return 1 / (1 + exp(penalty - odds - shift))
