"""Starts a model from LUKE's or RoBERTa's weights, and saves it so that transformers opens it."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn

from unslant_luke.features import EntityInput, Marking
from unslant_luke.network import ENTITIES, Network, entity_rows
from unslant_luke.vocabulary import read_vocabulary
from unslant_torch import Pieces, Untrained, empty_encoder, fill, load_config, load_encoder, load_pieces
from unslant_torch.inputs import write_pretrained
from unslant_torch.networks import Config, Encoder


def start(base: str) -> Untrained:
    config = load_config(base, ("luke", "roberta"))
    if config["model_type"] == "luke":
        pieces, marking, masks = read_vocabulary(base, config)
        luke = partial(_from_luke, base, config, masks)
    else:
        pieces, marking = load_pieces(base, config), Marking()
        pieces.add([marking.subject, marking.object])
        luke = partial(_from_roberta, base, config, pieces, marking)
    return Untrained(EntityInput(pieces, marking), config, lambda label_count: Network(luke(), label_count))


# Both keep the pooler, which nothing reads, only because transformers' class expects to find one.
def _from_luke(base: str, config: Config, masks: tuple[int, int]) -> Encoder:
    luke = load_encoder(base, config, 0, pooler=True)
    kept = entity_rows(luke.entity_embeddings.entity_embeddings.weight.detach(), masks)
    luke.entity_embeddings.entity_embeddings = nn.Embedding(
        len(kept), kept.shape[1], padding_idx=0, _weight=kept
    )
    luke.config.entity_vocab_size = len(ENTITIES)
    return luke


def _from_roberta(base: str, config: Config, pieces: Pieces, marking: Marking) -> Encoder:
    """Each entity starts out as one more word: a mask that stands where its mention does."""
    roberta = load_encoder(base, config, len(pieces), pooler=True)
    state = roberta.state_dict()
    words = state["embeddings.word_embeddings.weight"]
    for marker, likeness in ((marking.subject, "@"), (marking.object, "#")):
        words[pieces.id(marker)] = words[pieces.id(likeness)]
    for name, weight in list(state.items()):
        if name.startswith(("embeddings.LayerNorm.", "embeddings.token_type_embeddings.")):
            state[f"entity_{name}"] = weight
        elif ".self.query." in name:
            state |= {name.replace(".query.", f".{kind}_query."): weight for kind in ("w2e", "e2w", "e2e")}
    state["entity_embeddings.entity_embeddings.weight"] = words[[pieces.mask] * len(ENTITIES)]
    # An entity's positions count from 0, and a word's from just after the padding id.
    positions = torch.roll(state["embeddings.position_embeddings.weight"], -config["pad_token_id"] - 1, 0)
    state["entity_embeddings.position_embeddings.weight"] = positions
    as_luke = {"model_type": "luke", "vocab_size": len(words), "entity_vocab_size": len(ENTITIES)}
    luke = empty_encoder({**config, **as_luke, "entity_emb_size": config["hidden_size"]}, pooler=True)
    return fill(luke, state)


def write_for_transformers(featurise: EntityInput, folder: Path, saved: Mapping[str, Any]) -> None:
    """The files with which transformers' own classes open the folder. unslant does not read them."""
    specials, marking = featurise.pieces.specials, featurise.marking
    splitter = json.loads(featurise.pieces.to_json())["pre_tokenizer"] or {}
    tokenizer = {
        "tokenizer_class": "LukeTokenizer" if splitter.get("type") == "ByteLevel" else "MLukeTokenizer",
        "task": "entity_pair_classification",
        "add_prefix_space": splitter.get("add_prefix_space", False),
        "model_max_length": featurise.max_length,
        "max_mention_length": marking.max_mention_length,
        "cls_token": specials.start,
        "sep_token": specials.end,
        "mask_token": specials.mask,
        "entity_1_token": marking.subject,
        "entity_2_token": marking.object,
    }
    head = {"architectures": ["LukeForEntityPairClassification"]}
    entities = {entity: row for row, entity in enumerate(ENTITIES)}
    write_pretrained(folder, saved, head, tokenizer_config=tokenizer, entity_vocab=entities)
