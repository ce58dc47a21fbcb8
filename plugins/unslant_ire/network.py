"""The network, with its weights named as the original code names them."""

from torch import nn

from unslant import UnslantError
from unslant_ire.markers import TOKEN_PER_TYPE, Format
from unslant_torch import Outline, empty_encoder, fill
from unslant_torch.networks import Config, Encoder, Outlined, State, check_label_count, rows

_WORDS = "encoder.embeddings.word_embeddings.weight"


class Network(Outlined):
    def __init__(self, encoder: Encoder, label_count: int) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder = encoder
        self.classifier = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(), nn.Dropout(0.1), nn.Linear(width, label_count)
        )

    @property
    def outline(self) -> Outline:
        return Outline(self.encoder, "positions", list(self.classifier))


def trained(config: Config, label_count: int, state: State) -> Network:
    check_label_count(label_count, rows(state, "classifier.3.weight", "ire"))
    network = Network(empty_encoder({**config, "vocab_size": rows(state, _WORDS, "ire")}), label_count)
    return fill(network, state, unused=("encoder.pooler.",))


def check_vocabulary(sizes: list[int], markers: Format, state: State) -> State:
    """A bare checkpoint shows how many tokens training added, though not which."""
    rows(state, "classifier.3.weight", "ire")
    if (found := rows(state, _WORDS, "ire")) not in sizes:
        fix = (
            "Give the tokens that training added, in order, as added_tokens=FILE; or rebuild them with "
            "training_files=TRAIN,DEV,TEST, naming every file that training read, in its order."
            if markers in TOKEN_PER_TYPE
            else "Check the options encoder and markers. If training added other tokens, list them all, in "
            "order, in added_tokens=FILE."
        )
        raise UnslantError(
            f"The checkpoint has {found} word embeddings, but the encoder's tokenizer with "
            f"markers={markers} has {sizes[0]} tokens. {fix}"
        )
    return state
