"""The sentences that a relation report quotes. A report can leave them all out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from unslant import Pair
from unslant_relations.auditing.answers import Answers
from unslant_relations.auditing.evaluation import Evaluation, LabelSets, Mask

_LONG_SENTENCE = 30  # words


def _shown(pair: Pair) -> dict[str, Any]:
    shown = {"tokens": pair.tokens, "subject": pair.subject.bounds, "object": pair.object.bounds}
    return shown if pair.gaps is None else shown | {"gaps": pair.gaps}


def _record(pair: Pair) -> dict[str, Any]:
    return {"id": pair.id, **_shown(pair), "gold": " + ".join(pair.labels) or None}


def _named(answers: LabelSets, row: int, evaluation: Evaluation) -> str:
    return " + ".join(evaluation.labels[column] for column in answers[row].tolist() if column >= 0)


def _hard_to_read(pair: Pair, copy: Pair) -> bool:
    """Whether the sentence is long, or the new names have a word of the old ones."""
    old, new = ({*each.words(each.subject), *each.words(each.object)} for each in (pair, copy))
    return len(pair.tokens) > _LONG_SENTENCE or not old.isdisjoint(new)


def changes(
    pairs: Sequence[Pair], changed: Mask, chosen: Mapping[str, LabelSets], evaluation: Evaluation
) -> list[dict[str, Any]]:
    """Every pair on which two systems differ, with each answer of `chosen`."""
    return [
        {"kind": "change", **_record(pairs[row])}
        | {name: _named(answers, row, evaluation) for name, answers in chosen.items()}
        for row in np.flatnonzero(changed).tolist()
    ]


def flips(
    pairs: Sequence[Pair],
    copies: Mapping[int, Pair],
    answers: Answers,
    evaluation: Evaluation,
    fields: Mapping[str, str],
    other: Answers | None = None,
) -> list[dict[str, Any]]:
    """Every answer that changed with the names alone, and those of an `other` model on the same two sentences.

    The most telling come first: a relation found rightly and confidently, in a sentence that is easy to read.
    """
    rows = np.flatnonzero(answers.flipped)
    unclear = np.array([_hard_to_read(pairs[row], copies[row]) for row in rows.tolist()], dtype=bool)
    found = evaluation.right(answers.real) & evaluation.related
    shown = []
    for row in rows[np.lexsort((-answers.confidence[rows], unclear, ~found[rows]))].tolist():
        swapped = _shown(copies[row]) | {"label": _named(answers.swapped, row, evaluation)}
        flip = {
            **fields,
            **_record(pairs[row]),
            "original": _named(answers.real, row, evaluation),
            "swapped": swapped,
        }
        if other:
            flip["other"] = [_named(side, row, evaluation) for side in (other.real, other.swapped)]
        shown.append(flip)
    return shown
