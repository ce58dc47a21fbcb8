"""Training a resolver, and repairing one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor

import unslant
from unslant import Document, UnslantError
from unslant.plugin import save_versioned, warn, writing_folder
from unslant_e2e_coref.archive import ARCHIVE, DESCRIPTION, KIND, VERSION, Archive, write_archive
from unslant_e2e_coref.assembly import archive_weights
from unslant_e2e_coref.chunks import excerpt, plan
from unslant_e2e_coref.embedders import TransformerEmbedder, WordEmbedder
from unslant_e2e_coref.loss import loss
from unslant_e2e_coref.network import Network
from unslant_e2e_coref.options import Schedule
from unslant_e2e_coref.resolver import Loaded, Resolver
from unslant_e2e_coref.starting import Start, from_archive, start
from unslant_torch.inputs import check_share, checksums
from unslant_torch.networks import (
    Checks,
    History,
    Mixtures,
    Optimiser,
    ResumeFile,
    autocast,
    copy_of_weights,
    find_device,
    fingerprint,
    optimise,
    training_on,
    use_cheap_dropout,
)

_MOST_UNREACHABLE = 0.05
_WARM_UP = 0.05
# Adam moves every weight about equally far, and the coarse score sums over a span's size squared of them.
_COARSE_SLOWDOWN = 10
_REPAIR = {"steps": 300, "chunk_words": 500, "share": 0.5}


def _optimiser(network: Network, schedule: Schedule, steps: int) -> Optimiser:
    """With a rate each for the encoder, the head and the coarse scorer."""
    rates = dict.fromkeys(network.parameters(), schedule.head_learning_rate)
    if network.coarse is not None:
        rates |= dict.fromkeys(network.coarse.parameters(), schedule.head_learning_rate / _COARSE_SLOWDOWN)
    tables = []
    for embedder in network.embedders:
        if isinstance(embedder, TransformerEmbedder):
            # 8e-5 for MiniLM, and the usual 2e-5 and 1e-5 for base and large encoders.
            usual = min(schedule.head_learning_rate, 2e-5 * (768 / embedder.width) ** 2)
            rates |= dict.fromkeys(embedder.parameters(), schedule.learning_rate or usual)
            tables.append(embedder.encoder.get_input_embeddings())
        elif isinstance(embedder, WordEmbedder):
            tables.append(embedder)
    return Optimiser(rates, tables, steps, _WARM_UP)


class _Run:
    """A run that takes one chunk of one document at each step."""

    def __init__(
        self, begun: Start, documents: Sequence[Document], device: torch.device, schedule: Schedule
    ) -> None:
        self._begun, self._documents, self._device, self._schedule = begun, documents, device, schedule
        self.resolver = Resolver(lambda: begun.network, device, schedule.precision)
        # Trained without this loss, a head's mention scores are on a scale of their own, which it would upset.
        self._mention_weight = (
            float(begun.knows_mentions) if schedule.mention_loss is None else schedule.mention_loss
        )
        self._plan = lru_cache(1)(
            lambda epoch: plan(documents, schedule.chunk_words, Random(f"{schedule.seed} epoch {epoch}"))
        )
        self.per_epoch = len(self._plan(0))

    def chunk(self, step: int) -> Document:
        epoch, number = divmod(step, self.per_epoch)
        return excerpt(*self._plan(epoch)[number])

    def resume_file(self, out: Path, others: Sequence[Document]) -> ResumeFile:
        data = [(d.tokens, d.sentences, d.clusters) for d in (*self._documents, *others)]
        return ResumeFile(out, fingerprint(self._begun.network, [], data, self._schedule, self._begun.config))

    def learn(
        self, chunk: Callable[[int], Document], resume: ResumeFile, checks: Checks | None = None
    ) -> History:
        network, schedule = self._begun.network, self._schedule

        def loss_at(step: int) -> tuple[Tensor, int]:
            document = chunk(step)
            with autocast(self._device, schedule.precision):
                return loss(network, document, self._mention_weight), len(document.tokens)

        use_cheap_dropout(network)
        optimiser = _optimiser(network, schedule, schedule.steps or schedule.epochs * self.per_epoch)
        return optimise(network, optimiser, loss_at, schedule.seed, resume, checks)

    def save(self, folder: Path, **record: Any) -> None:
        begun = self._begun
        write_archive(Archive(begun.config, begun.files, archive_weights(begun.network)), folder / ARCHIVE)
        description = {"mention_loss": self._mention_weight, "sha256": checksums(folder, [ARCHIVE]), **record}
        save_versioned(folder / DESCRIPTION, KIND, VERSION, description)


def _conll_f1(resolver: Resolver, dev: Sequence[Document]) -> float:
    gold = [replace(document, id=str(number)) for number, document in enumerate(dev)]
    predicted = [replace(d, clusters=found) for d, found in zip(gold, resolver(gold), strict=True)]
    return float(unslant.score(gold, predicted, singletons=False).metrics["conll_f1"])


def _check_data(max_span_width: int, **sets: Sequence[Document]) -> None:
    for role, documents in sets.items():
        if not all(isinstance(document, Document) for document in documents):
            raise UnslantError(
                f"The adapter 'e2e' resolves coreference, and the {role} set holds no documents."
            )
        if not any(len(cluster) > 1 for document in documents for cluster in document.clusters or ()):
            raise UnslantError(
                f"The {role} set has no cluster of two mentions or more, and training needs some."
            )
    reachable = []
    for document in sets["training"]:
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
    with writing_folder(out, DESCRIPTION) as staged, training_on(found, schedule.seed, "chunk_words"):
        begun = start(base, encoder, options)
        _check_data(begun.network.max_span_width, training=train, dev=dev)
        run = _Run(begun, train, found, schedule)
        resume = run.resume_file(out, dev)
        every = schedule.check_every or run.per_epoch
        done = run.learn(
            run.chunk, resume, Checks(lambda: _conll_f1(run.resolver, dev), every, schedule.patience)
        )
        checks = [
            {"step": check["step"], "loss_per_word": check["loss"], "dev_conll_f1": check["score"]}
            for check in done.checks
        ]
        run.save(
            staged, training={"options": dict(options), "checks": checks, "kept": checks[done.best_check]}
        )
    resume.remove()


def repair(
    model: Loaded,
    documents: Sequence[Document],
    rewrite: Callable[[Document, Random], Document],
    out: Path,
    given: Mapping[str, Any],
) -> Mixtures:
    options: dict[str, Any] = {**_REPAIR, **given}
    check_share(options["share"])
    schedule = Schedule.of(options)
    with training_on(model.device, schedule.seed, "chunk_words"):
        begun = from_archive(model.read(), model.location)
        _check_data(begun.network.max_span_width, training=documents)
        old, run = copy_of_weights(begun.network), _Run(begun, documents, model.device, schedule)

        def chunk(step: int) -> Document:
            random, document = Random(f"{schedule.seed} step {step}"), run.chunk(step)
            return rewrite(document, random) if random.random() < options["share"] else document

        # The first chunks stand for the way that they are rewritten.
        resume = run.resume_file(out, [chunk(step) for step in range(min(options["steps"], 20))])
        run.learn(chunk, resume)

    def save(findings: Mapping[str, Any]) -> None:
        with writing_folder(out, DESCRIPTION) as staged:
            run.save(staged, repair={"options": options, **findings})

    return Mixtures(begun.network, old, run.resolver, save, resume)
