"""The network, with its weights named as transformers names them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from unslant import UnslantError
from unslant_torch import Outline
from unslant_torch.networks import Encoder, by_head, from_attention, layer_output, padding_bias

# Of LUKE's half a million entities this task reads two, so the table is cut down to these.
ENTITIES = ("[PAD]", "[UNK]", "[MASK]", "[MASK2]")


def entity_rows(table: Tensor, masks: Sequence[int]) -> Tensor:
    """A table of `ENTITIES`, from one that has the subject's and the object's entity in the rows `masks`."""
    if max(masks) >= len(table):
        raise UnslantError(
            f"The tokenizer's entity vocabulary has a mask in row {max(masks)}, but the model has only "
            f"{len(table)} entities. Use the tokenizer files that were saved with the model."
        )
    return table[[0, 1, *masks]]


def _entity_aware_layer(layer: Encoder, wanted: Tensor, states: Tensor, hidden: Tensor) -> Tensor:
    """`wanted` is all of `states`, or only the two entities at their end.

    LUKE has a query of its own for each kind of token pair. That fits the fused kernel of ordinary attention once
    the entities' keys are zero, and their scores arrive as a bias.
    """
    attention = layer.attention.self
    keys, values = by_head(attention, attention.key(states)), by_head(attention, attention.value(states))
    words, entities = states[:, :-2], states[:, -2:]
    entity_keys = keys[:, :, -2:] * attention.attention_head_size**-0.5
    queries = attention.e2w_query(entities)
    scores = by_head(attention, attention.e2e_query(entities)) @ entity_keys.transpose(2, 3)
    if wanted is states:
        queries = torch.cat([attention.query(words), queries], dim=1)
        scores = torch.cat([_words_to_entities(attention.w2e_query, words, entity_keys), scores], dim=2)
    bias = pad(scores, (words.shape[1], 0)) + hidden
    word_keys = pad(keys[:, :, :-2], (0, 0, 0, 2))
    return from_attention(layer, wanted, by_head(attention, queries), word_keys, values, bias)


def _words_to_entities(query: nn.Linear, words: Tensor, entity_keys: Tensor) -> Tensor:
    """(Wx + b)·k as x·(Wᵀk) + b·k, which projects two keys in the place of every word."""
    _, heads, _, size = entity_keys.shape
    projected = torch.einsum("bhes,hsw->bhew", entity_keys, query.weight.view(heads, size, -1))
    offsets = query.bias.view(heads, 1, size) @ entity_keys.transpose(2, 3)
    return torch.einsum("blw,bhew->bhle", words, projected) + offsets


class Network(nn.Module):
    def __init__(self, luke: Encoder, label_count: int, bias: bool = False) -> None:
        super().__init__()
        self.luke = luke
        self.dropout = nn.Dropout(luke.config.hidden_dropout_prob)
        self.classifier = nn.Linear(2 * luke.config.hidden_size, label_count, bias=bias)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, entity_position_ids: Tensor) -> Tensor:
        """`entity_position_ids` holds the places of the subject's pieces, then the object's, padded with -1."""
        present = torch.ones_like(entity_position_ids[:, :, 0])
        entity_ids = present.cumsum(1) + ENTITIES.index("[MASK]") - 1
        words = self.luke.embeddings(input_ids=input_ids, token_type_ids=torch.zeros_like(input_ids))
        entities = self.luke.entity_embeddings(entity_ids, entity_position_ids)
        hidden = padding_bias(torch.cat([attention_mask, present], dim=1), words.dtype)
        states = torch.cat([words, entities], dim=1)
        run = _entity_aware_layer if self.luke.config.use_entity_aware_attention else layer_output
        *layers, last = self.luke.encoder.layer
        for layer in layers:
            states = run(layer, states, states, hidden)
        entities = run(last, states[:, -2:], states, hidden)
        logits: Tensor = self.classifier(self.dropout(entities.flatten(1)))
        return logits

    @property
    def outline(self) -> Outline:
        return Outline(self.luke, "entities", [self.classifier])
