"""Checkpoints, read without running their code and matched to a network weight for weight."""

import json
import re
import tarfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from unslant import UnslantError
from unslant_torch.folder import check_weights

State = dict[str, Tensor]
N = TypeVar("N", bound=nn.Module)

_WHOLE = ("model.safetensors", "pytorch_model.bin")
_INDEX = ".index.json"
FILE_NAMES = tuple(name + ending for name in _WHOLE for ending in ("", _INDEX))
PEFT_CONFIG = "adapter_config.json"
_WRAPPERS = ("state_dict", "model_state_dict", "model", "module")
# Left by DataParallel and by torch.compile.
_PREFIX = re.compile(r"^((module|_orig_mod)\.)+")
_BUFFERS = ("embeddings.position_ids", "embeddings.token_type_ids")


def refuse_packed(path: Path) -> None:
    # OpenNRE's .pth.tar files are no archives.
    archive = re.search(r"\.(tar|tgz)\b", path.name.lower()) and path.is_file() and tarfile.is_tarfile(path)
    if archive:
        raise UnslantError(f"{path} is a packed folder. Unpack it (tar -xf), and name the folder.")


def refuse_unmerged(folder: Path) -> None:
    if (folder / PEFT_CONFIG).is_file():
        raise UnslantError(
            f"{folder} has a PEFT adapter, such as LoRA, without which it is another model. Save merge_and_unload() "
            f"of the model in a new folder. If the weights are merged already, remove {PEFT_CONFIG}."
        )


def find_weights(location: Path) -> Path:
    """The checkpoint at `location`, which is the file itself or its folder."""
    refuse_unmerged(location.parent if location.name in FILE_NAMES else location)
    for path in (location, *(location / name for name in FILE_NAMES)):
        if path.is_file():
            refuse_packed(path)
            return path
    if steps := sorted(location.glob("checkpoint-*/")):
        raise UnslantError(f"{location} holds a Trainer's checkpoints. Name one, such as {steps[-1]}")
    if location.is_dir():
        raise UnslantError(f"{location} holds no {' or '.join(_WHOLE)}. Name the checkpoint file.")
    raise UnslantError(f"There is no checkpoint at {location}.")


def shards(path: Path) -> list[str]:
    """The files, beside it, that the index of a sharded checkpoint lists. Any other file lists none."""
    if not path.name.endswith(_INDEX):
        return []
    try:
        names = sorted(set(json.loads(path.read_bytes())["weight_map"].values()))
        if not names or any(Path(name).name != name or name.endswith(_INDEX) for name in names):
            raise ValueError
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UnslantError(f"{path} does not list weight files in its own folder. Fetch it again.") from error
    return names


def read_weights(path: Path) -> State:
    """A bare, wrapped or sharded state dict, under today's names for its weights."""
    if names := shards(path):
        return {key: weight for name in names for key, weight in read_weights(path.parent / name).items()}
    state = _unwrap(_read(path))
    check_weights(path)
    if state is None:
        raise UnslantError(
            f"{path} holds no state dict, bare or under one of {', '.join(_WRAPPERS)}. "
            "Save it with torch.save(model.state_dict(), path)."
        )
    return {_renamed(name): weight for name, weight in state.items() if not name.endswith(_BUFFERS)}


def _read(path: Path) -> object:
    try:
        with path.open("rb") as stream:
            is_safetensors = stream.read(9)[8:] == b"{"
        with warnings.catch_warnings(action="ignore"):
            return load_file(path) if is_safetensors else torch.load(path, "cpu", weights_only=True)
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror or error}.") from error
    except Exception as error:  # a damaged pickle can raise anything
        raise UnslantError(
            f"Cannot read {path} as weights. It is cut short, is no checkpoint, or holds Python objects, "
            "whose code is never run. Fetch it again, or save it with torch.save(model.state_dict(), path)."
        ) from error


def _unwrap(saved: object) -> State | None:
    if not isinstance(saved, Mapping) or not saved:
        return None
    if all(isinstance(name, str) and isinstance(weight, Tensor) for name, weight in saved.items()):
        return dict(saved)
    return next(filter(None, (_unwrap(saved.get(wrapper)) for wrapper in _WRAPPERS)), None)


def _renamed(name: str) -> str:
    name = _PREFIX.sub("", name)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


def rows(state: State, name: str, adapter: str) -> int:
    """The length of a weight that tells a size: of the vocabulary, or of the label set."""
    if name not in state or not state[name].dim():
        raise UnslantError(
            f"The checkpoint has no {name}, so the adapter {adapter!r} cannot load it (its weights are named "
            f"like {min(state, default='nothing')}). Use the adapter of the code that trained it."
        )
    return len(state[name])


def check_label_count(count: int, outputs: int) -> None:
    if count != outputs:
        raise UnslantError(
            f"The checkpoint has {outputs} outputs, but {count} labels were given. Every label that it "
            "was trained with is needed, the negative one too, in output order."
        )


def fill(network: N, state: State, unused: tuple[str, ...] = ()) -> N:
    """Set every weight of the network and return it. One that is missing, left over or misshapen is an error.

    `unused` has the beginnings of names in `state` that it does without, such as `"bert.pooler."`.
    """
    state = {name: weight for name, weight in state.items() if not name.startswith(unused)}
    wanted = network.state_dict()
    _check_vocabulary_size(wanted, state)
    faults = {
        "missing": sorted(wanted.keys() - state.keys()),
        "unexpected": sorted(state.keys() - wanted.keys()),
        "of the wrong shape": [
            f"{name} is {list(state[name].shape)}, not {list(weight.shape)}"
            for name, weight in wanted.items()
            if name in state and state[name].shape != weight.shape
        ],
    }
    if found := [f"{len(names)} {fault} (first: {names[0]})" for fault, names in faults.items() if names]:
        raise UnslantError(
            f"The checkpoint's weights do not fit the model: {'; '.join(found)}. "
            "Check that the adapter, the encoder and the labels are those it was trained with."
        )
    network.load_state_dict(state)
    return network


def _check_vocabulary_size(wanted: State, state: State) -> None:
    for name in filter(lambda name: name.endswith("word_embeddings.weight"), wanted.keys() & state.keys()):
        found, expected = state[name].shape, wanted[name].shape
        if found != expected and found[1:] == expected[1:]:
            raise UnslantError(
                f"The checkpoint has {found[0]} word embeddings, and the configuration {expected[0]}. Check that "
                "the encoder is the one it was trained from. If training resized the vocabulary, set vocab_size "
                f"to {found[0]} in the encoder's config.json, and put the tokenizer of that training beside it."
            )


def save_weights(network: nn.Module, path: Path) -> None:
    """A network that only wraps another library's model names that model as its `saved_part`."""
    state, addresses = {}, set()
    for name, weight in getattr(network, "saved_part", network).state_dict().items():
        # safetensors refuses tied weights.
        state[name] = weight.to("cpu", copy=weight.data_ptr() in addresses).contiguous()
        addresses.add(weight.data_ptr())
    # Not save_file, which ignores the umask and hides a full disk behind an error of its own.
    path.write_bytes(save(state, {"format": "pt"}))
