"""The BERT sentence classifiers of OpenNRE (Han et al.)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import unslant_torch as kit
from unslant.plugin import Register, hookimpl
from unslant_opennre.features import StretchInput
from unslant_torch.inputs import incomplete

__all__: list[str] = []

_NEGATIVES = ("NA", "na", "no_relation", "Other", "Others")  # OpenNRE takes the first that is present
_MEANINGS = {
    "encoder": "the hub name or folder of the BERT it was trained from (bert-base-uncased for released models)",
    "labels": "the rel2id.json that it was trained with",
}


class OpenNre(kit.Adapter):
    """An OpenNRE checkpoint (.pth.tar) with either of its BERT encoders."""

    name = "opennre"
    featuriser = StretchInput

    def read(
        self,
        source: str,
        weights: Path,
        *,
        encoder: str | Path | None = None,
        labels: kit.Names | None = None,
        mask_entity: bool = False,
    ) -> kit.Checkpoint:
        from unslant_opennre.network import refuse_cnn
        from unslant_torch.networks import check_vocabulary, read_weights

        if encoder is None or labels is None:
            refuse_cnn(read_weights(weights))  # nobody should hunt for the options only to hear that
            given = {"encoder": encoder, "labels": labels}
            raise incomplete(weights, {name: text for name, text in _MEANINGS.items() if given[name] is None})
        names, config = kit.read_names(labels, "labels"), kit.load_config(str(encoder), ("bert",))
        pieces = kit.load_pieces(str(encoder), config)
        check_vocabulary(pieces, config, "Check the option encoder.")
        negative = next((name for name in _NEGATIVES if name in names), None)
        return kit.Checkpoint(
            StretchInput(pieces, mask_entity), config, names, negative=negative, convert=refuse_cnn
        )

    def network(self, config: Mapping[str, Any], label_count: int, state: Any) -> Any:
        from unslant_opennre.network import trained

        return trained(config, label_count, state)


@hookimpl
def register_models(register: Register) -> None:
    OpenNre().register(register, extra="torch")
