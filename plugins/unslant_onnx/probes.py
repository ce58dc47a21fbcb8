"""The inputs on which an export is checked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from unslant import MASK, Document, Edit, Pair, Span

_WORDS = "Mara Okafor said that she joined Brightwell in May , and her brother left it soon after .".split()  # noqa: SIM905
_LENGTHS = (6, 11, 18, 40, 150)
_FROM_DATA = 16


def spread(records: Sequence[Any], most: int) -> list[Any]:
    """At most `most` records, evenly from the first to the last."""
    count = min(most, len(records))
    return [records[place * len(records) // count].unlabelled() for place in range(count)]


def probes(model: Any, records: Sequence[Any]) -> list[Any]:
    """Invented inputs of many lengths, some of the user's pairs, and the kinds of copy that debiasing makes."""
    texts = [tuple((_WORDS * size)[:size]) for size in _LENGTHS]
    if model.task == "coref":
        texts += [("Mara",), (MASK, *texts[2][1:])]
        return [Document(f"probe {number}", words) for number, words in enumerate(texts)]
    own = spread(records, _FROM_DATA)
    first, second = (
        (own[0].subject.type, own[0].object.type)
        if own
        else getattr(model, "entity_types", ("PERSON", "ORGANIZATION"))
    )
    invented = [
        Pair(f"probe {number}", words, Span(0, 2, first), Span(len(words) - 2, len(words) - 1, second))
        for number, words in enumerate(texts)
    ]
    invented.append(Pair("probe", texts[2], Span(6, 7, first), Span(0, 2, second)))
    return [*invented, *own, *(copy for pair in invented[:2] + own[:4] for copy in _masked(pair))]


def _masked(pair: Pair) -> list[Pair]:
    places = set(range(len(pair.tokens)))
    named = {*range(*pair.subject.bounds), *range(*pair.object.bounds)}
    masked = [
        replace(
            pair, tokens=tuple(MASK if place in hidden else word for place, word in enumerate(pair.tokens))
        )
        for hidden in (named, places - named)
    ]
    deleted = [
        pair.edit(Edit(place, place + 1, ()) for place in sorted(gone)) for gone in (places - named, places)
    ]
    return masked + deleted
