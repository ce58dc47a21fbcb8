"""Trains on distant labels, and measures `verify` and `repair --relabel` on facts that people judged.

Run it again to resume.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from verify_data import aimed, distant, judged, names_of
from verify_tables import tables

import unslant
from unslant import Debiased, Pair, Span
from unslant_relations.logits import softmax
from unslant_relations.maskers import delete_context

BASE = "ire:sentence-transformers/all-MiniLM-L6-v2"
TRAINING = {"nyt": {"epochs": 2}, "aimed": {"epochs": 3, "batch_size": 16, "keep_negatives": 0.3}}
STEPS = {"nyt": ("verify", "relabel", "control"), "aimed": ("verify", "untyped")}
CORE_WEIGHT = 0.5  # of the entity term; tuned on distant dev, it would be 0


class Study:
    """One corpus and seed. Each model and each set of answers is made once, in its folder."""

    def __init__(self, corpus: str, seed: int, given: argparse.Namespace) -> None:
        self._corpus, self._seed, self._split = corpus, seed, given.split
        self._folder = given.work / f"{corpus}-{seed}"
        self._how = {"device": given.device, "precision": given.precision}
        splits = distant(given.data) if corpus == "nyt" else aimed(given.data)
        self._train, self._dev = splits["train"], splits["dev"]
        self._pairs = (judged(given.data) if corpus == "nyt" else splits)[given.split]
        self._folder.mkdir(parents=True, exist_ok=True)

    def _made(self, name: str, make: Callable[..., object], base: Any, **options: Any) -> Any:
        out = self._folder / name
        if not out.exists():
            started = time.process_time()
            make(base, self._train, self._dev, out, seed=self._seed, **self._how, **options)
            out.with_suffix(".seconds").write_text(str(time.process_time() - started))
        return unslant.load(f"ire:{out}", **self._how)

    @cached_property
    def model(self) -> Any:
        return self._made(
            "model", unslant.train, BASE, markers="entity_marker_punct", **TRAINING[self._corpus]
        )

    def measure(self, step: str) -> None:
        if not (path := self._folder / f"{step}-{self._split}.json").exists():
            columns = {
                "names": [" | ".join(names_of(pair)) for pair in self._pairs],
                "stated": [pair.meta["stated"] for pair in self._pairs],
                "relation": [pair.meta["relation"] for pair in self._pairs],
                **getattr(self, step)(),
            }
            path.write_text(json.dumps(columns), "utf-8")

    def verify(self) -> dict[str, Any]:
        model, labels = self.model, self.model.labels
        naming = unslant.wrap(
            lambda pairs: [labels[n] for n in model(pairs).argmax(axis=1)],
            labels,
            output="labels",
            batch_size=512,
        )
        real, bare = model(self._pairs), model(list(map(delete_context, self._pairs)))
        judged_column = np.arange(len(real)), [labels.index(pair.meta["relation"]) for pair in self._pairs]
        return {
            "found": self._found(model),
            "confidence": softmax(real.astype(float))[judged_column].tolist(),
            "core": softmax(real.astype(float) - CORE_WEIGHT * bare)[judged_column].tolist(),
            **self._supports("scores", model, self._pairs),
            **self._supports("labels", naming, self._pairs),
        }

    def untyped(self) -> dict[str, Any]:
        """With the default tagger, which knows no proteins."""
        bare = [
            replace(p, subject=Span(*p.subject.bounds), object=Span(*p.object.bounds)) for p in self._pairs
        ]
        return self._supports("untyped", self.model, bare)

    def relabel(self) -> dict[str, Any]:
        return {"found": self._found(self._repaired("relabel", relabel=True))}

    def control(self) -> dict[str, Any]:
        """Trained as long and mixed as far, on the distant labels and with no swaps."""
        self._repaired("relabel", relabel=True)
        record = json.loads((self._folder / "relabel/unslant-model.json").read_text("utf-8"))["repair"]
        options = {"steps": record["options"]["steps"], "strength": record["strength"] or 1}
        return {"found": self._found(self._repaired("control", share=0, **options))}

    def _repaired(self, name: str, **options: Any) -> Any:
        return self._made(name, unslant.repair, self.model, **options)

    def _found(self, model: Any) -> list[bool]:
        predictions = Debiased(model).predict(self._pairs)
        return [
            each.label == pair.meta["relation"] for each, pair in zip(predictions, self._pairs, strict=True)
        ]

    def _supports(self, name: str, model: Any, pairs: list[Pair]) -> dict[str, Any]:
        facts = {(fact.id, fact.relation): fact for fact in unslant.verify(model, pairs)}
        own = [facts.get((pair.id, pair.meta["relation"])) for pair in pairs]
        return {name: [fact and fact.support for fact in own]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with nyt24/, nyt-judged/ and aimed/")
    parser.add_argument("work", type=Path)
    parser.add_argument("--corpora", nargs="*", choices=STEPS, default=list(STEPS))
    parser.add_argument("--seeds", nargs="*", type=int, default=[0, 1, 2])
    parser.add_argument("--steps", nargs="*", choices=sorted(set().union(*STEPS.values())))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", choices=["fp32", "bf16"], default="bf16")
    given = parser.parse_args()
    for corpus in given.corpora:
        for seed in given.seeds:
            study = Study(corpus, seed, given)
            for step in STEPS[corpus]:
                if given.steps is None or step in given.steps:
                    study.measure(step)
    print(tables(given.work, given.split))


if __name__ == "__main__":
    main()
