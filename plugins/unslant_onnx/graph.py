"""A small notation for writing ONNX graphs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx_ir as ir

# ONNX Runtime's own operators. The opset is one for which its CUDA provider has every kernel used here.
RUNTIME, OPSET = "com.microsoft", 17
_FUSED = {"MultiHeadAttention", "SkipLayerNormalization", "BiasGelu", "FastGelu"}


class Graph:
    """Arrays and lists among an operator's inputs become constants, their floats of the graph's own type."""

    def __init__(self, floats: ir.DataType) -> None:
        self.floats = floats
        self._graph = ir.Graph([], [], nodes=[], name="network", opset_imports={"": OPSET, RUNTIME: 1})

    def input(self, name: str, shape: Sequence[int | str]) -> ir.Value:
        self._graph.inputs.append(ir.val(name, ir.DataType.INT64, shape))
        return self._graph.inputs[-1]

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> ir.Value:
        domain = RUNTIME if operator in _FUSED else ""
        node = ir.node(operator, [self._value(given) for given in inputs], attributes, domain=domain)
        self._graph.append(node)
        return node.outputs[0]

    def _value(self, given: Any) -> ir.Value | None:
        if given is None or isinstance(given, ir.Value):
            return given
        array = np.asarray(given.detach().cpu().numpy() if hasattr(given, "detach") else given)
        array = array.astype(self.floats.numpy() if array.dtype.kind == "f" else np.int64, copy=False)
        constant = ir.val(f"constant_{len(self._graph.initializers)}", const_value=ir.Tensor(array))
        self._graph.register_initializer(constant)
        return constant

    def slice(self, value: ir.Value, axis: int, start: int, end: int = 2**31 - 1) -> ir.Value:
        return self("Slice", value, [start], [end], [axis])

    def as_floats(self, value: ir.Value) -> ir.Value:
        return self("Cast", value, to=self.floats)

    def finish(self, output: ir.Value) -> ir.Model:
        output = self("Cast", output, to=ir.DataType.FLOAT)
        output.name, output.dtype = "output", ir.DataType.FLOAT
        self._graph.outputs.append(output)
        return ir.Model(self._graph, ir_version=9, producer_name="unslant")
