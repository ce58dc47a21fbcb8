"""The entity-marker model of Zhou and Chen, "An Improved Baseline for Sentence-level Relation Extraction"."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, get_args

import unslant_torch as kit
from unslant import Pair, UnslantError
from unslant.plugin import Register, hookimpl
from unslant_ire import markers as formats
from unslant_ire.features import MarkedInput
from unslant_ire.markers import Format
from unslant_torch.inputs import Files, listed_files, pairs_in

__all__: list[str] = []


class Ire(kit.Adapter):
    """Entity markers on a BERT or RoBERTa encoder (Zhou and Chen's improved baseline)."""

    name = "ire"
    featuriser = MarkedInput
    meanings: ClassVar = {
        "encoder": "the hub name or folder of the encoder it was trained from",
        "markers": f"one of {', '.join(get_args(Format))}",
        "labels": "a file with its labels in output order, one a line",
    }

    def read(
        self,
        source: str,
        weights: Path,
        *,
        encoder: str | Path,
        markers: Format,
        labels: kit.Names,
        added_tokens: kit.Names | None = None,
        training_files: Files | None = None,
    ) -> kit.Checkpoint:
        from unslant_ire.network import check_vocabulary

        if added_tokens is not None and training_files is not None:
            raise UnslantError("Give added_tokens or training_files, not both.")
        names, config = kit.read_names(labels, "labels"), kit.load_config(str(encoder))
        pieces = kit.load_pieces(str(encoder), config)
        before = len(pieces)
        if added_tokens is not None:
            pieces.add(kit.read_names(added_tokens, "added_tokens"))
        pieces.add(formats.added_tokens(markers, pairs_in(*listed_files(training_files))))
        # An encoder's own table may be padded beyond its tokenizer.
        padded = len(pieces) == before < config["vocab_size"]
        sizes = [len(pieces), config["vocab_size"]] if padded else [len(pieces)]
        check = partial(check_vocabulary, sizes, markers)
        return kit.Checkpoint(MarkedInput(pieces, markers), config, names, convert=check)

    def network(self, config: Mapping[str, Any], label_count: int, state: Any) -> Any:
        from unslant_ire.network import trained

        return trained(config, label_count, state)

    def start(
        self, base: str, train: Sequence[Pair], dev: Sequence[Pair], *, markers: Format | None = None
    ) -> kit.Untrained:
        from unslant_ire.network import Network

        markers = markers or formats.default_format([*train, *dev])
        config = kit.load_config(base)
        pieces = kit.load_pieces(base, config, to_train=True)
        pieces.add(formats.added_tokens(markers, [*train, *dev]))
        return kit.Untrained(
            MarkedInput(pieces, markers),
            config,
            lambda label_count: Network(kit.load_encoder(base, config, len(pieces)), label_count),
        )


@hookimpl
def register_models(register: Register) -> None:
    Ire().register(register, extra="torch")
