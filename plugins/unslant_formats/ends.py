"""Word offsets whose ends should be inclusive, in copies of a corpus where they are not."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from unslant.support import option
from unslant_formats.source import Source

Mentions = Iterable[tuple[Sequence[str], Any]]  # each with its words, as [start, end, ...]

_ENOUGH = 10  # mentions that run on, for the file to be refused rather than warned of
_ALONE = frozenset(("i", "he", "she", "they", "him", "ze", "xe"))  # never the first of a mention's two words
_DETERMINERS = frozenset(("The", "A", "An", "His", "Her", "Their", "My", "Our", "This", "That", "These"))


def inclusive_ends(source: Source, mentions_of: Callable[[dict[str, Any]], Mentions]) -> bool:
    """As the user said, or else true. With exclusive ends no mention is one word, and each runs on by a word."""
    if source.ends is not None:
        return source.ends == "inclusive"
    mentions = []
    for fields in source.first:
        with suppress(TypeError, LookupError, ValueError):  # a fault, which reading will name
            for words, (start, end, *_) in mentions_of(fields):
                mentions.append([*map(str, words[start:end]), "".join(words[end : end + 1])])
    if not mentions or any(len(words) < 2 for words in mentions):
        return True
    is_sure = any(len(words) == 2 and words[0].lower() in _ALONE and words[1].isalpha() for words in mentions)
    run_on = sum(_runs_on(*words[-2:]) for words in mentions)
    cause = (
        "its end offsets seem to be exclusive, where this layout's are inclusive. Say which with "
        f"{option('ends', 'exclusive')} or {option('ends', 'inclusive')}"
    )
    if is_sure or (2 * run_on > len(mentions) >= _ENOUGH):
        raise source.error(cause)
    if 2 * run_on > len(mentions):
        source.warn(cause)
    return True


def _runs_on(before: str, last: str) -> bool:
    is_name = before[:1].isupper() and before not in _DETERMINERS
    return last in ("", ".", ",") or (is_name and not last[:1].isupper())
