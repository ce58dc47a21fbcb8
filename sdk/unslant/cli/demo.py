"""`unslant demo`."""

import unslant


def demo() -> None:
    """Train a small model on an invented corpus, and audit it before and after debiasing."""
    from unslant.demo import corpus, train

    training, dev, test = corpus("train"), corpus("dev"), corpus("test")
    print(
        "The corpus is invented, with a planted bias: each organisation nearly always has the same relation in the\n"
        "training set, and only half of the time in dev and test. The figures show the method, not real data.\n"
    )
    print(
        f"Training a bag-of-words model on {len(training):,} pairs, and fitting a debiaser on {len(dev):,}.\n"
    )
    print(unslant.audit(unslant.debias(train(training), dev), test))
