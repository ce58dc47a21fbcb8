"""The share of an export's labels that stay as in fp32, in int8 with and without reruns.

    python examples/benchmarks/int8.py EXPORT DATA

The export is one made with --int8. Scores are cached, so each graph sees an input once for all the rows.
"""

import argparse
import tempfile
from dataclasses import replace

from scipy.stats import binomtest

import unslant

SYSTEMS = {
    "The model alone": None,
    "CoRE, entity weight 0.5": "core:entity_weight=0.5,label_weight=0",
    "CoRE, entity weight 1": "core:entity_weight=1,label_weight=0",
}


def predictions(model, mitigator, pairs):
    any_dev = [replace(pairs[0], label=model.labels[1])]  # the weights are given
    return (unslant.debias(model, any_dev, mitigator) if mitigator else unslant.Debiased(model)).predict(
        pairs
    )


def agreement(exact, rough):
    same = sum(first.label == second.label for first, second in zip(exact, rough, strict=True))
    interval = binomtest(same, len(exact)).proportion_ci()
    return f"{same / len(exact):.2%} ({interval.low:.1%} to {interval.high:.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("export")
    parser.add_argument("data")
    given = parser.parse_args()
    pairs = unslant.read(given.data)
    print(f"| {len(pairs):,} pairs | Macro-F1 in fp32 | No reruns | With reruns |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as cache:
        models = [
            unslant.load(f"onnx:{given.export}", cache=cache, **options)
            for options in (
                {"precision": "fp32"},
                {"precision": "int8", "rerun_margin": 0},
                {"precision": "int8"},
            )
        ]
        for name, mitigator in SYSTEMS.items():
            exact, *rough = (predictions(model, mitigator, pairs) for model in models)
            cells = (
                f"{unslant.score(pairs, exact).metrics['macro_f1']:.1%}",
                *(agreement(exact, r) for r in rough),
            )
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
