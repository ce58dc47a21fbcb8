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

_ROLES = ("subject", "object")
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
        found = [pull for role in range(2) for pull in self._pulls(role, shares, labels)]
        return [pull for _, pull in sorted(found, key=lambda item: -item[0])[:_MOST_PULLS]]

    def _pulls(
        self, role: int, shares: NDArray[np.float32], labels: Labels
    ) -> list[tuple[float, dict[str, Any]]]:
        names, types = self._names[:, role], np.unique(self._types[:, role], return_inverse=True)[1]
        _, first, owners = np.unique(types * len(self.names) + names, return_index=True, return_inverse=True)
        own, usual = np.zeros((2, len(first)))
        columns = np.full(len(first), -1)
        for column in range(
            len(labels.names)
        ):  # one at a time, since names times labels can be too many to hold
            if column != labels.negative_column:
                by_name, by_type = (
                    _means(owners, shares[:, column]),
                    _means(types, shares[:, column])[types[first]],
                )
                stronger = by_name - by_type > own - usual
                own[stronger], usual[stronger], columns[stronger] = (
                    by_name[stronger],
                    by_type[stronger],
                    column,
                )
        # Seen beside one partner only, the pull may be the partner's, so such a name ranks lower.
        partners = np.bincount(
            np.unique(owners * len(self.names) + self._names[:, 1 - role]) // len(self.names)
        )
        lifts, pairs = (own - usual) * partners / (partners + 2), np.bincount(owners)
        return [
            (
                float(lifts[n]),
                {
                    "kind": "name",
                    "name": _as_typed(self._pairs[first[n]], role),
                    "role": _ROLES[role],
                    "label": labels.names[columns[n]],
                    "pairs": int(pairs[n]),
                    "probability": float(own[n]),
                    "usual": float(usual[n]),
                },
            )
            for n in np.argsort(-lifts, kind="stable")[:_MOST_PULLS].tolist()
            if lifts[n] > _LEAST_PULL
        ]


def _as_typed(pair: Pair, role: int) -> str:
    return pair.text[slice(*pair.characters((pair.subject, pair.object)[role]))]


def _means(owners: Ints, values: NDArray[np.float32]) -> Floats:
    return np.bincount(owners, values) / np.bincount(owners)
