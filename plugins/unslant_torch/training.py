"""Fine-tunes any adapter's network and writes its folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import unslant
from unslant import Pair, Prediction, UnslantError
from unslant.plugin import progress, writing_folder
from unslant_torch import folder
from unslant_torch.features import Featuriser, Nameless, length
from unslant_torch.optimiser import Optimiser, use_cheap_dropout
from unslant_torch.options import TrainSettings
from unslant_torch.pieces import Pieces
from unslant_torch.resuming import ResumeFile, fingerprint
from unslant_torch.runner import Runner, find_device, tensors
from unslant_torch.sampling import Sampler
from unslant_torch.weights import State, save_weights


@dataclass(frozen=True)
class Recipe:
    """An adapter's part in training.

    `build(label_count)` returns the network and, within it, the pretrained encoder; the rest is the head.
    `description` is what the adapter needs, beside labels and tokenizer, to load the folder again.
    `write_more(folder, saved)` may add files for other libraries, given the whole description.
    """

    adapter: str
    pieces: Pieces
    featurise: Featuriser
    build: Callable[[int], tuple[nn.Module, Any]]
    description: Mapping[str, Any]
    write_more: Callable[[Path, Mapping[str, Any]], None] | None = None


@dataclass
class _Progress:
    step: int = 0
    loss: float = 0.0
    epochs: list[dict[str, float | None]] = field(default_factory=list)
    best_epoch: int = 0
    best_weights: State = field(default_factory=dict)


def focal_loss(logits: Tensor, gold: Tensor, gamma: float) -> Tensor:
    """Cross-entropy, scaled down by (1 - p)^gamma where the gold label already has probability p."""
    surprise = nn.functional.cross_entropy(logits.float(), gold, reduction="none")
    # The floor keeps the gradient finite at p = 1 when gamma is below 1.
    return (surprise * (-torch.expm1(-surprise)).clamp(min=1e-12) ** gamma).mean()


class _Run:
    def __init__(
        self,
        recipe: Recipe,
        train: Sequence[Pair],
        dev: Sequence[Pair],
        negative: str | None,
        device: torch.device,
        settings: TrainSettings,
    ) -> None:
        self.labels = sorted({str(pair.label) for pair in train})
        if len(self.labels) < 2:
            raise UnslantError(f"Training needs two labels or more, and the data has {len(self.labels)}.")
        columns: dict[str | None, int] = {label: column for column, label in enumerate(self.labels)}
        featurise = Nameless(recipe.featurise) if settings.mask_entities else recipe.featurise
        self.rows, self.dev_rows = ([featurise(pair) for pair in pairs] for pairs in (train, dev))
        self.gold = [columns[str(pair.label)] for pair in train]
        self.sampler = Sampler([length(row) for row in self.rows], self.gold, columns.get(negative), settings)
        self.offsets = torch.from_numpy(self.sampler.offsets()).to(device)
        self.dev = [replace(pair, id=str(number)) for number, pair in enumerate(dev)]
        self.negative, self.device, self.settings = negative, device, settings

        torch.manual_seed(settings.seed)
        self.network, self.encoder = recipe.build(len(self.labels))
        self.fingerprint = fingerprint(
            self.network, self.rows + self.dev_rows, self.gold, [p.label for p in dev], negative, settings
        )
        use_cheap_dropout(self.network.to(device))
        self.steps_per_epoch = len(self.sampler.batches(0))
        self.optimiser = Optimiser(
            self.network, self.encoder, settings, self.steps_per_epoch * settings.epochs
        )
        self.done = _Progress()

    def train(self, resume: ResumeFile) -> None:
        if saved := resume.read():
            self.network.load_state_dict(saved["network"])
            self.optimiser.load_state_dict(saved["optimiser"])
            self.done = _Progress(**saved["done"])
        for epoch in range(len(self.done.epochs), self.settings.epochs):
            batches = self.sampler.batches(epoch)
            first = self.done.step - epoch * self.steps_per_epoch
            self.network.train()
            with progress(f"Epoch {epoch + 1} of {self.settings.epochs}", len(batches)) as advance:
                advance(first)
                for batch in batches[first:]:
                    self._step(batch)
                    advance(1)
                    if resume.due:
                        resume.write(self._state())
            self._close_epoch()
        self.network.load_state_dict(self.done.best_weights)

    def _state(self) -> dict[str, Any]:
        network, optimiser = self.network.state_dict(), self.optimiser.state_dict()
        return {"network": network, "optimiser": optimiser, "done": vars(self.done)}

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.settings.precision == "bf16")

    def _step(self, batch: list[int]) -> None:
        # Seeded by the step, a resumed run drops out just what an unbroken one does. The CPU's generator
        # keeps only the low 32 bits, so the two numbers are mixed.
        torch.manual_seed(np.random.SeedSequence([self.settings.seed, self.done.step]).generate_state(1)[0])
        gold = torch.tensor([self.gold[row] for row in batch], device=self.device)
        with self._autocast():
            logits = self.network(**tensors([self.rows[row] for row in batch], self.device))
        loss = focal_loss(logits + self.offsets, gold, self.settings.focal)
        torch.autograd.backward(loss)
        if not self.optimiser.step(self.done.step):
            raise UnslantError(f"Training diverged at step {self.done.step + 1}. Lower learning_rate.")
        self.done.step += 1
        self.done.loss += loss.item() / self.steps_per_epoch

    def _close_epoch(self) -> None:
        done, score = self.done, self._dev_score()
        best = max((epoch["dev_macro_f1"] or 0.0 for epoch in done.epochs), default=0.0)
        done.epochs.append({"loss": done.loss, "dev_macro_f1": score})
        done.loss = 0.0
        if score is None or score >= best:
            done.best_epoch = len(done.epochs)
            done.best_weights = {k: v.to("cpu", copy=True) for k, v in self.network.state_dict().items()}

    def _dev_score(self) -> float | None:
        if not self.dev:
            return None
        with self._autocast():
            chosen = Runner(self.network.eval(), self.device)(self.dev_rows).argmax(axis=1)
        predicted = [Prediction(str(number), self.labels[column]) for number, column in enumerate(chosen)]
        return float(unslant.score(self.dev, predicted, negative=self.negative).metrics["macro_f1"])


def fine_tune(
    recipe: Recipe,
    train: Sequence[Pair],
    dev: Sequence[Pair],
    out: str | Path,
    *,
    device: str,
    negative: str | None,
    settings: TrainSettings,
) -> None:
    """Write the epoch with the best macro-F1 on `dev` to `out`, or the last one if `dev` is empty."""
    found = find_device(device)
    gpus = range(torch.cuda.device_count() if found.type == "cuda" else 0)
    with writing_folder(out, folder.DESCRIPTION) as staged, torch.random.fork_rng(gpus), torch.enable_grad():
        try:
            run = _Run(recipe, train, dev, negative, found, settings)
            resume = ResumeFile(Path(out).resolve(), run.fingerprint)
            run.train(resume)
        except torch.OutOfMemoryError:
            raise UnslantError("The GPU ran out of memory. Lower batch_size or max_length.") from None
        save_weights(run.network, staged / folder.WEIGHTS)
        description = {
            **recipe.description,
            "labels": run.labels,
            "negative": negative if negative in run.labels else None,
            "mask_entities": settings.mask_entities,
            "training": {
                "options": asdict(settings),
                "epochs": run.done.epochs,
                "best_epoch": run.done.best_epoch,
            },
            "encoder": {k: v for k, v in run.encoder.config.to_dict().items() if not k.startswith("_")},
        }
        folder.describe(staged, recipe.adapter, recipe.pieces, description)
        if recipe.write_more:
            recipe.write_more(staged, description)
    resume.remove()
