"""Scores a list of predictions against gold, with no model."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from unslant import Pair, Prediction, UnslantError
from unslant.plugin import warn
from unslant.support import listed, option
from unslant.tasks import Slices, estimates
from unslant_formats.public import has_answer
from unslant_formats.public import predicted as answer_of
from unslant_relations.auditing.evaluation import Evaluation, label_sets, no_negative, plain
from unslant_relations.auditing.jackknife import Bootstrap
from unslant_relations.auditing.slices import PairSlices
from unslant_relations.labels import DIRECTION, USUAL_NEGATIVES, Labels, find_negative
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
    predicted = [answer_of(r, negative) if isinstance(r, Pair) and has_answer(r) else r for r in predicted]
    _check_labelled(predicted, "predicted")
    matched = _matched(gold, predicted)
    truth = [[str(label).strip() for label in record.labels] for record in gold]
    answers = [
        [str(label).strip() for label in record.labels] if record else [NO_ANSWER] for record in matched
    ]
    answered = {label for answer in answers for label in answer} - {NO_ANSWER}
    labels = _gold_labels({label for own in truth for label in own}, answered, negative)
    notes = [] if labels.negative else [no_negative()]
    if answers == truth:
        _check_not_gold(predicted, labels.names)
        notes.append(
            "Every prediction is the gold label. Check that these are a model's answers, and no copy of gold."
        )
    respelt = labels.respell(answered, "the gold")
    _check_unknown(labels, set(respelt.values()))

    # A missing answer costs recall and not precision, as in SemEval's scorer: so does the negative label.
    names = [*labels.names, *sorted(set(respelt.values()) - set(labels.names)), NO_ANSWER]
    column = {name: index for index, name in enumerate(names)}
    chosen = label_sets([column[respelt.get(label, label)] for label in answer] for answer in answers)
    evaluation = Evaluation(
        Bootstrap((r.tokens if isinstance(r, Pair) else i for i, r in enumerate(gold)), seed),
        label_sets([column[label] for label in own] for own in truth),
        names,
        [labels.negative_column, column[NO_ANSWER]],
        any_label=chosen.shape[1] == 1,
    )
    if slices is not None and not all(isinstance(record, Pair) for record in gold):
        raise UnslantError(f"{option('slices')} needs the gold pairs, and these are only their labels.")
    figures = evaluation.metrics(chosen)
    return {
        "task": "relations",
        "kind": "score",
        "records": len(gold),
        "unanswered": answers.count([NO_ANSWER]),
        "negative": labels.negative,
        "metrics": plain(figures),
        "intervals": estimates(figures),
        "per_label": evaluation.per_label(chosen),
        "slices": PairSlices(slices, gold, evaluation).data(
            lambda among: {"predicted": evaluation.metrics(chosen, among)}
        ),
        "notes": notes + evaluation.notes(chosen),
    }


def _check_labelled(records: Sequence[_Labelled], side: str) -> None:
    for record in records:
        if not isinstance(record, _Labelled):
            raise UnslantError(
                f"Relations are scored on pairs and predictions, not on a {type(record).__name__}."
            )
        if record.label is None:
            raise UnslantError(f"The {side} record {record.id!r} has no label.")


def _matched(gold: Sequence[_Labelled], predicted: Sequence[_Labelled]) -> Sequence[_Labelled | None]:
    in_order = [record.id for record in gold] == [record.id for record in predicted]
    matched = predicted if in_order else _by_id(gold, predicted)
    if other := [
        truth.id
        for truth, answer in zip(gold, matched, strict=True)
        if isinstance(truth, Pair) and isinstance(answer, Pair) and _mentions(truth) != _mentions(answer)
    ]:
        warn(
            f"{len(other)} prediction(s) have other mentions than the gold record of the same id: "
            f"{listed(other, 4)}. If the files have no ids, they must be in the same order."
        )
    return matched


def _mentions(pair: Pair) -> list[str]:
    return ["".join(pair.words(span)) for span in (pair.subject, pair.object)]


def _by_id(gold: Sequence[_Labelled], predicted: Sequence[_Labelled]) -> list[_Labelled | None]:
    for side, records in (("gold records", gold), ("predictions", predicted)):
        if repeated := [id for id, count in Counter(record.id for record in records).items() if count > 1]:
            raise UnslantError(
                f"The {side} repeat the id {listed(repeated)}, so the two cannot be matched. "
                "Give each its own id, or list both in one order."
            )
    by_id = {record.id: record for record in predicted}
    if extra := sorted(by_id.keys() - {record.id for record in gold}):
        raise UnslantError(
            f"{len(extra)} prediction(s) have no gold record: {listed(extra, 4)}. Are these the right files?"
        )
    if missing := [record.id for record in gold if record.id not in by_id]:
        warn(f"{len(missing)} gold record(s) have no prediction and count as missed: {listed(missing, 4)}.")
    return [by_id.get(record.id) for record in gold]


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
    usual = in_gold & set(USUAL_NEGATIVES)
    found = find_negative(in_gold if negative is None and usual else in_gold | answered, negative)
    if found is not None and found not in in_gold and len(usual) == 1:
        raise UnslantError(
            f"The gold has no label {found!r}, but has {listed(usual)}. Name that with {option('negative')}."
        )
    return Labels(tuple(sorted(in_gold | ({found} if found else set()))), found)


def _check_unknown(labels: Labels, answered: set[str]) -> None:
    unknown = sorted(answered - set(labels.names))
    if undirected := sorted({DIRECTION.sub("", name) for name in unknown} & set(labels.names)):
        raise UnslantError(
            f"The gold labels have no direction ({listed(undirected, 2)}) and the predictions have. "
            "For SemEval, score against TEST_FILE_FULL.TXT and not TEST_FILE_KEY.TXT."
        )
    if unknown:
        warn(f"The gold never has the predicted label {listed(unknown)}, so each such prediction is wrong.")
