"""From a pair to the ids that transformers' LukeTokenizer would give it. Needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from unslant import Pair
from unslant_torch import Features, Pieces, as_features
from unslant_torch.inputs import ALL_POSITIONS, enclose, mark, text_pieces


@dataclass(frozen=True)
class Marking:
    """The tokens on both sides of each mention, and how many of its pieces an entity is told of."""

    subject: str = "<ent>"
    object: str = "<ent2>"
    max_mention_length: int = 30


@dataclass(frozen=True)
class EntityInput:
    pieces: Pieces
    marking: Marking
    max_length: int = ALL_POSITIONS

    def __call__(self, pair: Pair) -> Features:
        return self.many([pair])[0]

    def many(self, pairs: Sequence[Pair]) -> list[Features]:
        markers = [(id, id) for id in map(self.pieces.id, (self.marking.subject, self.marking.object))]
        inputs: list[list[int]] = []
        bounds: list[int] = []
        for pair, (ids, mentions) in zip(pairs, text_pieces(pairs, self.pieces), strict=True):
            # Of two empty mentions in one place, LukeTokenizer puts the object first.
            if mentions[0] == mentions[1]:
                ids, mentions = mark(ids, mentions, markers[::-1])
                mentions.reverse()
            else:
                ids, mentions = mark(ids, mentions, markers)
            ids, mentions = enclose(ids, mentions, self.pieces, self.max_length, pair.id)
            inputs.append(ids)
            bounds += *mentions[0], *mentions[1]
        places = _places(bounds, self.marking.max_mention_length)
        return [as_features(ids, entity_position_ids=own) for ids, own in zip(inputs, places, strict=True)]


def _places(bounds: list[int], width: int) -> Any:
    """From each mention's start and end to the places of its pieces, padded with -1."""
    import numpy as np

    starts, ends = np.array(bounds, np.int64).reshape(-1, 2, 2, 1).transpose(2, 0, 1, 3)
    places = starts + np.arange(width)
    return np.where(places < ends, places, -1)
