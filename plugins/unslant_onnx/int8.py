"""Turns a graph's products with weights into 8-bit ones."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx_ir as ir
import onnxruntime
from onnx_ir.passes.common import RemoveUnusedNodesPass

from unslant_onnx.graph import RUNTIME
from unslant_torch import Features
from unslant_torch.inputs import collate

_STEP, _ZERO = np.float32(1 / 127), np.uint8(128)
_TINY, _SMALLEST_CHANNEL = np.float32(1e-12), np.float32(1e-3)
_GELU_BELOW_ZERO = np.float32(0.171)  # as far as it goes, so its minimum need not be looked for


def quantise(path: Path, rows: Sequence[Features], weight_bits: int) -> ir.Model | None:
    """The fp32 graph at `path` with 8-bit products, or `None` if it has no weights to multiply by.

    Weights get a scale for each column, and inputs one for each token. ONNX Runtime's own dynamic quantisation
    scales a whole batch at once. That doubles the error, and makes a pair's scores depend on its batch-mates.
    """
    model = ir.load(path)
    readers: dict[Any, list[Any]] = defaultdict(list)  # query, key and value share their input
    for node in model.graph:
        if node.op_type == "MatMul" and _is_matrix(node.inputs[1]):
            readers[node.inputs[0]].append(node)
    if not readers:
        return None
    largest = _largest_by_channel(model, [source for source in readers if not _is_gelu(source)], path, rows)
    rewrite = _Rewrite(model, weight_bits)
    for source, nodes in readers.items():
        rewrite.replace(nodes, largest.get(source))
    model.opset_imports[RUNTIME] = 1
    RemoveUnusedNodesPass()(model)
    return model


def _largest_by_channel(
    model: ir.Model, values: list[Any], path: Path, rows: Sequence[Features]
) -> dict[Any, Any]:
    outputs = list(model.graph.outputs)
    model.graph.outputs.extend(values)
    ir.save(model, probe := path.with_name("probe.onnx"))  # beside the weights, which it shares
    model.graph.outputs[:] = outputs
    session = onnxruntime.InferenceSession(probe, providers=["CPUExecutionProvider"])
    probe.unlink()
    largest = dict.fromkeys(values, _SMALLEST_CHANNEL)
    for batch in (collate([row]) for row in rows):
        found = session.run(
            [value.name for value in values], {i.name: batch[i.name] for i in session.get_inputs()}
        )
        for value, states in zip(values, found, strict=True):
            largest[value] = np.maximum(
                largest[value], np.abs(states).reshape(-1, states.shape[-1]).max(axis=0)
            )
    return largest


def _is_gelu(value: Any) -> bool:
    return value.producer() is not None and value.producer().op_type.endswith("Gelu")


def _is_matrix(value: ir.Value | None) -> bool:
    return value is not None and value.const_value is not None and len(value.const_value.shape) == 2


class _Rewrite:
    def __init__(self, model: ir.Model, weight_bits: int) -> None:
        self._graph, self._opset = model.graph, model.opset_imports[""]
        self._largest_weight = 2 ** (weight_bits - 1) - 1
        self._nodes: list[ir.Node] = []

    def replace(self, nodes: list[Any], largest: Any) -> None:
        source, weights = nodes[0].inputs[0], [node.inputs[1].const_value.numpy() for node in nodes]
        if largest is not None:
            # A few channels are far larger than the rest, and would set each token's step. The weights take over
            # half of that, which halves the error (SmoothQuant, by Xiao et al., 2023).
            shares = np.sqrt(largest / np.maximum(np.abs(np.hstack(weights)).max(axis=1), _SMALLEST_CHANNEL))
            source, weights = (
                self._op("Mul", source, 1 / shares),
                [each * shares[:, None] for each in weights],
            )
        small, token_steps = self._by_token(source)
        for node, weight in zip(nodes, weights, strict=True):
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
        if _is_gelu(source):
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
