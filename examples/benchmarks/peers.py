"""A trained `hf:` BERT classifier on one core: unslant's export beside CTranslate2 and OpenVINO.

    pip install ctranslate2 openvino nncf
    OMP_NUM_THREADS=1 python examples/benchmarks/peers.py MODEL DEV TEST WORK

Each side tokenises, and gets its best batch size, which is found on a part of DEV. The peers' batches are sorted by
length. The contenders then take turns on TEST, and each one's least CPU time counts. Loading is left out.
"""

import argparse
import os
import time
from functools import partial
from pathlib import Path

os.environ |= {
    "NNCF_CI": "1",
    "CI": "true",
    "TOKENIZERS_PARALLELISM": "false",
}  # the first two stop telemetry

import ctranslate2
import nncf
import numpy as np
import openvino
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import unslant

BATCH_SIZES = (4, 8, 16, 32)


class Peers:
    def __init__(self, folder, work, text_of, dev):
        self.text_of, self.tokenizer = text_of, AutoTokenizer.from_pretrained(folder)
        self.network = AutoModelForSequenceClassification.from_pretrained(folder).eval()
        if not (work / "openvino-int8.xml").exists():
            self.convert(work, dev)

    def convert(self, work, dev):
        self.network.bert.save_pretrained(work / "encoder")
        self.tokenizer.save_pretrained(work / "encoder")
        converter = ctranslate2.converters.TransformersConverter(str(work / "encoder"))
        converter.convert(str(work / "ctranslate2"), force=True)
        batches = [self.padded(rows) for _, rows in self.batches(dev[:128], 4)]
        example = {name: torch.tensor(values) for name, values in batches[0].items()}
        graph = openvino.convert_model(self.network, example_input=example)
        openvino.save_model(graph, work / "openvino-fp32.xml", compress_to_fp16=False)
        small = nncf.quantize(graph, nncf.Dataset(batches), model_type=nncf.ModelType.TRANSFORMER)
        openvino.save_model(small, work / "openvino-int8.xml", compress_to_fp16=False)

    def batches(self, pairs, size):
        rows = self.tokenizer(list(map(self.text_of, pairs)))["input_ids"]
        order = sorted(range(len(rows)), key=lambda n: len(rows[n]))
        for first in range(0, len(order), size):
            yield order[first : first + size], [rows[n] for n in order[first : first + size]]

    def padded(self, rows):
        return dict(self.tokenizer.pad({"input_ids": rows}, return_tensors="np"))

    def labels(self, logits_of, size, pairs):
        labels = np.empty(len(pairs), int)
        for places, rows in self.batches(pairs, size):
            labels[places] = logits_of(rows).argmax(axis=1)
        return labels

    def ctranslate2(self, work, precision):
        kind = {"fp32": "float32", "int8": "int8"}[precision]
        encoder = ctranslate2.Encoder(str(work / "ctranslate2"), compute_type=kind, intra_threads=1)
        weight, bias = (each.detach().numpy() for each in self.network.classifier.parameters())

        def logits_of(rows):
            pooled = encoder.forward_batch(
                rows, token_type_ids=[[0] * len(row) for row in rows]
            ).pooler_output
            return np.array(pooled) @ weight.T + bias

        return {size: partial(self.labels, logits_of, size) for size in BATCH_SIZES}

    def openvino(self, work, precision):
        settings = {
            "INFERENCE_NUM_THREADS": 1,
            "INFERENCE_PRECISION_HINT": "f32",
            "ENABLE_CPU_PINNING": False,
        }
        graph = openvino.Core().compile_model(work / f"openvino-{precision}.xml", "CPU", settings)
        return {
            size: partial(self.labels, lambda rows: graph(self.padded(rows))[0], size) for size in BATCH_SIZES
        }


def ours(export, **options):
    """At its defaults, through the path that `predict` takes."""
    model = unslant.load(f"onnx:{export}", **options)
    predict = unslant.Debiased(model).predict
    return {"default": lambda pairs: np.array([model.labels.index(each.label) for each in predict(pairs)])}


def timed(run, pairs):
    start = time.process_time()
    labels = run(pairs)
    return time.process_time() - start, labels


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("model", "dev", "test", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pairs", type=int, default=400)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    dev, test = unslant.read(given.dev)[-600:], unslant.read(given.test)[: given.pairs]
    model, export = unslant.load(f"hf:{given.model}"), given.work / "export"
    if not export.exists():
        print(unslant.export(model, export, data=dev, int8=True), flush=True)
    peers = Peers(given.model, given.work, model.featurise.text, dev)

    print("| Precision | Runtime | Batch | CPU seconds | Labels as in fp32 |\n|---|---|---|---|---|")
    exact = None
    for precision in ("fp32", "int8"):
        sides = {"unslant": ours(export, precision=precision)}
        if precision == "int8":
            sides["unslant, no reruns"] = ours(export, precision=precision, rerun_margin=0)
        sides |= {
            "CTranslate2": peers.ctranslate2(given.work, precision),
            "OpenVINO": peers.openvino(given.work, precision),
        }
        best = {
            name: min(runs, key=lambda size, runs=runs: timed(runs[size], dev[:96])[0])
            for name, runs in sides.items()
        }
        rounds = [
            {name: timed(sides[name][size], test) for name, size in best.items()} for _ in range(given.rounds)
        ]
        exact = rounds[0]["unslant"][1] if exact is None else exact
        for name, size in best.items():
            seconds, same = min(each[name][0] for each in rounds), np.mean(rounds[0][name][1] == exact)
            print(f"| {precision} | {name} | {size} | {seconds:.2f} | {same:.1%} |", flush=True)


if __name__ == "__main__":
    main()
