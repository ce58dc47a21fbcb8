"""An export holds the transformer as a graph, and the rest as an archive without the transformer's weights."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from unslant import UnslantError
from unslant_e2e_coref.archive import ARCHIVE, Archive, read_archive, write_archive
from unslant_e2e_coref.assembly import EMBEDDER_NAMES, archive_weights, assemble
from unslant_e2e_coref.embedders import TransformerEmbedder
from unslant_e2e_coref.network import Network
from unslant_torch import Outline, as_features, states_at
from unslant_torch.inputs import read_input, save_input
from unslant_torch.networks import Encoder


class _AllStates(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return states_at(self.encoder, input_ids, attention_mask, torch.ones_like(input_ids).cumsum(1) - 1)

    @property
    def outline(self) -> Outline:
        return Outline(self.encoder, "all")


def save(network: Network, archive: Archive, folder: Path) -> nn.Module:
    embedder = next((each for each in network.embedders if isinstance(each, TransformerEmbedder)), None)
    if embedder is None:
        raise UnslantError("An export speeds up one transformer, and this model has 0. Use it as it is.")
    settings = {"width": embedder.width, "window": embedder._window, "first_only": embedder._first_only}
    save_input(folder, embedder._pieces, settings)
    weights = {
        name: w for name, w in archive_weights(network).items() if EMBEDDER_NAMES["encoder."] not in name
    }
    files = {name: content for name, content in archive.files.items() if not name.startswith("encoder/")}
    write_archive(replace(archive, files=files, weights=weights), folder / ARCHIVE)
    return _AllStates(embedder.encoder)


class _Graph:
    """Stands in for the encoder."""

    def __init__(self, run: Any) -> None:
        self.run: Callable[..., Any] = run
        self.device = torch.device(run.device)


class _ExportedEmbedder(TransformerEmbedder):
    def __init__(self, folder: Path, run: Any) -> None:
        nn.Module.__init__(self)
        self.encoder = _Graph(run)
        self._pieces, saved = read_input(folder)
        self.width, self._window, self._first_only = saved["width"], saved["window"], saved["first_only"]

    def _encode(self, windows: Tensor) -> Tensor:
        rows = [as_features([self._pieces.start, *window, self._pieces.end]) for window in windows.tolist()]
        return torch.from_numpy(self.encoder.run(rows))[:, 1:-1].flatten(0, 1).to(windows.device)


def reopen(folder: Path, run: Any) -> Network:
    return assemble(read_archive(folder / ARCHIVE), _ExportedEmbedder(folder, run))
