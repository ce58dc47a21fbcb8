"""Scores a list of predictions against gold, with no model."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from unslant import Pair, Prediction, UnslantError
from unslant.plugin import warn
from unslant.support import listed, option
from unslant.tasks import Bootstrap, Slices, headline
from unslant_formats.public import has_answer
from unslant_formats.public import predicted as answer_of
from unslant_relations.auditing.answers import Answers
from unslant_relations.auditing.evaluation import Evaluation, Undirected, label_sets
from unslant_relations.auditing.matching import matches
from unslant_relations.auditing.preparation import GoldPairs
from unslant_relations.auditing.system import System, slice_data
from unslant_relations.labels import DIRECTION, USUAL_NEGATIVES, Labels, find_negative, negatives_among
from unslant_relations.outputs import NO_ANSWER

_Labelled = Pair | Prediction


def score_relations(
    gold: Sequence[_Labelled],
    predicted: Sequence[_Labelled],
    *,
    negative: str | None,
    seed: int,
    slices: Slices | None,
) -> dict[str, Any]:
    _check_labelled(gold, "gold")
    given = predicted
    predicted = [answer_of(r, negative) if isinstance(r, Pair) and has_answer(r) else r for r in given]
    _check_labelled(predicted, "predicted")
    matched = [None if place is None else predicted[place] for place in matches(gold, given)]
    truth = [[str(label).strip() for label in record.labels] for record in gold]
    answers = [
        [str(label).strip() for label in record.labels] if record else [NO_ANSWER] for record in matched
    ]
    answered = {label for answer in answers for label in answer} - {NO_ANSWER}
    labels = _gold_labels({label for own in truth for label in own}, answered, negative)
    notes = []
    if answers == truth:
        _check_not_gold(predicted, labels.names)
        notes.append(
            "Every prediction is the gold label. Check that these are a model's answers, and no copy of gold."
        )
    respelt = labels.respell(answered, "the gold")
    unknown = sorted(set(respelt.values()) - set(labels.names))
    if undirected := sorted({DIRECTION.sub("", name) for name in unknown} & set(labels.names)):
        raise UnslantError(
            f"The gold labels have no direction ({listed(undirected, 2)}) and the predictions have. "
            "For SemEval, score against TEST_FILE_FULL.TXT and not TEST_FILE_KEY.TXT."
        )
    if unknown:
        warn(f"The gold never has the predicted label {listed(unknown)}, so each such prediction is wrong.")

    # A missing answer costs recall and not precision, as in SemEval's scorer: so does the negative label.
    names = [*labels.names, *unknown, NO_ANSWER]
    column = {name: index for index, name in enumerate(names)}
    chosen = label_sets([column[respelt.get(label, label)] for label in answer] for answer in answers)
    evaluation = Evaluation(
        label_sets([column[label] for label in own] for own in truth),
        names,
        [labels.negative_column, column[NO_ANSWER]],
        any_label=chosen.shape[1] == 1,
        undirected=Undirected.of(gold, column, labels.negative_column),
    )
    if slices is not None and not all(isinstance(record, Pair) for record in gold):
        raise UnslantError(f"{option('slices')} needs the gold pairs, and these are only their labels.")
    scored = GoldPairs(gold, evaluation, Bootstrap(_texts(gold, truth, answers), seed), slices)
    system = System(
        scored, Answers(chosen, chosen, chosen, chosen[:0], np.empty(0)), np.zeros(len(gold), bool)
    )
    return {
        "records": len(gold),
        "unanswered": answers.count([NO_ANSWER]),
        "negative": labels.negative,
        **headline(system.parts["whole"]),
        "per_label": evaluation.per_label(system.real),
        **slice_data(scored, {"predicted": system}),
        "notes": [*notes, *evaluation.notes(chosen, evaluation.strays(system.real))],
    }


def _texts(gold: Sequence[_Labelled], truth: list[list[str]], answers: list[list[str]]) -> Iterator[Hashable]:
    """A record with no text is one on its own, known by its labels: those with the same can stand for each other."""
    seen: Counter[Hashable] = Counter()
    for record, *labels in zip(gold, map(tuple, truth), map(tuple, answers), strict=True):
        seen[key := tuple(labels)] += 1
        yield record.tokens if isinstance(record, Pair) else (key, seen[key])


def _check_labelled(records: Sequence[_Labelled], side: str) -> None:
    for record in records:
        if not isinstance(record, _Labelled):
            raise UnslantError(
                f"Relations are scored on pairs and predictions, not on a {type(record).__name__}."
            )
        if record.label is None:
            raise UnslantError(f"The {side} record {record.id!r} has no label.")


def _check_not_gold(predicted: Sequence[_Labelled], labels: Collection[str]) -> None:
    """A perfect score is no score if the answers lie in another field, beside a copy of the gold."""
    pairs = [record for record in predicted if isinstance(record, Pair)]
    for field in pairs[0].meta if pairs else ():
        values = [str(pair.meta.get(field)) for pair in pairs]
        if set(values) <= {*labels, *USUAL_NEGATIVES} and values != [pair.label for pair in pairs]:
            raise UnslantError(
                f"Every predicted label is the gold one, and the field {field!r} holds other labels. If those are "
                f"the predictions, read them with {option('columns', {'prediction': field})}. If not, leave it out."
            )


def _gold_labels(in_gold: set[str], answered: set[str], negative: str | None) -> Labels:
    # The gold's own name for it comes first; the predictions may use another of the usual ones.
    usual = negatives_among(in_gold)
    found = find_negative(in_gold if negative is None and usual else in_gold | answered, negative)
    if found is not None and found not in in_gold and len(usual) == 1:
        raise UnslantError(
            f"The gold has no label {found!r}, but has {listed(usual)}. Name that with {option('negative')}."
        )
    return Labels(tuple(sorted(in_gold | ({found} if found else set()))), found)
