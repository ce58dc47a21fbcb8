"""The time of `verify` against that of `predict`, on typed pairs of which a fifth hold a fact.

    OMP_NUM_THREADS=1 python examples/benchmarks/verify.py MODEL DATA

The pairs are drawn from DATA by the model's own answers. The two take turns, and each one's least CPU time counts.
"""

import argparse
import time

import unslant


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("data")
    parser.add_argument("--facts", type=int, default=200)
    given = parser.parse_args()
    model, pairs = unslant.load(given.model), unslant.read(given.data)
    predict = unslant.Debiased(model).predict
    is_fact = [found.label != "no_relation" for found in predict(pairs)]
    facts, others = (
        [p for p, own in zip(pairs, is_fact, strict=True) if own == side] for side in (True, False)
    )
    count = min(given.facts, len(facts), len(others) // 4)
    pairs = facts[:count] + others[: 4 * count]
    rounds = [
        (seconds(lambda: predict(pairs)), seconds(lambda: unslant.verify(model, pairs))) for _ in range(3)
    ]
    plain, verified = map(min, zip(*rounds, strict=True))
    print(
        f"{len(pairs):,} pairs: predict {plain:.2f} s, verify {verified:.2f} s, {verified / plain:.2f} times"
    )


if __name__ == "__main__":
    main()
