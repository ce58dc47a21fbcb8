"""Any other network is traced by torch, and fused where ONNX Runtime's patterns match."""

import logging
import warnings
from collections.abc import Sequence
from copy import deepcopy

import onnx_ir as ir
import torch
from onnxscript.rewriter.ort_fusions import optimize_for_ort
from torch import nn
from torch.export import Dim

from unslant import UnslantError
from unslant_torch import Features
from unslant_torch.networks import tensors


class _InFloat32(nn.Module):
    def __init__(self, network: nn.Module, names: Sequence[str]) -> None:
        super().__init__()
        self.network, self._names = network, names

    def forward(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        output: torch.Tensor = self.network(**dict(zip(self._names, inputs, strict=True)))
        return output.float()


def write(network: nn.Module, rows: Sequence[Features], floats: ir.DataType) -> ir.Model:
    inputs = tensors(rows, next(network.parameters()).device)
    network = deepcopy(network).half() if floats == ir.DataType.FLOAT16 else network
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)  # it tells of every optional library that is absent
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _InFloat32(network, list(inputs)).eval(),
                (list(inputs.values()),),
                input_names=list(inputs),
                dynamic_shapes=([dict.fromkeys(range(value.dim()), Dim.AUTO) for value in inputs.values()],),
                opset_version=18,
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise UnslantError(f"torch.onnx.export cannot trace this network: {cause}") from error
    finally:
        log.setLevel(level)
    assert program is not None
    model = optimize_for_ort(program.model)[0]
    _give_each_row_its_positions(model.graph)
    return model


def _give_each_row_its_positions(graph: ir.Graph) -> None:
    """The fused rotary embedding does not broadcast the one row of positions that a batch shares."""
    for node in [
        node for node in graph if (node.domain, node.op_type) == ("com.microsoft", "RotaryEmbedding")
    ]:
        tape = ir.tape.Tape()
        rows = tape.op("Shape", [node.inputs[0]], {"end": 1})
        shape = tape.op("Concat", [rows, tape.op("Constant", [], {"value_ints": [1]})], {"axis": 0})
        node.replace_input_with(1, tape.op("Expand", [node.inputs[1], shape]))
        graph.insert_before(node, tape.nodes)
