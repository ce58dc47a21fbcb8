"""An invented corpus with a planted link between names and relations, and a model small enough for NumPy."""

import json
from collections.abc import Sequence
from contextvars import Context
from importlib.resources import files
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from unslant.demo.bag_of_words import BagOfWords, FineTune
from unslant.errors import unknown
from unslant.interfaces import LabelledModel
from unslant.interfaces.task import Options
from unslant.records import Pair
from unslant.registry.component import Component
from unslant.repairing import Repair

__all__ = ["corpus", "repaired", "train"]

# Per split: how many pairs, and how often a relation takes one of its own organisations.
_SPLITS = {"train": (1200, 0.95), "dev": (600, 0.5), "test": (1000, 0.5)}


def corpus(split: str) -> list[Pair]:
    """Invented sentences about a person and an organisation, with four labels.

    An organisation nearly always has the same relation in `train`, and only half of the time in the others.

    Args:
        split: `"train"`, `"dev"` or `"test"`.

    Returns:
        Typed and labelled pairs, the same at every call.

    Raises:
        UnslantError: If there is no such split.
    """
    if split not in _SPLITS:
        raise unknown("split", split, _SPLITS)
    parts = json.loads(files(__name__).joinpath("corpus.json").read_text(encoding="utf-8"))
    relations = parts["relations"]
    size, loyalty = _SPLITS[split]
    random = Random(split)
    pairs = []
    for number in range(size):
        label = random.choice(list(relations))
        owner = label if random.random() < loyalty else random.choice([r for r in relations if r != label])
        person = f"{random.choice(parts['given_names'])} {random.choice(parts['family_names'])}"
        organisation = random.choice(relations[owner]["organisations"])
        text = f"{random.choice(parts['openings'])} {random.choice(relations[label]['templates'])}".strip()
        text = text.replace("PERSON", person).replace("ORG", organisation)
        subject, object = (
            (text.index(name), text.index(name) + len(name), type)
            for name, type in ((person, "PERSON"), (organisation, "ORG"))
        )
        pairs.append(Pair.from_text(text, subject, object, label, id=f"invented-{split}-{number}"))
    return pairs


def train(pairs: Sequence[Pair], steps: int = 200) -> LabelledModel[Pair]:
    """Train logistic regression on the words of each sentence.

    Args:
        pairs: Labelled pairs.
        steps: How many steps of gradient descent to take.

    Returns:
        A relation model, with the pairs' labels in alphabetical order.
    """
    return BagOfWords.untrained(pairs).trained(pairs, steps)


def repaired(model: LabelledModel[Pair], pairs: Sequence[Pair], dev: Sequence[Pair]) -> LabelledModel[Pair]:
    """What `unslant.repair` does, for a model from `train`, which has no files and so no adapter."""
    hook = FineTune()
    adapter = Component("model", "demo", lambda location: model, "unslant", repair=hook)
    job = Repair(adapter=adapter, model=model, device="cpu", options={})
    with TemporaryDirectory() as folder:
        # Outside a command's context, so that two seconds of work write no lines of progress.
        Context().run(job.run, pairs, dev, Path(folder), Options())
    return hook.kept
