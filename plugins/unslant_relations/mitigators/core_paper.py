"""CoRE (Wang et al. 2022): Y - λ1·Y_entity - λ2·Y_label, with the weights searched on dev."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import FiniteFloat, TypeAdapter

from unslant import BiasEstimator, Evidence, Pair, UnslantError
from unslant_relations.estimators import Removal, entity_bias, label_bias, named_term
from unslant_relations.logits import Floats, Ints
from unslant_relations.metrics import Metric, Objective
from unslant_relations.mitigators.blends import Blend
from unslant_relations.mitigators.weight_search import WEIGHTS, beam_search, best_points, grid_search

_TERMS = ("entity", "label")


def core_blend(space: Literal["logits", "probabilities"]) -> Blend:
    """CoRE's subtraction. `CoRE` searches its weights as the paper does, and `auto` by cross-validation."""
    return Blend(*_TERMS, name="core" if space == "logits" else "core-on-probabilities", space=space)


def drawable(surface: Floats, metric: str, entity: Floats, label: Floats) -> dict[str, Any]:
    """The metric at each pair of CoRE's weights, as a report takes it."""
    scores = [[None if np.isnan(value) else round(value, 4) for value in row] for row in surface.tolist()]
    axes = {"entity_weights": entity.tolist(), "label_weights": label.tolist()}
    return {"metric": metric, **axes, "dev_scores": scores}


class CoRE:
    """Subtract the entity-only and the empty input's scores, with weights searched on dev (the CoRE paper)."""

    task = "relations"

    def __init__(
        self,
        removal: Removal = "delete",
        space: Literal["logits", "probabilities"] = "logits",
        search: Literal["grid", "beam"] = "grid",
        metric: Metric = "macro_f1",
        entity_weight: FiniteFloat | None = None,
        label_weight: FiniteFloat | None = None,
        entity: str | None = None,
        label: str | None = None,
    ) -> None:
        """A weight that is given is not searched. `entity` and `label` name other estimators or maskers."""
        self._space, self._search, self._metric = space, search, metric
        self._blend = core_blend(space)
        self._fixed = (entity_weight, label_weight)
        self._estimators = {
            "entity": named_term(entity) if entity else entity_bias(removal),
            "label": named_term(label) if label else label_bias(removal),
        }
        self.weights = self._fixed
        self._surface: dict[str, Any] | None = None

    def terms(self) -> Mapping[str, BiasEstimator[Pair]]:
        weights = zip(_TERMS, self.weights, strict=True)
        return {name: self._estimators[name] for name, weight in weights if weight != 0}

    def fit(self, evidence: Evidence[Pair], gold: Ints) -> None:
        first, second = (WEIGHTS if weight is None else np.array([weight]) for weight in self._fixed)
        unused = np.zeros_like(evidence.outputs)
        terms = [self._blend.in_space(evidence.terms.get(name, unused)) for name in _TERMS]
        search = grid_search if self._search == "grid" else beam_search
        objective = Objective(self._metric, evidence.labels, evidence.negative, gold)
        surface = search(self._blend.in_space(evidence.outputs), terms, (first, second), objective)
        [(row, column)] = best_points(surface, (first, second))
        self.weights = (float(first[row]), float(second[column]))
        self._surface = drawable(surface, self._metric, first, second)

    def apply(self, evidence: Evidence[Pair]) -> Floats:
        if None in self.weights:
            raise UnslantError("CoRE has not been fitted: use unslant.debias.")
        weights = dict(zip(_TERMS, self.weights, strict=True))
        return self._blend.scores(evidence, {"weights": weights, "log_prior": []})

    def summary(self) -> str:
        found = "CoRE on {}, with entity weight {:g} and label weight {:g}".format(self._space, *self.weights)
        if None not in self._fixed:
            return f"{found}."
        return f"{found}: the best {self._metric} on dev. A search can fit noise, so audit it on other data."

    def findings(self) -> dict[str, Any]:
        return {"entity_weight": self.weights[0], "label_weight": self.weights[1], "surface": self._surface}

    get_state = findings

    def set_state(self, state: Mapping[str, Any]) -> None:
        weights = TypeAdapter(tuple[FiniteFloat, FiniteFloat])
        self.weights = weights.validate_python((state["entity_weight"], state["label_weight"]))
        self._surface = state["surface"]
