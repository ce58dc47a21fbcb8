"""Any registered mitigator, as one of `auto`'s candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Evidence, Pair, Stateful, UnslantError
from unslant.plugin import build, optional
from unslant_relations.logits import Floats, Ints
from unslant_relations.mitigators.dev_folds import Dev, State


class Wrapped:
    """A candidate that makes a new mitigator for each fit, and knows it afterwards by its saved state.

    Its terms go by `NAME/TERM`, since two mitigators may mean different things by one name.
    """

    def __init__(self, spec: str) -> None:
        self._spec, self.name = spec, spec
        mitigator = self.made()
        if optional.task(mitigator) not in (None, "relations"):
            raise UnslantError(f"auto cannot weigh {spec!r}, which is not a mitigator for relations.")
        if not isinstance(mitigator, Stateful):
            raise UnslantError(f"auto cannot weigh {spec!r}: give it get_state and set_state.")
        self._prefix = f"{spec}/"
        self.estimators = {self._prefix + name: each for name, each in self.made().terms().items()}

    def made(self, state: Mapping[str, Any] | None = None) -> Any:
        mitigator = build("mitigator", self._spec)
        if state is not None:
            mitigator.set_state(state)
        return mitigator

    def own(self, evidence: Evidence[Pair]) -> Evidence[Pair]:
        """The evidence with this mitigator's terms alone, under its own names."""
        terms = evidence.terms.items()
        return replace(
            evidence,
            terms={name.removeprefix(self._prefix): t for name, t in terms if name in self.estimators},
        )

    def terms(self, state: State | None = None) -> set[str]:
        return {self._prefix + name for name in self.made(state).terms()}

    def tuner(self, dev: Dev) -> "_Fits":
        return _Fits(self, dev)

    def scores(self, evidence: Evidence[Pair], state: State) -> Floats:
        return np.asarray(self.made(state).apply(self.own(evidence)), dtype=np.float64)

    def settled(self, evidence: Evidence[Pair], state: State) -> NDArray[np.bool_]:
        return np.zeros(len(evidence.outputs), dtype=bool)

    def checked(self, state: Mapping[str, Any]) -> State:
        self.made(state)
        return dict(state)

    def describe(self, state: State) -> str:
        return (optional.summary(self.made(state)) or "fitted on dev").rstrip(".")


@dataclass(frozen=True)
class _Fits:
    """The tuner of a wrapped mitigator."""

    wrapped: Wrapped
    dev: Dev

    def tune(self, folds: Sequence[int]) -> State:
        dev, mitigator = self.dev, self.wrapped.made()
        rows = np.isin(dev.fold, folds)
        gold = np.where(dev.gold < len(dev.evidence.labels), dev.gold, -1)
        mitigator.fit(self.wrapped.own(dev.part(rows)), gold[rows])
        state: State = mitigator.get_state()
        return state

    def predict(self, state: State, rows: NDArray[np.bool_]) -> Ints:
        best: Ints = self.wrapped.scores(self.dev.part(rows), state).argmax(axis=1)
        return best

    def findings(self) -> dict[str, Any]:
        return {}
