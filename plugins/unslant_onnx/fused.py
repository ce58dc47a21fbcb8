"""Writes a BERT, RoBERTa or LUKE network straight from its weights, with ONNX Runtime's fused operators.

Tracing takes minutes for a large model, and ONNX Runtime's patterns match neither a last layer that is
computed at two positions nor LUKE's attention.
"""

from typing import Any

import onnx_ir as ir
from onnx_ir import Value
from torch import nn

from unslant_onnx.entities import ENTITY_COUNT, EntityAttention, entity_states
from unslant_onnx.graph import Graph
from unslant_torch import Outline

ACTIVATIONS = {"gelu": "BiasGelu", "gelu_new": "FastGelu", "gelu_pytorch_tanh": "FastGelu"}
_PLAIN: dict[type, str] = {nn.ReLU: "Relu", nn.Tanh: "Tanh"}
_HEAD_LAYERS = (nn.Linear, nn.LayerNorm, nn.GELU, nn.Dropout, *_PLAIN)
_ENCODERS = ("bert", "roberta", "xlm-roberta", "camembert", "luke")


def can_write(outline: object) -> bool:
    return (
        isinstance(outline, Outline)
        and outline.encoder.config.model_type in _ENCODERS
        and outline.encoder.config.hidden_act in ACTIVATIONS
        and all(isinstance(layer, _HEAD_LAYERS) for layer in outline.head)
    )


def write(outline: Outline, floats: ir.DataType) -> ir.Model:
    op, encoder = Graph(floats), outline.encoder
    ids, mask = (op.input(name, ["batch", "length"]) for name in ("input_ids", "attention_mask"))
    states = _word_states(op, encoder, ids)
    if outline.reads == "entities":  # they go first, which leaves all padding at the end
        states = op("Concat", entity_states(op, encoder.entity_embeddings), states, axis=1)
        mask = op("Pad", op.as_floats(mask), [0, ENTITY_COUNT, 0, 0], 1.0)
    if getattr(encoder.config, "use_entity_aware_attention", False) and outline.reads == "entities":
        attend: Any = EntityAttention(op, mask)
    else:
        attend = _Attention(op, mask)

    for layer in encoder.encoder.layer:
        wanted = _read(op, states, outline.reads) if layer is encoder.encoder.layer[-1] else states
        attended = _closed(op, layer.attention.output, attend(layer.attention.self, wanted, states), wanted)
        widen = layer.intermediate.dense
        inner = op(ACTIVATIONS[encoder.config.hidden_act], op("MatMul", attended, widen.weight.T), widen.bias)
        states = _closed(op, layer.output, inner, attended)
    return op.finish(_head(op, outline.head, op("Flatten", states)) if outline.head else states)


def _word_states(op: Graph, encoder: Any, ids: Value) -> Value:
    tables = encoder.embeddings
    if encoder.config.model_type == "bert":
        places = op("Range", 0, op("Gather", op("Shape", ids), 1), 1)
    else:  # RoBERTa counts from just after the padding id, and skips that token
        counts = op("Cast", op("Not", op("Equal", ids, tables.padding_idx)), to=ir.DataType.INT64)
        places = op("Add", op("Mul", op("CumSum", counts, 1), counts), tables.padding_idx)
    by_place = tables.position_embeddings.weight + tables.token_type_embeddings.weight[0]
    summed = op("Add", op("Gather", tables.word_embeddings.weight, ids), op("Gather", by_place, places))
    norm = tables.LayerNorm
    return op("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)


def _read(op: Graph, states: Value, reads: str) -> Value:
    if reads == "positions":
        return op(
            "GatherND", states, op("Unsqueeze", op.input("positions", ["batch", "places"]), [2]), batch_dims=1
        )
    return states if reads == "all" else op.slice(states, 1, 0, 1 if reads == "first" else ENTITY_COUNT)


class _Attention:
    def __init__(self, op: Graph, mask: Value) -> None:
        self._op = op
        self._lengths = op("ReduceSum", op("Cast", mask, to=ir.DataType.INT32), [1], keepdims=0)

    def __call__(self, attention: Any, wanted: Value, states: Value) -> Value:
        parts = (attention.query, wanted), (attention.key, states), (attention.value, states)
        return self._op(
            "MultiHeadAttention",
            *(self._op("MatMul", source, project.weight.T) for project, source in parts),
            [number for project, _ in parts for number in project.bias.tolist()],
            self._lengths,
            num_heads=attention.num_attention_heads,
        )


def _closed(op: Graph, block: Any, inner: Value, residual: Value) -> Value:
    """What ends either half of a layer: a projection, the residual and a normalisation."""
    projected, norm = op("MatMul", inner, block.dense.weight.T), block.LayerNorm
    if op.floats == ir.DataType.FLOAT:  # on a CPU the fused operator takes four times as long as these three
        summed = op("Add", op("Add", projected, block.dense.bias), residual)
        return op("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)
    return op(
        "SkipLayerNormalization",
        projected,
        residual,
        norm.weight,
        norm.bias,
        block.dense.bias,
        epsilon=norm.eps,
    )


def _head(op: Graph, layers: Any, value: Value) -> Value:
    for layer in layers:
        if isinstance(layer, nn.Linear):
            value = op("Gemm", value, layer.weight, layer.bias, transB=1)
        elif isinstance(layer, nn.LayerNorm):
            value = op("LayerNormalization", value, layer.weight, layer.bias, epsilon=layer.eps)
        elif isinstance(layer, nn.GELU):
            scaled = op("Erf", op("Mul", value, 0.5**0.5))
            value = op("Mul", op("Mul", value, 0.5), op("Add", scaled, 1.0))
        elif not isinstance(layer, nn.Dropout):
            value = op(_PLAIN[type(layer)], value)
    return value
