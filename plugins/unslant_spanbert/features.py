"""From a pair to the ids that the original code would give it. Needs no torch."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from unslant import Pair, UnslantError
from unslant_spanbert.tables import MARKERS, Mode, typed_roles
from unslant_torch import Features, Pieces, as_features
from unslant_torch.inputs import anchored, shorten, unescape


def has_capitals(pieces: Pieces) -> bool:
    return "A" in pieces


def with_case(pieces: Pieces, lowercase: bool) -> Pieces:
    """Left to itself, transformers lower-cases for any bare vocab.txt, even SpanBERT's cased one."""
    tokenizer = json.loads(pieces.to_json())
    tokenizer["normalizer"] = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": True,
        "strip_accents": lowercase,
        "lowercase": lowercase,
    }
    return Pieces(json.dumps(tokenizer), pieces.specials)


@dataclass(frozen=True)
class ModeInput:
    pieces: Pieces
    mode: Mode = field(metadata={"saved_as": "features"})
    type_tokens: Mapping[str, str]
    max_length: int = 128

    def __call__(self, pair: Pair) -> Features:
        words, subject, object_ = anchored(pair)
        cells = [self.pieces.of(unescape(word)) for word in words]
        end = self.pieces.end
        tail: list[int] = []
        if self.mode in ("text", "text_ner"):
            markers = [self.pieces.id(token) for token in MARKERS.values()]
            openings = markers[::2]
            for mention, closing in zip((subject, object_), markers[1::2], strict=True):
                cells[mention[-1]] += (closing,)
            if self.mode == "text_ner":
                tail = [piece for token in self._types(pair) for piece in (token, end)]
        else:
            openings = self._types(pair)
            for mention in (subject, object_):  # so a word in both goes to the subject, as in the original
                if self.mode == "ner_text":
                    tail += [*(piece for word in mention for piece in cells[word]), end]
                cells[mention.start : mention.stop] = [()] * len(mention)
        for mention, opening in zip((object_, subject), reversed(openings), strict=True):
            cells[mention[0]] = (opening, *cells[mention[0]])

        kept = shorten(
            [len(cell) for cell in cells], subject, object_, self.max_length - 2 - len(tail), pair.id
        )
        return as_features(
            [self.pieces.start, *(piece for word in kept for piece in cells[word]), end, *tail]
        )

    @property
    def sees_names(self) -> bool:
        return self.mode != "ner"

    @property
    def entity_types(self) -> list[str]:
        """A subject's type and an object's that it accepts."""
        return [
            next((t[len(s) :] for t in self.type_tokens if t.startswith(s)), "PERSON")
            for s in ("SUBJ=", "OBJ=")
        ]

    def _types(self, pair: Pair) -> list[int]:
        roles = typed_roles(pair)
        for role in roles:
            if role not in self.type_tokens:
                raise UnslantError(
                    f"Pair {pair.id!r} needs a token for {role}, and the model has them only for "
                    f"{', '.join(self.type_tokens)}. Spell entity types as its training data does, and leave "
                    "out pairs of other types."
                )
        return [self.pieces.id(self.type_tokens[role]) for role in roles]
