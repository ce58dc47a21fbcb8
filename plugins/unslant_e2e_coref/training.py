"""The training loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any

import torch

import unslant
from unslant import Document, UnslantError
from unslant.plugin import progress, save_versioned, warn, writing_folder
from unslant_e2e_coref.archive import ARCHIVE, DESCRIPTION, KIND, VERSION, Archive, write_archive
from unslant_e2e_coref.assembly import archive_weights
from unslant_e2e_coref.chunks import excerpt, plan
from unslant_e2e_coref.loss import loss
from unslant_e2e_coref.optimiser import Optimiser
from unslant_e2e_coref.options import Schedule
from unslant_e2e_coref.resolver import Resolver, autocast
from unslant_e2e_coref.starting import Start, start
from unslant_torch.optimiser import use_cheap_dropout
from unslant_torch.resuming import ResumeFile, fingerprint
from unslant_torch.runner import find_device
from unslant_torch.weights import State

_MOST_UNREACHABLE = 0.05


@dataclass
class _Progress:
    step: int = 0
    loss: float = 0.0
    words: int = 0
    checks: list[dict[str, float]] = field(default_factory=list)
    best_check: int = 0
    best_weights: State = field(default_factory=dict)


class _Run:
    def __init__(
        self,
        begun: Start,
        train: Sequence[Document],
        dev: Sequence[Document],
        device: torch.device,
        schedule: Schedule,
    ) -> None:
        self.network, self.train, self.device, self.schedule = begun.network, train, device, schedule
        self.dev = [replace(document, id=str(number)) for number, document in enumerate(dev)]
        # Trained without this loss, a head's mention scores are on a scale of their own, which it would upset.
        self.mention_weight = (
            float(begun.knows_mentions) if schedule.mention_loss is None else schedule.mention_loss
        )
        data = [[(d.tokens, d.sentences, d.clusters) for d in documents] for documents in (train, dev)]
        self.fingerprint = fingerprint(self.network, [], data, schedule, begun.config)
        use_cheap_dropout(self.network.to(device))
        self.chunks = self._plan(0)
        self.steps = schedule.steps or schedule.epochs * len(self.chunks)
        self.optimiser = Optimiser(self.network, schedule, self.steps)
        self.done = _Progress()

    def run(self, resume: ResumeFile) -> None:
        if saved := resume.read():
            self.network.load_state_dict(saved["network"])
            self.optimiser.load_state_dict(saved["optimiser"])
            self.done = _Progress(**saved["done"])
        done, per_epoch = self.done, len(self.chunks)
        self.chunks = self._plan(done.step // per_epoch)
        with progress("Training", self.steps) as advance:
            advance(done.step)
            while done.step < self.steps and not self._stalled():
                epoch, number = divmod(done.step, per_epoch)
                if epoch and not number:
                    self.chunks = self._plan(epoch)
                self._step(excerpt(*self.chunks[number]))
                if done.step % (self.schedule.check_every or per_epoch) == 0 or done.step == self.steps:
                    self._check()
                advance(1)
                if resume.due:
                    network, optimiser = self.network.state_dict(), self.optimiser.state_dict()
                    resume.write({"network": network, "optimiser": optimiser, "done": vars(done)})
        self.network.load_state_dict(done.best_weights)

    def _plan(self, epoch: int) -> list[tuple[Document, int, int]]:
        return plan(self.train, self.schedule.chunk_words, Random(f"{self.schedule.seed} epoch {epoch}"))

    def _stalled(self) -> bool:
        return len(self.done.checks) - 1 - self.done.best_check >= self.schedule.patience

    def _step(self, chunk: Document) -> None:
        # Seeded by the step, a resumed run drops out just what an unbroken one does.
        torch.manual_seed(Random(f"{self.schedule.seed} step {self.done.step}").getrandbits(32))
        with autocast(self.device, self.schedule.precision):
            total = loss(self.network.train(), chunk, self.mention_weight)
        if total.requires_grad:  # a chunk of a word or two keeps no span
            torch.autograd.backward(total)
            if not self.optimiser.step(self.done.step):
                raise UnslantError(
                    f"Training diverged at step {self.done.step + 1}. Lower learning_rate and head_learning_rate."
                )
        self.done.step += 1
        self.done.loss += total.item()
        self.done.words += len(chunk.tokens)

    def _check(self) -> None:
        done = self.done
        answers = Resolver(lambda: self.network, self.device, self.schedule.precision)(self.dev)
        predicted = [
            replace(document, clusters=found) for document, found in zip(self.dev, answers, strict=True)
        ]
        score = float(unslant.score(self.dev, predicted, singletons=False).metrics["conll_f1"])
        done.checks.append(
            {"step": done.step, "loss_per_word": done.loss / done.words, "dev_conll_f1": score}
        )
        done.loss, done.words = 0.0, 0
        # A tie goes to the later check, so a new head that links nothing yet is not given up on.
        if score >= done.checks[done.best_check]["dev_conll_f1"]:
            done.best_check = len(done.checks) - 1
            done.best_weights = {k: v.to("cpu", copy=True) for k, v in self.network.state_dict().items()}


def _check_data(train: Sequence[Document], dev: Sequence[Document], max_span_width: int) -> None:
    for role, documents in (("training", train), ("dev", dev)):
        if not all(isinstance(document, Document) for document in documents):
            raise UnslantError(
                f"The adapter 'e2e' resolves coreference, and the {role} set holds no documents."
            )
        if not any(len(cluster) > 1 for document in documents for cluster in document.clusters or ()):
            raise UnslantError(
                f"The {role} set has no cluster of two mentions or more, and training needs some."
            )
    reachable = []
    for document in train:
        sentence_ends = [sentence.end for sentence in document.sentences for _ in range(*sentence.bounds)]
        reachable += [
            span.end <= min(span.start + max_span_width, sentence_ends[span.start])
            for cluster in document.clusters or ()
            for span in cluster
        ]
    if (lost := reachable.count(False)) > _MOST_UNREACHABLE * len(reachable):
        warn(
            f"{lost} of {len(reachable)} training mentions cross a sentence's end or have more than "
            f"{max_span_width} words (max_span_width), so the model cannot find them."
        )


def train_folder(
    base: str,
    encoder: str | Path | None,
    train: Sequence[Document],
    dev: Sequence[Document],
    out: Path,
    device: str,
    options: Mapping[str, Any],
) -> None:
    """Write to `out` the weights that were best on `dev`."""
    schedule, found = Schedule.of(options), find_device(device)
    gpus = range(torch.cuda.device_count() if found.type == "cuda" else 0)
    with writing_folder(out, DESCRIPTION) as staged, torch.random.fork_rng(gpus), torch.enable_grad():
        torch.manual_seed(schedule.seed)
        begun = start(base, encoder, options)
        _check_data(train, dev, begun.network.max_span_width)
        try:
            run = _Run(begun, train, dev, found, schedule)
            resume = ResumeFile(out.resolve(), run.fingerprint)
            run.run(resume)
        except torch.OutOfMemoryError:
            raise UnslantError("The GPU ran out of memory. Lower chunk_words.") from None
        write_archive(Archive(begun.config, begun.files, archive_weights(run.network)), staged / ARCHIVE)
        record = {
            "options": dict(options),
            "checks": run.done.checks,
            "kept": run.done.checks[run.done.best_check],
        }
        description = {"mention_loss": run.mention_weight, "training": record}
        save_versioned(staged / DESCRIPTION, KIND, VERSION, description)
    resume.remove()
