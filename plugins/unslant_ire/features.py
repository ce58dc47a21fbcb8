"""From a pair to the ids that the original code would give it. Needs no torch."""

from dataclasses import dataclass

from unslant import Pair, UnslantError
from unslant_ire.markers import TOKEN_PER_TYPE, Format, marker_tokens
from unslant_torch import Features, Pieces, as_features
from unslant_torch.inputs import ALL_POSITIONS, anchored, shorten, unescape


@dataclass(frozen=True)
class MarkedInput:
    pieces: Pieces
    markers: Format
    max_length: int = ALL_POSITIONS

    def __call__(self, pair: Pair) -> Features:
        words, *mentions = anchored(pair)
        cells = [self.pieces.of(unescape(word)) for word in words]
        if self.markers == "entity_mask":
            for word in (*mentions[0], *mentions[1]):
                cells[word] = ()
        # As in the original, on a shared first word the object's marker goes outside the subject's (its mask
        # replaces the subject's), and the head reads that one position twice.
        for mention, (opening, closing) in zip(mentions, self._marker_ids(pair), strict=True):
            cells[mention[0]] = opening + (() if self.markers == "entity_mask" else cells[mention[0]])
            cells[mention[-1]] += closing

        ids, offsets = [self.pieces.start], {}
        sizes = [len(cell) for cell in cells]
        for word in shorten(sizes, mentions[0], mentions[1], self.max_length - 2, pair.id):
            offsets[word] = len(ids)
            ids += cells[word]
        return as_features([*ids, self.pieces.end], positions=[offsets[mention[0]] for mention in mentions])

    @property
    def sees_names(self) -> bool:
        return self.markers != "entity_mask"

    @property
    def entity_types(self) -> list[str]:
        """A subject's type and an object's that it accepts."""
        added = self.pieces.added()
        return [
            next((t[len(s) : -1] for t in added if t.startswith(s)), "PERSON") for s in ("[SUBJ-", "[OBJ-")
        ]

    def _marker_ids(self, pair: Pair) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
        """What goes before and after the subject, and the object."""
        found = []
        roles = zip(marker_tokens(self.markers, pair), (pair.subject, pair.object), "*^", strict=True)
        for tokens, mention, fence in roles:
            if self.markers in TOKEN_PER_TYPE and tokens[0] not in self.pieces:
                raise UnslantError(
                    f"Pair {pair.id!r} needs the marker {tokens[0]}, and the model was trained without it. "
                    "Spell entity types as its training data does, and leave out pairs of other types."
                )
            ids = tuple(map(self.pieces.id, tokens))
            opening, closing = ids[:1], ids[1:]
            if self.markers == "typed_entity_marker_punct":
                spelt = self.pieces.of(str(mention.type).replace("_", " ").lower())
                opening += (self.pieces.id(fence), *spelt, self.pieces.id(fence))
            found.append((opening, closing))
        return found
