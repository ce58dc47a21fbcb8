"""Trains small relation models, and measures every mitigator on each. Run it again to resume."""

import argparse
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import unslant

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
SEMEVAL_DEV = 1493  # SemEval has no dev set; this is the size of the CoRE paper's


@dataclass(frozen=True)
class Run:
    data: str
    base: str = f"ire:{SMALL}"
    options: dict[str, Any] = field(default_factory=dict)


CONLL04 = {"epochs": 4, "batch_size": 16, "keep_negatives": 0.2}
RUNS = {
    **{f"conll04-ire-{seed}": Run("conll04", options=CONLL04 | {"seed": seed}) for seed in range(3)},
    "kbp37-ire": Run("kbp37", options={"epochs": 2}),
    "kbp37-spanbert": Run("kbp37", f"spanbert:{SMALL}", {"epochs": 2, "features": "text"}),
    "semeval-ire": Run("semeval"),
    "semeval-ire-resample": Run("semeval", options={"resample": True}),
    "semeval-ire-focal": Run("semeval", options={"focal": 2}),
    "semeval-ire-masked": Run("semeval", options={"mask_entities": True}),
    "semeval-luke": Run("semeval", "luke:distilbert/distilroberta-base", {"epochs": 1, "batch_size": 16}),
}


def splits(name: str, folder: Path) -> list[list[unslant.Pair]]:
    """Train, dev and test."""
    if name == "conll04":
        return [unslant.read(folder / f"conll04/conll04_{split}.json") for split in ("train", "dev", "test")]
    if name == "kbp37":
        return [
            unslant.read(folder / "kbp37" / f, skip_invalid=True)
            for f in ("train.txt.gz", "dev.txt", "test.txt")
        ]
    train = unslant.read(folder / "semeval2010_task8/TRAIN_FILE.TXT.gz")
    Random(0).shuffle(train)
    return [
        train[SEMEVAL_DEV:],
        train[:SEMEVAL_DEV],
        unslant.read(folder / "semeval2010_task8/TEST_FILE_FULL.TXT"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--runs", nargs="+", default=list(RUNS))
    arguments = parser.parse_args()
    for name in arguments.runs:
        run = RUNS[name]
        train, dev, _ = splits(run.data, arguments.data)
        if not (arguments.work / name).exists():
            unslant.train(run.base, train, dev, arguments.work / name, precision="bf16", **run.options)


if __name__ == "__main__":
    main()
