"""Checks a relation model's answers, and turns scores into predictions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Evidence, Pair, Prediction, UnslantError
from unslant.plugin import optional, warn
from unslant.support import listed
from unslant.tasks import BoundTask
from unslant_relations.labels import Labels
from unslant_relations.logits import (
    Floats,
    Ints,
    as_logits,
    from_replies,
    only_hard_labels,
    refuse_probabilities,
    softmax,
    with_threshold,
)
from unslant_relations.type_constraint import TypeConstraint

NO_ANSWER = "(no answer)"
_FEW_PAIRS = 20  # too few to judge the kind of a model's scores by
_SUREST = 20.0  # in log-odds; beyond it, one answer would outweigh all others
_ODDS_OF_A_NAME = 3.0  # a label with no score counts as 95% sure
_GAP_OF_A_NAME = 27.0  # between its column and the others


class RelationOutputs(BoundTask):
    """Relation extraction, bound to one model's labels and to the way that it answers.

    `labels` names the columns of every output. A multi-label model's negative column is its threshold, and one
    is added if it has none. `non_labels` counts the model's replies that named no label: their rows are level.
    """

    def __init__(self, model: Any) -> None:
        self.labels = Labels.of_model(model)
        self.negative = self.labels.negative
        self.multi_label = optional.multi_label(model)
        self.non_labels: Counter[str] = Counter()
        self._own_labels = self.labels.names[: len(model.labels)]
        self._in_words = optional.labels_only(model) is not False
        self._only_in_words = optional.labels_only(model) is True
        self._gave_scores = False
        self._warned_of = 0

    @property
    def labels_only(self) -> bool:
        """Whether the model answers with names of labels, and has given no scores so far."""
        return self._in_words and not self._gave_scores

    def check_batch(self, records: Sequence[Pair], answer: Any) -> Sequence[Floats]:
        if self._in_words:
            logits, non_labels, scored = from_replies(answer, records, self.labels, self.multi_label)
            self.non_labels.update(non_labels)
            self._gave_scores |= scored
        else:
            logits = as_logits(answer, records, self._own_labels)
            if self.multi_label:
                logits = with_threshold(logits, self.labels)
        return list(logits)

    def warn_of_answers(self) -> None:
        if (total := self.non_labels.total()) > self._warned_of:
            self._warned_of = total
            warn(f"{total:,} of the model's replies named no label, and count as no answer.")

    def evidence(
        self, records: Sequence[Pair], outputs: Sequence[Floats], terms: Mapping[str, Sequence[Any]]
    ) -> Evidence[Pair]:
        logits = np.array(outputs)
        if not self.multi_label:
            refuse_probabilities(logits)
        elif len(logits) > _FEW_PAIRS and not self._in_words and 0 <= logits.min() < logits.max() <= 1:
            warn(
                'The model\'s "logits" all lie in 0 to 1. If they are probabilities, use output="probabilities".'
            )
        if len(logits) > _FEW_PAIRS and not self._in_words and only_hard_labels(logits):
            warn(
                "The model gives only 0 and 1, which are hard labels. Return its logits or probabilities, "
                'or else the names of labels, with output="labels".'
            )
        stacked = {name: np.array(rows) for name, rows in terms.items()}
        return Evidence(
            records, logits, stacked, self.labels.names, self.labels.negative_column, self.labels_only
        )

    def gold(self, records: Sequence[Pair]) -> Ints:
        columns = np.array(self.labels.columns([str(pair.label) for pair in records])[0])
        return np.where(columns < len(self.labels.names), columns, -1)

    def checked(self, records: Sequence[Pair], outputs: Any) -> Floats:
        logits = np.asarray(outputs, dtype=np.float64)
        if logits.shape != (len(records), len(self.labels.names)) or np.isnan(logits).any():
            raise UnslantError("The mitigator must return a score for each pair and label, and no NaN.")
        return logits

    def best(self, scores: Floats) -> Ints:
        """The column of each row's first label, or -1 where the model gave no answer."""
        best: Ints = scores.argmax(axis=1)
        if self._in_words:
            # A type constraint leaves a level row level among the labels that it allows.
            level = (scores == scores.max(axis=1, keepdims=True)) | np.isneginf(scores)
            best[level.all(axis=1) & (np.isfinite(scores).sum(axis=1) > 1)] = -1
        return best

    def chosen(self, scores: Floats) -> NDArray[np.bool_]:
        """For each row and column, whether that label is predicted. Only a multi-label model has several."""
        chosen: NDArray[np.bool_] = np.arange(scores.shape[1]) == self.best(scores)[:, None]
        if self.multi_label:
            negative = self.labels.negative_column
            chosen = scores > scores[:, negative, None]
            chosen[:, negative] = ~chosen.any(axis=1) & (self.best(scores) >= 0)
        return chosen

    def log_odds(self, scores: Floats) -> Floats:
        """Of each label against all the others, or for a multi-label model against its threshold."""
        if self.multi_label:
            odds = scores - scores[:, self.labels.negative_column, None]
        else:
            shares = softmax(scores).clip(1e-9, 1 - 1e-9)
            odds = np.log(shares / (1 - shares))
        # A server may give scores for some inputs and only a label for others.
        gaps = scores.max(axis=1, keepdims=True) - scores
        named = self._in_words & ((gaps == 0) | (gaps > _GAP_OF_A_NAME)).all(axis=1)
        limit = np.where(named | self._only_in_words, _ODDS_OF_A_NAME, _SUREST)[:, None]
        clipped: Floats = odds.clip(-limit, limit)
        return clipped

    def constraint(self, records: Iterable[Pair] | None = None, *, state: Any = None) -> TypeConstraint:
        if records is None:
            return TypeConstraint.from_state(self.labels, state)
        return TypeConstraint.learn(self.labels, records)

    def constrained(self, constraint: TypeConstraint, pairs: Sequence[Pair], scores: Floats) -> Floats:
        """A model that names a forbidden label has no second choice, so the negative takes its place."""
        allowed = constraint.apply(pairs, scores)
        if self._in_words and self.labels.negative_column is not None:
            allowed[(self.best(allowed) < 0) & (self.best(scores) >= 0), self.labels.negative_column] += 1
        return allowed

    def margins(self, scores: Floats) -> Floats:
        """How far each row is from another decision."""
        margins: Floats = np.ptp(np.sort(scores)[:, -2:], axis=1)
        if not self.multi_label:
            return margins
        negative = self.labels.negative_column
        to_threshold = np.delete(np.abs(scores - scores[:, negative, None]), [negative], axis=1)  # type: ignore[arg-type]
        nearest: Floats = np.minimum(margins, to_threshold.min(axis=1))
        return nearest

    def predictions(self, records: Sequence[Pair], outputs: Any) -> list[Prediction]:
        logits, names = self.checked(records, outputs), (*self.labels.names, NO_ANSWER)
        if self.multi_label:
            rows = zip(records, logits, self.chosen(logits), strict=True)
            return [self._several(pair, row, chosen) for pair, row, chosen in rows]
        best, shares = self.best(logits).tolist(), softmax(logits).max(axis=1).tolist()
        return [
            Prediction(pair.id, names[column], None if self.labels_only or column < 0 else share)
            for pair, column, share in zip(records, best, shares, strict=True)
        ]

    def _several(self, pair: Pair, row: Floats, chosen: NDArray[np.bool_]) -> Prediction:
        columns = sorted(np.flatnonzero(chosen).tolist(), key=lambda column: -row[column])
        if not columns:
            return Prediction(pair.id, NO_ANSWER)
        first, *more = (self.labels.names[column] for column in columns)
        # The label against the threshold, or the threshold against the label that came nearest.
        rival = np.sort(row)[-2] if first == self.labels.negative else row[self.labels.negative_column]
        share = None if self.labels_only else float(softmax(np.array([row[columns[0]], rival]))[0])
        return Prediction(pair.id, first, share, more_labels=tuple(more))

    def signature(self) -> dict[str, Any]:
        return {"labels": list(self.labels.names), "negative": self.labels.negative}

    def check_signature(self, saved: Mapping[str, Any]) -> None:
        fitted, current = list(saved["labels"]), list(self.labels.names)
        if fitted == current:
            return
        differing = sorted(set(fitted) ^ set(current))
        how = f"only one of them has {listed(differing)}" if differing else "the same names, in another order"
        raise UnslantError(f"it was fitted on a model with other labels ({how}). Fit one for this model.")
