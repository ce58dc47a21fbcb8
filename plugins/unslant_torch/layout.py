"""Which words of a pair reach the model."""

from collections.abc import Sequence
from itertools import pairwise

from unslant import MASK, Edit, Pair, UnslantError

_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}


def unescape(word: str) -> str:
    """Undo the Penn Treebank's bracket escapes."""
    return _BRACKETS.get(word.lower(), word)


def without_names(pair: Pair) -> Pair:
    """One mask in the place of each mention, so that not even a name's length shows."""
    mentions = pair.subject, pair.object
    edges = sorted({edge for mention in mentions for edge in mention.bounds})
    return pair.edit(
        Edit(start, end, (MASK,))
        for start, end in pairwise(edges)
        if any(mention.start <= start < mention.end for mention in mentions)
    )


def anchored(pair: Pair) -> tuple[list[str], range, range]:
    """The words, subject and object. An empty mention gets an empty word for its markers to stand round."""
    words = list(pair.tokens)
    subject, object_ = list(pair.subject.bounds), list(pair.object.bounds)
    for mention, other in ((subject, object_), (object_, subject)):
        start, end = mention
        if start == end:
            words.insert(start, "")
            mention[1] += 1
            other[1] += other[0] >= start or other[1] > start
            other[0] += other[0] >= start
    return words, range(*subject), range(*object_)


def too_long(pair_id: str, excess: int) -> UnslantError:
    return UnslantError(
        f"The mentions of pair {pair_id!r} alone are {excess} word pieces too long for the model. "
        "Check their offsets, or raise the option max_length if the encoder allows it."
    )


def shorten(sizes: Sequence[int], subject: range, object_: range, room: int, pair_id: str) -> Sequence[int]:
    """The words to keep, given each one's size in pieces (markers included) and the room for them.

    Both mentions stay whole. So does the text between them if it fits; if not, it loses its middle. The
    room left goes to the words nearest to a mention.
    """
    if sum(sizes) <= room:
        return range(len(sizes))
    kept = set(range(min(subject.start, object_.start), max(subject.stop, object_.stop)))
    if sum(sizes[word] for word in kept) > room:
        kept = {*subject, *object_}
    room -= sum(sizes[word] for word in kept)
    if room < 0:
        raise too_long(pair_id, -room)
    fronts = [(word + step, step) for word in sorted(kept) for step in (-1, 1) if word + step not in kept]
    while fronts:
        word, step = fronts.pop(0)
        if 0 <= word < len(sizes) and word not in kept and sizes[word] <= room:
            kept.add(word)
            room -= sizes[word]
            fronts.append((word + step, step))
    return sorted(kept)


def join_words(words: Sequence[Sequence[int]], pair: Pair, room: int) -> list[int]:
    """Join the ids of a pair's words, leaving out those far from the mentions if there is no `room` for all.

    `words` has each word's ids with the markers beside it, and a last item for markers after the last word.
    """
    subject, object_ = (range(span.start, span.end + 1) for span in (pair.subject, pair.object))
    return [id for word in shorten([*map(len, words)], subject, object_, room, pair.id) for id in words[word]]
