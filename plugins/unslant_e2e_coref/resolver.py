"""The model that users hold."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import torch

from unslant import Document, Span, UnslantError
from unslant_e2e_coref import exporting
from unslant_e2e_coref.archive import Archive, read_archive
from unslant_e2e_coref.assembly import assemble, prepare
from unslant_e2e_coref.network import Network, Scores
from unslant_torch.networks import autocast, find_device


class Resolver:
    task: Literal["coref"] = "coref"
    batch_size = 1  # each document is resolved alone, so more would only stall the progress bar

    def __init__(self, build: Callable[[], Network], device: torch.device, precision: str) -> None:
        self._build, self.device, self._precision = build, device, precision
        _ = self._network  # now, so that a faulty archive fails at loading

    @cached_property
    def _network(self) -> Network:
        return self._build().to(self.device).eval()

    def __getstate__(self) -> dict[str, Any]:
        """A copy reads the archive again on first use."""
        return {name: value for name, value in vars(self).items() if name != "_network"}

    def __call__(self, documents: Sequence[Document]) -> list[tuple[tuple[Span, ...], ...]]:
        return [
            tuple(tuple(Span(*span) for span in cluster) for cluster in self._scores(document).clusters())
            for document in documents
        ]

    def _scores(self, document: Document) -> Scores:
        network = self._network
        try:
            with torch.inference_mode(), autocast(self.device, self._precision):
                scores: Scores = network(document)
        except torch.OutOfMemoryError:
            raise UnslantError(
                f"The GPU has no memory for a document of {len(document.tokens)} words. Use the device cpu."
            ) from None
        if not scores.mentions.isfinite().all() or scores.links.isnan().any():
            raise UnslantError("The model's scores are not finite, so its weights are damaged or diverged.")
        return scores


class Loaded(Resolver):
    """A resolver from the archive at `location`, which `read` reads again."""

    def __init__(
        self,
        location: Path,
        encoder: str | Path | None,
        pruning: Mapping[str, Any],
        device: str,
        precision: str,
    ) -> None:
        self.location, self.read = location, partial(_read, location, encoder, pruning)
        super().__init__(partial(_assembled, self.read), find_device(device), precision)

    def export(self, folder: Path) -> torch.nn.Module:
        return exporting.save(self._network, self.read(), folder)


def _read(location: Path, encoder: str | Path | None, pruning: Mapping[str, Any]) -> Archive:
    return prepare(read_archive(location), encoder, pruning)


def _assembled(read: Callable[[], Archive]) -> Network:
    archive = read()
    with torch.random.fork_rng([]):  # layers draw first weights, which must not move the caller's generator
        return assemble(archive)


def reopen(folder: Path, run: Any) -> Resolver:
    with torch.random.fork_rng([]):
        return Resolver(partial(exporting.reopen, folder, run), find_device(run.device), "fp32")
