"""BERT's sequence classifier, with its weights named as the original code names them."""

import torch
from torch import nn

from unslant_torch import Outline, Pieces, empty_encoder, fill, load_encoder
from unslant_torch.networks import Config, Encoder, Outlined, State, check_label_count, rows


class Network(Outlined):
    def __init__(self, bert: Encoder, label_count: int) -> None:
        super().__init__()
        self.bert = bert
        self.dropout = nn.Dropout(bert.config.hidden_dropout_prob)
        self.classifier = nn.Linear(bert.config.hidden_size, label_count)

    @property
    def outline(self) -> Outline:
        return Outline(self.bert, "first", [*self.bert.pooler.children(), self.dropout, self.classifier])


def trained(config: Config, label_count: int, state: State) -> Network:
    check_label_count(label_count, rows(state, "classifier.weight", "spanbert"))
    network = Network(empty_encoder(config, pooler=True), label_count)
    return fill(network, state)


def untrained(base: str, config: Config, pieces: Pieces, reserved: list[str], label_count: int) -> Network:
    bert = load_encoder(base, config, len(pieces), pooler=True)
    # Pre-training leaves the unused tokens nearly alike, and the model has to tell them apart.
    words = bert.get_input_embeddings().weight.detach()
    words[[pieces.id(token) for token in reserved]] = torch.randn(len(reserved), words.shape[1]) * words.std()
    return Network(bert, label_count)
