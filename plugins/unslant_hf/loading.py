"""Reads what `save_pretrained` wrote, and writes what `from_pretrained` reads."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import transformers

from unslant import Pair, UnslantError
from unslant.plugin import warn
from unslant_hf.features import TemplateInput
from unslant_hf.network import untrained
from unslant_hf.templates import USUAL, Templates, names_both, recognised
from unslant_torch import Checkpoint, Names, Pieces, Untrained, load_config, read_names
from unslant_torch.inputs import ALL_POSITIONS, write_pretrained
from unslant_torch.networks import (
    Config,
    check_label_count,
    check_vocabulary,
    load_tokenizer,
    locate,
    own_labels,
    pieces_of,
    read_weights,
)

_MULTI_LABEL = "multi_label_classification"
_HOW = f'-o "subject={USUAL[0]}" -o "object={USUAL[1]}"'


def read(
    source: str,
    subject: str | None,
    object_: str | None,
    prompt: str | None,
    labels: Names | None,
    multi_label: bool | None,
    tokenizer_source: str,
) -> Checkpoint:
    config = _config(source)
    _check_head(source, config)
    folder = Path(tokenizer_source)
    if folder.is_dir() and not any(
        re.search(r"tokenizer|vocab|\.model", each.name) for each in folder.iterdir()
    ):
        raise UnslantError(
            f"{tokenizer_source} has no tokenizer, as a Trainer's checkpoint may not. Name the one that the "
            "model was trained with, such as -o tokenizer=FOLDER"
        )
    tokenizer = load_tokenizer(tokenizer_source, config)
    pieces = pieces_of(tokenizer)
    templates = _templates(source, pieces, subject, object_, prompt)
    own = own_labels(config)
    missing = []
    if templates is None:
        missing.append(
            "subject, object: how training marked the two mentions, as its tokenizer has no well-known markers. "
            f"For example: {_HOW}"
        )
    if labels is None and own == [f"LABEL_{column}" for column in range(len(own))]:
        missing.append(
            f"labels: the {len(own)} names behind LABEL_0, LABEL_1 and so on. For example: -o labels=FILE"
        )
    if missing or templates is None:
        raise UnslantError("\n  ".join([f"{source} needs these options:", *missing]))
    names = read_names(own if labels is None else labels, "labels")
    check_label_count(len(names), len(own))
    if "vocab_size" in config:
        markers = [marker for marker in templates.markers(()) if marker in pieces]
        check_vocabulary(pieces, config, "Save the tokenizer that it was trained with beside it.", markers)
    multi_label = config.get("problem_type") == _MULTI_LABEL if multi_label is None else multi_label
    return Checkpoint(_featuriser(tokenizer, pieces, templates), config, names, multi_label=multi_label)


def start(
    base: str, pairs: Sequence[Pair], subject: str | None, object_: str | None, prompt: str | None
) -> Untrained:
    source, weights = locate(base, short_names=True)
    config = _config(source)
    tokenizer = load_tokenizer(source, config, to_train=True)
    pieces = pieces_of(tokenizer)
    templates = _templates(source, pieces, subject, object_, prompt) or Templates(*USUAL, prompt or "{text}")
    pieces.add(marker for marker in templates.markers(pairs) if marker not in pieces.added())
    return Untrained(
        _featuriser(tokenizer, pieces, templates),
        config,
        lambda label_count: untrained(config, read_weights(weights), len(pieces), label_count),
    )


def _config(source: str) -> Config:
    config = load_config(source, None)
    if config.get("quantization_config"):
        raise UnslantError(f"{source} is quantised. Load its full weights, or use it with unslant.wrap.")
    return config


def _check_head(source: str, config: Config) -> None:
    for name in config.get("architectures") or ():
        if name == "LukeForEntityPairClassification":
            raise UnslantError(f"{source} is a {name}. Load it as luke:{source}")
        if name in transformers.__all__ and not name.endswith("ForSequenceClassification"):  # type: ignore[attr-defined]
            raise UnslantError(
                f"{source} is a {name}, not a sequence classifier. To make one of it: unslant train hf:{source}"
            )
    if config.get("problem_type") == "regression" or len(config["id2label"]) < 2:
        raise UnslantError(
            f"{source} gives numbers, not a score for each of two or more labels. Use it with unslant.wrap."
        )


def _templates(
    source: str, pieces: Pieces, subject: str | None, object_: str | None, prompt: str | None
) -> Templates | None:
    """As given, or else as the tokenizer's added tokens show. None where neither says."""
    prompt = "{text}" if prompt is None else prompt
    if subject is not None and object_ is not None:
        return Templates(subject, object_, prompt)
    if subject is not None or object_ is not None:
        raise UnslantError(f"Give the options subject and object together, such as {_HOW}")
    found = recognised(pieces.added())
    if len(found) > 1:
        raise UnslantError(
            f"The tokenizer of {source} has several sets of markers: {', '.join(first for first, _ in found)}. "
            f"Say which it was trained with, such as {_HOW}"
        )
    if not found:
        return Templates("{name}", "{name}", prompt) if names_both(prompt) else None
    # Tags are as often written without spaces, and a byte-level tokenizer tells the two apart.
    tags = found[0][0].replace("{name}", "Ann")
    spaced, tight = pieces.of_marked([tags, tags.replace(" ", "")])
    if tags.startswith("<") and spaced.ids != tight.ids:
        warn(
            f"Mentions are marked as {found[0][0]!r}. If training put no spaces within the tags, say so with the "
            "options subject and object."
        )
    return Templates(*found[0], prompt)


def _featuriser(tokenizer: Any, pieces: Pieces, templates: Templates) -> TemplateInput:
    settings = {
        name: value
        for name, value in tokenizer.init_kwargs.items()
        if isinstance(value, str | int | bool) and not name.endswith(("_file", "_path", "local", "_only"))
    }
    settings |= {
        name: token for name, token in tokenizer.special_tokens_map.items() if isinstance(token, str)
    }
    settings |= {
        "tokenizer_class": type(tokenizer).__name__,
        "model_input_names": tokenizer.model_input_names,
    }
    type_ids = any(tokenizer("Ann").get("token_type_ids", ()))
    return TemplateInput(
        pieces, templates, settings, type_ids, min(tokenizer.model_max_length, ALL_POSITIONS)
    )


def write_for_transformers(featurise: TemplateInput, folder: Path, saved: Mapping[str, Any]) -> None:
    classifiers: Any = transformers.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING
    head = {
        "architectures": [classifiers[transformers.CONFIG_MAPPING[saved["encoder"]["model_type"]]].__name__],
        "problem_type": _MULTI_LABEL if saved.get("multi_label") else "single_label_classification",
    }
    write_pretrained(folder, saved, head, tokenizer_config=featurise.tokenizer_config)
