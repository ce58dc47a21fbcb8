"""A model's answers, from the fields of a file."""

import math
from typing import Any

from unslant import Pair, Prediction, UnslantError
from unslant_formats import fields as f
from unslant_formats.relations.pair_rows import structured
from unslant_formats.roles import role_of
from unslant_formats.source import Source


class Collector:
    """Makes the predictions of one file. An id may repeat only where scoring can match them by their order."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._seen: set[str] = set()

    def __call__(self, id: str, label: Any, score: Any = None) -> Prediction:
        name, more = f.labels(label, "the label", self._source.negative)
        if name is None:
            raise UnslantError("it has no label")
        try:
            number = (
                None if score is None else float(score.replace(",", ".") if isinstance(score, str) else score)
            )
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if number is not None and not math.isfinite(number):
            raise f.wrong("the score", "a number", score)
        if id in self._seen and not self._source.predicted:
            raise UnslantError(f"the id {id!r} is given twice")
        self._seen.add(id)
        return Prediction(id, name, number, more_labels=more)


def has_answer(pair: Pair) -> bool:
    return any(role_of(str(key)) == "prediction" for key in pair.meta)


def predicted(pair: Pair, negative: str | None = None) -> Prediction:
    """The answer that a pair stands for: a field such as `prediction` if it has one, and else its label."""
    keys = [key for key in pair.meta if role_of(str(key)) == "prediction"]
    label, more = pair.label, pair.more_labels
    try:
        if keys:
            answer = structured(pair.meta[f.sole_key(pair.meta, *keys)])
            label, more = f.labels(answer, "the prediction", negative or "no_relation")
        if label is None:
            raise UnslantError("it has no label")
    except (UnslantError, f.FileFault) as error:
        raise UnslantError(f"The prediction for {pair.id!r} is faulty: {error}.") from None
    return Prediction(pair.id, label, more_labels=more)
