"""Holds an export against the model that it was made from."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant import UnslantError
from unslant.plugin import optional, reopen_export
from unslant_onnx.folder import ADAPTER_FILES, graph_files
from unslant_onnx.model import Exported, Network, Options, padded
from unslant_onnx.probes import probes
from unslant_onnx.runtime import Session
from unslant_torch import Features
from unslant_torch.inputs import collate
from unslant_torch.networks import logits_of

TOLERANCE = 1e-3


class Original:
    """The probes that the model accepts, its answers, and the rows that its adapter makes of them."""

    def __init__(self, adapter: str, model: Any, network: Any, folder: Path, records: Sequence[Any]) -> None:
        self.inputs: list[Any] = []
        self.answers: list[Any] = []
        refusals = []
        for probe in probes(model, records):
            try:
                self.answers += answers(model, [probe])
                self.inputs.append(probe)
            except UnslantError as error:
                refusals.append(error)
        if len(refusals) > len(self.inputs):
            raise UnslantError(
                f"The model refuses the inputs that would check its export: {refusals[0]}\n"
                "Give records that it accepts: data= in Python, or --data FILE."
            )
        self.rows: list[Features] = []
        self.in_torch = logits_of(network, next(network.parameters()).device)
        reopen_export(adapter, folder / ADAPTER_FILES, Network(self._recorded, "cpu"))(self.inputs)
        if not self.rows:
            raise UnslantError(f"The adapter {adapter!r} is faulty: what its reopen returns never calls run.")

    def _recorded(self, rows: Iterable[Features]) -> NDArray[Any]:
        self.rows += (rows := list(rows))
        return np.array(padded([self.in_torch([row])[0] for row in rows]))


def answers(model: Any, records: Sequence[Any]) -> list[Any]:
    """A row of logits, or a set of clusters, for each record."""
    size, found = optional.batch_size(model), []
    for first in range(0, len(records), size):
        output = model(list(records[first : first + size]))
        if model.task == "relations":
            found += list(np.asarray(output.detach().cpu() if hasattr(output, "detach") else output))
        else:
            found += [{frozenset(cluster) for cluster in clusters} for clusters in output]
    return found


def _gap(first: Any, second: Any) -> float:
    same_shape = np.shape(first) == np.shape(second)
    return (
        float(np.nan_to_num(np.abs(np.subtract(first, second)).max(), nan=np.inf)) if same_shape else np.inf
    )


def check_fp32(source: Original, folder: Path, device: str) -> dict[str, Any]:
    """The graph on each row alone, and then the whole export, as users will load it, on all inputs together."""
    session = Session(graph_files(folder, "fp32")[0], device)
    gap = max(_gap(session(collate([row])), source.in_torch([row])) for row in source.rows)
    del session
    exported = Exported(folder, Options(device))
    found = answers(exported, source.inputs)
    if exported.task == "relations":
        gap = max(gap, _gap(found, source.answers))
    if gap > TOLERANCE or (exported.task == "coref" and found != source.answers):
        how = f"by {gap:.2g}, where {TOLERANCE:g} is allowed" if gap > TOLERANCE else "in its clusters"
        raise UnslantError(
            f"The export differs from the model {how}, so nothing was written. Load the model in fp32. An "
            "adapter's network must mask its padding, and must not branch on the values or shapes of its inputs."
        )
    return {"inputs": len(source.inputs), "largest_difference": gap}
