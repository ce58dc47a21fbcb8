"""The sentences that a relation report quotes. A report can leave them all out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import Pair
from unslant_relations.auditing.answers import Answers
from unslant_relations.auditing.evaluation import Evaluation, LabelSets, Mask
from unslant_relations.auditing.evidence import swap_doubts
from unslant_relations.auditing.preparation import PreparedPairs
from unslant_relations.swapping.kinds import is_name, is_place

_LONG_SENTENCE = 30  # words
_FAR_APART = 8
_LUMPS = ("misc", "miscellaneous", "other")


def _shown(pair: Pair) -> dict[str, Any]:
    shown = {"tokens": pair.tokens, "subject": pair.subject.bounds, "object": pair.object.bounds}
    return shown if pair.gaps is None else shown | {"gaps": pair.gaps}


def _record(pair: Pair) -> dict[str, Any]:
    return {"id": pair.id, **_shown(pair), "gold": " + ".join(pair.labels) or None}


def _named(answers: LabelSets, row: int, evaluation: Evaluation) -> str:
    return " + ".join(evaluation.labels[column] for column in answers[row].tolist() if column >= 0)


def _beyond_doubt(pair: Pair, copy: Pair) -> bool:
    """Whether a reader will see at once that the copy states the same relation.

    Words link the two mentions, and are few. Whole names changed, and no part of them stays behind. Between two
    places, and for a type that lumps things together, other names often make nonsense.
    """
    first, second = sorted((pair.subject, pair.object), key=lambda span: span.bounds)
    between = pair.tokens[first.end : second.start]
    if len(pair.tokens) > _LONG_SENTENCE or len(between) > _FAR_APART or not any(map(str.isalpha, between)):
        return False
    kinds = [span.type or "" for span in (first, second)]
    changed = [
        (old.type or "", pair.words(old))
        for old, new in ((pair.subject, copy.subject), (pair.object, copy.object))
        if pair.words(old) != copy.words(new)
    ]
    old_words = {word.casefold() for _, name in changed for word in name if len(word) > 3}
    return (
        "(" not in between  # a short form, which no longer fits
        and all(is_name(kind, name) and kind.casefold() not in _LUMPS for kind, name in changed)
        and not all(map(is_place, kinds))
        and old_words.isdisjoint(map(str.casefold, copy.tokens))
    )


def changes(prepared: PreparedPairs, changed: Mask, chosen: Mapping[str, LabelSets]) -> list[dict[str, Any]]:
    """Every pair on which two systems differ, with each answer of `chosen`."""
    pairs, evaluation = prepared.pairs, prepared.evaluation
    return [
        {"kind": "change", **_record(pairs[row])}
        | {name: _named(answers, row, evaluation) for name, answers in chosen.items()}
        for row in np.flatnonzero(changed).tolist()
    ]


def flips(
    prepared: PreparedPairs,
    copies: NDArray[np.object_],
    answers: Answers,
    fields: Mapping[str, str],
    other: Answers | None = None,
) -> list[dict[str, Any]]:
    """Every answer that changed with the names alone, and those of an `other` model on the same two sentences.

    Those that are `clear` come first, the shortest leading: a relation was found rightly, and the copy states it too.
    """
    pairs, evaluation = prepared.pairs, prepared.evaluation
    rows = np.flatnonzero(answers.flipped & ~answers.noisy)
    right = evaluation.outcomes(answers.real).right | ~evaluation.labelled
    found = right & (evaluation.relations(answers.real) > 0)
    sound = not answers.noisy.any() and not any(swap_doubts(prepared.swap_facts))
    clear = found & sound & (answers.swapped[:, 0] != len(evaluation.labels) - 1)
    for row in rows[clear[rows]].tolist():
        clear[row] = _beyond_doubt(pairs[row], copies[row])
    length = [len(pairs[row].tokens) * clear[row] for row in rows.tolist()]
    shown = []
    for row in rows[np.lexsort((-answers.confidence[rows], ~found[rows], length, ~clear[rows]))].tolist():
        flip = {**fields, **_record(pairs[row]), "original": _named(answers.real, row, evaluation)}
        flip["swapped"] = _shown(copies[row]) | {"label": _named(answers.swapped, row, evaluation)}
        flip["clear"] = bool(clear[row])
        if other:
            flip["other"] = [_named(side, row, evaluation) for side in (other.real, other.swapped)]
        shown.append(flip)
    return shown
