"""Relation models small enough to work out by hand."""

import numpy as np

import unslant
from unslant import Pair, Span

LABELS = ["knows", "no_relation", "owns"]


def pair(subject, context, object, label=None, id=None, types=(None, None)):
    words = [subject, *context.split(), object]
    last = len(words) - 1
    return Pair(id or " ".join(words), words, Span(0, 1, types[0]), Span(last, last + 1, types[1]), label)


class Additive:
    """Logits are a constant plus a vector for each known word. Remembers every batch it was given."""

    def __init__(self, vectors, constant=(0, 0, 0)):
        self.vectors, self.constant, self.batches = vectors, np.array(constant, dtype=float), []

    def __call__(self, pairs):
        self.batches.append(list(pairs))
        return np.array(
            [sum((np.array(self.vectors.get(w, 0)) for w in p.tokens), self.constant) for p in pairs]
        )

    @property
    def seen(self):
        return [p for batch in self.batches for p in batch]


def leaning():
    """A name adds 3 to its label and the context only 2, so the name wins whenever the two disagree."""
    function = Additive(
        {"Ann": (3, 0, 0), "Bo": (0, 0, 3), "met": (2, 0, 0), "saw": (0, 2, 0), "has": (0, 0, 2)}
    )
    contexts = {"met": "knows", "saw": "no_relation", "has": "owns"}
    pairs = [pair(name, word, "it", label) for name in ("Ann", "Bo") for word, label in contexts.items()]
    return function, unslant.wrap(function, LABELS), pairs
