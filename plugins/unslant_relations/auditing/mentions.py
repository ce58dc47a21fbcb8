"""Figures by name: how unevenly a name's pairs are labelled, and which names suggest a relation on their own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Pair
from unslant_relations.auditing.evaluation import LabelSets
from unslant_relations.labels import Labels
from unslant_relations.logits import Floats, Ints
from unslant_relations.metrics import imbalance

_MOST_PULLS = 15
_LEAST_PULL = 0.005


class Mentions:
    """The distinct names and types of some pairs, with the numbers of each pair's subject's and object's."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        names: dict[tuple[str, ...], int] = {}
        types: dict[str | None, int] = {}
        self._names = np.array(
            [names.setdefault(p.words(span), len(names)) for p in pairs for span in (p.subject, p.object)]
        ).reshape(-1, 2)
        self._types = np.array(
            [types.setdefault(span.type, len(types)) for p in pairs for span in (p.subject, p.object)]
        ).reshape(-1, 2)
        self.names, self._pairs = list(names), pairs

    def imbalance(self, predicted: LabelSets, size: int) -> Floats:
        """For each name. A pair counts once, with its first label, and no answer counts as one more label."""
        subjects, objects = self._names.T
        first, distinct = np.minimum(predicted[:, 0], size), subjects != objects
        return imbalance(
            np.r_[subjects, objects[distinct]], np.r_[first, first[distinct]], max(size, first.max() + 1)
        )

    def pulls(self, shares: NDArray[np.float32], labels: Labels) -> list[dict[str, Any]]:
        """The names that, with no context, raise a relation most above its mean for names of their role and type."""
        found = []
        for side, role in enumerate(("subject", "object")):
            types, size = np.unique(self._types[:, side], return_inverse=True)[1], len(self.names)
            _, first, owners = np.unique(
                types * size + self._names[:, side], return_index=True, return_inverse=True
            )
            own, usual = _means(owners, shares), _means(types, shares)[types[first]]
            lifts = (own - usual) * [name != labels.negative for name in labels.names]
            # Seen beside one partner only, the pull may be the partner's, so such a name ranks lower.
            partners = np.bincount(np.unique(owners * size + self._names[:, 1 - side]) // size)
            strength, counts = lifts.max(axis=1) * partners / (partners + 2), np.bincount(owners)
            for n in np.argsort(-strength, kind="stable")[:_MOST_PULLS].tolist():
                pair, column = self._pairs[first[n]], lifts[n].argmax()
                name = pair.text[slice(*pair.characters(getattr(pair, role)))]
                pull = {"kind": "name", "name": name, "role": role, "label": labels.names[column]}
                figures = {
                    "pairs": int(counts[n]),
                    "probability": float(own[n, column]),
                    "usual": float(usual[n, column]),
                }
                found.append((strength[n], pull | figures))
        found.sort(key=lambda each: -each[0])
        return [pull for strength, pull in found[:_MOST_PULLS] if strength > _LEAST_PULL]


def _means(owners: Ints, shares: NDArray[np.float32]) -> NDArray[np.float32]:
    means = [np.bincount(owners, column) / np.bincount(owners) for column in shares.T]
    return np.column_stack(means).astype(np.float32)
