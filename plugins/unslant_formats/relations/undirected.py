"""Relations that have no direction, such as two drugs that interact."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from unslant import Pair, UnslantError
from unslant.plugin import warn
from unslant.support import ReadOptions, listed, option
from unslant_formats.relations.mentions import NEGATIVES


def in_both_orders(records: Iterator[Any], options: ReadOptions) -> Iterator[Any]:
    """The pairs, marked with the labels that the user named, each of which holds in both orders or neither."""
    first = next(records)
    if not isinstance(first, Pair):
        if not options.tagged:
            raise UnslantError(f"{option('undirected')} applies only to pairs. Leave it out.")
        yield from chain([first], records)
        return
    pairs: Iterable[Pair] = (_marked(pair, options.undirected) for pair in chain([first], records))
    if first.label is not None or options.gold:  # a pair's reverse may stand anywhere in a table
        pairs = list(pairs)
        labels = {label for pair in pairs for label in pair.labels}
        if labels and (absent := sorted(set(options.undirected) - labels - {"all"})):
            warn(f"No pair has the undirected label {listed(absent)}. There are {listed(labels)}.")
        pairs = mirrored(pairs, options.negative)
    yield from pairs


def _marked(pair: Pair, labels: Iterable[str]) -> Pair:
    return replace(pair, meta={**pair.meta, "undirected": sorted({*pair.undirected_labels, *labels})})


def mirrored(pairs: list[Pair], negative: str | None) -> Iterator[Pair]:
    """Each pair with the undirected labels of its reverse too."""
    negatives = {*NEGATIVES, negative}
    labels: dict[Any, list[str]] = {}
    for pair in pairs:
        if its := [label for label in pair.labels if label not in negatives and pair.is_undirected(label)]:
            labels.setdefault((pair.tokens, pair.subject.bounds, pair.object.bounds), []).extend(its)
    for pair in pairs:
        if reverse := labels.get((pair.tokens, pair.object.bounds, pair.subject.bounds)):
            first, *more = dict.fromkeys([*(each for each in pair.labels if each not in negatives), *reverse])
            yield replace(pair, label=first, more_labels=tuple(more))
        else:
            yield pair
