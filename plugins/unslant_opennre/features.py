"""From a pair to the ids that OpenNRE would give it. Needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass

from unslant import Pair
from unslant_torch import Features, Pieces, as_features
from unslant_torch.inputs import enclose, mark, text_pieces


@dataclass(frozen=True)
class StretchInput:
    pieces: Pieces
    mask_entity: bool
    max_length: int = 128

    def __call__(self, pair: Pair) -> Features:
        return self.many([pair])[0]

    def many(self, pairs: Sequence[Pair]) -> list[Features]:
        return [
            self._row(pair, *found)
            for pair, found in zip(pairs, text_pieces(pairs, self.pieces), strict=True)
        ]

    def _row(self, pair: Pair, ids: list[int], mentions: list[tuple[int, int]]) -> Features:
        numbers = ((4, 4), (5, 5)) if self.mask_entity else ((0, 1), (2, 3))
        markers = [(self._unused(opening), self._unused(closing)) for opening, closing in numbers]
        ids, mentions = mark(ids, mentions, markers)
        if self.mask_entity:
            ids, mentions = _only_openings(ids, mentions)
        ids, mentions = enclose(ids, mentions, self.pieces, self.max_length, pair.id)
        return as_features(ids, positions=[start for start, _ in mentions])

    @property
    def sees_names(self) -> bool:
        return not self.mask_entity

    def _unused(self, number: int) -> int:
        token = f"[unused{number}]"
        # The cased vocabularies have no [unused0], and OpenNRE then trains with [UNK] in its place.
        return self.pieces.id(token if token in self.pieces else "[UNK]")


def _only_openings(
    ids: list[int], mentions: list[tuple[int, int]]
) -> tuple[list[int], list[tuple[int, int]]]:
    openings = [start for start, _ in mentions]
    dropped = {place for bounds in mentions for place in range(*bounds)} - set(openings)
    kept = [place for place in range(len(ids)) if place not in dropped]
    return [ids[place] for place in kept], [(place, place + 1) for place in map(kept.index, openings)]
