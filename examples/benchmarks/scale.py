"""CPU time and peak memory of the commands, for an input and ten times as much. Linux and macOS.

python examples/benchmarks/scale.py conll04_test.json

The model is a hashed bag of words with random weights. It costs next to nothing, so the figures are those of
reading, counterfactuals, batching and writing, whose growth a real model's time would hide.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from zlib import crc32

import numpy as np

import unslant

LABELS = ["no_relation", *(f"relation-{number}" for number in range(18))]
WEIGHTS = np.random.default_rng(0).normal(size=(4096, len(LABELS)))
COMMANDS = {
    "predict": "predict python:scale:model {size}.jsonl --debiaser core.json --out out.jsonl",
    "verify": "verify python:scale:model {size}.jsonl --out facts.csv",
    "audit": "audit python:scale:model {size}.jsonl",
    "audit --slice": "audit python:scale:model {size}.jsonl --slice site",
    "augment": "augment {size}.txt --rule r4 --rule r5 --rule r6 --out out.txt",
}


def logits(pairs: list[unslant.Pair]) -> list[np.ndarray]:
    return [WEIGHTS[[crc32(word.encode()) % len(WEIGHTS) for word in p.tokens]].sum(axis=0) for p in pairs]


model = unslant.wrap(logits, LABELS)


def write_inputs(data: str, folder: Path, sizes: list[int]) -> None:
    pairs = unslant.read(data)
    dev = [replace(pair, label=LABELS[n % len(LABELS)]) for n, pair in enumerate(pairs[:100])]
    unslant.debias(model, dev, "core:entity_weight=0.5,label_weight=0.5").save(folder / "core.json")
    for size in sizes:
        # Each gets its number as a last word: a repeat could be skipped, and would not make a cache grow.
        numbered = [
            unslant.Pair(
                str(n),
                (*pair.tokens, str(n)),
                pair.subject,
                pair.object,
                LABELS[n % len(LABELS)],
                meta={"site": n % 100},
            )
            for n, pair in enumerate(islice(cycle(pairs), size))
        ]
        unslant.write(numbered, folder / f"{size}.jsonl")
        (folder / f"{size}.txt").write_text("".join(f"{pair.text}\n" for pair in numbered), "utf-8")


def measure(command: str, folder: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes, from start-up to the written file."""
    process = subprocess.Popen(
        [sys.executable, "-m", "unslant", *command.split()],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(Path(__file__).resolve().parent)},
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"unslant {command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a file of typed relation pairs, which is repeated as needed")
    parser.add_argument("--records", type=int, default=10_000, help="the size of the smaller input")
    given = parser.parse_args()
    sizes = [given.records, 10 * given.records]
    print("| Command | Records | CPU seconds | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        # A child's peak memory starts at its parent's, so this process never holds the data.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, given.data, Path(scratch), sizes).result()
        for name, command in COMMANDS.items():
            for size in sizes:
                seconds, megabytes = measure(command.format(size=size), Path(scratch))
                print(f"| `{name}` | {size:,} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
