"""Turns a graph's products with weights into 8-bit ones."""

from typing import Any

import numpy as np
import onnx_ir as ir
from onnx_ir.passes.common import RemoveUnusedNodesPass

from unslant_onnx.graph import RUNTIME

_STEP, _ZERO = np.float32(1 / 127), np.uint8(128)
_TINY = np.float32(1e-12)
_GELU_BELOW_ZERO = np.float32(0.171)  # as far as it goes, so its minimum need not be looked for


def quantise(model: ir.Model, weight_bits: int) -> bool:
    """Weights get a scale for each column, and inputs one for each token. Says whether `model` had any.

    ONNX Runtime's own dynamic quantisation scales a whole batch at once. That doubles the error, and makes a
    pair's scores depend on its batch-mates.
    """
    rewrite = _Rewrite(model, weight_bits)
    products = [node for node in model.graph if node.op_type == "MatMul" and _is_matrix(node.inputs[1])]
    for node in products:
        rewrite.replace(node)
    model.opset_imports[RUNTIME] = 1
    RemoveUnusedNodesPass()(model)
    return bool(products)


def _is_matrix(value: ir.Value | None) -> bool:
    return value is not None and value.const_value is not None and len(value.const_value.shape) == 2


class _Rewrite:
    def __init__(self, model: ir.Model, weight_bits: int) -> None:
        self._graph, self._opset = model.graph, model.opset_imports[""]
        self._largest_weight = 2 ** (weight_bits - 1) - 1
        self._quantised: dict[ir.Value, tuple[ir.Value, ir.Value]] = {}
        self._nodes: list[ir.Node] = []

    def replace(self, node: Any) -> None:
        source, weight = node.inputs[0], node.inputs[1].const_value.numpy()
        if source not in self._quantised:  # query, key and value share theirs
            self._quantised[source] = self._by_token(source)
        small, token_steps = self._quantised[source]
        steps = np.maximum(np.abs(weight).max(axis=0), _TINY) / np.float32(self._largest_weight)
        columns = np.rint(weight / steps).astype(np.int8)
        product = self._op(
            "MatMulIntegerToFloat", small, columns, np.float32(1), steps, _ZERO, domain=RUNTIME
        )
        result = self._op("Mul", product, token_steps)
        ir.convenience.replace_nodes_and_values(
            self._graph, node, [node], self._nodes, node.outputs, [result]
        )
        self._nodes = []

    def _by_token(self, source: Any) -> tuple[ir.Value, ir.Value]:
        """The input in 8 bits, and each token's step."""
        tops = [self._extreme("ReduceMax", source)]
        if source.producer() is not None and source.producer().op_type.endswith("Gelu"):
            tops.append(self._constant(_GELU_BELOW_ZERO))
        else:
            tops += self._op("Neg", self._extreme("ReduceMin", source)), self._constant(_TINY)
        steps = self._op("Mul", self._op("Max", *tops), _STEP)
        flat = self._op("Reshape", steps, np.array([-1], np.int64))
        zeros = self._op("Expand", _ZERO, self._op("Shape", flat))
        small = self._op("QuantizeLinear", self._op("Flatten", source, axis=-1), flat, zeros, axis=0)
        return self._op("Reshape", small, self._op("Shape", source)), steps

    def _extreme(self, operator: str, source: ir.Value) -> ir.Value:
        if self._opset < 18:
            return self._op(operator, source, axes=[-1])
        return self._op(operator, source, np.array([-1], np.int64))

    def _op(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> ir.Value:
        values = [given if isinstance(given, ir.Value) else self._constant(given) for given in inputs]
        self._nodes.append(ir.node(operator, values, attributes, domain=domain))
        return self._nodes[-1].outputs[0]

    def _constant(self, array: Any) -> ir.Value:
        constant = ir.val(f"int8_{len(self._graph.initializers)}", const_value=ir.Tensor(np.asarray(array)))
        self._graph.register_initializer(constant)
        return constant
