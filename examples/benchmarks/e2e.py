"""CPU time and memory of the native e2e beside real AllenNLP, on one archive. Linux only.

    python -m unslant_allennlp
    python examples/benchmarks/e2e.py [ARCHIVE]

Without an archive it makes one: MiniLM under the published SpanBERT model's head, scaled to MiniLM's width.
That head is all but untrained, which does not change the work done.
"""

import argparse
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random

import unslant
from unslant import Document, Span

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
HEAD = {"hidden_size": 1500 * 384 // 1024, "max_span_width": 30, "max_length": 512, "inference_order": 2}
SENTENCE, SHORT, LONG = 25, 4_000, 40_000
TEXT = """Ann Bob Okonkwo she he they her him them his their the a of to and in that was said had with at when
neighbour partner officer doctor letter house morning harbour found called left returned unanswered , ."""


def document(words: int) -> Document:
    tokens = tuple(Random(words).choices(TEXT.split(), k=words))
    sentences = tuple(Span(start, start + SENTENCE) for start in range(0, words, SENTENCE))
    return Document(str(words), tokens, sentences, ((Span(0, 1), Span(3, 4)),))


def megabytes(process: Path, field: str) -> float:
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    return int(status[field].split()[0]) * 1024 / 1e6


def cpu_seconds(process: Path) -> float:
    user, system = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(adapter: str, archive: str, words: int) -> dict:
    model = unslant.load(f"{adapter}:{archive}")
    model([document(SENTENCE)])  # imports and first calls are not what is measured
    process = Path("/proc", str(model._worker._process.pid) if adapter == "allennlp" else "self")
    loading, resting = megabytes(process, "VmHWM"), megabytes(process, "VmRSS")
    (process / "clear_refs").write_text("5")  # forgets the peak so far
    start = cpu_seconds(process)
    [clusters] = model([document(words)])
    seconds, peak = cpu_seconds(process) - start, megabytes(process, "VmHWM")
    found = {frozenset(span.bounds for span in cluster) for cluster in clusters}
    return {"seconds": seconds, "extra": peak - resting, "whole": max(loading, peak), "clusters": found}


def make_archive(folder: str) -> None:
    unslant.train(f"e2e:{ENCODER}", [document(50)], [document(25)], folder, steps=1, **HEAD)


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def report(adapter: str, archive: str, words: int) -> dict:
    result = in_new_process(measure, adapter, archive, words)
    figures = "{seconds:.1f} s | {extra:,.0f} MB | {whole:,.0f} MB".format(**result)
    print(f"| {words:,} | {adapter} | {figures} |", flush=True)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("archive", nargs="?")
    archive = parser.parse_args().archive
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    with tempfile.TemporaryDirectory() as folder:
        if archive is None:
            in_new_process(make_archive, archive := folder)
        print("| Words | Adapter | CPU time | Extra memory | Whole process |\n|---|---|---|---|---|")
        theirs, ours = (report(adapter, archive, SHORT) for adapter in ("allennlp", "e2e"))
        report("e2e", archive, LONG)
    print(
        f"\nOn {SHORT:,} words e2e is {theirs['seconds'] / ours['seconds']:.1f} times as fast, with "
        f"{ours['extra'] / theirs['extra']:.0%} of the extra memory and {ours['whole'] / theirs['whole']:.0%} "
        f"of the whole. It finds {len(ours['clusters'])} clusters and AllenNLP {len(theirs['clusters'])}, "
        f"of which {len(ours['clusters'] & theirs['clusters'])} are the same."
    )


if __name__ == "__main__":
    main()
