"""Loads what transformers saved, or a folder that unslant trained."""

from functools import partial
from pathlib import Path

from unslant import UnslantError
from unslant.plugin import warn
from unslant_luke.features import EntityInput, Marking
from unslant_luke.network import ENTITIES, Network, entity_rows
from unslant_luke.vocabulary import read_vocabulary
from unslant_torch import folder, weights
from unslant_torch.model import RelationModel
from unslant_torch.options import Names, RunOptions, read_names
from unslant_torch.pretrained import Config, empty_encoder, input_length, load_config, locate

_ENTITY_TABLE = "luke.entity_embeddings.entity_embeddings.weight"


def load(
    location: str, labels: Names | None, max_length: int | None, device: str, options: RunOptions
) -> RelationModel:
    source, checkpoint = locate(location)
    if folder.describes_itself(checkpoint, {"labels": labels}):
        pieces, saved = folder.read_description(checkpoint.parent, "luke", ("marking", "max_length"))
        config, marking, labels = saved["encoder"], Marking(**saved["marking"]), saved["labels"]
        max_length = saved["max_length"] if max_length is None else max_length
        masks = ENTITIES.index("[MASK]"), ENTITIES.index("[MASK2]")
    else:
        saved, config = {}, load_config(source, ("luke",))
        pieces, marking, masks = read_vocabulary(source, config)
    names = read_names(_own_labels(config) if labels is None else labels, "labels")
    model = RelationModel(
        EntityInput(pieces, marking, input_length(config, max_length)),
        partial(_build, checkpoint, config, names, masks),
        names,
        device=device,
        negative=saved.get("negative"),
        mask_entities=saved.get("mask_entities", False),
        **options,
    )
    if labels is None and names[0] == "LABEL_0":
        warn(f"{location} does not name its labels. List them in output order with the option labels=FILE.")
    return model


def _own_labels(config: Config) -> list[str]:
    by_column = {int(column): str(label) for column, label in config["id2label"].items()}
    if sorted(by_column) != list(range(len(by_column))):
        raise UnslantError("id2label in config.json must number the labels from 0, without gaps.")
    return [by_column[column] for column in range(len(by_column))]


def _build(checkpoint: Path, config: Config, labels: tuple[str, ...], masks: tuple[int, int]) -> Network:
    state = weights.read_weights(checkpoint)
    if "classifier.weight" not in state or "classifier.bias" in state:  # LUKE's other heads have a bias
        raise UnslantError(
            f"{checkpoint} is not a LukeForEntityPairClassification: it has no head, or one for another task. "
            "Train a relation model from it with `unslant train`."
        )
    weights.check_label_count(labels, weights.rows(state, "classifier.weight", "luke"))
    weights.rows(state, _ENTITY_TABLE, "luke")
    state[_ENTITY_TABLE] = entity_rows(state[_ENTITY_TABLE], masks)
    network = Network(empty_encoder({**config, "entity_vocab_size": len(ENTITIES)}), len(labels))
    weights.fill(network, state, unused=("luke.pooler.",))
    return network
