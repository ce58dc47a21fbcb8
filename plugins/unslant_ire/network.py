"""The network, with its weights named as the original code names them."""

from torch import Tensor, nn

from unslant_torch.encoder import states_at
from unslant_torch.outline import Outline
from unslant_torch.pretrained import Encoder


class Network(nn.Module):
    def __init__(self, encoder: Encoder, label_count: int) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder = encoder
        self.classifier = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(), nn.Dropout(0.1), nn.Linear(width, label_count)
        )

    def forward(self, input_ids: Tensor, attention_mask: Tensor, positions: Tensor) -> Tensor:
        """`positions` holds the place of the subject's opening marker, then the object's."""
        states = states_at(self.encoder, input_ids, attention_mask, positions)
        logits: Tensor = self.classifier(states.flatten(1))
        return logits

    @property
    def outline(self) -> Outline:
        return Outline(self.encoder, "positions", list(self.classifier))
