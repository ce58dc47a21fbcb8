"""Draws swapped test pairs to be read, and gives the share whose label still holds.

    python examples/studies/swapped_labels.py DATA    prints the sample
    python examples/studies/swapped_labels.py         prints the table

The verdicts in swapped_labels.json are a language model's, by the pair's id. DATA is that of repair.py.
"""

import argparse
import json
from pathlib import Path
from random import Random

from markdown_tables import table
from relation_data import CORPORA, NEGATIVE
from scipy.stats import binomtest

import unslant

SAMPLE = 50
VERDICTS = Path(__file__).with_suffix(".json")


def marked(pair: unslant.Pair) -> str:
    words = list(pair.tokens)
    for span, role in ((pair.subject, "S"), (pair.object, "O")):
        words[span.start] = f"[{role} {words[span.start]}"
        words[span.end - 1] += "]"
    return " ".join(words)


def print_sample(corpus: str, data: Path) -> None:
    """Only related pairs are drawn, since a swap seldom makes a relation where there was none."""
    test = CORPORA[corpus](data)["test"]
    swap = unslant.Augmenter("swap-names")
    swap.fit(test)
    for pair in Random(0).sample([pair for pair in test if pair.label != NEGATIVE], SAMPLE):
        was = " | ".join(" ".join(pair.words(span)) for span in (pair.subject, pair.object))
        print(f"{corpus}\t{pair.id}\t{pair.label}\t{was}\t{marked((swap(pair) or [pair])[0])}")


def print_table() -> None:
    rows = []
    for corpus, verdicts in json.loads(VERDICTS.read_text("utf-8")).items():
        held = sum(verdicts.values())
        low, high = binomtest(held, len(verdicts)).proportion_ci(method="wilson")
        rows.append([corpus, f"{held / len(verdicts):.0%} [{100 * low:.0f}, {100 * high:.0f}]"])
    print(table("Swapped pairs whose label holds", ["Corpus", "Share"], rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    if data := parser.parse_args().data:
        for name in ("CoNLL04", "CrossRE", "Re-DocRED"):
            print_sample(name, data)
    else:
        print_table()
