"""Between an archive and a network."""

import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from torch import nn

from unslant import UnslantError
from unslant_e2e_coref.archive import ENCODER_FILES, Archive, encoder_folder
from unslant_e2e_coref.config import (
    CharacterIndexer,
    CharacterSettings,
    PieceIndexer,
    Settings,
    TableSettings,
    TransformerSettings,
    WordIndexer,
    parse,
)
from unslant_e2e_coref.embedders import UNKNOWN, CharacterEmbedder, TransformerEmbedder, WordEmbedder
from unslant_e2e_coref.network import AnyEmbedder, Network
from unslant_torch import empty_encoder, fill, load_config, load_pieces
from unslant_torch.inputs import check_positive
from unslant_torch.networks import State, input_length, rows

_EMBEDDER = "_text_field_embedder.token_embedder_"
# How our names for weights begin, and how AllenNLP's do.
_HEAD_NAMES = {
    "lstm.": "_context_layer._module.",
    "widths.": "_endpoint_span_extractor._span_width_embedding.",
    "distances.": "_distance_embedding.",
    "attention.": "_attentive_span_extractor._global_attention._module.",
    "mention.layers.": "_mention_feedforward._module._linear_layers.",
    "mention.out.": "_mention_scorer._module.",
    "pair.layers.": "_antecedent_feedforward._module._linear_layers.",
    "pair.out.": "_antecedent_scorer._module.",
    "coarse.": "_coarse2fine_scorer.",
    "gate.": "_span_updating_gated_sum._gate.",
}
EMBEDDER_NAMES = {
    "encoder.": "_matched_embedder.transformer_model.",
    "table.": "_embedding._module.",
    "filters.": "_encoder._module.conv_layer_",
    "weight": "weight",
}


def _archive_names(network: Network) -> dict[str, str]:
    prefixes = dict(_HEAD_NAMES)
    for number, name in enumerate(sorted(network.settings.text_field_embedder.token_embedders)):
        prefixes |= {
            f"embedders.{number}.{ours}": f"{_EMBEDDER}{name}.{theirs}"
            for ours, theirs in EMBEDDER_NAMES.items()
        }
    return {
        name: theirs + name.removeprefix(ours)
        for name in network.state_dict()
        for ours, theirs in prefixes.items()
        if name.startswith(ours)
    }


def archive_weights(network: Network) -> State:
    names = _archive_names(network)
    return {names[name]: weight for name, weight in network.state_dict().items()}


class _UnderArchiveNames(nn.Module):
    """Lets `fill` check and set a network's weights by the names that users see in their archive."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self._network = network

    def state_dict(self) -> State:  # type: ignore[override]
        return archive_weights(self._network)

    def load_state_dict(self, state: State) -> None:  # type: ignore[override]
        self._network.load_state_dict(
            {ours: state[theirs] for ours, theirs in _archive_names(self._network).items()}
        )


def encoder_files(location: str) -> dict[str, bytes]:
    """The configuration and tokenizer in a folder or on the hub. Saved anew, old libraries could not read them."""
    load_pieces(location, load_config(location))  # checks them, and fetches them if need be
    folder = Path(location).expanduser()
    paths = {
        name: folder / name if folder.is_dir() else try_to_load_from_cache(location, name)
        for name in ENCODER_FILES
    }
    found = {name: Path(path) for name, path in paths.items() if isinstance(path, str | Path)}
    files = {f"encoder/{name}": path.read_bytes() for name, path in found.items() if path.is_file()}
    if tokenizer := files.get("encoder/tokenizer.json"):
        files["encoder/tokenizer.json"] = _with_merges_as_text(tokenizer)
    return files


def _with_merges_as_text(tokenizer: bytes) -> bytes:
    """Today's tokenizers saves each merge as a pair. AllenNLP's reads only "a b", which both take."""
    saved = json.loads(tokenizer)
    merges = saved["model"].get("merges")
    if not merges or any(isinstance(merge, str) or " " in "".join(merge) for merge in merges):
        return tokenizer
    saved["model"]["merges"] = [" ".join(merge) for merge in merges]
    return json.dumps(saved).encode()


def portable_name(location: str) -> str:
    """A `model_name` that holds wherever AllenNLP is started."""
    folder = Path(location).expanduser()
    return str(folder.resolve()) if folder.is_dir() else location


def prepare(archive: Archive, encoder: str | Path | None, pruning: Mapping[str, Any]) -> Archive:
    """The archive with the user's options in its config, and with its encoder's files."""
    config, files = deepcopy(archive.config), archive.files
    indexers = parse(config).dataset_reader.token_indexers
    for name, value in pruning.items():
        check_positive(name, value)
        if value is not None:
            config["model"][name] = value

    name = next((name for name, indexer in indexers.items() if isinstance(indexer, PieceIndexer)), "")
    if not name:
        if encoder:
            raise UnslantError("This archive has no transformer. Leave out the option encoder.")
    elif encoder:
        files = {k: v for k, v in files.items() if not k.startswith("encoder/")} | encoder_files(str(encoder))
        readers = filter(None, map(config.get, ("dataset_reader", "validation_dataset_reader")))
        for users in (
            config["model"]["text_field_embedder"]["token_embedders"],
            *(r["token_indexers"] for r in readers),
        ):
            users[name]["model_name"] = portable_name(str(encoder))
    elif "encoder/config.json" not in files:
        try:
            files = files | encoder_files(
                config["model"]["text_field_embedder"]["token_embedders"][name]["model_name"]
            )
        except UnslantError as error:
            raise UnslantError(
                f"{error}\nThe archive has the encoder's weights, but not its config.json or tokenizer. "
                "Say where those are with the option encoder=NAME_OR_FOLDER."
            ) from error
    return replace(archive, config=config, files=files)


def assemble(archive: Archive, exported: TransformerEmbedder | None = None) -> Network:
    """The network of an archive that has been through `prepare`, or of an export, which lacks the transformer."""
    settings = parse(archive.config)
    embedders = {
        name: exported
        if exported and isinstance(own, TransformerSettings)
        else _embedder(archive, settings, name)
        for name, own in settings.model.text_field_embedder.token_embedders.items()
    }
    network = Network(settings, embedders)
    fill(_UnderArchiveNames(network), archive.weights)
    return network


def _embedder(archive: Archive, settings: Settings, name: str) -> AnyEmbedder:
    prefix = f"{_EMBEDDER}{name}."
    match (
        settings.dataset_reader.token_indexers[name],
        settings.model.text_field_embedder.token_embedders[name],
    ):
        case PieceIndexer() as indexer, TransformerSettings() as embedder:
            return _transformer(archive, indexer, embedder, prefix + EMBEDDER_NAMES["encoder."])
        case WordIndexer() as words, TableSettings() as table:
            count = rows(archive.weights, f"{prefix}weight", "e2e")
            return WordEmbedder(
                _vocabulary(archive, words.namespace, count), count, words.lowercase_tokens, table
            )
        case CharacterIndexer() as characters, CharacterSettings() as cnn:
            count = rows(archive.weights, f"{prefix}{EMBEDDER_NAMES['table.']}weight", "e2e")
            return CharacterEmbedder(_vocabulary(archive, characters.namespace, count), count, cnn)
    raise AssertionError("parse has matched every indexer with its embedder")


def _transformer(
    archive: Archive, indexer: PieceIndexer, settings: TransformerSettings, prefix: str
) -> TransformerEmbedder:
    with encoder_folder(archive.files) as folder:
        if indexer.tokenizer_kwargs:
            path = folder / "tokenizer_config.json"
            saved = json.loads(path.read_bytes()) if path.exists() else {}
            path.write_text(json.dumps(saved | indexer.tokenizer_kwargs.model_dump(exclude_none=True)))
        config = load_config(str(folder))
        pieces = load_pieces(str(folder), config)
    # AllenNLP resizes the table to fit the tokenizer, whatever config.json says.
    vocabulary = rows(archive.weights, f"{prefix}embeddings.word_embeddings.weight", "e2e")
    if len(pieces) != vocabulary:
        raise UnslantError(
            f"The archive was trained with {vocabulary} word pieces, and the tokenizer has {len(pieces)}. "
            "Name the encoder it was trained with: encoder=NAME_OR_FOLDER."
        )
    encoder = empty_encoder(
        {**config, "vocab_size": vocabulary}, pooler=f"{prefix}pooler.dense.weight" in archive.weights
    )
    return TransformerEmbedder(encoder, pieces, window_length(config, settings.max_length), settings)


def window_length(config: Mapping[str, Any], asked: int | None) -> int:
    if asked is not None and asked < 3:
        raise UnslantError(f"max_length={asked} leaves no room between the two special tokens. Raise it.")
    return input_length(config, asked)


def _vocabulary(archive: Archive, namespace: str, table_rows: int) -> dict[str, int]:
    """Id 0 is padding, and the first line is id 1."""
    name = f"vocabulary/{namespace}.txt"
    lines = archive.files.get(name, b"").removesuffix(b"\n").split(b"\n")
    words = [line.removesuffix(b"\r").decode(errors="replace").replace("@@NEWLINE@@", "\n") for line in lines]
    if UNKNOWN not in words or len(words) >= table_rows:
        raise UnslantError(
            f"The archive's {name} is missing or does not fit its weights. Fetch the archive again."
        )
    return {word: number for number, word in enumerate(words, 1)}
