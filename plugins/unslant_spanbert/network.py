"""BERT's sequence classifier, with its weights named as the original code names them."""

from torch import Tensor, nn

from unslant_torch.encoder import pooled
from unslant_torch.outline import Outline
from unslant_torch.pretrained import Encoder


class Network(nn.Module):
    def __init__(self, bert: Encoder, label_count: int) -> None:
        super().__init__()
        self.bert = bert
        self.dropout = nn.Dropout(bert.config.hidden_dropout_prob)
        self.classifier = nn.Linear(bert.config.hidden_size, label_count)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        logits: Tensor = self.classifier(self.dropout(pooled(self.bert, input_ids, attention_mask)))
        return logits

    @property
    def outline(self) -> Outline:
        return Outline(self.bert, "first", [*self.bert.pooler.children(), self.classifier])
