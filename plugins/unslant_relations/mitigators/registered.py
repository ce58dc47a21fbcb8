"""Any registered mitigator, as one of `auto`'s candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from unslant import Evidence, Pair, Stateful, UnslantError
from unslant.plugin import build, optional
from unslant_relations.logits import Floats
from unslant_relations.mitigators.candidates import Tuner
from unslant_relations.mitigators.dev_folds import DevFolds, State


class Registered:
    """A candidate that makes a new mitigator for each fit, and knows it afterwards by its saved state.

    Its terms go by `NAME/TERM`, since two mitigators may mean different things by one name.
    """

    def __init__(self, spec: str) -> None:
        self.name = spec
        mitigator = self._build()
        if optional.task(mitigator) not in (None, "relations"):
            raise UnslantError(f"auto cannot weigh {spec!r}, which is not a mitigator for relations.")
        self._prefix = f"{spec}/"
        self.estimators = {self._prefix + name: each for name, each in mitigator.terms().items()}
        if not isinstance(mitigator, Stateful):
            raise UnslantError(f"auto cannot weigh {spec!r}: give it get_state and set_state.")

    def _build(self, state: Mapping[str, Any] | None = None) -> Any:
        mitigator = build("mitigator", self.name)
        if state is not None:
            mitigator.set_state(state)
        return mitigator

    def _own_terms(self, evidence: Evidence[Pair]) -> Evidence[Pair]:
        """The evidence with this mitigator's terms alone, under its own names."""
        terms = {n.removeprefix(self._prefix): t for n, t in evidence.terms.items() if n in self.estimators}
        return replace(evidence, terms=terms)

    def terms(self, state: State | None = None) -> set[str]:
        return {self._prefix + name for name in self._build(state).terms()}

    def tuner(self, dev: DevFolds) -> Tuner:
        gold = np.where(dev.gold < len(dev.evidence.labels), dev.gold, -1)

        def fit(folds: Sequence[int]) -> State:
            mitigator, rows = self._build(), np.isin(dev.fold, folds)
            mitigator.fit(self._own_terms(dev.part(rows)), gold[rows])
            return dict(mitigator.get_state())

        return fit

    def scores(self, evidence: Evidence[Pair], state: State) -> Floats:
        return np.asarray(self._build(state).apply(self._own_terms(evidence)), dtype=np.float64)

    def checked(self, state: Mapping[str, Any]) -> State:
        self._build(state)
        return dict(state)

    def describe(self, state: State) -> str:
        return (optional.summary(self._build(state)) or "fitted on dev").rstrip(".")
