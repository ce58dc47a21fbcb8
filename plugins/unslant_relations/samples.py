"""Invented pairs and a toy model, for the conformance checks."""

from collections.abc import Sequence
from itertools import product
from typing import Any
from zlib import crc32

import numpy as np

from unslant import Model, Pair, Span, wrap

_PEOPLE = ["Marisol", "Tobias Okonkwo", "Zoë van der Linde"]
_FIRMS = ["Brightwell", "Halden Paper Mill"]
_CONTEXTS = {
    "works for": "employee_of",
    "set up , with a loan from a bank ,": "founder_of",
    "once walked past": "no_relation",
}


def pairs() -> list[Any]:
    made = []
    for number, (person, context, firm) in enumerate(product(_PEOPLE, _CONTEXTS, _FIRMS)):
        first, middle, last = person.split(), context.split(), firm.split()
        words = [*first, *middle, *last, "."]
        subject = Span(0, len(first), "PERSON")
        object = Span(len(first) + len(middle), len(words) - 1, "ORGANIZATION")
        made.append(Pair(f"pair{number}", tuple(words), subject, object, _CONTEXTS[context]))
    return made


def toy_model(pairs: Sequence[Pair]) -> Model[Any]:
    """Every word sways it, and names most."""
    labels = sorted({pair.label for pair in pairs if pair.label} | {"unused"})
    return wrap(_Scorer(len(labels)), labels)


class _Scorer:
    def __init__(self, size: int) -> None:
        self.size = size

    def __call__(self, pairs: Sequence[Pair]) -> list[Any]:
        return [sum(map(self._vector, pair.tokens), self._vector("")) for pair in pairs]

    def _vector(self, word: str) -> Any:
        return np.random.default_rng(crc32(word.encode())).normal(0, 2 if word.istitle() else 1, self.size)
