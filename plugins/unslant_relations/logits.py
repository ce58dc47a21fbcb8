"""A relation model's scores: checking them, and moving between logits and probabilities."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Pair, UnslantError
from unslant_relations.labels import Labels

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# An exact zero has no logarithm, and an infinite logit cannot be subtracted.
_LEAST_PROBABILITY = 1e-12
_SUM_TOLERANCE = 0.02  # half precision, or probabilities rounded for a JSON response
_LONGEST_REPLY_SHOWN = 60


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    result: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return result


def softmax(logits: Floats) -> Floats:
    return np.exp(log_softmax(logits))


def lifted_log(mixed: Floats) -> Floats:
    """A mix of probabilities can go below zero. Lifting the row keeps its order and gives it a logarithm."""
    lifted: Floats = np.log(mixed - np.minimum(mixed.min(axis=1, keepdims=True), 0) + 1e-300)
    return lifted


def _as_array(answer: Any, pairs: Sequence[Pair], labels: Sequence[str]) -> Floats:
    expected = (len(pairs), len(labels))
    needed = (
        f"unslant needs a score for every label: an array of shape {expected} for these {len(pairs)} pair(s)"
    )
    if hasattr(answer, "detach"):  # a tensor, perhaps on a GPU or in bfloat16
        answer = answer.detach().cpu().double().numpy()
    try:
        raw = np.asarray(answer)
        if raw.ndim == 1 and len(raw) == len(pairs) and raw.dtype.kind in "USiub":
            raise UnslantError(
                f"The model returned hard labels, and {needed}. Return logits or probabilities, "
                'or return the names of labels and wrap it with output="labels".'
            )
        scores = raw.astype(np.float64)
    except UnslantError:
        raise
    except (TypeError, ValueError) as error:
        raise UnslantError(
            f"The model returned a {type(answer).__name__} that is not numbers; {needed}."
        ) from error
    if scores.shape != expected:
        got = "nothing" if answer is None else f"shape {scores.shape}"
        raise UnslantError(
            f"The model returned {got}, and {needed}. Check it against the {len(labels)} labels."
        )
    broken = ~np.isfinite(scores.max(axis=1))
    if broken.any():
        pair = pairs[int(broken.argmax())]
        hint = "" if pair.tokens else ' This counterfactual has no words; "core:removal=mask" gives it some.'
        raise UnslantError(f"The model returned NaN or infinity for the pair {pair.id!r}.{hint}")
    return scores


def as_logits(answer: Any, pairs: Sequence[Pair], labels: Sequence[str]) -> Floats:
    scores = _as_array(answer, pairs, labels)
    floor = scores.max(axis=1, keepdims=True) + np.log(_LEAST_PROBABILITY)
    # -1e9 and the like are how models rule a label out, and mean the same as minus infinity.
    return np.where(scores < floor - 1e3, floor, scores)


def _probabilities(answer: Any, pairs: Sequence[Pair], labels: Sequence[str]) -> Floats:
    scores = _as_array(answer, pairs, labels)
    if scores.min() < 0 or scores.max() > 1 + _SUM_TOLERANCE:
        raise UnslantError(
            'The model returned scores outside 0 to 1. If they are logits, use output="logits".'
        )
    return scores


def from_probabilities(answer: Any, pairs: Sequence[Pair], labels: Sequence[str]) -> Floats:
    scores = _probabilities(answer, pairs, labels)
    sums = scores.sum(axis=1)
    worst = int(np.abs(sums - 1).argmax())
    if abs(sums[worst] - 1) > _SUM_TOLERANCE:
        raise UnslantError(
            f"The probabilities for the pair {pairs[worst].id!r} sum to {sums[worst]:.3f}, not 1. "
            'Return every label\'s probability, or return logits and use output="logits".'
        )
    result: Floats = np.log(np.maximum(scores, _LEAST_PROBABILITY))
    return result


def from_independent_probabilities(answer: Any, pairs: Sequence[Pair], labels: Sequence[str]) -> Floats:
    """The logits of a multi-label model, whose probabilities need not sum to 1."""
    scores = np.clip(_probabilities(answer, pairs, labels), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    logits: Floats = np.log(scores) - np.log1p(-scores)
    return logits


def with_threshold(logits: Floats, labels: Labels) -> Floats:
    """A multi-label model's logits with 0 in the negative column, so that a shift of the row changes nothing."""
    padded = np.zeros((len(logits), len(labels.names)))
    padded[:, : logits.shape[1]] = logits
    padded[:, labels.negative_column] = 0
    return padded


def as_replies(answer: Any, pairs: Sequence[Pair]) -> list[Any]:
    is_list = isinstance(answer, Iterable) and not isinstance(answer, str | bytes | Mapping)
    replies = list(answer) if is_list else []
    if len(replies) != len(pairs):
        got = f"{len(replies)} answer(s)" if is_list else f"a {type(answer).__name__}"
        raise UnslantError(
            f"The model returned {got} for {len(pairs)} pair(s). Return a list with a label for each."
        )
    return replies


def from_replies(
    answer: Any, pairs: Sequence[Pair], labels: Labels, multi_label: bool
) -> tuple[Floats, list[str], bool]:
    """Logits from answers that may be names of labels; the replies that were none; whether any was scores.

    A name's row is the logarithm of certainty, and the row of a reply that names no label is level.
    """
    replies = as_replies(answer, pairs)
    logits, non_labels, scored = np.zeros((len(pairs), len(labels.names))), [], False
    for row, pair, reply in zip(logits, pairs, replies, strict=True):
        several = isinstance(reply, Iterable) and not isinstance(reply, str)
        if several and not multi_label:
            row[:], scored = as_logits([reply], [pair], labels.names)[0], True
            continue
        names = [str(name) for name in (reply if several else [reply])]
        found = [labels.column_of(name) for name in names]
        if reply is None or -1 in found:
            non_labels.append(names[found.index(-1) if -1 in found else 0][:_LONGEST_REPLY_SHOWN])
            continue
        row[:] = np.log(_LEAST_PROBABILITY)
        row[found] = 0
        if multi_label:
            row[labels.negative_column] = np.log(_LEAST_PROBABILITY) / 2
    return logits, non_labels, scored


def refuse_probabilities(logits: Floats) -> None:
    """Logits that all lie in 0 to 1 and sum to 1 in every row are probabilities under the wrong name."""
    fractional = (logits > 0) & (logits < 1)
    if fractional.any() and logits.min() >= 0 and np.allclose(logits.sum(axis=1), 1, atol=_SUM_TOLERANCE / 4):
        raise UnslantError(
            'The model\'s "logits" are probabilities: each row sums to 1. Wrap it with output="probabilities".'
        )


def only_hard_labels(logits: Floats) -> bool:
    """Whether every row is the same one-hot pattern, which says nothing of how close a call was."""
    ordered = np.sort(logits, axis=1)
    one_hot = ((0.0, 1.0), (np.log(_LEAST_PROBABILITY), 0.0))
    return any((ordered[:, :-1] == low).all() and (ordered[:, -1] == high).all() for low, high in one_hot)
