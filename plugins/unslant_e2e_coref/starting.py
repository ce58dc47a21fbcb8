"""What training starts from: a trained archive, or a pretrained encoder under a new head."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from unslant import UnslantError
from unslant.plugin import load_versioned
from unslant_e2e_coref.archive import DESCRIPTION, KIND, VERSION, Archive, is_archive, read_archive
from unslant_e2e_coref.assembly import assemble, encoder_files, portable_name, prepare, window_length
from unslant_e2e_coref.config import TransformerSettings, parse
from unslant_e2e_coref.embedders import TransformerEmbedder
from unslant_e2e_coref.network import Network
from unslant_e2e_coref.options import PRUNING, SHAPE
from unslant_torch import load_config, load_encoder
from unslant_torch.networks import load_tokenizer, pieces_of

_FEATURE_SIZE = 20
_SCORE_OF_EQUAL_WORDS = 6.0


@dataclass(frozen=True)
class Start:
    """A network, and all but the weights of the archive that it will be saved in."""

    network: Network
    config: dict[str, Any]
    files: dict[str, bytes]
    knows_mentions: bool  # whether its mention scores are, or are to be, log odds of being a mention


def start(base: str, encoder: str | Path | None, options: Mapping[str, Any]) -> Start:
    location = Path(base).expanduser()
    if not is_archive(location):
        if encoder:
            raise UnslantError(
                f"{base} is itself an encoder. The option encoder is for archives: leave it out."
            )
        return _from_encoder(base, options)
    if fixed := [name for name in SHAPE if name in options]:
        raise UnslantError(f"{base} is a trained model, whose {fixed[0]} is settled. Leave out that option.")
    archive = prepare(read_archive(location), encoder, {name: options.get(name) for name in PRUNING})
    return from_archive(archive, location)


def from_archive(archive: Archive, location: Path) -> Start:
    return Start(assemble(archive), archive.config, archive.files, _had_mention_loss(location))


def _had_mention_loss(folder: Path) -> bool:
    if not (folder / DESCRIPTION).exists():
        return False
    return bool(load_versioned(folder / DESCRIPTION, KIND, VERSION).get("mention_loss"))


def _from_encoder(base: str, options: Mapping[str, Any]) -> Start:
    described = load_config(base)
    tokenizer = load_tokenizer(base, described, to_train=True)
    pieces = pieces_of(tokenizer)
    encoder = load_encoder(base, described, len(pieces), pooler=True)
    encoder.resize_token_embeddings(len(pieces), mean_resizing=False)  # AllenNLP drops spare rows too
    max_length = window_length(described, options.get("max_length"))
    config = _config(portable_name(base), described["hidden_size"], max_length, options)
    settings = parse(config)
    embedder = settings.model.text_field_embedder.token_embedders["tokens"]
    assert isinstance(embedder, TransformerSettings)
    network = Network(settings, {"tokens": TransformerEmbedder(encoder, pieces, max_length, embedder)})
    assert network.coarse is not None
    _favour_like_words(network.coarse, encoder.encoder.layer[-1].output.LayerNorm)
    return Start(network, config, _stating_case(encoder_files(base), tokenizer), knows_mentions=True)


def _stating_case(files: dict[str, bytes], tokenizer: Any) -> dict[str, bytes]:
    """Left unsaid, a cased vocabulary would be lower-cased when the archive is loaded."""
    if not hasattr(tokenizer, "do_lower_case"):
        return files
    name = "encoder/tokenizer_config.json"
    stated = json.loads(files.get(name, "{}")) | {"do_lower_case": tokenizer.do_lower_case}
    return files | {name: json.dumps(stated).encode()}


@torch.no_grad()
def _favour_like_words(coarse: nn.Linear, last_norm: nn.LayerNorm) -> None:
    """Start the coarse score as the likeness of two spans' words. Drawn at random, it would drown the rest."""
    for weight in coarse.parameters():
        weight.zero_()
    squared_length = last_norm.weight.square().sum() + last_norm.bias.square().sum()
    coarse.weight.diagonal()[-len(last_norm.weight) :] = _SCORE_OF_EQUAL_WORDS / squared_length


def _config(encoder: str, width: int, max_length: int, options: Mapping[str, Any]) -> dict[str, Any]:
    transformer = {
        "type": "pretrained_transformer_mismatched",
        "model_name": encoder,
        "max_length": max_length,
    }
    layers = {
        "num_layers": 2,
        "hidden_dims": options.get("hidden_size", width),
        "activations": "relu",
        "dropout": 0.2,
    }
    max_span_width = options.get("max_span_width", 30)
    span = 3 * width + _FEATURE_SIZE
    return {
        "dataset_reader": {
            "type": "coref",
            "token_indexers": {"tokens": transformer},
            "max_span_width": max_span_width,
        },
        "model": {
            "type": "coref",
            "text_field_embedder": {"token_embedders": {"tokens": {**transformer, "load_weights": False}}},
            "context_layer": {"type": "pass_through", "input_dim": width},
            "mention_feedforward": {"input_dim": span, **layers},
            "antecedent_feedforward": {"input_dim": 3 * span + _FEATURE_SIZE, **layers},
            "feature_size": _FEATURE_SIZE,
            "max_span_width": max_span_width,
            "spans_per_word": options.get("spans_per_word", 0.4),
            "max_antecedents": options.get("max_antecedents", 50),
            "coarse_to_fine": True,
            "inference_order": options.get("inference_order", 1),
            "lexical_dropout": 0.1,
        },
    }
