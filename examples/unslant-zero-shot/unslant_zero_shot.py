"""A relation holds if the sentence entails a hypothesis that states it."""

from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from unslant import MASK, Pair, UnslantError
from unslant.plugin import Register, hookimpl


class Relation(BaseModel, extra="forbid"):
    says: str = Field(pattern=r"\$subject.*\$object|\$object.*\$subject")
    types: tuple[str, str] | None = None


class ZeroShot:
    """An entailment model, with a JSON file that gives a hypothesis for each relation."""

    task = "relations"
    batch_size = 8

    def __init__(
        self, location: str, *, relations: Path, dtype: Literal["float32", "bfloat16"] = "float32"
    ) -> None:
        # Imported here, because every unslant command imports this module.
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        try:
            self.relations = TypeAdapter(dict[str, Relation]).validate_json(relations.read_text("utf-8-sig"))
            self.tokenizer: Any = AutoTokenizer.from_pretrained(location)
            self.network = AutoModelForSequenceClassification.from_pretrained(location, dtype=dtype)
        except (OSError, ValueError) as error:
            raise UnslantError(f"Cannot load {location} with {relations}: {error}") from error
        classes = {name.lower(): column for column, name in self.network.config.id2label.items()}
        if "entailment" not in classes:
            raise UnslantError(f"{location} is not an entailment model: its classes are {list(classes)}.")
        self.entailment = classes["entailment"]
        self.labels = ["no_relation", *self.relations]

    def __call__(self, pairs: Sequence[Pair]) -> Any:
        # no_relation scores 0, so a relation wins when its entailment is likelier than not.
        logits = np.full((len(pairs), len(self.labels)), -np.inf)
        logits[:, 0] = 0
        cells, premises, hypotheses = [], [], []
        for row, pair in enumerate(pairs):
            subject, object = " ".join(pair.words(pair.subject)), " ".join(pair.words(pair.object))
            for column, relation in enumerate(self.relations.values(), start=1):
                if relation.types in (None, (pair.subject.type, pair.object.type)):
                    cells.append((row, column))
                    premises.append(pair.text)
                    hypotheses.append(Template(relation.says).safe_substitute(subject=subject, object=object))
        if cells:
            logits[tuple(zip(*cells, strict=True))] = self._log_odds(premises, hypotheses)
        return logits

    def _log_odds(self, *sides: list[str]) -> Any:
        import torch

        texts = [[self._render(text) for text in side] for side in sides]
        inputs = self.tokenizer(*texts, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            scores = self.network(**inputs).logits.float()
        others = [column for column in range(scores.shape[1]) if column != self.entailment]
        return (scores[:, self.entailment] - scores[:, others].logsumexp(dim=1)).numpy()

    def _render(self, text: str) -> str:
        for special in self.tokenizer.all_special_tokens:  # a "</s>" in the text stays text
            text = text.replace(special, f"{special[0]} {special[1:]}")
        return text.replace(MASK, self.tokenizer.mask_token)


@hookimpl
def register_models(register: Register) -> None:
    register("zero-shot", ZeroShot, requires=["torch", "transformers"])
