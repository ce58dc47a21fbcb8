"""What the shared training loop needs to know of this model."""

from collections.abc import Sequence

import torch

from unslant import Pair
from unslant_spanbert.features import USUAL_LENGTH, ModeInput, has_capitals, with_case
from unslant_spanbert.network import Network
from unslant_spanbert.tables import MARKERS, Mode, type_tokens_of
from unslant_torch.pretrained import Encoder, input_length, load_config, load_encoder, load_pieces
from unslant_torch.training import Recipe


def recipe(base: str, pairs: Sequence[Pair], mode: Mode, max_length: int | None) -> Recipe:
    config = load_config(base, ("bert",))
    pieces = load_pieces(base, config)
    pieces = with_case(pieces, lowercase=not has_capitals(pieces))
    type_tokens = {} if mode == "text" else type_tokens_of(pairs)
    reserved = [*MARKERS.values(), *type_tokens.values()]
    pieces.add([token for token in reserved if token not in pieces])
    featurise = ModeInput(pieces, mode, type_tokens, input_length(config, max_length, USUAL_LENGTH))

    def build(label_count: int) -> tuple[Network, Encoder]:
        bert = load_encoder(base, config, len(pieces), pooler=True)
        # Pre-training leaves the unused tokens nearly alike, and the model has to tell them apart.
        words = bert.get_input_embeddings().weight.detach()
        words[[pieces.id(token) for token in reserved]] = (
            torch.randn(len(reserved), words.shape[1]) * words.std()
        )
        return Network(bert, label_count), bert

    description = {"features": mode, "type_tokens": type_tokens, "max_length": featurise.max_length}
    return Recipe("spanbert", pieces, featurise, build, description)
