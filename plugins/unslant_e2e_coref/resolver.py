"""The model that users hold."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import torch

from unslant import Document, Span, UnslantError
from unslant_e2e_coref.archive import read_archive
from unslant_e2e_coref.assembly import assemble, prepare
from unslant_e2e_coref.network import Network, Scores
from unslant_torch.runner import find_device


def autocast(device: torch.device, precision: str) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bf16")


class Resolver:
    task: Literal["coref"] = "coref"
    batch_size = 1  # each document is resolved alone, so more would only stall the progress bar

    def __init__(self, network: Network, device: torch.device, precision: str) -> None:
        self._network, self._device, self._precision = network.to(device).eval(), device, precision

    def __call__(self, documents: Sequence[Document]) -> list[tuple[tuple[Span, ...], ...]]:
        return [
            tuple(tuple(Span(*span) for span in cluster) for cluster in self._scores(document).clusters())
            for document in documents
        ]

    def _scores(self, document: Document) -> Scores:
        try:
            with torch.inference_mode(), autocast(self._device, self._precision):
                scores: Scores = self._network(document)
        except torch.OutOfMemoryError:
            raise UnslantError(
                f"The GPU has no memory for a document of {len(document.tokens)} words. Use the device cpu."
            ) from None
        if not scores.mentions.isfinite().all() or scores.links.isnan().any():
            raise UnslantError("The model's scores are not finite, so its weights are damaged or diverged.")
        return scores


def load(
    location: Path, encoder: str | Path | None, pruning: Mapping[str, Any], device: str, precision: str
) -> Resolver:
    found = find_device(device)
    archive = prepare(read_archive(location), encoder, pruning)
    with torch.random.fork_rng([]):  # layers draw first weights, which must not move the caller's generator
        return Resolver(assemble(archive), found, precision)
