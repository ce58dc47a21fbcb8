"""Finds the prediction for each gold record."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from unslant import Pair, Prediction, UnslantError
from unslant.plugin import warn
from unslant.support import listed

Records = Sequence[Pair | Prediction]


def matches(gold: Records, predicted: Records) -> Sequence[int | None]:
    """The place of each gold record's prediction: by text and mentions if both sides have them, and else by id.

    A file with no ids is numbered as it is read, so the same id there does not mean the same pair.
    """
    places = _by_content(gold, predicted)
    if places is None:
        in_order = [record.id for record in gold] == [record.id for record in predicted]
        places = list(range(len(gold))) if in_order else _by_id(gold, predicted)
        _check_mentions(gold, [None if place is None else predicted[place] for place in places])
    if missing := [record.id for record, place in zip(gold, places, strict=True) if place is None]:
        warn(f"{len(missing)} gold record(s) have no prediction and count as missed: {listed(missing, 4)}.")
    return places


def _content(record: Pair | Prediction) -> Hashable:
    """The same however the text was cut into words."""
    if not isinstance(record, Pair):
        return None
    edges = (*record.subject.bounds, *record.object.bounds)
    return "".join(record.tokens), *(sum(map(len, record.tokens[:edge])) for edge in edges)


def _by_content(gold: Records, predicted: Records) -> list[int | None] | None:
    """`None` unless every prediction has a gold pair. Among equal pairs the id decides, and then the order."""
    waiting = defaultdict(list)
    for row, record in enumerate(gold):
        waiting[_content(record)].append(row)
    places: list[int | None] = [None] * len(gold)
    for place, record in enumerate(predicted):
        if not isinstance(record, Pair) or not (rows := waiting[_content(record)]):
            return None
        row = next((row for row in rows if gold[row].id == record.id), rows[0])
        rows.remove(row)
        places[row] = place
    return places


def _by_id(gold: Records, predicted: Records) -> list[int | None]:
    for side, records in (("gold records", gold), ("predictions", predicted)):
        if repeated := [id for id, count in Counter(record.id for record in records).items() if count > 1]:
            raise UnslantError(
                f"The {side} repeat the id {listed(repeated)}, so the two cannot be matched. "
                "Give each its own id, or list both in one order."
            )
    by_id = {record.id: place for place, record in enumerate(predicted)}
    if extra := sorted(by_id.keys() - {record.id for record in gold}):
        raise UnslantError(
            f"{len(extra)} prediction(s) have no gold record: {listed(extra, 4)}. Are these the right files?"
        )
    return [by_id.get(record.id) for record in gold]


def _check_mentions(gold: Records, matched: Sequence[Pair | Prediction | None]) -> None:
    if other := [
        truth.id
        for truth, answer in zip(gold, matched, strict=True)
        if isinstance(truth, Pair) and isinstance(answer, Pair) and _mentions(truth) != _mentions(answer)
    ]:
        raise UnslantError(
            f"{len(other)} prediction(s) have other mentions than the gold record of the same id "
            f"({listed(other, 4)}), and not all can be matched by their text. Are these the right files?"
        )


def _mentions(pair: Pair) -> list[str]:
    return ["".join(pair.words(span)).casefold() for span in (pair.subject, pair.object)]
