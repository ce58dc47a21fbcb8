"""Scores predicted documents against gold ones, with no model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from unslant import Document, Span, UnslantError
from unslant.plugin import warn
from unslant.support import character_bounds, listed
from unslant.tasks import Options, as_records
from unslant_coref.auditing.evaluation import Evaluation, reading_notes
from unslant_coref.auditing.outcomes import Gold
from unslant_coref.characters import clusters_in_words
from unslant_coref.outputs import Incomplete


def score_coref(gold: Sequence[Document], predicted: Sequence[Document], options: Options) -> dict[str, Any]:
    gold, predicted = (list(as_records(side, Document, "Coreference scoring")) for side in (gold, predicted))
    annotation = Gold(gold, singletons=options.singletons, seed=options.seed)
    if not (annotation.clustered | annotation.answered).any():
        raise UnslantError(
            "The gold documents have no clusters. Give the annotated file first: GOLD PREDICTED."
        )
    matched = [
        answer and _in_words_of(truth, answer)
        for truth, answer in zip(gold, _matched(gold, predicted), strict=True)
    ]
    if places := [
        at for one, other in zip(gold, matched, strict=True) if other for at in _check_words(one, other)
    ]:
        warn(
            f"{len(places)} prediction(s) have other words than the gold, first {places[0]}. "
            "Mentions were matched by position."
        )
    clusters = [Incomplete() if each is None or each.clusters is None else each.clusters for each in matched]
    report = Evaluation(annotation, options.slices).report("score", {"predicted": clusters}, {})
    report["notes"][:0] = reading_notes(predicted, "predicted")
    if unanswered := sum(isinstance(each, Incomplete) for each in clusters):
        report["notes"].insert(0, f"{unanswered} document(s) have no prediction and count as missed.")
    return report | {"unanswered": unanswered}


def _matched(gold: Sequence[Document], predicted: Sequence[Document]) -> Sequence[Document | None]:
    if all(document.clusters is None for document in predicted):
        raise UnslantError(
            "No predicted document has clusters, not even an empty list of them. "
            "Give the file that `unslant predict` wrote."
        )
    gold_ids, predicted_ids = [d.id for d in gold], [d.id for d in predicted]
    # The field's JSON Lines call part 0 of the CoNLL document "x" "x_0".
    other_name = {id.removesuffix("_0") if id.endswith("_0") else f"{id}_0": id for id in gold_ids}
    known, given = set(gold_ids), set(predicted_ids)
    predicted_ids = [
        other_name[id] if id not in known and other_name.get(id, id) not in given else id
        for id in predicted_ids
    ]
    if gold_ids == predicted_ids:
        return predicted
    if (
        known.isdisjoint(predicted_ids)
        and len(gold) == len(predicted)
        and all(map(_same_text, gold, predicted))
    ):
        warn(
            "The gold and the predictions name their documents differently. They were matched by their words."
        )
        return predicted
    for side, ids in (("gold documents", gold_ids), ("predictions", predicted_ids)):
        if repeated := [id for id, count in Counter(ids).items() if count > 1]:
            raise UnslantError(
                f"The {side} repeat the id {listed(repeated, 4)}, so the two cannot be matched. "
                "Give each document its own id, or list both in one order."
            )
    by_id = dict(zip(predicted_ids, predicted, strict=True))
    if extra := sorted(by_id.keys() - known):
        raise UnslantError(
            f"{len(extra)} predicted document(s) are not in the gold: {listed(extra, 4)}. The gold's ids are "
            f"{listed(gold_ids, 2)}. Check that these are the right files, and that both use the same ids."
        )
    if missing := [id for id in gold_ids if id not in by_id]:
        warn(f"{len(missing)} gold document(s) have no prediction and count as missed: {listed(missing, 4)}.")
    return [by_id.get(id) for id in gold_ids]


def _same_text(gold: Document, predicted: Document) -> bool:
    if predicted.meta.get("mentions_only"):  # a table with no text, which has spaces between its mentions
        return all(own in (" ", true) for own, true in zip_longest(predicted.text, gold.text, fillvalue=" "))
    return gold.tokens == predicted.tokens or gold.text == predicted.text


def _in_words_of(gold: Document, predicted: Document) -> Document:
    """The prediction in the gold's words, if it has the same text split otherwise."""
    if gold.tokens == predicted.tokens or not _same_text(gold, predicted) or predicted.clusters is None:
        return predicted
    words = character_bounds(predicted.tokens, predicted.gaps)
    clusters = ([Span(words[m.start][0], words[m.end - 1][1]) for m in each] for each in predicted.clusters)
    return replace(gold, clusters=clusters_in_words(gold, clusters), meta=predicted.meta)


def _check_words(gold: Document, predicted: Document) -> Iterator[str]:
    """Where the two part, if they have other words but as many."""
    if gold.tokens != predicted.tokens:
        same = [a == b for a, b in zip_longest(gold.tokens, predicted.tokens)]
        where = f"{gold.id!r} at word {same.index(False) + 1:,}"
        if len(gold.tokens) != len(predicted.tokens):
            raise UnslantError(
                f"The predictions have {len(predicted.tokens):,} words and the gold {len(gold.tokens):,}, from "
                f"{where}. Mentions are matched by position, so run the resolver on the gold's own words."
            )
        yield where
