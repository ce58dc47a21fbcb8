"""Interventions on a pair. Entity types are always kept, since a typed model has no input without them."""

from dataclasses import replace

from unslant.records import MASK, Pair, Span
from unslant.records.pair import HEAD_COLUMN


def delete_context(pair: Pair) -> Pair:
    """Keep only the subject and then the object, since their order in the sentence is context too."""
    subject, object = pair.subject, pair.object
    kept = [*range(*subject.bounds), *range(*object.bounds)]
    middle = subject.end - subject.start
    columns = {name: tuple(values[i] for i in kept) for name, values in pair.columns.items()}
    if HEAD_COLUMN in columns:  # the old heads are gone; one root keeps it a tree
        columns[HEAD_COLUMN] = tuple(min(i, 1) for i in range(len(kept)))
    gaps = None
    if pair.gaps and middle and len(kept) > middle:
        gaps = (
            "",
            *pair.gaps[subject.start + 1 : subject.end],
            " ",
            *pair.gaps[object.start + 1 : object.end],
            "",
        )
    return Pair(
        pair.id,
        tuple(pair.tokens[i] for i in kept),
        Span(0, middle, subject.type),
        Span(middle, len(kept), object.type),
        pair.label,
        gaps=gaps,
        columns=columns,
    )


def delete_all(pair: Pair) -> Pair:
    """Keep no words: both mentions are empty."""
    subject, object = Span(0, 0, pair.subject.type), Span(0, 0, pair.object.type)
    return Pair(pair.id, (), subject, object, pair.label, columns=dict.fromkeys(pair.columns, ()))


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
    # Spacing is dropped, because it would give away where the punctuation was.
    return replace(
        pair, tokens=tuple(MASK if i in hidden else word for i, word in enumerate(pair.tokens)), gaps=None
    )
