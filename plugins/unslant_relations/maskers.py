"""Interventions on a pair. Entity types are always kept, since a typed model has no input without them."""

from typing import Any

from unslant import MASK, Pair, Span
from unslant.support import EMPTY, HEAD_COLUMN, FrozenDict


def delete_context(pair: Pair) -> Pair:
    """Keep only the subject and then the object, since their order in the sentence is context too."""
    subject, object = pair.subject, pair.object
    first, second = slice(*subject.bounds), slice(*object.bounds)
    tokens, middle = pair.tokens[first] + pair.tokens[second], subject.end - subject.start
    columns = {name: values[first] + values[second] for name, values in pair.columns.items()}
    if HEAD_COLUMN in columns:  # the old heads are gone; one root keeps it a tree
        columns[HEAD_COLUMN] = tuple(min(i, 1) for i in range(len(tokens)))
    gaps = None
    if pair.gaps and middle and len(tokens) > middle:
        inner = (*pair.gaps[subject.start + 1 : subject.end], " ", *pair.gaps[object.start + 1 : object.end])
        gaps = ("", *inner, "") if set(inner) != {" "} else None
    return _only(pair, tokens, middle, gaps, columns)


def delete_all(pair: Pair) -> Pair:
    """Keep no words: both mentions are empty."""
    return _only(pair, (), 0, None, dict.fromkeys(pair.columns, ()))


def _only(pair: Pair, tokens: tuple[str, ...], middle: int, gaps: Any, columns: dict[str, Any]) -> Pair:
    """A pair that is nothing but its subject, up to `middle`, and its object."""
    return pair._with(
        tokens=tokens,
        subject=Span(0, middle, pair.subject.type),
        object=Span(middle, len(tokens), pair.object.type),
        entities=(),
        gaps=gaps,
        columns=FrozenDict(columns) if columns else EMPTY,
        meta=EMPTY,
    )


def mask_context(pair: Pair) -> Pair:
    """Mask every word outside the two mentions."""
    return _masked(pair, set(range(len(pair.tokens))) - _mention_words(pair))


def mask_mentions(pair: Pair) -> Pair:
    """Mask the words of the two mentions."""
    return _masked(pair, _mention_words(pair))


def mask_between(pair: Pair) -> Pair:
    """Mask the two mentions and the words between them."""
    words = _mention_words(pair)
    return _masked(pair, set(range(min(words, default=0), max(words, default=-1) + 1)))


def mask_all(pair: Pair) -> Pair:
    """Mask every word."""
    return _masked(pair, set(range(len(pair.tokens))))


def _mention_words(pair: Pair) -> set[int]:
    return {*range(*pair.subject.bounds), *range(*pair.object.bounds)}


def _masked(pair: Pair, hidden: set[int]) -> Pair:
    tokens = list(pair.tokens)
    for word in hidden:
        tokens[word] = MASK
    # Spacing is dropped, because it would give away where the punctuation was.
    return pair._with(tokens=tuple(tokens), gaps=None)
