"""Times CoRE's full grid search at the size of TACRED's dev set, on random scores (the search's worst case)."""

import time

import numpy as np

import unslant

PAIRS, LABELS = 22_631, 42


def main() -> None:
    random = np.random.default_rng(0)
    labels = ["no_relation", *(f"relation{n}" for n in range(1, LABELS))]
    scores = random.normal(size=(3, PAIRS, LABELS))
    model = unslant.wrap(lambda pairs: [scores[len(p.tokens) % 3, int(p.id)] for p in pairs], labels)
    mentions = unslant.Span(0, 1), unslant.Span(1, 2)
    dev = [
        unslant.Pair(str(n), [f"s{n}", "o", "a", "b"], *mentions, random.choice(labels)) for n in range(PAIRS)
    ]
    for search in ("grid", "beam"):
        start = time.process_time()
        unslant.debias(model, dev, f"core:search={search}")
        print(
            f"{search}: {time.process_time() - start:.1f} s of CPU for all of debias, on {PAIRS:,} x {LABELS} scores"
        )


if __name__ == "__main__":
    main()
