"""Trains small relation models, measures every mitigator on each, and prints the tables. Run it again to resume."""

import argparse
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from relation_tables import tables
from remembered import Remembered

import unslant

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
SEMEVAL_DEV = 1493  # SemEval has no dev set; this is the size of the CoRE paper's
TACREDS = ("tacred", "retacred", "tacred-revisit")

MITIGATORS = {
    "auto": "auto",
    "CoRE": "core",
    "CoRE on probabilities": "core:space=probabilities",
    "CoRE, no entity term": "core:entity_weight=0",
    "CoRE, no label term": "core:label_weight=0",
    "CoRE, no search (both weights 1)": "core:entity_weight=1,label_weight=1",
    "Log-prior": "prior",
    "CFIE-style": "cfie",
    "Per-label": "per-label",
    "Names": "names",
    "Names, by confidence": "names:sure=true",
    "Names and log-prior": "blend:of=names+prior",
}


@dataclass(frozen=True)
class Run:
    """`base` is what `unslant.train` starts from, or `linear`. A training-time baseline has no mitigators."""

    data: str
    base: str = f"ire:{SMALL}"
    options: dict[str, Any] = field(default_factory=dict)
    mitigators: dict[str, str] = field(default_factory=MITIGATORS.copy)


RUNS = {
    "conll04-ire": Run(
        "conll04",
        options={"epochs": 4, "batch_size": 16, "keep_negatives": 0.2},
        mitigators=MITIGATORS | {"Names of the same shape": "names:similar=true"},
    ),
    "kbp37-ire": Run("kbp37", options={"epochs": 2}),
    "kbp37-spanbert": Run("kbp37", f"spanbert:{SMALL}", {"epochs": 1, "features": "text"}),
    **{f"semeval-ire-{seed}": Run("semeval", options={"seed": seed}) for seed in range(3)},
    "semeval-luke": Run("semeval", "luke:distilbert/distilroberta-base", {"epochs": 1, "batch_size": 16}),
    "conll04-linear": Run("conll04", "linear"),
    "kbp37-linear": Run("kbp37", "linear"),
    "semeval-resample": Run("semeval", options={"resample": True}, mitigators={}),
    "semeval-focal": Run("semeval", options={"focal": 2}, mitigators={}),
    "semeval-masked": Run("semeval", options={"mask_entities": True}, mitigators={}),
}


def splits(name: str, folder: Path) -> list[list[unslant.Pair]]:
    """Train, dev and test."""
    if name in TACREDS:
        return [unslant.read(folder / f"{split}.json") for split in ("train", "dev", "test")]
    if name == "conll04":
        return [unslant.read(folder / f"conll04/conll04_{split}.json") for split in ("train", "dev", "test")]
    if name == "kbp37":
        files = ("train.txt.gz", "dev.txt", "test.txt")
        return [unslant.read(folder / "kbp37" / file, skip_invalid=True) for file in files]
    train = unslant.read(folder / "semeval2010_task8/TRAIN_FILE.TXT.gz")
    Random(0).shuffle(train)
    test = unslant.read(folder / "semeval2010_task8/TEST_FILE_FULL.TXT")
    return [train[SEMEVAL_DEV:], train[:SEMEVAL_DEV], test]


def measure(name: str, run: Run, data: Path, arguments: argparse.Namespace) -> None:
    folder, reports = arguments.work / name, arguments.work / "reports" / name
    wanted = {"Model": None, **run.mitigators}
    if not (
        missing := {title: spec for title, spec in wanted.items() if not (reports / f"{title}.json").exists()}
    ):
        return
    train, dev, test = splits(run.data, data)
    settings = {"device": arguments.device, "precision": arguments.precision}
    if run.base != "linear" and not folder.exists():
        unslant.train(run.base, train, dev, folder, **settings, **run.options)
    if arguments.train_only:
        return
    if run.base == "linear":
        from linear import train_linear

        model = train_linear(train)
    else:
        loaded = unslant.load(f"{run.base.partition(':')[0]}:{folder}", **settings)
        model = Remembered(loaded, folder.with_suffix(".scores"))
    reports.mkdir(parents=True, exist_ok=True)
    for title, spec in missing.items():
        report = unslant.audit(unslant.debias(model, dev, spec) if spec else model, test)
        report.without_text().save(reports / f"{title}.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with conll04/, kbp37/ and semeval2010_task8/")
    parser.add_argument("work", type=Path)
    parser.add_argument("--runs", nargs="*", help="only these runs")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", choices=["fp32", "bf16"], default="fp32")
    parser.add_argument("--train-only", action="store_true")
    for name in TACREDS:
        parser.add_argument(f"--{name}", dest=name, type=Path, help="a folder with train, dev and test.json")
    arguments = parser.parse_args()
    held = {name: folder for name in TACREDS if (folder := getattr(arguments, name))}
    runs = RUNS | {f"{name}-ire": Run(name) for name in held}
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in runs if arguments.runs is None else arguments.runs:
        measure(name, runs[name], held.get(runs[name].data, arguments.data), arguments)
    if not arguments.train_only:
        print(tables(arguments.work / "reports", {name: list(run.mitigators) for name, run in runs.items()}))


if __name__ == "__main__":
    main()
