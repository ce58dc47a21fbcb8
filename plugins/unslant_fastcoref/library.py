"""Loads a model with fastcoref, which was written for transformers 4, and keeps it from changing the process."""

import logging
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from unslant import UnslantError
from unslant_torch.networks import refuse_unmerged

_WITHOUT_EFFECT = ("position_ids", "pooler.")


@contextmanager
def contained(device: str) -> Iterator[None]:
    """fastcoref sets up logging, seeds every generator and draws progress bars. The caller's are put back."""
    import datasets  # type: ignore[import-untyped]

    root, own = logging.getLogger(), logging.getLogger("fastcoref")
    handlers, level, own_level = root.handlers[:], root.level, own.level
    states = random.getstate(), np.random.get_state()
    verbosity = transformers.logging.get_verbosity()
    libraries: list[Any] = [datasets.utils.logging, transformers.logging]
    drawing = [library for library in libraries if library.is_progress_bar_enabled()]
    own.setLevel(logging.ERROR)
    for library in drawing:
        library.disable_progress_bar()
    try:
        with torch.random.fork_rng(devices=[torch.device(device)] if device.startswith("cuda") else []):
            yield
    finally:
        root.handlers[:] = handlers
        root.setLevel(level)
        own.setLevel(own_level)
        random.setstate(states[0])
        np.random.set_state(states[1])
        transformers.logging.set_verbosity(verbosity)
        for library in drawing:
            library.enable_progress_bar()


def load(location: str, device: str) -> Any:
    """fastcoref's predictor, for words that are already split."""
    # Else transformers asks another host to convert a hub model that has only pytorch_model.bin.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    folder = Path(location).expanduser()
    location = str(folder) if folder.is_dir() else location
    try:
        config = transformers.AutoConfig.from_pretrained(location, trust_remote_code=False)
        refuse_unmerged(folder)
        if not isinstance(getattr(config, "coref_head", None), dict):
            raise UnslantError(f"{location} is not a fastcoref model: its config.json has no coref_head.")
        with contained(device):
            from fastcoref import modeling

            if any("LingMess" in name for name in config.architectures or ()):
                network, collator = modeling.LingMessModel, modeling.PadCollator
            else:
                network, collator = modeling.FCorefModel, modeling.LeftOversCollator
            return modeling.CorefModel(location, for_transformers_5(network), collator, False, device, None)
    except (OSError, ValueError, RuntimeError) as error:
        raise UnslantError(f"fastcoref cannot load {location} on {device}: {error}") from error


def for_transformers_5(network: Any) -> Any:
    """The library's network, set up as transformers 5 expects, and refusing a checkpoint that lacks weights."""

    class Network(network):  # type: ignore[misc]
        def __init__(self, config: Any) -> None:
            config._attn_implementation = "eager"  # the only one that Longformer has
            super().__init__(config)

        def init_weights(self) -> None:
            # The library ends its constructor here. transformers 5 needs post_init, which calls this again.
            if hasattr(self, "all_tied_weights_keys"):
                super().init_weights()
            else:
                self.post_init()

        @classmethod
        def from_pretrained(cls, location: str, **options: Any) -> Any:
            model, found = super().from_pretrained(location, dtype=torch.float32, **options)
            if missing := sorted(
                k for k in found["missing_keys"] if not any(p in k for p in _WITHOUT_EFFECT)
            ):
                raise UnslantError(
                    f"{location} lacks {len(missing)} of the network's weights, such as {missing[0]}."
                )
            return model, found

    return Network
