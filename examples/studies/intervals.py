"""Do the intervals hold? Scores simulated models, whose true figures are known, with the code of the reports.

    python examples/studies/intervals.py WORK [--runs 1000] [--only WORD]

Each finished cell is kept in the folder WORK, so that a run can be resumed. It prints the table.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from markdown_tables import table
from numpy.typing import NDArray

from unslant import Document, Report
from unslant.tasks import Bootstrap, Figure, direction, estimate, headline
from unslant_coref.auditing.outcomes import Gold
from unslant_coref.metrics import Overlap
from unslant_relations.auditing.evaluation import Evaluation
from unslant_relations.auditing.scores import F1ByClass
from unslant_triples import measuring
from unslant_triples.records import Triple, TripleDocument

SIZES = (10, 30, 100, 300, 1000, 5000)
KINDS_OF_TEXT = 200

Floats = NDArray[np.float64]
Random = np.random.Generator
# For models with the given rates of error, all on one new test set: each one's figure, and its true value.
Draw = Callable[[Random, list[Any]], list[tuple[Figure, float]]]


@dataclass(frozen=True)
class Scenario:
    """`prepare(size)` gives the way to draw test sets. The model `worse` errs more often than `better`."""

    prepare: Callable[[int], Draw]
    better: Any
    worse: Any


def relations(shares: Floats, pairs_to_a_sentence: int = 1) -> Callable[[int], Draw]:
    """Macro-F1. Label 0 is the negative. Where a model errs, it guesses for every pair of the sentence."""
    count, labels = len(shares), [f"label {n}" for n in range(len(shares))]

    def prepare(size: int) -> Draw:
        sentence = np.arange(size) // pairs_to_a_sentence
        bootstrap = Bootstrap(sentence)

        def draw(random: Random, models: list[Any]) -> list[tuple[Figure, float]]:
            while not (gold := random.choice(count, size, p=shares)).any():
                pass  # with no relation there is no figure
            evaluation, found = Evaluation(gold[:, None], labels, [0]), []
            for rates in (np.broadcast_to(each, count) for each in models):
                errs = random.random(size)[sentence] < rates[gold]
                predicted = np.where(errs, random.choice(count, size, p=shares), gold)
                confusion = shares[:, None] * (np.diag(1 - rates) + np.outer(rates, shares))
                f1 = 2 * confusion.diagonal() / (confusion.sum(axis=0) + confusion.sum(axis=1))
                outcomes = evaluation.outcomes(predicted[:, None])
                figure = F1ByClass(evaluation, outcomes, bootstrap, np.arange(count)).mean()
                found.append((figure, f1[np.unique(gold[gold > 0])].mean()))
            return found

        return draw

    return prepare


@cache
def coreference_counts() -> Floats:
    """For each kind of document, of 4 to about 100 mentions: its counts if resolved well, and if badly."""
    random, counts = np.random.default_rng(0), []
    for mentions in 4 + random.lognormal(2.5, 0.8, KINDS_OF_TEXT).astype(int):
        gold = np.arange(mentions) % (1 + mentions // 4)

        def partition(cluster_of: NDArray[Any]) -> list[tuple[tuple[int, int], ...]]:
            return [tuple((m, m + 1) for m in np.flatnonzero(cluster_of == n)) for n in np.unique(cluster_of)]

        badly = random.integers(mentions, size=mentions)
        counts.append([Overlap(partition(gold), partition(own)).counts() for own in (gold, badly)])
    return np.array(counts)


def coreference(size: int) -> Draw:
    """CoNLL F1. Where a model errs, it does so on the whole document."""
    counts, everything = coreference_counts(), np.ones(size, dtype=bool)
    gold = Gold([Document(str(n), [str(n)], clusters=[]) for n in range(size)], singletons=True, seed=0)

    def truth(rate: float) -> float:
        recalled, wanted, precise, made = (counts.mean(axis=0).T @ [1 - rate, rate]).reshape(4, 4)[:3].T
        return float(np.mean(2 / (wanted / recalled + made / precise)))

    def draw(random: Random, models: list[Any]) -> list[tuple[Figure, float]]:
        kinds = random.integers(KINDS_OF_TEXT, size=size)
        drawn = [counts[kinds, (random.random(size) < rate).astype(int)] for rate in models]
        return [
            (gold.scores(own, everything)["conll_f1"], truth(r)) for own, r in zip(drawn, models, strict=True)
        ]

    return draw


def triples(size: int) -> Draw:
    """F1. A text has 1 to 8 facts. Where a model errs, it misses them all and makes up three."""
    facts = [[Triple(f"subject {n}", "knows", "object") for n in range(count)] for count in range(1, 9)]
    made_up = [Triple(f"nobody {n}", "knows", "nothing") for n in range(3)]
    counts = [
        [
            measuring.against_gold(TripleDocument("", ["text"], triples=own), answer)
            for answer in (own, made_up)
        ]
        for own in facts
    ]
    bootstrap, rows = Bootstrap(range(size)), np.arange(size)

    def draw(random: Random, models: list[Any]) -> list[tuple[Figure, float]]:
        kinds, found = random.integers(len(facts), size=size).tolist(), []
        for rate in models:
            errs = (random.random(size) < rate).tolist()
            tally = measuring.Tally([counts[kind][bad] for kind, bad in zip(kinds, errs, strict=True)])
            right = 4.5 * (1 - rate)
            found.append(
                (measuring.figures_of(tally, bootstrap, rows)["f1"], 2 * right / (4.5 + right + 3 * rate))
            )
        return found

    return draw


def long_tail(labels: int) -> Floats:
    shares = np.arange(1.0, labels + 1) ** -1.5
    return np.r_[0.4, 0.6 * shares / shares.sum()]


EVEN, RARE = np.array([0.4, 0.2, 0.2, 0.2]), np.array([0.4, 0.35, 0.2, 0.04, 0.01])
SCENARIOS = {
    "Relations, noisy": Scenario(relations(EVEN), 0.25, 0.3),
    "Relations, nearly perfect": Scenario(relations(EVEN), 0, 0.06),
    "Relations, worse on rare labels": Scenario(relations(RARE), 0.1, np.array([0.1, 0.1, 0.1, 0.4, 0.6])),
    "Relations, 30 labels": Scenario(relations(long_tail(30)), 0.1, np.linspace(0.1, 0.7, 31)),
    "Relations, 10 pairs a sentence": Scenario(relations(EVEN, 10), 0.02, 0.08),
    "Coreference, noisy": Scenario(coreference, 0.3, 0.4),
    "Coreference, nearly perfect": Scenario(coreference, 0, 0.07),
    "Triples": Scenario(triples, 0.02, 0.08),
}


def simulate(name: str, size: int, runs: int) -> dict[str, float]:
    """The shares of runs in which the three things happen.

    `covered` is the lower of that for one model's figure and for a difference. The gate's limit lies just above
    the true difference, which is the hardest case to refuse.
    """
    scenario, random = SCENARIOS[name], np.random.default_rng([crc32(name.encode()), size])
    draw = scenario.prepare(size)

    def outcomes() -> Iterator[list[bool]]:
        for _ in range(runs):
            (a, true_a), (b, true_b), (twin, _) = draw(
                random, [scenario.better, scenario.worse, scenario.worse]
            )
            change, true_change = b - a, true_b - true_a
            yield [
                b.ends[0] <= true_b <= b.ends[1],
                change.ends[0] <= true_change <= change.ends[1],
                not Report(headline({"f1": change})).unmet(f"f1.low>={true_change + 1e-9:.12f}"),
                direction(estimate(twin - b)) != 0,
            ]

    one, difference, passed, differ = np.mean(list(outcomes()), axis=0).tolist()
    return {"covered": min(one, difference), "passed": passed, "differ": differ}


def kept(work: Path, name: str, size: int, runs: int) -> dict[str, float]:
    if not (path := work / f"{name} {size} {runs}.json").exists():
        path.write_text(json.dumps(simulate(name, size, runs)), "utf-8")
    cell: dict[str, float] = json.loads(path.read_text("utf-8"))
    return cell


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", default="", help="Only the scenarios whose name has this.")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    rows = [
        [
            name,
            *(
                "/".join(f"{100 * share:.1f}" for share in kept(given.work, name, size, given.runs).values())
                for size in SIZES
            ),
        ]
        for name in SCENARIOS
        if given.only in name
    ]
    print(table("Covered / passed / differ, in % of runs", ["Records", *map("{:,}".format, SIZES)], rows))
