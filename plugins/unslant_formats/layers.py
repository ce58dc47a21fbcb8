"""Files that hold a model's answers beside the gold annotation, as "pred_clusters" beside "clusters"."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from unslant_formats import fields as f

_LAYERS = {"clusters": "cluster|chain|coref", "relations": "rel", "entities": "entit"}
_OF_A_MODEL = re.compile(
    r"(?<![a-z])(pred(icted|ictions?|s)?|sys(tem)?|hyp(othesis)?|model|outputs?)(?![a-z])"
)
_NO_LAYER = re.compile(r"ner|span|event|head|score|prob|logit|antecedent|str(ing)?s|mention")
_NO_LABEL = re.compile(r"score|prob|logit|conf|time|date|id$|index|raw|text")


def names_a_model(key: str) -> bool:
    """Whether a field's name says that it holds a model's answers, such as `bert_pred` or `modelOutput`."""
    return bool(_OF_A_MODEL.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower()))


def says_answer(key: str) -> bool:
    """Whether the name says so of a label, and not of the model's own name, score or version."""
    words = r"pred|answer|label|output|relation|response"
    return names_a_model(key) and bool(re.search(words, key.lower())) and not _NO_LABEL.search(key.lower())


def answer_keys(sample: Sequence[Mapping[str, Any]], named: str | None) -> dict[str, str]:
    """For each layer of annotation, the key under which these records have a model's answers."""
    keys = dict.fromkeys(key for fields in sample for key in fields)
    present = [layer for layer in _LAYERS if layer in keys]
    found: dict[str, str] = {}
    for key in sorted(keys, key=lambda key: key != named):
        if key != named and (not names_a_model(key) or _NO_LAYER.search(key.lower())):
            continue
        if not (layer := _layer_of(key, [fields.get(key) for fields in sample], present)):
            continue
        if found.setdefault(layer, key) not in (key, named):
            raise f.conflict(found[layer], key, "prediction")
        # `predict` keeps the other fields of its input, so in our own files either could be the answer.
        if "unslant_version" in keys and found[layer] not in (named, f"predicted_{layer}"):
            raise f.conflict(key, layer, "prediction")
    return found


def _layer_of(key: str, values: list[Any], present: list[str]) -> str | None:
    lists = [value for value in values if value is not None]
    if not all(isinstance(each, list) and all(isinstance(x, list | dict) for x in each) for each in lists):
        return None
    if said := [layer for layer in present if re.search(_LAYERS[layer], key, re.IGNORECASE)]:
        return said[0]
    links = [layer for layer in present if layer != "entities"]
    return links[0] if len(links) == 1 and (any(lists) or key.lower().startswith("pred")) else None


def with_answers(fields: dict[str, Any], keys: Mapping[str, str]) -> dict[str, Any]:
    """The record with the answers in the gold's place. One that lacks them must not pass with its gold."""
    answers = {layer: fields.get(key) for layer, key in keys.items()}
    rivals = {*keys.values(), *(f"predicted_{layer}" for layer in keys)}
    return {**f.others(fields, rivals), **answers}
