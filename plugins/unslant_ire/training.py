"""What the shared training loop needs to know of this model."""

from collections.abc import Sequence

from unslant import Pair
from unslant.plugin import warn
from unslant_ire.features import MarkedInput
from unslant_ire.markers import Format, added_tokens
from unslant_ire.network import Network
from unslant_torch.pretrained import Encoder, input_length, load_config, load_encoder, load_pieces
from unslant_torch.training import Recipe


def recipe(base: str, pairs: Sequence[Pair], markers: Format | None, max_length: int | None) -> Recipe:
    markers = markers or _default_markers(pairs)
    config = load_config(base)
    pieces = load_pieces(base, config)
    pieces.add(added_tokens(markers, pairs))
    featurise = MarkedInput(pieces, markers, input_length(config, max_length))

    def build(label_count: int) -> tuple[Network, Encoder]:
        encoder = load_encoder(base, config, len(pieces))
        return Network(encoder, label_count), encoder

    return Recipe("ire", pieces, featurise, build, {"markers": markers, "max_length": featurise.max_length})


def _default_markers(pairs: Sequence[Pair]) -> Format:
    untyped = sum(not (pair.subject.type and pair.object.type) for pair in pairs)
    if 0 < untyped < len(pairs):
        warn(f"{untyped} of {len(pairs)} pairs lack an entity type, so the model is trained without types.")
    return "entity_marker_punct" if untyped else "typed_entity_marker_punct"
