"""What LUKE adds to RoBERTa: two entity states, and a query of its own for each kind of token pair."""

from typing import Any

from onnx_ir import Value

from unslant_onnx.graph import Graph

ENTITY_COUNT = 2


def entity_states(op: Graph, tables: Any) -> Value:
    """The subject's and the object's, whose entities are the last two rows of the table."""
    own = tables.entity_embeddings.weight[-ENTITY_COUNT:]
    if hasattr(tables, "entity_embedding_dense"):
        own = tables.entity_embedding_dense(own)
    places = op.input("entity_position_ids", ["batch", ENTITY_COUNT, "mention"])
    present = op("Unsqueeze", op.as_floats(op("Greater", places, -1)), [2])
    shares = op("Div", present, op("ReduceSum", present, [3]))  # markers make every mention non-empty
    mean = op("Squeeze", op("MatMul", shares, op("Gather", tables.position_embeddings.weight, places)), [2])
    summed, norm = op("Add", mean, own + tables.token_type_embeddings.weight[0]), tables.LayerNorm
    return op("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)


class EntityAttention:
    """Ordinary attention in which the entities' keys are zero, and their scores arrive as a bias."""

    def __init__(self, op: Graph, mask: Value) -> None:
        self._op = op
        self._padding = op("Unsqueeze", op("Mul", op("Sub", mask, 1.0), 1e4), [1, 2])
        total = op.slice(op("Shape", mask), 0, 1)
        self._word_columns = op("Concat", [0] * 7, op("Sub", total, ENTITY_COUNT), axis=0)
        places = op("Range", 0, op("Squeeze", total, [0]), 1)
        self._is_word = op("Unsqueeze", op.as_floats(op("Greater", places, ENTITY_COUNT - 1)), [1])

    def __call__(self, attention: Any, wanted: Value, states: Value) -> Value:
        """`wanted` is all of `states`, or only the entities."""
        op, heads, size = self._op, attention.num_attention_heads, attention.attention_head_size
        entities, keys = op.slice(states, 1, 0, ENTITY_COUNT), self._linear(attention.key, states)
        entity_keys = op("Reshape", op.slice(keys, 1, 0, ENTITY_COUNT), [0, 0, heads, size])
        queries = self._linear(attention.e2w_query, entities)
        among = op("Reshape", self._linear(attention.e2e_query, entities), [0, 0, heads, size])
        scores = op(
            "MatMul",
            op("Transpose", among, perm=[0, 2, 1, 3]),
            op("Transpose", entity_keys, perm=[0, 2, 3, 1]),
        )
        if wanted is states:
            words = op.slice(states, 1, ENTITY_COUNT)
            queries = op("Concat", queries, self._linear(attention.query, words), axis=1)
            scores = op("Concat", scores, self._words_to_entities(attention, words, entity_keys), axis=2)
        bias = op("Add", op("Pad", op("Mul", scores, size**-0.5), self._word_columns), self._padding)
        keys, values = op("Mul", keys, self._is_word), self._linear(attention.value, states)
        return op("MultiHeadAttention", queries, keys, values, None, None, bias, num_heads=heads)

    def _words_to_entities(self, attention: Any, words: Value, entity_keys: Value) -> Value:
        """(Wx + b)·k as x·(Wᵀk) + b·k, which projects two keys in the place of every word."""
        op, heads, size = self._op, attention.num_attention_heads, attention.attention_head_size
        query, width = attention.w2e_query, heads * size
        by_head = op("Transpose", op("Reshape", entity_keys, [-1, heads, size]), perm=[1, 0, 2])

        def through(weight: Any, columns: int) -> Value:
            product = op("MatMul", by_head, weight.reshape(heads, size, columns))
            by_pair = op(
                "Transpose", op("Reshape", product, [heads, -1, ENTITY_COUNT, columns]), perm=[1, 0, 2, 3]
            )
            return op("Transpose", op("Reshape", by_pair, [0, -1, columns]), perm=[0, 2, 1])

        scores = op("Add", op("MatMul", words, through(query.weight, width)), through(query.bias, 1))
        return op("Transpose", op("Reshape", scores, [0, 0, heads, ENTITY_COUNT]), perm=[0, 2, 1, 3])

    def _linear(self, layer: Any, value: Value) -> Value:
        return self._op("Add", self._op("MatMul", value, layer.weight.T), layer.bias)
