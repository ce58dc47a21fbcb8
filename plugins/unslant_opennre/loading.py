"""Loads a checkpoint together with the facts that it omits."""

from functools import partial
from pathlib import Path

from unslant import UnslantError
from unslant_opennre.features import StretchInput
from unslant_opennre.network import Network
from unslant_torch import weights
from unslant_torch.facts import incomplete
from unslant_torch.model import RelationModel
from unslant_torch.options import Names, RunOptions, read_names
from unslant_torch.pretrained import (
    Config,
    check_vocabulary,
    empty_encoder,
    input_length,
    load_config,
    load_pieces,
)

_USUAL_LENGTH = 128
_NEGATIVES = ("NA", "na", "no_relation", "Other", "Others")  # OpenNRE takes the first that is present
_MEANINGS = {
    "encoder": "the hub name or folder of the BERT it was trained from (bert-base-uncased for released models)",
    "labels": "the rel2id.json that it was trained with",
}


def load(
    path: Path,
    encoder: str | Path | None,
    labels: Names | None,
    mask_entity: bool,
    max_length: int | None,
    device: str,
    options: RunOptions,
) -> RelationModel:
    checkpoint = weights.find_weights(path)
    if encoder is None or labels is None:
        _read(checkpoint)  # nobody should hunt for the options only to hear that it is a CNN
        raise incomplete(checkpoint, {"encoder": encoder, "labels": labels}, _MEANINGS)
    names, config = read_names(labels, "labels"), load_config(str(encoder), ("bert",))
    pieces = load_pieces(str(encoder), config)
    check_vocabulary(pieces, config, "Check the option encoder.")
    return RelationModel(
        StretchInput(pieces, mask_entity, input_length(config, max_length, _USUAL_LENGTH)),
        partial(_build, checkpoint, config, names),
        names,
        device=device,
        negative=next((name for name in _NEGATIVES if name in names), None),
        sees_names=not mask_entity,
        **options,
    )


def _read(checkpoint: Path) -> weights.State:
    state = weights.read_weights(checkpoint)
    if "sentence_encoder.conv.weight" in state:
        raise UnslantError(
            f"{checkpoint} is one of OpenNRE's CNN or PCNN models, and the adapter loads only its BERT models. "
            "Wrap the model's forward pass with unslant.wrap instead."
        )
    return state


def _build(checkpoint: Path, config: Config, labels: tuple[str, ...]) -> Network:
    state = _read(checkpoint)
    weights.check_label_count(labels, weights.rows(state, "fc.weight", "opennre"))
    by_entities = "sentence_encoder.linear.weight" in state
    network = Network(empty_encoder(config, pooler=not by_entities), len(labels))
    weights.fill(network, state, unused=("sentence_encoder.bert.pooler.",) if by_entities else ())
    return network
