"""A classifier of transformers, as the kit runs it."""

from collections.abc import Collection
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from unslant import UnslantError
from unslant_torch import Outline
from unslant_torch.networks import Config, Outlined, State, from_state

_LIKE_ROBERTA = ("roberta", "xlm-roberta", "camembert")
# Weights from pretraining that a fine-tuned checkpoint may still hold, and that no classifier reads.
_LEFT_OVER = ("pooler.", "cls.", "lm_head.")
_HEADS = ("classifier.", "score.", "classification_head.", "logits_proj.")


class Network(nn.Module):
    """Any architecture, through its own forward pass."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self._pad = model.config.pad_token_id

    @property
    def saved_part(self) -> nn.Module:
        model: nn.Module = self.model
        return model

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **others: Tensor) -> Tensor:
        if self._pad is not None:  # a decoder finds its last word by the padding id
            input_ids = input_ids.masked_fill(attention_mask == 0, self._pad)
        logits: Tensor = self.model(input_ids=input_ids, attention_mask=attention_mask, **others).logits
        return logits


class _Unpadded(Network):
    """For a model whose answer changes with padding on the right, such as XLNet, or that has no padding id."""

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **others: Tensor) -> Tensor:
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask, **others}
        rows = [
            self.model(**{name: values[row : row + 1, :length] for name, values in inputs.items()}).logits
            for row, length in enumerate(attention_mask.sum(1).tolist())
        ]
        return torch.cat(rows)


class _Bert(Outlined, Network):
    """BERT and RoBERTa need their last layer only at the first token, and export with fused operators."""

    @property
    def outline(self) -> Outline:
        model = self.model
        return Outline(model.bert, "first", [*model.bert.pooler.children(), model.dropout, model.classifier])


class _Roberta(Outlined, Network):
    @property
    def outline(self) -> Outline:
        head = self.model.classifier
        layers = head.dropout, head.dense, nn.Tanh(), head.dropout, head.out_proj
        return Outline(self.model.base_model, "first", layers)


def trained(config: Config, label_count: int, state: State) -> Network:
    model, report = _classifier(config, label_count, state)
    _refuse("lacks", report["missing_keys"], "Load a model that was fine-tuned, or train one: unslant train")
    _refuse("has the wrong shape for", report["mismatched_keys"], "Check its config.json and the labels.")
    extra = [name for name in report["unexpected_keys"] if not any(part in name for part in _LEFT_OVER)]
    _refuse("has no place for", extra, "A model with layers of your own can be used with unslant.wrap.")
    return _network(model)


def untrained(config: Config, state: State, vocabulary: int, label_count: int) -> Network:
    state = {name: weight for name, weight in state.items() if not name.startswith(_HEADS)}
    model, report = _classifier(config, label_count, state)
    body = f"{model.base_model_prefix}."
    missing = [name for name in report["missing_keys"] if name.startswith(body) and "pooler." not in name]
    _refuse(
        "lacks", missing + report["mismatched_keys"], "Train from an encoder that matches its config.json."
    )
    if vocabulary > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(vocabulary, mean_resizing=False)
    return _network(model).train()


def _classifier(config: Config, label_count: int, state: State) -> tuple[Any, Any]:
    labels = {column: f"LABEL_{column}" for column in range(label_count)}
    sized = {**config, "id2label": labels, "label2id": None}
    return from_state(AutoModelForSequenceClassification, sized, state)


def _refuse(fault: str, names: Collection[str], fix: str) -> None:
    if names:
        raise UnslantError(
            f"As a sequence classifier, the checkpoint {fault} {len(names)} weights, such as {min(names)}. {fix}"
        )


def _network(model: Any) -> Network:
    config = model.config
    if config.model_type in ("bert", *_LIKE_ROBERTA) and not config.is_decoder:
        return _Bert(model) if config.model_type == "bert" else _Roberta(model)
    return Network(model) if _ignores_padding(Network(model)) else _Unpadded(model)


@torch.no_grad()
def _ignores_padding(network: Network) -> bool:
    config = network.model.config
    if config.pad_token_id is None:
        return False
    end = getattr(config, "eos_token_id", None)  # BART and T5 read the state there
    ids = torch.tensor([[*range(10, 20), end if isinstance(end, int) else 20]])
    padded = (nn.functional.pad(values, (0, 5)) for values in (ids, torch.ones_like(ids)))
    return torch.allclose(network(ids, torch.ones_like(ids)), network(*padded), atol=2e-5)
