"""A relation model that is not a transformer: logistic regression on the words in and around the mentions."""

from collections.abc import Sequence
from typing import Any

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import unslant


def features(pair: unslant.Pair) -> list[str]:
    words = [word.lower() for word in pair.tokens]
    first, second = sorted((pair.subject, pair.object), key=lambda span: span.start)
    between, order = words[first.end : second.start], first is pair.subject
    types = f"{pair.subject.type} {pair.object.type}"
    return [
        *(f"subject {word}" for word in words[pair.subject.start : pair.subject.end]),
        *(f"object {word}" for word in words[pair.object.start : pair.object.end]),
        *(f"between {order} {word}" for word in between),
        *(f"before {word}" for word in words[max(first.start - 2, 0) : first.start]),
        *(f"after {word}" for word in words[second.end : second.end + 2]),
        f"first {order} {between[:1]}",
        f"last {order} {between[-1:]}",
        f"distance {types} {order} {len(between).bit_length()}",
        f"types {types}",
    ]


def train_linear(pairs: Sequence[unslant.Pair]) -> Any:
    pipeline = make_pipeline(
        CountVectorizer(analyzer=features, binary=True), LogisticRegression(tol=1e-3, max_iter=300)
    )
    pipeline.fit(pairs, [pair.label for pair in pairs])
    return unslant.wrap(pipeline.decision_function, pipeline.classes_, batch_size=4096)
