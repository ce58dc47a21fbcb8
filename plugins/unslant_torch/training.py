"""Fine-tunes any adapter's network and writes its folder."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import unslant
from unslant import Pair, Prediction, UnslantError
from unslant.plugin import writing_folder
from unslant_torch import folder
from unslant_torch.batching import featurised
from unslant_torch.checkpoint import Checkpoint, Untrained
from unslant_torch.classifying import Losses, gold_targets, optimiser_for
from unslant_torch.features import Nameless
from unslant_torch.loop import Checks, autocast, optimise, training_on
from unslant_torch.model import save
from unslant_torch.optimiser import use_cheap_dropout
from unslant_torch.options import TrainSettings
from unslant_torch.resuming import ResumeFile, fingerprint
from unslant_torch.runner import find_device, logits_of
from unslant_torch.sampling import Sampler

if TYPE_CHECKING:
    from unslant_torch.adapter import Adapter


def fine_tune(
    adapter: "Adapter",
    untrained: Untrained,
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
    labels = sorted({label for pair in train for label in pair.labels})
    if len(labels) < 2:
        raise UnslantError(f"Training needs two labels or more, and the data has {len(labels)}.")
    negative = negative if negative in labels else None
    featurise = Nameless(untrained.featurise) if settings.mask_entities else untrained.featurise
    with (
        writing_folder(out, folder.DESCRIPTION) as staged,
        training_on(found, settings.seed, "batch_size or max_length"),
    ):
        rows, dev_rows = (list(featurised(featurise, pairs)) for pairs in (train, dev))
        targets = gold_targets(train, labels, settings.multi_label)
        column = None if negative is None else labels.index(negative)
        sampler = Sampler(targets.argmax(axis=1).tolist(), column, settings)
        network = untrained.build(len(labels))
        gold = [pair.labels for pair in (*train, *dev)]
        resume = ResumeFile(Path(out), fingerprint(network, rows + dev_rows, gold, negative, settings))
        use_cheap_dropout(network.to(found))

        def dev_score() -> float | None:
            if not dev:
                return None
            with autocast(found, settings.precision):
                logits = logits_of(network, found)(dev_rows)
            return _macro_f1(dev, logits, labels, negative, settings.multi_label)

        done = optimise(
            network,
            optimiser_for(network, settings, sampler.steps_per_epoch * settings.epochs),
            Losses(network, lambda _, numbers: [rows[n] for n in numbers], targets, sampler, found, settings),
            settings.seed,
            resume,
            Checks(dev_score, every=sampler.steps_per_epoch),
        )
        record = {
            "options": asdict(settings),
            "epochs": [{"loss": check["loss"], "dev_macro_f1": check["score"]} for check in done.checks],
            "best_epoch": done.best_check + 1,
        }
        trained = Checkpoint(
            untrained.featurise, untrained.config, labels, negative=negative, multi_label=settings.multi_label
        )
        save(adapter, trained, network, staged, mask_entities=settings.mask_entities, training=record)
    resume.remove()


def _macro_f1(
    dev: Sequence[Pair], logits: Any, labels: Sequence[str], negative: str | None, multi_label: bool
) -> float:
    numbered = [replace(pair, id=str(number)) for number, pair in enumerate(dev)]
    predictions = []
    for pair, row in zip(numbered, logits, strict=True):
        above = [label for label, logit in zip(labels, row, strict=True) if logit > 0 and label != negative]
        first, *more = (above or [negative or "no_relation"]) if multi_label else [labels[row.argmax()]]
        predictions.append(Prediction(pair.id, first, more_labels=tuple(more)))
    return float(unslant.score(numbered, predictions, negative=negative).metrics["macro_f1"])
