"""The network, with its weights named as OpenNRE names them."""

from torch import nn

from unslant import UnslantError
from unslant_torch import Outline, empty_encoder, fill
from unslant_torch.networks import Config, Encoder, Outlined, State, check_label_count, rows


class Network(Outlined):
    """A BERT with a pooler makes OpenNRE's CLS encoder, and one without makes its entity encoder."""

    def __init__(self, bert: Encoder, label_count: int) -> None:
        super().__init__()
        width = bert.config.hidden_size
        self.sentence_encoder = nn.ModuleDict({"bert": bert})
        if bert.pooler is None:
            width *= 2
            self.sentence_encoder["linear"] = nn.Linear(width, width)
        self.fc = nn.Linear(width, label_count)

    @property
    def outline(self) -> Outline:
        bert: Encoder = self.sentence_encoder["bert"]
        if "linear" in self.sentence_encoder:
            return Outline(bert, "positions", [self.sentence_encoder["linear"], self.fc])
        return Outline(bert, "first", [*bert.pooler.children(), self.fc])


def trained(config: Config, label_count: int, state: State) -> Network:
    if "sentence_encoder.conv.weight" in state:
        raise UnslantError(
            "The checkpoint is one of OpenNRE's CNN or PCNN models, and the adapter loads only its BERT models. "
            "Wrap the model's forward pass with unslant.wrap instead."
        )
    check_label_count(label_count, rows(state, "fc.weight", "opennre"))
    by_entities = "sentence_encoder.linear.weight" in state
    network = Network(empty_encoder(config, pooler=not by_entities), label_count)
    return fill(network, state, unused=("sentence_encoder.bert.pooler.",) if by_entities else ())
