"""Encoders and tokenizers from a folder or the model hub. All use of transformers' loaders is here."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from huggingface_hub.utils import logging as hub_logging
from transformers import (
    CONFIG_MAPPING,
    AutoConfig,
    AutoModel,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
)
from transformers.initialization import no_init_weights
from transformers.models.auto.tokenization_auto import get_tokenizer_config
from transformers.utils import logging
from transformers.utils.hub import cached_file

from unslant import UnslantError
from unslant_torch import folder, weights
from unslant_torch.features import ALL_POSITIONS
from unslant_torch.options import check_positive
from unslant_torch.pieces import Pieces, Specials

# An encoder's `config.json`. Kept as a plain table, it saves and pickles without transformers.
Config = Mapping[str, Any]
# transformers' classes are untyped: any of them is a module with `config`, `embeddings` and `encoder`.
Encoder = Any
# RoBERTa and its heirs number their positions from just after the padding id.
_COUNT_AFTER_PADDING = re.compile(r".*roberta.*|camembert|luke|mpnet|longformer|data2vec-text|ibert|xmod")


@contextmanager
def loading_from(what: str, location: str) -> Iterator[None]:
    """Keep transformers' reports and bars off the terminal for a while, and word its errors."""
    logs: list[Any] = [logging, hub_logging]
    levels, bars = [log.get_verbosity() for log in logs], logs[0].is_progress_bar_enabled()
    for log in logs:
        log.set_verbosity_error()
    logs[0].disable_progress_bar()
    try:
        yield
    except UnslantError:
        raise
    except Exception as error:  # the hub, JSON, safetensors and torch each raise their own
        cause = str(error).strip().partition("\n")[0]
        raise UnslantError(
            f"Cannot load the {what} of {location!r}: {cause}\n"
            "An encoder is a name on the model hub, or a folder written by save_pretrained."
        ) from error
    finally:
        for log, level in zip(logs, levels, strict=True):
            log.set_verbosity(level)
        if bars:
            logs[0].enable_progress_bar()


def _expand(location: str) -> str:
    return str(Path(location).expanduser()) if location.startswith("~") else location


def _built(config: Config) -> Any:
    # A configuration may name an attention kernel or a class to fetch and run. Neither is honoured.
    kept = {key: value for key, value in config.items() if "_implementation" not in key and key != "auto_map"}
    return AutoConfig.for_model(**kept)


def _table(config: Any) -> Config:
    return {key: value for key, value in config.to_dict().items() if not key.startswith("_")}


def load_config(location: str, families: tuple[str, ...] | None = ("bert", "roberta")) -> Config:
    """The configuration of a folder or hub model, as a plain table. No code that it names is run.

    `families` are the values of `model_type` to accept, or `None` for any that transformers has.
    """
    with loading_from("configuration", location):
        weights.refuse_packed(Path(_expand(location)))
        if location.startswith(("/", ".", "~")) and not Path(location).expanduser().exists():
            raise FileNotFoundError("there is no such folder.")
        found, _ = PreTrainedConfig.get_config_dict(_expand(location))
        if not found:
            raise FileNotFoundError("it has no config.json.")
        family = found.setdefault("model_type", "bert")  # the oldest checkpoints name none
        if family not in CONFIG_MAPPING:
            raise UnslantError(
                f"{location} is a {family} model, which this version of transformers does not have, and a "
                "model's own code is never run. Upgrade transformers, or use the model with unslant.wrap."
            )
        if families and family not in families:
            raise UnslantError(f"{location} is a {family} model. Use one of: {', '.join(families)}.")
        if families and (
            found.get("position_embedding_type", "absolute") != "absolute" or found.get("is_decoder")
        ):
            raise UnslantError(f"{location} is a decoder or has relative positions. Use a plain encoder.")
        return _table(_built(found))


def own_labels(config: Config) -> list[str]:
    by_column = {int(column): str(label) for column, label in config["id2label"].items()}
    if sorted(by_column) != list(range(len(by_column))):
        raise UnslantError("id2label in config.json must number the labels from 0, without gaps.")
    return [by_column[column] for column in range(len(by_column))]


def locate(location: str, *, short_names: bool = False) -> tuple[str, Path]:
    """Where a model's configuration and tokenizer are, and its weights on disk, fetched if it is a hub name.

    A name without an owner, such as bert-base-cased, counts only with `short_names`: it could be a mistyped folder.
    """
    path = Path(_expand(location)).absolute()
    hub_name = re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", location) and (short_names or "/" in location)
    if path.exists() or not hub_name:
        checkpoint = weights.find_weights(path)
        return str(checkpoint.parent), checkpoint
    with loading_from("weights", location):
        with suppress(EntryNotFoundError):
            weights.refuse_unmerged(Path(hf_hub_download(location, weights.PEFT_CONFIG)).parent)
        for name in weights.FILE_NAMES:
            with suppress(EntryNotFoundError):
                checkpoint = Path(hf_hub_download(location, name))
                for shard in weights.shards(checkpoint):
                    hf_hub_download(location, shard)
                with suppress(EntryNotFoundError):  # a folder of unslant's that someone has published
                    for own in (folder.DESCRIPTION, folder.TOKENIZER):
                        hf_hub_download(location, own)
                return location, checkpoint
        raise FileNotFoundError(
            "there is no such folder, and the hub is out of reach or has no weights for it."
        )


def load_tokenizer(location: str, config: Config, *, to_train: bool = False, **options: Any) -> Any:
    with loading_from("tokenizer", location):
        load = partial(
            AutoTokenizer.from_pretrained, _expand(location), config=_built(config), trust_remote_code=False
        )
        tokenizer: Any = load(**options)
        if len(tokenizer) <= len(tokenizer.all_special_tokens):  # what transformers makes out of no files
            raise FileNotFoundError("it has no tokenizer.json or vocabulary file.")
        # Unless told otherwise transformers lower-cases for BERT, even with a cased vocabulary such as
        # SpanBERT's. A model that was trained through transformers has learnt it so, but a new one need not.
        lowers_capitals = getattr(tokenizer, "do_lower_case", False) and "A" in tokenizer.get_vocab()
        if to_train and lowers_capitals and "do_lower_case" not in get_tokenizer_config(_expand(location)):
            return load(do_lower_case=False, **options)
        return tokenizer


def states_setting(location: str, name: str) -> bool:
    """Whether a tokenizer's files give a setting, in their configuration or as `NAME.json`."""
    with loading_from("tokenizer", location):
        return get_tokenizer_config(_expand(location)).get(name) is not None or bool(
            cached_file(_expand(location), f"{name}.json", _raise_exceptions_for_missing_entries=False)
        )


def pieces_of(tokenizer: Any) -> Pieces:
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise UnslantError(
            f"{type(tokenizer).__name__} is not built on the tokenizers library. Use the model with unslant.wrap."
        )
    with loading_from("tokenizer", tokenizer.name_or_path):
        specials = Specials(tokenizer.cls_token, tokenizer.sep_token, tokenizer.mask_token)
        return Pieces(tokenizer.backend_tokenizer.to_str(), specials)


def load_pieces(location: str, config: Config, *, to_train: bool = False) -> Pieces:
    """The tokenizer of a folder or hub model. With `to_train`, a cased vocabulary without settings stays cased."""
    return pieces_of(load_tokenizer(location, config, to_train=to_train))


def check_vocabulary(pieces: Pieces, config: Config, fix: str, markers: Iterable[str] = ()) -> None:
    if (needed := pieces.rows_needed(markers)) > config["vocab_size"]:
        raise UnslantError(
            f"The tokenizer has {needed} tokens, but the model only {config['vocab_size']}. {fix}"
        )


def from_state(auto_class: Any, config: Config, state: weights.State, **options: Any) -> tuple[Any, Any]:
    """A model of transformers in fp32, and its report of the weights that did not fit.

    Given a hub name instead of weights, transformers may ask a service elsewhere to convert that model.
    """
    built = _built(config)
    if type(built) not in auto_class._model_mapping:
        raise UnslantError(f"transformers has no {auto_class.__name__} for a {config['model_type']} model.")
    # Copies, so that the model does not lie on a mapping of the file.
    copies = {
        name: w.to(torch.float32, copy=True) if w.is_floating_point() else w for name, w in state.items()
    }
    with loading_from("weights", f"a {config['model_type']} model"):
        model, report = auto_class._model_mapping[type(built)].from_pretrained(
            None,
            config=built,
            state_dict=copies,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **options,
        )
    return model, {**report, "mismatched_keys": [name for name, *_ in report["mismatched_keys"]]}


def load_encoder(location: str, config: Config, vocabulary: int, *, pooler: bool = False) -> Encoder:
    """A pretrained encoder to train from, in fp32, with at least `vocabulary` words. New ones start out random."""
    state = weights.read_weights(locate(location, short_names=True)[1])
    encoder, report = from_state(AutoModel, config, state, add_pooling_layer=pooler)
    faulty = [*report["missing_keys"], *report["mismatched_keys"]]
    with loading_from("weights", location):
        if missing := sorted(key for key in faulty if not key.startswith("pooler.")):
            raise UnslantError(
                f"{location} lacks {len(missing)} of the encoder's weights, such as {missing[0]}. "
                "Train from a pretrained encoder that matches its config.json."
            )
        if vocabulary > encoder.config.vocab_size:
            encoder.resize_token_embeddings(vocabulary, mean_resizing=False)
        return encoder


def empty_encoder(config: Config, *, pooler: bool = False) -> Encoder:
    """An encoder in fp32 whose weights are not set, not even at random. `fill` must follow."""
    with no_init_weights():
        return AutoModel.from_config(  # type: ignore[no-untyped-call]
            _built(config), dtype=torch.float32, add_pooling_layer=pooler
        )


def encoder_of(network: torch.nn.Module) -> Encoder:
    """The encoder of transformers within a network, without any head that transformers gave it."""
    for module in network.modules():
        if isinstance(module, PreTrainedModel):
            return module.base_model
    raise UnslantError(f"The network {type(network).__name__} holds no model of transformers to train.")


def config_of(encoder: Encoder) -> Config:
    return _table(encoder.config)


def input_length(config: Config, asked: int | None, usual: int | None = None) -> int:
    """The most pieces in an input: as asked, or else the `usual` number if the encoder has the positions."""
    check_positive("max_length", asked)
    unused = config["pad_token_id"] + 1 if _COUNT_AFTER_PADDING.fullmatch(config["model_type"]) else 0
    positions = config.get("max_position_embeddings") or config.get("n_positions") or ALL_POSITIONS
    most: int = positions - unused
    if asked is not None and asked > most:
        raise UnslantError(f"max_length={asked} is more than the encoder's {most} positions. Lower it.")
    return asked or min(usual or most, most)
