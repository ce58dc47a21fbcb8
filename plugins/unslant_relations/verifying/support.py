"""From a model's answers about one fact to its support."""

from dataclasses import dataclass, field
from math import exp, log1p
from statistics import fmean

THRESHOLD = 0.5
MOST_ASKS = 3
# These three were chosen on the dev half of examples/studies/verify.py.
_REAL_WEIGHT = 0.2
_BARE_WEIGHT = 0.75
_SWAY = 1.75  # in log-odds: about the most that one more answer moves the support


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

    def support(self, shift: float = 0) -> float:
        odds = fmean(self.renamed)
        # No confidence in the real names saves a fact that never came back.
        if self.real is not None and max(self.renamed) > 0:
            odds += _REAL_WEIGHT * (self.real - odds)
        # Only ever a penalty: that bare names suggest nothing is no evidence for the fact.
        if self.bare is not None:
            odds -= _BARE_WEIGHT * log1p(exp(self.bare))
        return 1 / (1 + exp(-odds - shift))

    def is_settled(self, threshold: float) -> bool:
        sway = _SWAY * (MOST_ASKS - len(self.renamed))
        return bool(self.renamed) and not self.support(-sway) < threshold <= self.support(sway)
