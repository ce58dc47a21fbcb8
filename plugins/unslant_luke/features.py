"""From a pair to the ids that transformers' LukeTokenizer would give it. Needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass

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
        rows, width = [], self.marking.max_mention_length
        for pair, (ids, mentions) in zip(pairs, text_pieces(pairs, self.pieces), strict=True):
            # Of two empty mentions in one place, LukeTokenizer puts the object first.
            order = -1 if mentions[0] == mentions[1] else 1
            ids, mentions = mark(ids, mentions, markers[::order])
            ids, mentions = enclose(ids, mentions[::order], self.pieces, self.max_length, pair.id)
            places = [[*range(*bounds), *[-1] * width][:width] for bounds in mentions]
            rows.append(as_features(ids, entity_position_ids=places))
        return rows
