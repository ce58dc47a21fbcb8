"""Loads what transformers saved."""

from functools import partial

from unslant import UnslantError
from unslant.plugin import warn
from unslant_luke.features import EntityInput
from unslant_luke.network import ENTITIES, Network, entity_rows
from unslant_luke.vocabulary import read_vocabulary
from unslant_torch import Checkpoint, Names, empty_encoder, fill, load_config, read_names
from unslant_torch.networks import Config, State, check_label_count, own_labels, rows

_ENTITY_TABLE = "luke.entity_embeddings.entity_embeddings.weight"


def read(source: str, labels: Names | None) -> Checkpoint:
    config = load_config(source, ("luke",))
    pieces, marking, masks = read_vocabulary(source, config)
    names = read_names(own_labels(config) if labels is None else labels, "labels")
    unnamed = source if labels is None and names[0] == "LABEL_0" else None
    convert = partial(_converted, config, masks, unnamed)
    return Checkpoint(EntityInput(pieces, marking), config, names, convert=convert)


def _converted(config: Config, masks: tuple[int, int], unnamed: str | None, state: State) -> State:
    # LUKE's other heads have a bias. So may this one, where LUKE's own conversion script says so.
    head = state.get("classifier.weight")
    if (
        head is None
        or head.shape[1:] != (2 * config["hidden_size"],)
        or ("classifier.bias" in state and not config.get("classifier_bias"))
    ):
        raise UnslantError(
            "The checkpoint is not a LukeForEntityPairClassification: it has no head, or one for another task. "
            "Train a relation model from it with `unslant train`."
        )
    if unnamed:
        warn(f"{unnamed} does not name its labels. List them in output order with the option labels=FILE.")
    rows(state, _ENTITY_TABLE, "luke")
    return state | {_ENTITY_TABLE: entity_rows(state[_ENTITY_TABLE], masks)}


def trained(config: Config, label_count: int, state: State) -> Network:
    check_label_count(label_count, rows(state, "classifier.weight", "luke"))
    # Nothing reads the pooler, but transformers expects to find it in a repaired model.
    pooler = "luke.pooler.dense.weight" in state
    luke = empty_encoder({**config, "entity_vocab_size": len(ENTITIES)}, pooler=pooler)
    network = Network(luke, label_count, bias="classifier.bias" in state)
    return fill(network, state)
