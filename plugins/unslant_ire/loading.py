"""Loads a folder that unslant trained, or a bare checkpoint together with the facts that it omits."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

from unslant import UnslantError
from unslant_ire.features import MarkedInput
from unslant_ire.markers import TOKEN_PER_TYPE, Format, added_tokens
from unslant_ire.network import Network
from unslant_torch import folder, weights
from unslant_torch.facts import incomplete, listed_files, pairs_in
from unslant_torch.model import RelationModel
from unslant_torch.options import Files, Names, RunOptions, read_names
from unslant_torch.pretrained import Config, empty_encoder, input_length, load_config, load_pieces

_MEANINGS = {
    "encoder": "the hub name or folder of the encoder it was trained from",
    "markers": f"one of {', '.join(get_args(Format))}",
    "labels": "a file with its labels in output order, one a line",
}


@dataclass(frozen=True)
class Facts:
    """What only the user can know of a bare checkpoint."""

    encoder: str | Path | None
    markers: Format | None
    labels: Names | None
    added_tokens: Names | None
    training_files: Files | None


def load(path: Path, facts: Facts, max_length: int | None, device: str, options: RunOptions) -> RelationModel:
    checkpoint = weights.find_weights(path)
    if folder.describes_itself(checkpoint, vars(facts)):
        pieces, saved = folder.read_description(checkpoint.parent, "ire", ("markers", "max_length"))
        config, markers, labels = saved["encoder"], saved["markers"], read_names(saved["labels"], "labels")
        max_length = saved["max_length"] if max_length is None else max_length
        vocabularies = {config["vocab_size"]}
    else:
        if facts.encoder is None or facts.markers is None or facts.labels is None:
            raise incomplete(checkpoint, vars(facts), _MEANINGS)
        saved, markers, labels = {}, facts.markers, read_names(facts.labels, "labels")
        config = load_config(str(facts.encoder))
        pieces = load_pieces(str(facts.encoder), config)
        before = len(pieces)
        pieces.add(_tokens_to_add(markers, facts))
        # An encoder's own table may be padded beyond its tokenizer.
        padded = len(pieces) == before < config["vocab_size"]
        vocabularies = {len(pieces), config["vocab_size"]} if padded else {len(pieces)}
    return RelationModel(
        MarkedInput(pieces, markers, input_length(config, max_length)),
        partial(_build, checkpoint, config, labels, markers, sorted(vocabularies)),
        labels,
        device=device,
        negative=saved.get("negative"),
        sees_names=markers != "entity_mask",
        mask_entities=saved.get("mask_entities", False),
        **options,
    )


def _tokens_to_add(markers: Format, facts: Facts) -> list[str]:
    if facts.added_tokens is not None:
        if facts.training_files is not None:
            raise UnslantError("Give added_tokens or training_files, not both.")
        return [*read_names(facts.added_tokens, "added_tokens"), *added_tokens(markers, ())]
    return added_tokens(markers, pairs_in(*listed_files(facts.training_files)))


def _build(
    checkpoint: Path, config: Config, labels: tuple[str, ...], markers: Format, vocabularies: list[int]
) -> Network:
    state = weights.read_weights(checkpoint)
    weights.check_label_count(labels, weights.rows(state, "classifier.3.weight", "ire"))
    vocabulary = weights.rows(state, "encoder.embeddings.word_embeddings.weight", "ire")
    if vocabulary not in vocabularies:
        fix = (
            "Give the tokens that training added, in order, as added_tokens=FILE; or rebuild them with "
            "training_files=TRAIN,DEV,TEST, naming every file that training read, in its order."
            if markers in TOKEN_PER_TYPE
            else "Check the options encoder and markers. If training added other tokens, list them all, in "
            "order, in added_tokens=FILE."
        )
        raise UnslantError(
            f"The checkpoint has {vocabulary} word embeddings, but the encoder's tokenizer with "
            f"markers={markers} has {vocabularies[0]} tokens. {fix}"
        )
    network = Network(empty_encoder({**config, "vocab_size": vocabulary}), len(labels))
    weights.fill(network, state, unused=("encoder.pooler.",))
    return network
