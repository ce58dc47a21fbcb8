"""Repair of a relation model: a short fine-tune from its own weights, on rewritten pairs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from scipy.special import expit, softmax
from torch import nn

from unslant import Pair
from unslant.plugin import writing_folder
from unslant_torch import folder
from unslant_torch.batching import BF16_MARGIN, Rerun, featurised
from unslant_torch.cache import each_once
from unslant_torch.classifying import Losses, Targets, gold_targets, optimiser_for
from unslant_torch.features import Features
from unslant_torch.loop import autocast, copy_of_weights, optimise, training_on
from unslant_torch.mixtures import Mixtures
from unslant_torch.model import RelationModel
from unslant_torch.optimiser import use_cheap_dropout
from unslant_torch.options import RepairSettings, TrainSettings
from unslant_torch.resuming import ResumeFile, fingerprint
from unslant_torch.runner import batched, find_device, has_fast_bf16
from unslant_torch.sampling import Sampler

_LEAST_STEPS = 300


class _InTraining:
    """A model like `original`, which answers from another network."""

    task = "relations"

    def __init__(
        self, original: RelationModel, network: nn.Module, device: torch.device, precision: str
    ) -> None:
        self.labels, self.negative = original.labels, original.negative
        self.multi_label, self.batch_size = original.multi_label, original.batch_size
        self._featurise, self._run = original.featurise, batched(network, device)
        if precision == "bf16":
            rough = autocast(device, precision)(self._run)
            self._run = Rerun(rough, self._run, BF16_MARGIN, self.multi_label)

    def __call__(self, pairs: Sequence[Pair], /) -> Any:
        return each_once(self._run, featurised(self._featurise, list(pairs)))


def repair(
    model: RelationModel,
    pairs: Sequence[Pair],
    rewrite: Callable[[Pair, Random], Pair],
    out: Path,
    negative: str | None,
    asked: RepairSettings,
) -> Mixtures:
    device = find_device(model.device)
    precision = asked.precision or ("bf16" if has_fast_bf16(device) else "fp32")
    asked = replace(asked, precision=precision)
    with training_on(device, asked.seed, "batch_size or max_length"):
        network = model.build()
        old = copy_of_weights(network)
        shared = {name: value for name, value in vars(asked).items() if name not in ("steps", "share")}
        settings = TrainSettings(**shared, multi_label=model.multi_label)
        targets, sampler = _targets_and_sampler(model, pairs, negative, settings)
        steps = asked.steps or max(_LEAST_STEPS, sampler.steps_per_epoch)

        def rows(epoch: int, numbers: list[int]) -> list[Features]:
            random = Random(f"{asked.seed} epoch {epoch}")
            drawn = [
                rewrite(pairs[n], random) if random.random() < asked.share else pairs[n] for n in numbers
            ]
            return list(featurised(model.featurise, drawn))

        # The first epoch's rows stand for the data and for the way that it is rewritten.
        first = rows(0, sampler.numbers(0))
        resume = ResumeFile(out, fingerprint(network, first, targets.tobytes(), asked))
        use_cheap_dropout(network.to(device))
        losses = Losses(
            network, lambda epoch, n: rows(epoch, n) if epoch else first, targets, sampler, device, settings
        )
        optimise(network, optimiser_for(network, settings, steps), losses, asked.seed, resume)

    def save(findings: Mapping[str, Any]) -> None:
        record = {"options": vars(asked) | {"steps": steps}, **findings}
        with writing_folder(out, folder.DESCRIPTION) as staged:
            model.save(
                network, staged, negative=negative if negative in model.labels else None, repair=record
            )

    return Mixtures(network, old, _InTraining(model, network, device, precision), save, resume)


def _targets_and_sampler(
    model: RelationModel, pairs: Sequence[Pair], negative: str | None, settings: TrainSettings
) -> tuple[Targets, Sampler]:
    """A pair with no label has the model's own answer as its target."""
    targets = gold_targets(pairs, model.labels, model.multi_label)
    unlabelled = [number for number, pair in enumerate(pairs) if pair.label is None]
    logits = model([pairs[number] for number in unlabelled])
    targets[unlabelled] = expit(logits) if model.multi_label else logits  # until the offsets are known
    gold = targets.argmax(axis=1).tolist()
    if model.multi_label:
        return targets, Sampler(gold, None, settings)
    # Most pairs are unrelated and teach little, so an epoch takes no more of them than of the others.
    column = None if negative is None else model.labels.index(negative)
    unrelated = gold.count(column)
    if 0 < len(gold) - unrelated < unrelated:
        settings = replace(settings, keep_negatives=(len(gold) - unrelated) / unrelated)
    sampler = Sampler(gold, column, settings)
    if unlabelled:
        targets[unlabelled] = softmax(logits.astype(np.float64) + sampler.offsets(len(model.labels)), axis=1)
    return targets, sampler
