"""A BERT or RoBERTa encoder's forward pass, with the last layer computed only where a head reads it."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention


def padding_bias(attention_mask: Tensor, dtype: torch.dtype) -> Tensor:
    """Added to attention scores, it hides the padding."""
    return (1 - attention_mask[:, None, None, :]).to(dtype) * -1e4  # finite in half precision too


class Outlined(nn.Module):
    """A network whose forward pass is what its property `outline` says, so that its export cannot differ."""

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **others: Tensor) -> Tensor:
        outline: Any = self.outline
        positions = (
            others["positions"] if outline.reads == "positions" else torch.zeros_like(input_ids[:, :1])
        )
        states = states_at(outline.encoder, input_ids, attention_mask, positions).flatten(1)
        for layer in outline.head:
            states = layer(states)
        return states


def states_at(encoder: Any, input_ids: Tensor, attention_mask: Tensor, positions: Tensor) -> Tensor:
    """A BERT's or RoBERTa's last states at `positions`, of shape (batch, k), with that layer run only there."""
    states = encoder.embeddings(input_ids=input_ids)
    hidden = padding_bias(attention_mask, states.dtype)
    *layers, last = encoder.encoder.layer
    for layer in layers:
        states = layer_output(layer, states, states, hidden)
    wanted = states.gather(1, positions[:, :, None].expand(-1, -1, states.shape[-1]))
    return layer_output(last, wanted, states, hidden)


def layer_output(layer: Any, wanted: Tensor, states: Tensor, hidden: Tensor) -> Tensor:
    """One layer's output for the states in `wanted`, which attend to all of `states`."""
    attention = layer.attention.self
    query, key, value = (
        by_head(attention, project(source))
        for project, source in ((attention.query, wanted), (attention.key, states), (attention.value, states))
    )
    return from_attention(layer, wanted, query, key, value, hidden)


def by_head(attention: Any, states: Tensor) -> Tensor:
    heads: Tensor = states.unflatten(-1, (attention.num_attention_heads, -1))  # type: ignore[no-untyped-call]
    return heads.transpose(1, 2)


def from_attention(
    layer: Any, wanted: Tensor, query: Tensor, key: Tensor, value: Tensor, bias: Tensor
) -> Tensor:
    """The rest of a layer, given its projections and what to add to the attention scores."""
    attention = layer.attention.self
    if attention.training and (query.is_cpu or bias.requires_grad):
        # With dropout the CPU has no fused kernel, and torch's fallback leaves bf16 for fp32.
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3) + bias.to(query.dtype)
        mixed = attention.dropout(torch.softmax(scores, dim=-1)) @ value
    else:
        dropout = attention.dropout.p if attention.training else 0.0
        mixed = scaled_dot_product_attention(query, key, value, bias.to(query.dtype), dropout)
    attended = layer.attention.output(mixed.transpose(1, 2).flatten(2), wanted)
    output: Tensor = layer.output(layer.intermediate(attended), attended)
    return output
